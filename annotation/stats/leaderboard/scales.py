"""Which dimensions a leaderboard shows and ranks by, and the range of their mean."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.errors import Refusal
from annotation.rubrics.definition import Dimension, RubricSpec


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    is_rate: bool = False

    @property
    def surprise(self) -> float:
        """How far off one more scenario could well be, however alike the others were."""
        return (self.high - self.low) / (2 if self.is_rate else 4)

    @property
    def good(self) -> float:
        return self.low + 0.75 * (self.high - self.low)


RATE = Scale(0, 1, is_rate=True)


def scale_of(dimensions: Sequence[Dimension]) -> Scale:
    if all(dimension.type == "yes_no" for dimension in dimensions):
        return RATE
    ends = [sum(end(d.domain) for d in dimensions) / len(dimensions) for end in (min, max)]  # type: ignore[misc]
    low, high = (int(end) if end.is_integer() else end for end in ends)
    return Scale(low, high)


def shown_dimensions(rubric: RubricSpec) -> list[Dimension]:
    return [dimension for dimension in rubric.scored if dimension.is_numeric]


def ranked_dimensions(rubric: RubricSpec, key: str | None) -> list[Dimension]:
    """The one named, else the headline, else the first that has a mean."""
    shown = {dimension.key: dimension for dimension in shown_dimensions(rubric)}
    if not shown:
        raise Refusal(f"The rubric {rubric.key} has no scored scale or yes_no question to rank by.")
    if not key:
        return rubric.headline or list(shown.values())[:1]
    if key not in shown:
        raise Refusal(f"There is no scored dimension “{key}”. Choose from: {', '.join(shown)}.")
    return [shown[key]]
