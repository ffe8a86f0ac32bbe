"""An import's findings: the first of them for a page, and all of them as a file."""

import csv
import io
import uuid
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.formats.cells import protect_cell
from annotation.formats.problems import Problem, fold_repeats
from annotation.models import Upload
from annotation.rubrics.answers import UNSTORABLE
from annotation.services.import_report import ImportReport

LINES_SHOWN = 100
COUNTS = ("clips_added", "clips_present", "ratings_added", "ratings_present")


def store_report(upload: Upload, report: ImportReport) -> dict[str, Any]:
    """Returns what `Upload.report` holds."""
    name = ""
    if report.problems or report.warnings:
        name = default_storage.save(f"{upload.folder}/{uuid.uuid4().hex}.csv", _as_csv(report))
        # A deletion that took the upload away in the meantime could not see this file.
        if not Upload.objects.filter(pk=upload.pk).exists():
            default_storage.delete(name)
    return {
        "summary": report.summary,
        "adds": bool(report.clips_added or report.ratings_added),
        **{count: getattr(report, count) for count in COUNTS},
        "problem_count": len(report.problems),
        "warning_count": len(report.warnings),
        **_findings(report.problems, report.warnings),
        "nameless": _findings(
            [each.without_names() for each in report.problems],
            [each.without_names() for each in report.warnings],
        ),
        "file": name,
    }


def _findings(problems: list[Problem], warnings: list[Problem]) -> dict[str, list[str]]:
    return {
        "problems": _first_lines([str(problem) for problem in problems]),
        "warnings": _first_lines(fold_repeats(warnings)),
    }


def _first_lines(lines: list[str]) -> list[str]:
    shown = [UNSTORABLE.sub("?", line) for line in lines[:LINES_SHOWN]]
    if rest := len(lines) - len(shown):
        shown.append(f"… and {rest:,} more, in the upload's full list.")
    return shown


def _as_csv(report: ImportReport) -> ContentFile[bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["kind", "file", "row", "message"])
    for kind, findings in (("bad row", report.problems), ("warning", report.warnings)):
        writer.writerows(
            [kind, protect_cell(each.file), each.row, protect_cell(each.message)]
            for each in findings
        )
    # The byte-order mark tells Excel that this is UTF-8.
    return ContentFile(text.getvalue().encode("utf-8-sig", "replace"))
