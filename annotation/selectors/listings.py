"""A batch's clips and ratings as scripts page through them."""

import time
from typing import Any

from django.db import connection
from django.db.models import Exists, F, Max, OuterRef, QuerySet, Subquery

from annotation.errors import Conflict
from annotation.models import Audio, Batch, Clip, Rating
from annotation.selectors.queue import ratings_of_clip

PATIENCE_SECONDS = 5
WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = %s::regclass AND mode = 'RowExclusiveLock' AND pid <> pg_backend_pid()
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


def listed_clips(clips: QuerySet[Clip]) -> QuerySet[Any]:
    duration = Audio.objects.filter(pk=OuterRef("audio_id")).values("duration")
    return clips.annotate(rated=ratings_of_clip(), duration=Subquery(duration))


def settled_ratings(batch: Batch) -> QuerySet[Any]:
    """Up to a number below which no rating can still appear, so that a cursor misses none."""
    last = Rating.objects.aggregate(last=Max("pk"))["last"] or 0
    _wait_for_writers()
    return batch.ratings.filter(pk__lte=last).annotate(
        clip_name=F("clip__external_id"),
        pseudonym=F("rater__pseudonym"),
        is_counted=Exists(Rating.objects.counted().filter(pk=OuterRef("pk"))),
    )


def _wait_for_writers() -> None:
    """PostgreSQL may commit rating 8 before rating 7. SQLite has one writer, and cannot.

    Whoever holds an unfinished number has locked the table before taking it. Nobody waits for us.
    """
    if connection.vendor != "postgresql":
        return
    deadline, waited_for = time.monotonic() + PATIENCE_SECONDS, _writers()
    while waited_for:
        if time.monotonic() > deadline:
            raise Conflict("Ratings are being written. Ask again in a moment.", "busy")
        time.sleep(0.01)
        waited_for &= _writers()


def _writers() -> set[tuple[str]]:
    with connection.cursor() as cursor:
        cursor.execute(WRITERS, [Rating._meta.db_table])
        return set(cursor.fetchall())
