"""Figures that take a pass over a batch, and may therefore be a little old."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_type_hints

from annotation.models import Job
from annotation.selectors.jobs import why_waiting

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Value = TypeVar("Value")
NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Measure(Generic[Value]):
    # Its entry in `settings.TALLY_MEASURES`, by which a worker finds it.
    name: str
    # Of the job, before the batch's name.
    title: str
    # Takes the batch and the options. Its return annotation says how the value is stored.
    compute: Callable[..., Value]
    # Takes the options, and gives expressions on a batch that change whenever the value could.
    marks: Callable[..., Sequence[Any]]
    # The most clips and ratings that one request may read for it.
    most_rows: int = 20_000

    @cached_property
    def shape(self) -> "TypeAdapter[Value]":
        # Here, so that commands which store no tally start without it.
        from pydantic import TypeAdapter

        return TypeAdapter(get_type_hints(self.compute)["return"])


@dataclass(frozen=True)
class Tallied(Generic[Value]):
    """`value` is None only until the first job of a large batch ends."""

    value: Value | None
    is_current: bool = True
    computed_at: datetime | None = None
    job: Job | None = None

    @cached_property
    def waiting(self) -> str:
        return why_waiting(self.job) if self.job else ""


def least_current(tallies: Iterable[Tallied[Any]]) -> Tallied[Any] | None:
    """The one whose age stands for all of them; None if all are current."""
    stale = [each for each in tallies if not each.is_current]
    return min(stale, key=lambda each: each.computed_at or NEVER, default=None)
