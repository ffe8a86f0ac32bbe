"""Reading ratings: a table of `clip`, `rater` and dimensions, or either EvalBench form."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from sys import intern
from typing import Any

from annotation.errors import Refusal
from annotation.formats.annotation_lists import AnnotationReader
from annotation.formats.bundles import Bundle, open_bundle
from annotation.formats.cells import cell_text, parse_answer
from annotation.formats.discovery import find_clips_file, find_ratings_file, find_tables, load_table
from annotation.formats.forms import Form, check_name, has_annotations, read_record
from annotation.formats.problems import MissingColumns, Problem, quoted
from annotation.formats.rating_rows import (
    RatingRow,
    RatingsFile,
    invalid_value,
    require_dimensions,
    says_simulated,
)
from annotation.formats.renaming import apply_mapping, mapped_columns, unused_mappings
from annotation.formats.tables import Table
from annotation.rubrics.definition import Answer, Dimension, RubricSpec

__all__ = ["RatingRow", "RatingsFile", "rating_columns", "ratings_in_table", "read_ratings"]


def read_ratings(
    source: Path | Bundle,
    rubric: RubricSpec,
    mapping: Mapping[str, str] | None = None,
    *,
    with_clips: bool = False,
) -> RatingsFile:
    """`source` is a file, or the zip or folder of an export. Gates are not checked here."""
    mapping = mapping or {}
    expected = [*rating_columns(rubric), "id", "annotations", *mapping]
    clips = None
    with open_bundle(source) as bundle:
        if name := bundle.chosen_file or find_ratings_file(bundle):
            tables = [load_table(bundle, name, expected)]
            if with_clips and not bundle.chosen_file and (beside := find_clips_file(bundle, name)):
                clips = load_table(bundle, beside, ["id", "audio", "split", *rubric.context])
        else:
            tables = find_tables(bundle, expected, _holds_lists, rubric.key)
    if not tables:
        raise Refusal(f"{bundle.title} holds no ratings.csv and no EvalBench file")
    if _holds_lists(tables[0]):
        ratings = _ratings_in_lists(tables, rubric, mapping)
    else:
        ratings = ratings_in_table(tables[0], rubric, mapping)
        if clips:
            _add_clip_fields(ratings, clips, rubric)
    ratings.warnings += unused_mappings([*tables[0].columns, *ratings.layout.columns], mapping)
    return ratings


def rating_columns(rubric: RubricSpec) -> list[str]:
    return ["clip", "rater", "origin", *rubric.by_key]


def ratings_in_table(table: Table, rubric: RubricSpec, mapping: Mapping[str, str]) -> RatingsFile:
    ratings = RatingsFile([], table.problems, table.warnings, table.layout())
    columns = mapped_columns(table.columns, mapping)
    for required in ("clip", "rater"):
        if required not in columns:
            raise MissingColumns(table.name, f"'{required}' column", ratings.layout)
    require_dimensions(columns, rubric, table.name, ratings)
    if absent := [dimension.key for dimension in rubric.scored if dimension.key not in columns]:
        table.warn(None, f"there is no column for {', '.join(absent)}")
    parsers = {d.key: _parser(d) for d in rubric.dimensions if d.key in columns}
    others = [column for column in columns if column not in rating_columns(rubric)]
    for number, source in table.drain():
        cells = apply_mapping(source, mapping)
        try:
            clip = check_name("clip", cell_text(cells.get("clip")).strip())
            rater = check_name("rater", cell_text(cells.get("rater")).strip())
            answers: dict[str, Answer] = dict.fromkeys(rubric.by_key)
            for key, parse in parsers.items():
                answers[key] = parse(cells.get(key))
        except ValueError as error:
            table.reject(number, str(error))
            continue
        extras = {key: cells[key] for key in others if cells.get(key) not in (None, "")}
        simulated = says_simulated(cells.get("origin"))
        ratings.add(RatingRow(number, table.name, clip, intern(rater), answers, extras, simulated))
    ratings.problems.sort(key=lambda problem: problem.row or 0)
    ratings.warnings += _lookalike_raters(ratings.rows)
    return ratings


def _add_clip_fields(ratings: RatingsFile, table: Table, rubric: RubricSpec) -> None:
    for number, cells in table.drain():
        record = read_record(cells, rubric)
        clip = record.fields.get("id") or record.fields.get("audio")
        if not clip:
            table.warn(number, "skipped, as it has no id")
        elif clip in ratings.clip_fields:
            table.reject(number, f"the id {quoted(clip)} is on an earlier row too")
        else:
            ratings.clip_fields[clip] = record.description()
    ratings.problems += table.problems
    ratings.warnings += table.warnings


def _lookalike_raters(rows: list[RatingRow]) -> list[Problem]:
    """`Bob` and `bob.` may be two people, so they stay two, but not in silence."""
    first_rows = {row.rater: row for row in reversed(rows)}
    spellings: dict[str, str] = {}
    warnings = []
    for row in sorted(first_rows.values(), key=lambda row: row.row):
        plain = " ".join(unicodedata.normalize("NFKC", row.rater).casefold().split()).rstrip(".")
        if (earlier := spellings.setdefault(plain, row.rater)) != row.rater:
            note = f"{quoted(row.rater)} and {quoted(earlier)} look alike, and count as two raters"
            nameless = "its rater's name looks like an earlier one, and they count as two raters"
            warnings.append(Problem(row.row, note, row.file, nameless=nameless))
    return warnings


def _parser(dimension: Dimension) -> Callable[[Any], Answer]:
    """A million rows hold only a handful of different scores, so each is checked once."""
    parse = partial(parse_answer, dimension)
    remembered = lru_cache(maxsize=1024, typed=True)(parse) if dimension.is_numeric else parse

    def parse_cell(cell: Any) -> Answer:
        try:
            return parse(cell) if type(cell) in (list, dict) else remembered(cell)
        except ValueError as error:
            raise ValueError(invalid_value(dimension.key, cell, error)) from error

    return parse_cell


def _holds_lists(table: Table) -> bool:
    is_per_clip = "annotations" in table.columns and "rater" not in table.columns
    return is_per_clip and any(has_annotations(row.cells) for row in table.rows)


def _ratings_in_lists(
    tables: list[Table], rubric: RubricSpec, mapping: Mapping[str, str]
) -> RatingsFile:
    reader = AnnotationReader(rubric, mapping)
    form, seen = Form.OLDER, set()
    for table in tables:
        for number, cells in table.drain():
            record = read_record(apply_mapping(cells, mapping), rubric)
            try:
                clip = check_name("id", record.fields.get("id") or record.fields.get("audio", ""))
                if clip in seen:
                    raise ValueError(f"the id {quoted(clip)} is on an earlier row too")
            except ValueError as error:
                table.reject(number, str(error))
                continue
            seen.add(clip)
            form = record.form
            reader.read(record, clip, number, table.name)
    ratings = reader.finish(tables[0].name, f"{form.value} ({tables[0].description})")
    for table in tables:
        ratings.problems += table.problems
        ratings.warnings += table.warnings
    ratings.problems.sort(key=lambda problem: (problem.file, problem.row or 0))
    return ratings
