"""Paired comparisons: a matrix while it fits, and one system against the others."""

from typing import Any

from judges.admin.leaderboard_plots import Axis
from judges.admin.leaderboard_query import Asked

MOST_IN_MATRIX = 8


def comparisons(asked: Asked, board: dict[str, Any], own: str) -> dict[str, Any] | None:
    pairs = _both_ways(board["comparisons"])
    compared = {first for first, _ in pairs}
    labels = [each["system"] for each in board["systems"] if each["system"] in compared]
    if not labels:
        return None

    def against(first: str, second: str) -> dict[str, Any]:
        link = asked.link("cell", system=first, other=second)
        return {"other": second, "link": link, "pair": pairs.get((first, second))}

    shared = {"labels": labels, "count": len(pairs) // 2}
    if len(labels) <= MOST_IN_MATRIX:
        matrix = [(first, [against(first, second) for second in labels]) for first in labels]
        return {**shared, "matrix": matrix}
    chosen = own if own in compared else labels[0]
    rows = [against(chosen, second) for second in labels if (chosen, second) in pairs]
    ends = [end for row in rows for end in (row["pair"]["difference"], *(row["pair"]["ci"] or ()))]
    low, high = min(0, *ends), max(0, *ends)
    axis = Axis(low, high) if low < high else Axis(-1, 1)
    for row in rows:
        pair = row["pair"]
        row["marks"] = axis.marks({**pair, "mean": pair["difference"], "worst_case": None})
    return {**shared, "chosen": chosen, "rows": rows, "ticks": [{"at": axis.at(0), "label": "0"}]}


def _both_ways(listed: list[dict[str, Any]]) -> dict[tuple[str, str], dict[str, Any]]:
    pairs = {}
    for pair in listed:
        if pair["difference"] is not None:
            ends = pair["ci"] and [-end for end in reversed(pair["ci"])]
            turned = {**pair, "difference": -pair["difference"], "ci": ends}
            pairs[pair["first"], pair["second"]] = _with_verdict(pair)
            pairs[pair["second"], pair["first"]] = _with_verdict(turned)
    return pairs


def _with_verdict(pair: dict[str, Any]) -> dict[str, Any]:
    side = "ahead" if pair["difference"] > 0 else "behind"
    return {**pair, "verdict": side if pair["significant"] else "unclear"}
