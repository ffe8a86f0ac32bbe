"""A scope's clips and expected answers, sorted by system and perhaps by language or category."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from annotation.stats.leaderboard.groups import Groups, pair_codes, ratio, sums
from annotation.stats.leaderboard.scope import Scope
from annotation.stats.leaderboard.scores import Scores


@dataclass(frozen=True)
class Breakdown:
    """Cell `system * len(values) + value`. `missing` is each part's share of missing answers."""

    values: list[str]
    groups: Groups
    missing: np.ndarray
    broken: np.ndarray
    answer: np.ndarray

    def worst_case(self, scores: Scores, low: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each cell: coverage, the worst case, and the plain mean that it compares with."""
        counted = scores.scored | self.broken
        # Several clips of one answer share its weight, or they would thin out the failures.
        weight = ratio(counted, sums(self.answer, counted, len(counted))[self.answer], 0)
        answered = np.where(self.broken, 0, scores.answered)
        above_low = answered * np.nan_to_num(scores.value - low)
        coverage, gain = (
            self.groups.over_strata(
                np.where(self.missing == 1, 0, self.groups.mean(each, weight) * (1 - self.missing))
            )
            for each in (answered, above_low)
        )
        plain = self.groups.over_strata(self.groups.mean(scores.value, np.isfinite(scores.value)))
        return coverage, low + gain, plain


def breakdown(scope: Scope, facet: str | None = None) -> Breakdown:
    values = scope.values(facet) if facet else [""]
    strata = scope.values("category") if scope.balanced and facet != "category" else []
    shape = (len(scope.systems), len(values), max(len(strata), 1))

    def codes(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        zeros = np.zeros(len(table), int)
        value = pd.Index(values).get_indexer(pd.Index(table[facet])) if facet else zeros
        stratum = pd.Index(strata).get_indexer(pd.Index(table["category"])) if strata else zeros
        cell = np.where(value >= 0, table["place"].to_numpy(int) * len(values) + value, -1)
        return cell, stratum, (cell >= 0) & (stratum >= 0)

    cell, stratum, inside = codes(scope.slots)
    inside &= ~scope.slots["withheld"].to_numpy(bool)
    part, size = (cell * shape[2] + stratum)[inside], int(np.prod(shape))
    slots = np.bincount(part, minlength=size)
    missing = sums(part, scope.slots["lacking"].to_numpy(float)[inside], size)
    wanted = np.broadcast_to(slots.reshape(shape).any(axis=0) | (not strata), shape)
    wanted = wanted.reshape(-1, shape[2])
    cell, stratum, inside = codes(scope.clips)
    # A category that nobody is expected to answer is no part of the balanced mean.
    cell[inside & ~wanted[cell, stratum]] = -1
    slot = scope.clips["slot"].to_numpy(int)
    slot = np.where(slot >= 0, slot, slot.max(initial=0) + 1 + np.arange(len(slot)))
    return Breakdown(
        values=values,
        groups=Groups(scope.rows, cell, stratum, wanted),
        missing=np.minimum(ratio(missing, slots, 0), 1),
        broken=scope.clips["broken"].to_numpy(bool),
        answer=pair_codes(scope.system, slot),
    )
