"""Jobs and uploads that would bring deleted data back."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone

from annotation.models import Job, Leftover, Upload
from annotation.services.deletion.leftovers import delete_later


def stop_jobs(which: Q) -> None:
    jobs = Job.objects.filter(which)
    jobs.filter(state=Job.State.QUEUED).update(
        state=Job.State.CANCELLED, finished_at=timezone.now()
    )
    jobs.filter(state=Job.State.RUNNING).update(cancel_requested=True)


def describe_uploads(uploads: Sequence[Upload]) -> list[str]:
    return [
        f"The report of the upload '{upload}'"
        if upload.stage == Upload.Stage.DONE
        else f"The unfinished upload '{upload}', whose files cannot be searched. Send it again"
        for upload in uploads
    ]


def discard_uploads(uploads: Sequence[Upload]) -> None:
    # Locked as a new part locks them, so that none arrives unseen.
    rows = Upload.objects.filter(pk__in=[upload.pk for upload in uploads])
    stop_jobs(Q(pk__in=[pk for pk in rows.values_list("job_id", flat=True) if pk]))
    locked = list(rows.select_for_update())
    delete_later((f"{upload.folder}/" for upload in locked), Leftover.Kind.PREFIX)
    rows.delete()
