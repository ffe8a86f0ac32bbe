"""What the judge's figure would be without its ears, context or query, or from metadata alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from annotation.errors import Refusal
from annotation.rubrics.definition import RubricSpec
from judges.ml.correlation import ROUNDING
from judges.ml.examples import ClipScores, Example
from judges.ml.reporting.alterations import silenced, with_other_contexts, with_other_queries
from judges.ml.reporting.metadata_predictor import predict_from_metadata
from judges.ml.reporting.negatives import negatives_control
from judges.ml.reporting.pairing import Pair, contrast, paired_pearsons
from judges.ml.reporting.resampling import Estimate
from judges.ml.reporting.table import Table

Rescore = Callable[[Sequence[Example]], list[ClipScores]]
Control = dict[str, Any]

MOST_CLIPS = 300
FEWEST_CLIPS = 10
SIDES = ("judge", "control")
CANNOT_RESCORE = "outside and paid judges are not asked again"
NOTHING_USES_CONTEXT = "no dimension of the rubric is marked uses_context"


def run_controls(
    rubric: RubricSpec, train: Sequence[Example], table: Table, rescore: Rescore | None, seed: int
) -> dict[str, Control]:
    scored = table.only(np.flatnonzero(table.known.any(axis=1)))
    order = np.random.default_rng(seed).permutation(len(scored.examples))
    sample = scored.only(np.sort(order[:MOST_CLIPS]))
    main = table.headline or list(range(len(table.keys)))
    controls = {
        "metadata": _metadata(rubric, train, scored, main, seed),
        "silenced": _rescored(sample, [*map(silenced, sample.examples)], rescore, main, seed),
        "shuffled": _shuffled(rubric, sample, scored.examples, rescore, seed),
        "negatives": negatives_control(scored, seed),
    }
    if any(example.query for example in table.examples):
        controls["swapped_query"] = _swapped_query(sample, scored.examples, rescore, seed)
    return controls


def _not_run(reason: str) -> Control:
    return {"status": "not_run", "reason": reason}


def _metadata(
    rubric: RubricSpec, train: Sequence[Example], table: Table, columns: list[int], seed: int
) -> Control:
    if not train:
        return _not_run("there are no training clips to fit it on")
    scores, used = predict_from_metadata(rubric, train, table.examples, table.keys)
    if not used:
        return _not_run("the clips have no durations, and no metadata in common with train")
    return {**_against(table, scores, columns, seed), "columns": used}


def _shuffled(
    rubric: RubricSpec, table: Table, donors: Sequence[Example], rescore: Rescore | None, seed: int
) -> Control:
    columns = [column for column, each in enumerate(table.dimensions) if each.uses_context]
    if not columns:
        return _not_run(NOTHING_USES_CONTEXT)
    if not rubric.context:
        return _not_run("the rubric has no context columns")
    altered = with_other_contexts(rubric, table.examples, donors, seed)
    if not altered:
        return _not_run("no two clips of one language have different contexts")
    return _rescored(table, altered, rescore, columns, seed)


def _swapped_query(
    table: Table, donors: Sequence[Example], rescore: Rescore | None, seed: int
) -> Control:
    columns = [column for column, each in enumerate(table.dimensions) if each.uses_context]
    if not columns:
        return _not_run(NOTHING_USES_CONTEXT)
    altered = with_other_queries(table.examples, donors, seed)
    if not altered:
        return _not_run("no two scored clips of one language have different queries")
    return _rescored(table, altered, rescore, columns, seed)


def _rescored(
    table: Table, altered: list[Example], rescore: Rescore | None, columns: list[int], seed: int
) -> Control:
    if rescore is None:
        return _not_run(CANNOT_RESCORE)
    if len(altered) < FEWEST_CLIPS:
        return _not_run(f"it needs {FEWEST_CLIPS} rated and scored clips")
    try:
        predictions = rescore(altered)
    except Refusal as refusal:
        return _not_run(f"the judge refused: {str(refusal).rstrip('.')}")
    return _against(table, table.scores_of(predictions), columns, seed)


def _against(table: Table, control: np.ndarray, columns: list[int], seed: int) -> Control:
    shared = table.known & ~np.isnan(control)
    columns = [column for column in columns if shared[:, column].sum() >= FEWEST_CLIPS]
    if not columns:
        return _not_run(f"it gave scores for fewer than {FEWEST_CLIPS} rated and scored clips")
    pairs = [_constant_as_zero(*pair) for pair in paired_pearsons(table, control, seed)]
    dimensions = {
        table.keys[column]: {
            **contrast([pairs[column]], SIDES),
            **_movement(table.judge[shared[:, column], column], control[shared[:, column], column]),
        }
        for column in columns
    }
    return {
        "status": "run",
        "reason": None,
        "clips": int(shared[:, columns].any(axis=1).sum()),
        **contrast([pairs[column] for column in columns], SIDES),
        "dimensions": dimensions,
    }


def _constant_as_zero(judge: Estimate, control: Estimate) -> Pair:
    """One score for every clip is what a sound judge should give silence. It explains nothing."""
    if np.isnan(judge.value):
        return judge, control
    return judge, Estimate(float(np.nan_to_num(control.value)), np.nan_to_num(control.draws))


def _movement(judge: np.ndarray, control: np.ndarray) -> dict[str, Any]:
    """How far scores moved and fell, in standard deviations of the judge's own."""
    spread = max(float(judge.std()), float(control.std()) / 100, ROUNDING * 1000)
    return {
        "n": len(judge),
        "moved": float(np.abs(judge - control).mean() / spread),
        "fell": float((judge - control).mean() / spread),
    }
