"""Where the plots put their marks: in percent of the width, so that text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

# More colours than this cannot be told apart.
COLOURS = 6
# In pixels.
LANE = 10


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @property
    def ticks(self) -> list[dict[str, str]]:
        span = self.high - self.low
        steps = int(span) if span in range(2, 7) else 3 if span == 9 else 4
        values = [self.low + span * step / steps for step in range(steps + 1)]
        return [{"at": self.at(value), "label": f"{value:g}"} for value in values]

    def share_of(self, value: float) -> float:
        """A figure may lie past the scale, and is then drawn at its end."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def at(self, value: float) -> str:
        return f"{self.share_of(value):.2%}"

    def marks(self, cell: dict[str, Any]) -> dict[str, Any]:
        mean, worst = cell["mean"], cell["worst_case"]
        return {
            "mean": None if mean is None else self.at(mean),
            "ci": [self.at(end) for end in cell["ci"] or ()],
            "worst": None if worst in (None, mean) else self.at(worst),
        }


def forest(ranking: dict[str, Any], scale: Sequence[float]) -> dict[str, Any]:
    axis = Axis(*scale)
    rows = [{**row, "marks": axis.marks(row["cell"])} for row in ranking["rows"]]
    return {**ranking, "rows": rows, "ticks": axis.ticks}


def shade(table: dict[str, Any], scales: list[Sequence[float]]) -> None:
    """By the place on the whole scale, so that a small gap looks small."""
    for row in table["rows"]:
        for cell, scale in zip(row["cells"][1:], scales, strict=True):
            if cell["mean"] is not None:
                cell["shade"] = f"{Axis(*scale).share_of(cell['mean']):.2f}"


def profile(table: dict[str, Any], scales: list[Sequence[float]], own: str) -> dict[str, Any]:
    """A strip for each column. The first systems get a lane each, and the rest share the last."""
    labels = [row["system"]["system"] for row in table["rows"]]
    named = labels[:COLOURS]
    if own in labels[COLOURS:]:
        named[-1] = own
    lanes = {label: lane for lane, label in enumerate(named)}
    strips = []
    for place, scale in enumerate(scales, start=1):
        axis = Axis(*scale)
        points = [
            {
                "system": label,
                "colour": lanes[label] + 1 if label in lanes else 0,
                "y": LANE * (lanes.get(label, len(named)) + 1),
                "cell": row["cells"][place],
                **axis.marks(row["cells"][place]),
            }
            for label, row in zip(labels, table["rows"], strict=True)
            if row["cells"][place]["mean"] is not None
        ]
        strips.append({"column": table["columns"][place], "ticks": axis.ticks, "points": points})
    others = len(labels) - len(named)
    height = LANE * (len(named) + bool(others) + 1)
    return {"legend": named, "others": others, "height": height, "strips": strips}
