"""A small study to look around in: synthetic clips, with ratings simulated from their faults."""

from pathlib import Path

from django.db import transaction

import judges.demo
from annotation.errors import Conflict
from annotation.formats.rating_rows import RatingRow, RatingsFile
from annotation.models import Batch, Event, Release, Role, User
from annotation.progress import Progress
from annotation.services.access import record_event
from annotation.services.agreement import batch_agreement
from annotation.services.batches import BatchRequest, add_annotator, set_batch_state
from annotation.services.clip_import import import_clips
from annotation.services.import_report import ImportReport
from annotation.services.rating_import import store_ratings
from annotation.services.releases import freeze_release
from annotation.services.users import add_user, random_password
from judges.demo.simulation import simulate_answers
from judges.models import System

CLIPS = Path(judges.demo.__file__).parent / "clips"
RUBRICS = ("archetype", "realism", "paralinguistic")
# What a load claimed if its audit entry does not say.
FIRST_RUBRICS = ("archetype", "realism")
SYSTEM_KINDS = {
    "demo-clear": System.Kind.TOPLINE,
    "demo-attentive": System.Kind.TOPLINE,
    "demo-flat": System.Kind.BASELINE,
    "demo-text-only": System.Kind.BASELINE,
}
SIMULATED_RATERS = 3
# One clip in this many lacks its last rating, for the visitor to give.
LEFT_OPEN_EVERY = 5


def load_demo(progress: Progress) -> dict[str, str]:
    """Returns a fresh password for each demo account. Loading again adds nothing twice."""
    _claim_names()
    batches = [_load_batch(key, progress) for key in RUBRICS]
    passwords = dict(_account(role, batches) for role in reversed(Role.values))
    for batch in batches:
        batch_agreement(batch)
    return passwords


def _claim_names() -> None:
    """Simulated ratings and printed passwords must never reach somebody's own study."""
    loads = Event.objects.filter(action="demo.loaded").values_list("details", flat=True)
    claimed = {key for load in loads for key in load.get("rubrics", FIRST_RUBRICS)}
    if claimed.issuperset(RUBRICS):
        return
    accounts = [] if claimed else [f"demo-{role}" for role in Role.values]
    taken = [
        *Batch.objects.filter(name__in=[f"demo-{key}" for key in RUBRICS if key not in claimed]),
        *User.objects.filter(username__in=accounts),
    ]
    if taken:
        raise Conflict(
            f"The demo needs the name '{taken[0]}', which is in use. "
            "Give it a folder of its own with EVALBENCH_DATA_DIR."
        )
    record_event(None, "demo.loaded", rubrics=RUBRICS)


def _load_batch(key: str, progress: Progress) -> Batch:
    target = BatchRequest(f"demo-{key}", key)
    batch, _ = import_clips(None, CLIPS / f"{key}.csv", target, progress=progress)
    rows = []
    for number, clip in enumerate(batch.clips.order_by("pk")):
        columns = {"id": clip.external_id, **clip.metadata}
        for rater in range(SIMULATED_RATERS - (number % LEFT_OPEN_EVERY == 0)):
            answers = simulate_answers(batch.rubric.spec, columns, rater)
            name = f"simulated-{rater + 1}"
            rows.append(RatingRow(number, "", clip.external_id, name, answers, simulated=True))
    store_ratings(batch, RatingsFile(rows), ImportReport())
    for label in set(batch.clips.values_list("metadata__system", flat=True)) - {None}:
        kind = SYSTEM_KINDS.get(label, System.Kind.OPEN)
        batch.systems.get_or_create(label=label, name=label, version="1", defaults={"kind": kind})
    if batch.state == Batch.State.DRAFT:
        set_batch_state(None, batch, Batch.State.OPEN)
    if not Release.objects.filter(name=f"{batch}-v1").exists():
        freeze_release(None, f"{batch}-v1", [batch])
    return batch


@transaction.atomic
def _account(role: str, batches: list[Batch]) -> tuple[str, str]:
    name, password = f"demo-{role}", random_password()
    user = User.objects.filter(username=name).first() or add_user(None, name, role, None)
    user.set_password(password)
    user.save(update_fields=["password"])
    for batch in batches:
        add_annotator(None, batch, user)
    return name, password
