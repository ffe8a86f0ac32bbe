"""Who is ranked, where, and within what range."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from annotation.stats.leaderboard.entries import Source
from annotation.stats.leaderboard.groups import pair_codes, sums
from annotation.stats.leaderboard.scope import Scope

MOST_LACKING = 0.02
# Means that differ only by the order of their sums are equal.
DECIMALS = 9

Row = dict[str, Any]


def why_lacking(scope: Scope, source: Source) -> list[str | None]:
    """For each system, why it has too few of the answers to be ranked."""
    what = "clips" if scope.expected is None else "expected answers"
    place, size = scope.slots["place"].to_numpy(int), len(scope.systems)
    missing = scope.count_slots("missing")
    causes = {
        "estimated from the clips dropped from its sample": (
            sums(place, scope.slots["lacking"].to_numpy(float), size).round().astype(int) - missing
        ),
        "left out for the judge's training": scope.count_slots("withheld"),
        "that have no score yet": _passed_over(scope, source),
    }
    reasons: list[str | None] = []
    for system, wanted in enumerate(scope.count_slots()):
        own = {cause: counts[system] for cause, counts in causes.items() if counts[system]}
        lacking = missing[system] + sum(own.values())
        counting = "".join(f", counting {count:,} {cause}" for cause, count in own.items())
        limit = f"which is over {MOST_LACKING:.0%}"
        reason = f"It lacks {lacking:,} of {wanted:,} {what}{counting}, {limit}."
        reasons.append(reason if lacking > MOST_LACKING * wanted else None)
    return reasons


def _passed_over(scope: Scope, source: Source) -> np.ndarray:
    """Answers without a score, where the scored ones need not be a fair part of them."""
    clips, entries = scope.clips, scope.entries
    if source == Source.JUDGE and entries.judged is not None:
        reached = clips.index.isin(entries.judged.index)
        is_due = np.ones(len(clips), bool)
    elif source == Source.PEOPLE and scope.expected and not entries.rated_at_random:
        reached = clips.index.isin(scope.ratings["clip"])
        is_due = clips["slot"].isin(clips.loc[reached, "slot"]).to_numpy()
    else:
        return np.zeros(len(scope.systems), int)
    settled = reached | clips["broken"].to_numpy(bool)
    if scope.expected:
        answer = pair_codes(scope.system, clips["slot"].to_numpy(int))
        settled = np.isin(answer, answer[settled]) | pd.Index(answer).duplicated()
    # A system with no score at all is unranked for that.
    return scope.count(is_due & ~settled) * (scope.count(reached) > 0)


def best_first(rows: list[Row]) -> list[int]:
    def standing(place: int) -> tuple[bool, bool, float]:
        row = rows[place]
        return bool(row["unranked"]), row["mean"] is None, -round(row["mean"] or 0, DECIMALS)

    return sorted(range(len(rows)), key=standing)


def add_ranks(ranked: list[Row], comparisons: list[Row]) -> None:
    clear = [pair for pair in comparisons if pair["significant"]]
    better, worse = (Counter(pair[side] for pair in clear) for side in ("second", "first"))
    for figure, rank in (("mean", "rank"), ("worst_case", "worst_case_rank")):
        known = [row for row in ranked if row[figure] is not None]
        values = sorted((round(row[figure], DECIMALS) for row in known), reverse=True)
        for row in known:
            row[rank] = 1 + values.index(round(row[figure], DECIMALS))
    for row in ranked:
        row["rank_range"] = [1 + better[row["system"]], len(ranked) - worse[row["system"]]]
