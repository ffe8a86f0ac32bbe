"""A judge's whole report on one split, as strict JSON. See docs/reference/judge-report.md."""

from collections.abc import Sequence
from typing import Any

from annotation.rubrics.definition import RubricSpec
from judges.ml.examples import ClipScores, Example
from judges.ml.report import agreement_figures, worst_disagreements
from judges.ml.report_warnings import find_warnings
from judges.ml.reporting.controls import Rescore, run_controls
from judges.ml.reporting.table import table_of


def validate(
    rubric: RubricSpec,
    train: Sequence[Example],
    examples: Sequence[Example],
    predictions: Sequence[ClipScores],
    *,
    split: str,
    simulated: bool,
    rescore: Rescore | None,
    seed: int = 0,
) -> dict[str, Any]:
    """Without `rescore`, the controls that ask the judge again are reported as not run."""
    table = table_of(rubric, examples, predictions)
    report = {
        "split": split,
        "simulated": simulated,
        "clips": len(examples),
        **agreement_figures(table, seed),
        "controls": run_controls(rubric, train, table, rescore, seed),
        "worst": worst_disagreements(table),
    }
    return {**report, "warnings": find_warnings(report)}
