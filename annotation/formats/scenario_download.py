"""A benchmark as a zip, which `scenario_sets` reads back unchanged."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import IO

from annotation.formats.cells import protect_cell
from annotation.formats.scenario_names import QUERY_MARK
from annotation.formats.scenario_rows import Scenario
from annotation.formats.scenario_sets import ABOUT_FILE, TABLE_STEM

MODEL_WRITTEN = "These scenarios are model-written."


@dataclass(frozen=True)
class About:
    name: str
    version: int
    rubric: str
    description: str
    model_written: bool


def query_path(key: str, extension: str) -> str:
    return f"queries/{key}{QUERY_MARK}{extension}"


def write_download(
    output: IO[bytes],
    about: About,
    scenarios: Sequence[Scenario],
    queries: Iterable[tuple[str, bytes]],
    advice: str = "",
) -> None:
    rows = [each.cells() for each in scenarios]
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", _readme(about, scenarios, advice))
        archive.writestr(ABOUT_FILE, json.dumps(asdict(about), ensure_ascii=False, indent=2))
        archive.writestr(f"{TABLE_STEM}.csv", _as_csv(rows))
        archive.writestr(f"{TABLE_STEM}.jsonl", lines)
        for path, data in queries:
            archive.writestr(path, data, zipfile.ZIP_STORED)


def _as_csv(rows: list[dict[str, str]]) -> bytes:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(protect_cell, columns))
    writer.writerows([protect_cell(row.get(name, "")) for name in columns] for row in rows)
    # The byte-order mark tells Excel that this is UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _readme(about: About, scenarios: Sequence[Scenario], advice: str) -> str:
    has_queries = any(each.prompt_audio for each in scenarios)
    paragraphs = [
        f"{about.name}, version {about.version}, under the rubric {about.rubric}",
        MODEL_WRITTEN if about.model_written else "",
        about.description,
        f"{TABLE_STEM}.csv and {TABLE_STEM}.jsonl hold the same {len(scenarios):,} rows.",
        "Give a system the recording that a row's prompt_audio names." if has_queries else "",
        advice,
        "Save a system's answer to each row as <id>.wav (or FLAC, MP3, M4A, Ogg or WebM),\n"
        f"such as {scenarios[0].key}.wav, or list the files in a table with the columns id and\n"
        "audio. Upload them on the benchmark's page, or with `evalbench add_system`.",
        "Answer every row: a system that leaves some out may be listed without a rank.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
