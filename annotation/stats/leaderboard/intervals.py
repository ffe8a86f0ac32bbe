"""95% intervals from the jackknife over units (scenarios or clips) and over raters."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from annotation.stats.leaderboard.estimate import Estimate
from annotation.stats.leaderboard.groups import Groups, ratio
from annotation.stats.leaderboard.scales import Scale

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))


def t_quantile(df: np.ndarray, alpha: float = ALPHA) -> np.ndarray:
    return -special.stdtrit(df, alpha / 2)


@dataclass(frozen=True)
class Spread:
    """For each cell, the variances of its mean and their degrees of freedom.

    `by_units` and `by_raters` both hold the `noise` of single ratings. `least` is the variance
    that one surprising unit would bring, below which no data are believed.
    """

    by_units: np.ndarray
    by_raters: np.ndarray
    noise: np.ndarray
    least: np.ndarray
    units: np.ndarray
    unit_df: np.ndarray
    rater_df: np.ndarray
    one_unit: np.ndarray
    one_rater: np.ndarray
    rating_influence: np.ndarray

    @property
    def defined(self) -> np.ndarray:
        return ~self.one_unit & ~self.one_rater

    @property
    def rater_margin(self) -> np.ndarray:
        """What raters add to the square of the half-width."""
        counted = t_quantile(self.unit_df) ** 2 * self.noise
        return np.maximum(t_quantile(self.rater_df) ** 2 * self.by_raters - counted, 0)

    @property
    def half_width(self) -> np.ndarray:
        """Each variance has its own t quantile: pooled degrees of freedom fail with few raters."""
        by_units = t_quantile(self.unit_df) ** 2 * np.maximum(self.by_units, self.least)
        return np.where(self.defined, np.sqrt(by_units + self.rater_margin), np.nan)


def spread_of(estimate: Estimate, groups: Groups, scale: Scale) -> Spread:
    rows = groups.rows
    resampled = ~rows.fixed & rows.resamples_raters
    weight = estimate.rating_weight * resampled
    raters = groups.raters.count(weight)
    jackknife = np.sqrt(ratio(raters - 1, raters, 0))[groups.raters.group]
    influence = estimate.rating_influence * resampled * jackknife
    units = groups.units.effective(estimate.clip_weight)
    return Spread(
        by_units=groups.units.squares(estimate.clip_influence),
        by_raters=groups.raters.squares(influence),
        noise=groups.meetings.squares(influence),
        least=ratio(np.full(groups.cells, scale.surprise), units) ** 2,
        units=units,
        unit_df=np.maximum(units - groups.strata, 1),
        rater_df=np.where(raters > 1, np.maximum(groups.raters.effective(weight) - 1, 1), np.inf),
        one_unit=~(estimate.thin == 0),
        one_rater=(raters == 1) & (groups.raters.count(estimate.rating_weight) == 1),
        rating_influence=influence,
    )


def interval(mean: np.ndarray, spread: Spread, scale: Scale) -> np.ndarray:
    """A row of two ends for each cell, within the scale; NaN where there is none."""
    half = spread.half_width
    low, high = mean - half, mean + half
    if scale.is_rate:
        # Near 0 and 1 a symmetric interval is too short on the side that matters.
        size = np.maximum(ratio(mean * (1 - mean) * Z**2, half**2), spread.units)
        centre = (mean * size + Z**2 / 2) / (size + Z**2)
        wilson = Z * np.sqrt(mean * (1 - mean) * size + Z**2 / 4) / (size + Z**2)
        low, high = np.minimum(low, centre - wilson), np.maximum(high, centre + wilson)
    return np.clip(np.column_stack([low, high]), scale.low, scale.high)
