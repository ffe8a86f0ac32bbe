"""Keeping a batch's tallies current: at once if it is small, or else in a job."""

import time
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.jobs.runner import Outcome
from annotation.models import Batch, Tally
from annotation.progress import SILENT, Progress
from annotation.selectors.batch_counts import COUNTS
from annotation.selectors.marks import digest, rows_of, stamps_of
from annotation.selectors.tallies import Measure, Tallied, Value
from annotation.services.access import Actor
from annotation.services.refreshing import refresh_in_background

# Of a list, so many batches of the largest size that counts as small are read in the request.
SMALL_BATCHES_IN_A_REQUEST = 3
# Every choice of options leaves a row. The batch's next job clears those older than this.
KEPT_FOR = timedelta(days=30)


def latest_tally(measure: Measure[Value], batch: Batch, **options: Any) -> Tallied[Value]:
    """Quick at any size."""
    if rows_of(batch) <= measure.most_rows:
        return Tallied(measure.compute(batch, **options))
    return latest_tallies(measure, [batch], **options)[batch.pk]


def latest_tallies(
    measure: Measure[Value], batches: Sequence[Batch], *, never_empty: bool = False, **options: Any
) -> dict[int, Tallied[Value]]:
    """Two queries, while none has changed. `never_empty` waits for a batch's first value."""
    stamps = stamps_of(batches, measure.marks(**options))
    rows = Tally.objects.filter(batch__in=batches, key=_key(measure, options))
    stored = {tally.batch_id: tally for tally in rows}
    found, allowance = {}, SMALL_BATCHES_IN_A_REQUEST * measure.most_rows
    for batch in batches:
        tally, stamp = stored.get(batch.pk), stamps[batch.pk]
        if tally is None or tally.stamp != stamp:
            size = rows_of(batch)
            if size <= min(measure.most_rows, allowance) or (never_empty and tally is None):
                tally, allowance = _measure(measure, batch, stamp, options), allowance - size
        if tally and tally.stamp == stamp:
            found[batch.pk] = Tallied(measure.shape.validate_python(tally.value))
        else:
            found[batch.pk] = _while_refreshing(measure, batch, tally, options)
    return found


def current_tally(measure: Measure[Value], batch: Batch, **options: Any) -> Value:
    """However long it takes."""
    if rows_of(batch) <= measure.most_rows:
        return measure.compute(batch, **options)
    return measure.shape.validate_python(_current(measure, batch, options, SILENT).value)


def count_if_new(batch: Batch) -> None:
    """The API waits for a large batch's first counts, so an import leaves some behind."""
    is_counted = batch.tallies.filter(key=_key(COUNTS, {})).exists()
    if not is_counted and rows_of(batch) > COUNTS.most_rows:
        _current(COUNTS, batch, {}, SILENT)


def forget_tallies(batch_ids: Iterable[int]) -> None:
    """The counts name nobody. They stay, out of date, until they are taken again."""
    tallies = Tally.objects.filter(batch_id__in=batch_ids)
    tallies.exclude(key=_key(COUNTS, {})).delete()
    tallies.update(stamp="")


def load_measures() -> list[object]:
    """Ahead of their first use, which takes a tenth of a second."""
    return [import_string(path).shape for path in settings.TALLY_MEASURES.values()]


def run_tally(
    actor: Actor, progress: Progress, *, batch_id: int, name: str, options: dict[str, Any]
) -> Outcome:
    batch = Batch.objects.get(pk=batch_id)
    old = batch.tallies.filter(computed_at__lt=timezone.now() - KEPT_FOR)
    old.exclude(key=_key(COUNTS, {})).delete()
    _current(import_string(settings.TALLY_MEASURES[name]), batch, options, progress)
    return Outcome(f"The figures of {batch} are current.", ("annotation.batch", batch_id))


def _key(measure: Measure[Any], options: dict[str, Any]) -> str:
    return digest((measure.name, sorted(options.items())))


def _current(
    measure: Measure[Any], batch: Batch, options: dict[str, Any], progress: Progress
) -> Tally:
    stamp = stamps_of([batch], measure.marks(**options))[batch.pk]
    stored = batch.tallies.filter(key=_key(measure, options), stamp=stamp).first()
    return stored or _measure(measure, batch, stamp, options, progress)


def _measure(
    measure: Measure[Any],
    batch: Batch,
    stamp: str,
    options: dict[str, Any],
    progress: Progress = SILENT,
) -> Tally:
    """`stamp` is taken first, so that whatever changes meanwhile makes the value stale."""
    started, now = time.monotonic(), timezone.now()
    value = measure.compute(Batch.objects.get(pk=batch.pk), **options)
    fields = {
        "value": measure.shape.dump_python(value, mode="json"),
        "stamp": stamp,
        "computed_at": now,
        "seconds": time.monotonic() - started,
    }
    with transaction.atomic():
        progress.confirm()
        return batch.tallies.update_or_create(key=_key(measure, options), defaults=fields)[0]


def _while_refreshing(
    measure: Measure[Value], batch: Batch, old: Tally | None, options: dict[str, Any]
) -> Tallied[Value]:
    arguments = {"batch_id": batch.pk, "name": measure.name, "options": options}
    title = f"{measure.title} {batch}"
    job = refresh_in_background("tally", title, old.seconds if old else 0, **arguments)
    if old is None:
        return Tallied(None, is_current=False, job=job)
    return Tallied(measure.shape.validate_python(old.value), False, old.computed_at, job)
