"""Sums over many groups of clips at once, such as every system in every language."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    shape = np.broadcast_shapes(np.shape(top), np.shape(bottom))
    return np.divide(top, bottom, out=np.full(shape, float(otherwise)), where=bottom > 0)


def sums(code: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(code, values, size).astype(float)


def pair_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first.astype(np.int64) * (second.max(initial=0) + 1) + second)[0]


@dataclass(frozen=True)
class Rows:
    """The `unit` that each clip is resampled with, and each rating's clip and rater."""

    unit: np.ndarray
    rated_row: np.ndarray
    rater: np.ndarray
    fixed: np.ndarray

    @cached_property
    def resamples_raters(self) -> bool:
        return len(np.unique(self.rater[~self.fixed])) > 1


class Clusters:
    """Items that vary together, such as one scenario's clips, within each group."""

    def __init__(self, group: np.ndarray, cluster: np.ndarray, groups: int) -> None:
        self.group, self.cluster, self.groups = group, cluster, groups
        self.code = pair_codes(group, cluster)
        self.owner = np.zeros(self.code.max(initial=-1) + 1, int)
        self.owner[self.code] = group

    def totals(self, values: np.ndarray) -> np.ndarray:
        return sums(self.code, values, len(self.owner))

    def squares(self, values: np.ndarray) -> np.ndarray:
        return sums(self.owner, self.totals(values) ** 2, self.groups)

    def count(self, weights: np.ndarray) -> np.ndarray:
        return sums(self.owner, self.totals(weights) > 0, self.groups)

    def effective(self, weights: np.ndarray) -> np.ndarray:
        """Kish's count, which is lower when a few clusters carry most of the weight."""
        return ratio(sums(self.group, weights, self.groups) ** 2, self.squares(weights), 0)

    def products(self, values: np.ndarray) -> np.ndarray:
        """Like `squares`, for every two groups."""
        shape = (self.cluster.max(initial=0) + 1, self.groups)
        table = sparse.csr_array((values, (self.cluster, self.group)), shape=shape)
        return (table.T @ table).toarray()


class Groups:
    """Clips sorted into cells, each of whose figures is the plain mean of its strata's.

    `wanted` has a row for each cell, true for the strata that it must have. A clip whose cell or
    stratum is -1 counts nowhere. A part is one stratum of one cell.
    """

    def __init__(
        self, rows: Rows, cell: np.ndarray, stratum: np.ndarray, wanted: np.ndarray
    ) -> None:
        self.rows, self.wanted = rows, wanted
        self.cells, self.parts = len(wanted), wanted.size
        self.inside = (cell >= 0) & (stratum >= 0)
        self.cell = np.where(self.inside, cell, 0)
        self.part = np.where(self.inside, cell * wanted.shape[1] + stratum, 0)
        self.strata = wanted.sum(axis=1)
        rated = rows.rated_row
        self.part_units = Clusters(self.part, rows.unit, self.parts)
        self.part_raters = Clusters(self.part[rated], rows.rater, self.parts)
        self.units = Clusters(self.cell, rows.unit, self.cells)
        self.raters = Clusters(self.cell[rated], rows.rater, self.cells)
        meeting = pair_codes(rows.rater, rows.unit[rated])
        self.meetings = Clusters(self.cell[rated], meeting, self.cells)

    @classmethod
    def plain(cls, rows: Rows, cell: np.ndarray, cells: int) -> "Groups":
        return cls(rows, cell, np.zeros(len(cell), int), np.ones((cells, 1), bool))

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each part."""
        return sums(self.part, np.where(self.inside, values, 0), self.parts)

    def mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each part; NaN where nothing has weight."""
        return ratio(self.total(np.where(weights > 0, values, 0) * weights), self.total(weights))

    def over_strata(self, by_part: np.ndarray) -> np.ndarray:
        """For each cell; NaN if one of its strata is."""
        kept = np.where(self.wanted, by_part.reshape(self.wanted.shape), 0)
        return ratio(kept.sum(axis=1), self.strata)

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """For each cell."""
        return np.bincount(self.cell[chosen & self.inside], minlength=self.cells)
