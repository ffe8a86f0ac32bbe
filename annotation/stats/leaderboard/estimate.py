"""Means, and how far each clip and each rating moves them.

Leaving out a scenario or a rater moves a mean by the sum of its clips' or ratings' influences, so
the jackknife over both needs no loop. With a judge as the control, the mean is that of PPI++.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np

from annotation.stats.leaderboard.groups import Groups, ratio
from annotation.stats.leaderboard.scores import Scores

SMALLEST_SAMPLE = 10


@dataclass(frozen=True)
class Estimate:
    # For each cell. `thin` is above 0 where some part of it rests on a single unit.
    mean: np.ndarray
    judge_weight: np.ndarray
    thin: np.ndarray
    # For each clip, then for each rating.
    clip_influence: np.ndarray
    clip_weight: np.ndarray
    rating_influence: np.ndarray
    rating_weight: np.ndarray


def average(estimates: Iterable[Estimate]) -> Estimate:
    """Takes them one by one, so that only two are ever in memory."""
    totals: dict[str, np.ndarray] = {}
    count = 0
    for each in estimates:
        count += 1
        totals = {f.name: totals.get(f.name, 0) + getattr(each, f.name) for f in fields(Estimate)}
    return Estimate(**{name: total / count for name, total in totals.items()})


def estimate(scores: Scores, groups: Groups) -> Estimate:
    part = groups.part
    answered = np.isfinite(scores.value) & groups.inside
    mean = groups.mean(scores.value, answered)
    weight = ratio(answered, groups.total(answered)[part], 0)
    residual = np.where(answered, scores.value - mean[part], 0)
    influence = weight * residual
    units = groups.part_units.count(weight)
    judge_weight = np.zeros(groups.parts)
    if scores.control is not None:
        judge_weight, shift, moved = _correction(scores, groups, influence, units)
        mean, influence = mean + shift, influence + moved
    # Residuals are too small by what was fitted to them: a mean, and perhaps the judge's weight.
    effective = groups.part_units.effective(weight)
    spare = np.maximum(effective - 1 - (judge_weight > 0), effective / 10)
    influence = influence * np.sqrt(ratio(effective, spare, 0))[part]
    cell_mean = groups.over_strata(mean)
    if scores.control is not None:
        cell_mean[rated_units(scores, groups) < SMALLEST_SAMPLE] = np.nan
    stratum_share = ratio(np.ones(groups.cells), groups.strata, 0)[groups.cell]
    row = groups.rows.rated_row
    return Estimate(
        mean=cell_mean,
        judge_weight=groups.over_strata(judge_weight),
        thin=groups.over_strata(units < 2),
        clip_influence=influence * stratum_share,
        clip_weight=weight * stratum_share,
        rating_influence=_by_rating(scores, groups, weight, residual) * stratum_share[row],
        rating_weight=(weight * stratum_share)[row] * scores.share,
    )


def rated_units(scores: Scores, groups: Groups) -> np.ndarray:
    return groups.units.count(scores.scored & groups.inside)


def _by_rating(
    scores: Scores, groups: Groups, weight: np.ndarray, residual: np.ndarray
) -> np.ndarray:
    """A clip with one answer leaves with its rater, and the clips that stay gain its weight."""
    row, raters = groups.rows.rated_row, groups.part_raters
    alone = np.isnan(scores.pull)
    staying = 1 - raters.totals(weight[row] * alone)[raters.code]
    return ratio(weight[row] * np.where(alone, residual[row], scores.pull), staying.round(9), 0)


def _correction(
    scores: Scores, groups: Groups, influence: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """PPI++'s lambda and its change to the mean for each part, and to each clip's influence.

    The control is the judge's own linearised mean over answered scores. It is 0 where the judge
    failed or closed a gate, which costs precision but adds no bias.
    """
    assert scores.control is not None
    part, everyone = groups.part, groups.inside
    rated, unrated = scores.scored & everyone, ~scores.scored & everyone
    n_rated, n_unrated = groups.total(rated), groups.total(unrated)
    known = np.isfinite(scores.control) & everyone
    control = np.where(known, scores.control - groups.mean(scores.control, known)[part], 0)
    control = control * ratio(n_rated + n_unrated, groups.total(known), 0)[part]
    variance = ratio(groups.total(control**2), n_rated + n_unrated - 1, 0)
    usable = (variance > 1e-18) & (n_unrated > 0) & (units >= SMALLEST_SAMPLE)
    best = ratio(groups.total(influence * control), variance * (1 + ratio(n_rated, n_unrated, 0)))
    weight = np.where(usable, np.clip(best, 0, 1), 0)
    on_rated, on_unrated = (np.nan_to_num(groups.mean(control, side)) for side in (rated, unrated))
    moved = ratio(unrated * (control - on_unrated[part]), n_unrated[part], 0)
    moved -= ratio(rated * (control - on_rated[part]), n_rated[part], 0)
    return weight, weight * (on_unrated - on_rated), weight[part] * moved
