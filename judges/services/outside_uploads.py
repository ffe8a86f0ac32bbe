"""Outside predictions that come over HTTP: their files are stored, and a job reads them."""

from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import transaction

from annotation.errors import Refusal
from annotation.formats.bundles import Bundle
from annotation.jobs.runner import Outcome, enqueue_job
from annotation.models import Job, Release, Upload
from annotation.progress import Progress
from annotation.scratch import scratch_folder
from annotation.services import upload_files
from annotation.services.access import Actor
from judges.ml.interface import Recipe
from judges.models import Judge
from judges.models.judge import OUTSIDE
from judges.services.benchmark_uploads import kept_lines, run_own_upload
from judges.services.outside import import_predictions
from judges.services.publishing import new_judge
from judges.services.scoring import storable

MOST_TRIALS = 100


def send_predictions(
    actor: Actor, name: str, release: Release, files: Sequence[File[bytes]]
) -> Job:
    new_judge(actor, name, release, Recipe(OUTSIDE))
    options = {"name": name, "release_id": release.pk}
    upload = upload_files.begin_own_upload(actor, upload_files.listed(files), options)
    upload_files.receive_files(actor, upload, files)
    with transaction.atomic():
        title = f"Import the predictions of {name}"
        upload.stage = Upload.Stage.IMPORT
        upload.job = enqueue_job(actor, "predictions", title, upload_id=upload.pk)
        upload.save()
    return upload.job


def run_predictions(actor: Actor, progress: Progress, *, upload_id: int) -> Outcome:
    def carry_out(upload: Upload, bundle: Bundle) -> Outcome:
        if judge := Judge.objects.filter(pk=progress.published("judge") or 0).first():
            lost = "Its worker stopped at the very end, and the list of unused lines was lost."
            return Outcome(f"Added the judge {judge}.", ("judges.judge", judge.pk), [], [lost])
        name, release = upload.options["name"], Release.objects.get(pk=upload.options["release_id"])
        with scratch_folder(settings.EVALBENCH_DATA_DIR) as scratch:
            paths = _unpack(bundle, scratch)
            judge, problems, warnings = import_predictions(actor, name, release, paths, progress)
        made = ("judges.judge", judge.pk)
        return Outcome(f"Added the judge {judge}.", made, *map(kept_lines, (problems, warnings)))

    return run_own_upload(upload_id, progress, carry_out)


def _unpack(bundle: Bundle, folder: Path) -> list[Path]:
    """Each file is a trial, under its number and the end of its name: never under a sent path."""
    if not 1 <= len(bundle.names) <= MOST_TRIALS:
        raise Refusal(f"Send 1 to {MOST_TRIALS} files, each of which is one trial.")
    paths = []
    for number, name in enumerate(sorted(bundle.names), start=1):
        paths.append(folder / f"{number}-{storable(Path(name).name)[-50:]}")
        paths[-1].write_bytes(bundle.read_table_file(name))
    return paths
