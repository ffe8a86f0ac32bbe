"""A judge scores every question, so the rubric's gates are applied to its own scores."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from annotation.rubrics.definition import Dimension, Gate, RubricSpec


def gates_before(rubric: RubricSpec, dimension: Dimension) -> Iterator[tuple[Gate, Dimension]]:
    """Each gate on the way to a question, with the question that opens it; the nearest first."""
    while gate := dimension.ask_if:
        dimension = rubric.by_key[gate.dimension]
        yield gate, dimension


def nearest_answer(dimension: Dimension, scores: ArrayLike) -> np.ndarray:
    """The place in its domain of the nearest answer that a person could give, a half going up."""
    points = np.array(dimension.domain, float)
    return np.searchsorted((points[1:] + points[:-1]) / 2, np.asarray(scores), side="right")


def opens(gate: Gate, dimension: Dimension, scores: np.ndarray) -> np.ndarray:
    opening = np.array([gate.is_opened_by(answer) for answer in dimension.domain])
    return opening[nearest_answer(dimension, scores)] & np.isfinite(scores)
