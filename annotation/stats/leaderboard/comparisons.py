"""Paired differences between systems, with intervals that hold for all pairs at once."""

from typing import Any

import numpy as np
from scipy import special

from annotation.stats.leaderboard.cells import Cells, number
from annotation.stats.leaderboard.intervals import ALPHA, t_quantile

DRAWS = 4000
NUMBERS_AT_ONCE = 2_000_000


def compare(cells: Cells, order: list[int], names: list[str], seed: int) -> list[dict[str, Any]]:
    """Every two of the systems in `order`, the better one first."""
    first, second = (np.array(order, int)[side] for side in np.triu_indices(len(order), 1))
    difference = np.maximum(cells.mean[first] - cells.mean[second], 0)
    half, p = np.full(len(first), np.nan), np.full(len(first), np.nan)
    known = cells.spread.defined[first] & cells.spread.defined[second]
    if known.any():
        pairs = first[known], second[known]
        error, df, covariance = _errors(cells, *pairs)
        alone = 2 * special.stdtr(df, -difference[known] / error)
        p[known], level = _corrected(alone, covariance, *pairs, seed)
        half[known] = t_quantile(df, level) * error
    widest = cells.scale.high - cells.scale.low
    ends = np.clip([difference - half, difference + half], -widest, widest).T.tolist()
    return [
        {
            "first": names[a],
            "second": names[b],
            "difference": float(difference[pair]),
            "ci": ends[pair] if known[pair] else None,
            "p": number(p[pair]),
            "significant": bool(p[pair] < ALPHA),
        }
        for pair, (a, b) in enumerate(zip(first, second, strict=True))
    ]


def _of_difference(products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    variance = products[first, first] + products[second, second] - 2 * products[first, second]
    return np.maximum(variance, 0)


def _errors(cells: Cells, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each difference's standard error and Satterthwaite's df, and the systems' covariance."""
    groups, spread = cells.groups, cells.spread
    units = groups.units.products(cells.estimate.clip_influence)
    raters = groups.raters.products(spread.rating_influence)
    noise = _of_difference(groups.meetings.products(spread.rating_influence), a, b)
    by_units = np.maximum(_of_difference(units, a, b), spread.least[a] + spread.least[b])
    by_raters = _of_difference(raters, a, b)
    variance = by_units + np.maximum(by_raters - noise, 0)
    unit_df = np.minimum(spread.unit_df[a], spread.unit_df[b])
    rater_df = np.minimum(spread.rater_df[a], spread.rater_df[b])
    df = variance**2 / (by_units**2 / unit_df + by_raters**2 / rater_df)
    covariance = units + raters + np.diag(np.nan_to_num(spread.least))
    return np.sqrt(variance), np.maximum(df, np.minimum(unit_df, rater_df)), covariance


def _corrected(
    alone: np.ndarray, covariance: np.ndarray, a: np.ndarray, b: np.ndarray, seed: int
) -> tuple[np.ndarray, float]:
    """Single-step max-t: the corrected p-values, and the level for each pair's interval.

    Draws of equal systems give the level at which the luckiest pair passes 5% of the time. That
    is the level of so many independent tests, by which each p-value is then corrected (Šidák).
    """
    tests = 1.0
    if len(a) > 1:
        values, vectors = np.linalg.eigh(covariance)
        root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
        draws = root @ np.random.default_rng(seed).standard_normal((len(root), DRAWS))
        draws, error = draws.astype(np.float32), np.sqrt(_of_difference(covariance, a, b))
        largest, step = np.zeros(DRAWS), NUMBERS_AT_ONCE // DRAWS
        for start in range(0, len(a), step):
            some = slice(start, start + step)
            sizes = np.abs(draws[a[some]] - draws[b[some]]) / error[some, None].astype(np.float32)
            largest = np.maximum(largest, sizes.max(axis=0))
        luckiest = 2 * special.ndtr(-np.quantile(largest, 1 - ALPHA))
        tests = float(np.clip(np.log1p(-ALPHA) / np.log1p(-luckiest), 1, len(a)))
    return -special.expm1(tests * special.log1p(-alone)), 1 - (1 - ALPHA) ** (1 / tests)
