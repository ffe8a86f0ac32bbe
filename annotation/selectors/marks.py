"""Whether a batch has changed, and whether it is large, at a cost that does not grow with it."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery, TextField

from annotation.models import Batch, Clip, Event, Rating, RatingRevision

WINDOW = 5000
LARGE = 50_000


class Newest(Subquery):
    """A text that changes when a row is added.

    The highest id would not do: PostgreSQL may commit a lower one later.
    """

    template = "(SELECT COUNT(*) || '.' || COALESCE(SUM(id), 0) FROM (%(subquery)s) newest)"
    output_field = TextField()

    def __init__(self, rows: QuerySet[Any]) -> None:
        super().__init__(rows.order_by("-id").values("id")[:WINDOW])


def clip_marks() -> list[Any]:
    """Whatever edits or deletes clips or ratings leaves an audit entry on their batch."""
    return [Newest(model.objects.filter(batch=OuterRef("pk"))) for model in (Clip, Event)]


def rating_marks() -> list[Any]:
    own = Rating.objects.filter(pk=OuterRef("rating_id"), batch=OuterRef(OuterRef("pk")))
    revisions = RatingRevision.objects.filter(Exists(own))
    return [*clip_marks(), Newest(Rating.objects.filter(batch=OuterRef("pk"))), Newest(revisions)]


def stamps_of(batches: Iterable[Batch], marks: Iterable[Any]) -> dict[int, str]:
    """`marks` are expressions on a batch."""
    found = Batch.objects.filter(pk__in=[batch.pk for batch in batches])
    return {pk: digest(values) for pk, *values in found.values_list("pk", *marks)}


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def up_to_large(rows: QuerySet[Any]) -> int:
    """Their number, but no more than any page would read in a request."""
    return rows.order_by().values("pk")[:LARGE].count()


def rows_of(batch: Batch) -> int:
    return up_to_large(batch.clips.all()) + up_to_large(batch.ratings.all())
