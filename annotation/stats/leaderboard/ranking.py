"""Who is ranked, where, and within what range."""

from collections import Counter
from typing import Any

from annotation.stats.leaderboard.scope import Scope

MOST_LACKING = 0.02
# Means that differ only by the order of their sums are equal.
DECIMALS = 9

Row = dict[str, Any]


def why_lacking(scope: Scope) -> list[str | None]:
    """For each system, why it has too few of the answers to be ranked."""
    what = "clips" if scope.expected is None else "expected answers"
    reasons: list[str | None] = []
    counts = scope.count_slots(), scope.count_slots("missing"), scope.count_slots("withheld")
    for wanted, missing, withheld in zip(*counts, strict=True):
        if missing + withheld <= MOST_LACKING * wanted:
            reasons.append(None)
            continue
        seen = f", counting {withheld:,} left out for the judge's training" if withheld else ""
        reasons.append(
            f"It lacks {missing + withheld:,} of {wanted:,} {what}{seen}, "
            f"which is over {MOST_LACKING:.0%}."
        )
    return reasons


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
