"""Whether a judge puts the systems in the order that people do."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from annotation.stats.leaderboard.breakdown import breakdown
from annotation.stats.leaderboard.entries import Entries
from annotation.stats.leaderboard.estimate import average, estimate
from annotation.stats.leaderboard.ranking import DECIMALS
from annotation.stats.leaderboard.scales import ranked_dimensions
from annotation.stats.leaderboard.scope import scope_of
from annotation.stats.leaderboard.scores import Scores, judge_scores, people_scores

FEWEST_SYSTEMS = 3


def rank_agreement(
    entries: Entries,
    *,
    dimension: str | None = None,
    language: str | None = None,
    category: str | None = None,
) -> dict[str, Any]:
    """Over the clips that both scored and that the judge has not seen."""
    dimensions = ranked_dimensions(entries.rubric, dimension)
    scope = scope_of(entries, language, category, unseen=True)
    people = [people_scores(scope, each) for each in dimensions]
    judge = [judge_scores(scope, each) for each in dimensions]
    shared = people[0].scored & _judged(entries, scope.clips.index, [d.key for d in dimensions])
    result = {"systems": 0, "clips": 0, "spearman": None, "kendall": None}
    if shared.any():
        groups = breakdown(scope).groups

        def system_means(scores: list[Scores]) -> np.ndarray:
            kept = (replace(each, value=np.where(shared, each.value, np.nan)) for each in scores)
            return average(estimate(each, groups) for each in kept).mean.round(DECIMALS)

        means = np.array([system_means(people), system_means(judge)])
        both = np.isfinite(means).all(axis=0)
        means = means[:, both]
        result |= {"systems": int(both.sum()), "clips": int(groups.count(shared)[both].sum())}
    if (result["systems"] or 0) < FEWEST_SYSTEMS:
        reason = (
            f"It takes {FEWEST_SYSTEMS} systems with clips that both people and the judge scored, "
            "and that the judge was not trained on."
        )
        return {**result, "reason": reason}
    if not np.ptp(means, axis=1).all():
        return {**result, "reason": "People or the judge gave every system the same mean."}
    return {
        **result,
        "spearman": float(stats.spearmanr(*means).statistic),
        "kendall": float(stats.kendalltau(*means).statistic),
        "reason": None,
    }


def _judged(entries: Entries, clips: Any, keys: list[str]) -> np.ndarray:
    """Before gates: a clip that the judge rejected is still one that it scored."""
    if entries.judged is None:
        return np.zeros(len(clips), bool)
    return entries.judged.reindex(index=clips, columns=keys).notna().any(axis=1).to_numpy(bool)
