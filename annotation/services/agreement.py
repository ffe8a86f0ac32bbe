"""Keeping a batch's agreement figures current: at once if it is small, or else in a job."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.jobs.runner import Outcome
from annotation.models import AgreementFigures, Batch, Job, User
from annotation.progress import SILENT, Progress
from annotation.selectors.agreement import (
    agreement_stamps,
    clips_of,
    figures_of,
    in_rubric_order,
    left_out,
    rating_table,
    stamp_of,
    stored_figures,
)
from annotation.selectors.batches import has_simulated_ratings
from annotation.selectors.marks import up_to_large
from annotation.services.access import Actor
from annotation.services.refreshing import refresh_in_background
from annotation.stats.agreement import agreement_report
from annotation.stats.disagreement import disagreements
from annotation.stats.raters import rater_profiles
from annotation.stats.table import countable

MOST_ANSWERS_IN_A_REQUEST = 30_000
MOST_DISAGREEMENTS = 1000


@dataclass(frozen=True)
class Agreement:
    """`figures` is None only until the first job of a large batch ends."""

    figures: AgreementFigures | None
    is_current: bool = True
    job: Job | None = None

    @property
    def report(self) -> dict[str, Any] | None:
        if self.figures is None:
            return None
        computed_at = self.figures.computed_at.isoformat(timespec="seconds")
        report = in_rubric_order(self.figures.batch.rubric.spec, self.figures.report)
        return {**report, "computed_at": computed_at, "current": self.is_current}


def latest_agreement(batch: Batch) -> Agreement:
    """Quick at any size."""
    return latest_agreements([batch])[batch.pk]


def latest_agreements(
    batches: Sequence[Batch], most_answers: int | None = None
) -> dict[int, Agreement]:
    """Two queries, while none has changed. At most one batch is measured in the request."""
    stamps, stored = agreement_stamps(batches), figures_of(batches)
    found, has_measured = {}, False
    most = MOST_ANSWERS_IN_A_REQUEST if most_answers is None else most_answers
    for batch in batches:
        figures = stored.get(batch.pk)
        if figures and figures.stamp == stamps[batch.pk]:
            found[batch.pk] = Agreement(figures)
            continue
        answers = up_to_large(batch.ratings.all()) * len(countable(batch.rubric.spec))
        if not answers or (answers <= most and not has_measured):
            found[batch.pk] = Agreement(measure_agreement(batch))
            has_measured |= answers > 0
        else:
            found[batch.pk] = _while_refreshing(batch, figures)
    return found


def _while_refreshing(batch: Batch, figures: AgreementFigures | None) -> Agreement:
    title, seconds = f"Measure agreement in {batch}", figures.seconds if figures else 0
    job = refresh_in_background("agreement", title, seconds, batch_id=batch.pk)
    return Agreement(figures, is_current=False, job=job)


def batch_agreement(batch: Batch, progress: Progress = SILENT) -> dict[str, Any]:
    """The current report, however long it takes."""
    figures = stored_figures(batch)
    if not figures or figures.stamp != stamp_of(batch)[1]:
        figures = measure_agreement(batch, progress)
    return Agreement(figures).report or {}


def measure_agreement(batch: Batch, progress: Progress = SILENT) -> AgreementFigures:
    started, now, rubric = time.monotonic(), timezone.now(), batch.rubric.spec
    # Taken first: a rating that arrives meanwhile then makes the figures stale, as it should.
    _, stamp = stamp_of(batch)
    progress.stage("Reading the ratings")
    table = rating_table(batch)
    pseudonyms = dict(User.objects.values_list("pk", "pseudonym"))
    profiles = rater_profiles(rubric, table, progress)
    report = {
        "batch": batch.name,
        "rubric": str(batch.rubric),
        "simulated": has_simulated_ratings(batch),
        **left_out([batch]),
        **agreement_report(rubric, table, clips_of(batch, table), pseudonyms, progress),
        "flagged_raters": {
            pseudonyms[rater]: each["flags"] for rater, each in profiles.items() if each["flags"]
        },
    }
    widest = disagreements(rubric, table, MOST_DISAGREEMENTS)
    fields = {
        "stamp": stamp,
        "report": report,
        "raters": {pseudonyms[rater]: profile for rater, profile in profiles.items()},
        "disagreements": widest,
        "computed_at": now,
        "seconds": time.monotonic() - started,
    }
    with transaction.atomic():
        progress.confirm()
        return AgreementFigures.objects.update_or_create(batch=batch, defaults=fields)[0]


def run_agreement(actor: Actor, progress: Progress, *, batch_id: int) -> Outcome:
    batch = Batch.objects.get(pk=batch_id)
    batch_agreement(batch, progress)
    return Outcome(f"The agreement figures of {batch} are current.", ("annotation.batch", batch_id))
