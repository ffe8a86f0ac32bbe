"""Asking for stored figures to be computed again, without flooding the queue."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotation.jobs.runner import enqueue_job
from annotation.models import Job

# An open page must not keep a worker busy for more than a tenth of the time.
REST_FACTOR = 10
SHORTEST_REST = timedelta(seconds=15)


def refresh_in_background(kind: str, title: str, seconds: float, **arguments: Any) -> Job | None:
    """The job that is under way or has just failed. `seconds` is what the last one took."""
    recent = Job.objects.filter(kind=kind, arguments__batch_id=arguments["batch_id"])
    latest = next((job for job in recent.defer("log")[:100] if job.arguments == arguments), None)
    if latest and latest.finished_at is None:
        return latest
    rest = max(SHORTEST_REST, timedelta(seconds=REST_FACTOR * seconds))
    if latest and latest.finished_at and timezone.now() - latest.finished_at < rest:
        return latest if latest.error or not seconds else None
    return enqueue_job(None, kind, title, **arguments)
