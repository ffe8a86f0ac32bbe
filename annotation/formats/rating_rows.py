"""Ratings as they were read from a file."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from annotation.formats.cells import cell_text
from annotation.formats.layout import Layout
from annotation.formats.problems import MissingColumns, Problem, quoted
from annotation.rubrics.definition import Answers, RubricSpec


@dataclass(slots=True)
class RatingRow:
    row: int
    file: str
    clip: str
    rater: str
    answers: Answers  # every question of the rubric
    extras: dict[str, Any] = field(default_factory=dict)
    simulated: bool = False


@dataclass
class RatingsFile:
    rows: list[RatingRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    positional: bool = False
    # What an EvalBench file or a clips.csv says of each clip, by id, to make it without audio.
    clip_fields: dict[str, dict[str, str]] = field(default_factory=dict)
    # A flat table repeats a clip's columns on each of its ratings.
    extras_may_describe_clips: bool = True

    def mark(self, *, positional: bool, simulated: bool) -> None:
        """Add what the person who imports the file says of it."""
        self.positional |= positional
        for row in self.rows if simulated else ():
            row.simulated = True

    def add(self, rating: RatingRow) -> None:
        if any(answer is not None for answer in rating.answers.values()):
            self.rows.append(rating)
        else:
            message = f"skipped, as {quoted(rating.rater)} gave no answer"
            nameless = "skipped, as its rater gave no answer"
            self.warnings.append(Problem(rating.row, message, rating.file, nameless=nameless))


def says_simulated(origin: Any) -> bool:
    return origin is not None and cell_text(origin).strip().lower() == "simulated"


def invalid_value(column: str, cell: Any, cause: ValueError) -> str:
    return f"{column} is {quoted(cell_text(cell))}, but {cause}"


def require_dimensions(
    found: Collection[str], rubric: RubricSpec, file: str, ratings: RatingsFile
) -> None:
    """Unscored questions do not count: `confidence` alone is a sign of another rubric."""
    keys = [dimension.key for dimension in rubric.scored or rubric.dimensions]
    if not any(key in found for key in keys):
        wanted = f"dimension of the rubric '{rubric.key}' ({', '.join(keys)})"
        raise MissingColumns(file, wanted, ratings.layout)
