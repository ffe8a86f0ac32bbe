"""One figure for every cell of a breakdown: mean, interval, coverage and worst case."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from annotation.rubrics.definition import Dimension
from annotation.stats.leaderboard.breakdown import Breakdown
from annotation.stats.leaderboard.estimate import (
    SMALLEST_SAMPLE,
    Estimate,
    average,
    estimate,
    rated_units,
)
from annotation.stats.leaderboard.groups import Groups, ratio
from annotation.stats.leaderboard.intervals import Spread, interval, spread_of
from annotation.stats.leaderboard.scales import Scale, scale_of
from annotation.stats.leaderboard.scores import Scores


def number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class Cells:
    groups: Groups
    scale: Scale
    estimate: Estimate
    clips: np.ndarray
    coverage: np.ndarray
    worst_case: np.ndarray

    @cached_property
    def mean(self) -> np.ndarray:
        return np.clip(self.estimate.mean, self.scale.low, self.scale.high)

    @cached_property
    def spread(self) -> Spread:
        return spread_of(self.estimate, self.groups, self.scale)

    @cached_property
    def ci(self) -> np.ndarray:
        return interval(self.mean, self.spread, self.scale)

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "mean": number(self.mean[cell]),
                "ci": self.ci[cell].tolist() if np.isfinite(self.ci[cell]).all() else None,
                "clips": int(self.clips[cell]),
                "coverage": number(self.coverage[cell]),
                "worst_case": number(np.minimum(self.worst_case[cell], self._ceiling[cell])),
            }
            for cell in range(self.groups.cells)
        ]

    @cached_property
    def _ceiling(self) -> np.ndarray:
        return np.where(np.isnan(self.mean), self.scale.high, self.mean)


def cells_of(by: Breakdown, dimensions: list[Dimension], scores: dict[str, Scores]) -> Cells:
    """The mean of these dimensions."""
    groups, coverages, worst_cases = by.groups, [], []

    def measure(dimension: Dimension) -> Estimate:
        own, scale = scores[dimension.key], scale_of([dimension])
        result = estimate(own, groups)
        coverage, worst, plain = by.worst_case(own, scale.low)
        if own.control is not None:
            # The judge's correction of the sample's mean carries over in proportion.
            kept = ratio(worst - scale.low, plain - scale.low, np.nan)
            corrected = np.clip(result.mean, scale.low, scale.high) - scale.low
            worst = np.where(np.isfinite(kept * corrected), scale.low + kept * corrected, worst)
            worst[(rated_units(own, groups) < SMALLEST_SAMPLE) & (coverage > 0)] = np.nan
        coverages.append(coverage)
        worst_cases.append(worst)
        return result

    overall = average(map(measure, dimensions))
    return Cells(
        groups=groups,
        scale=scale_of(dimensions),
        estimate=overall,
        clips=groups.count(np.any([_counts(scores[d.key]) for d in dimensions], axis=0)),
        coverage=np.mean(coverages, axis=0),
        worst_case=np.mean(worst_cases, axis=0),
    )


def _counts(scores: Scores) -> np.ndarray:
    """The clips that the mean rests on."""
    answered = np.isfinite(scores.value)
    return answered if scores.control is None else answered | np.isfinite(scores.control)
