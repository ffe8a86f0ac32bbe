"""The choice of the task engine that carries the jobs: the database, or Redis."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.utils.module_loading import import_string
from django_tasks import task


@task
def carry_job(job_id: int) -> None:
    # By name, because the runner imports this module to queue a job again.
    import_string("annotation.jobs.runner.run_job")(job_id)


def send_to_queue(job_id: int, queue: str) -> None:
    if settings.REDIS_URL:
        # Redis has no part in the transaction, and a worker must find the row.
        transaction.on_commit(lambda: _redis().try_to_send(_enqueue, job_id, queue))
    else:
        _enqueue(job_id, queue)


def _enqueue(job_id: int, queue: str) -> None:
    carry_job.using(queue_name=queue).enqueue(job_id)


def _redis() -> ModuleType:
    """Imported late, because its packages are an extra."""
    return import_module("annotation.jobs.redis_engine")


def broker_answers() -> bool:
    return not settings.REDIS_URL or _redis().answers()


def work(queues: Sequence[str], *, until_idle: bool = False) -> None:
    if settings.REDIS_URL:
        _redis().work(_enqueue, queues, until_idle=until_idle)
        return
    call_command(
        "db_worker",
        queue_name=",".join(queues),
        interval=0.5,
        batch=until_idle,
        startup_delay=False,
        reload=False,
        verbosity=0,
    )
