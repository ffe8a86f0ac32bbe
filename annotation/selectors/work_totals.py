"""The work report's figures, in the form that is stored."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from django.db.models import OuterRef

from annotation.models import Assignment, Batch
from annotation.selectors.batch_counts import work_marks
from annotation.selectors.queue import count_of
from annotation.selectors.tallies import Measure
from annotation.selectors.work_report import work_report


@dataclass(frozen=True)
class Totals:
    ratings: int
    practice: int
    qualification: int
    skips: int
    too_late: int
    audio_minutes: float
    working_minutes: float
    first_activity: datetime | None
    last_activity: datetime | None


def work_totals(batch: Batch) -> dict[int, Totals]:
    """By the id of the membership."""
    return {
        work.membership.pk: Totals(*(getattr(work, each.name) for each in fields(Totals)))
        for work in work_report(batch)
    }


def _marks() -> list[Any]:
    own = Assignment.objects.filter(batch=OuterRef("pk"))
    lapsed = own.filter(state=Assignment.State.LAPSED)
    unrated = (own.filter(state=Assignment.State.CURRENT), lapsed, lapsed.exclude(finished_at=None))
    return [*work_marks(), *map(count_of, (*unrated, lapsed.filter(late_answers__isnull=False)))]


WORK = Measure("work", "Add up the work in", work_totals, _marks, most_rows=10_000)
