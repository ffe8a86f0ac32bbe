"""The dots of a report's plots."""

import math
from typing import Any

MOST_POINTS = 1500


def thinned(points: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Every so many, whatever their scores."""
    return points[:: math.ceil(len(points) / MOST_POINTS) or 1]
