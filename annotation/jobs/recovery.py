"""Finding the jobs that a dead worker or the engine has dropped."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation.jobs import engine
from annotation.jobs.progress import log_with
from annotation.models import Job

MAX_ATTEMPTS = 3


def recover_lost_jobs() -> None:
    """Queue again the jobs whose worker died, since the engine leaves them running forever."""
    lost = Job.objects.filter(state=Job.State.RUNNING, lease_expires_at__lt=timezone.now())
    for job in lost:
        row = lost.filter(pk=job.pk, attempt=job.attempt)
        if job.cancel_requested:
            row.update(state=Job.State.CANCELLED, finished_at=timezone.now())
        # A job that has published its result gets one more attempt, to say so.
        elif job.attempt >= MAX_ATTEMPTS + bool(job.result):
            error = (
                f"Its worker stopped {job.attempt} times, perhaps for lack of memory or disk space."
            )
            row.update(state=Job.State.FAILED, error=error, finished_at=timezone.now())
        else:
            line = log_with("The worker stopped answering. Queued again.")
            with transaction.atomic():
                if row.update(state=Job.State.QUEUED, queued_at=timezone.now(), log=line):
                    engine.send_to_queue(job.pk, job.queue)


def resend_stranded_jobs(queues: Sequence[str]) -> None:
    """A worker that dies between taking a job's message and claiming the job takes it along.

    A job is stranded if it waits while its queues are idle, or has been overtaken. A message too
    many does no harm, since only one claim succeeds.
    """
    now = timezone.now()
    long_ago = now - timedelta(seconds=settings.EVALBENCH_JOB_LEASE_SECONDS)
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues, queued_at__lt=long_ago)
    running = Job.objects.filter(state=Job.State.RUNNING, queue__in=queues)
    for job in waiting.order_by("queued_at"):
        overtaking = running.filter(queue=job.queue, queued_at__gt=job.queued_at)
        if overtaking.exists() or not running.exists():
            with transaction.atomic():
                if waiting.filter(pk=job.pk).update(queued_at=now):
                    engine.send_to_queue(job.pk, job.queue)
