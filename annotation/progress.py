"""How long work reports to whoever started it: a terminal, a job's page, or nobody."""

import math

Curves = dict[str, list[tuple[int, float]]]
MOST_POINTS = 400


def add_point(curves: Curves, curve: str, step: int, value: float) -> None:
    """A long curve is thinned, and a resumed run replaces the steps that it repeats."""
    if math.isfinite(value):
        earlier = [point for point in curves.get(curve, []) if point[0] < step]
        curves[curve] = [*earlier[:: 1 + len(earlier) // MOST_POINTS], (step, float(value))]


class Progress:
    """Reports to nobody. In a subclass any call may raise, to cancel the work."""

    def stage(self, title: str, total: int = 0) -> None:
        """Begin a named stage of `total` steps; 0 means that the count is unknown."""

    def advance(self, steps: int = 1) -> None:
        pass

    def log(self, line: str) -> None:
        pass

    def plot(self, curve: str, step: int, value: float) -> None:
        """Add a point to a named curve, such as the training loss."""

    def confirm(self) -> None:
        """Call inside a transaction that publishes results: raises if they are no longer wanted."""

    def note_published(self, what: str, pk: int) -> None:
        """Call inside the transaction that adds a row which a second attempt must not add again."""

    def published(self, what: str) -> int | None:
        """The row that an earlier attempt at this work noted."""
        return None

    def is_handed_on(self) -> bool:
        """Whether this attempt was given up on, and so must write nothing more."""
        return False


SILENT = Progress()
