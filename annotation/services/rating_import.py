"""Bringing ratings that were made elsewhere into a batch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from annotation.errors import Refusal
from annotation.formats.bundles import Bundle, open_bundle
from annotation.formats.problems import Problem
from annotation.formats.ratings import RatingRow, RatingsFile, read_ratings
from annotation.models import Batch, Clip, Membership, Purpose, Rating, Role, User
from annotation.progress import SILENT, Progress
from annotation.rubrics.answers import complete_answers
from annotation.rubrics.definition import Answers
from annotation.selectors.lookups import get_batch
from annotation.selectors.subjects import withdrawn_from
from annotation.services.access import Actor, require_role
from annotation.services.batches import BatchRequest
from annotation.services.demand import refresh_demand
from annotation.services.import_report import ImportReport, audited
from annotation.services.imported_raters import MAX_NAME_LENGTH, find_rater
from annotation.services.rated_clips import create_rated_clips

CHUNK_ROWS = 1000


def import_ratings(
    actor: Actor,
    source: Path | Bundle,
    target: BatchRequest,
    *,
    mapping: Mapping[str, str] | None = None,
    anonymous_raters: bool = False,
    simulated: bool = False,
    create_clips: bool = False,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> tuple[Batch, ImportReport]:
    """A stored rating is never overwritten: a row that differs from it is a bad row."""
    require_role(actor, Role.ADMIN)
    if not create_clips:
        get_batch(target.name)
    batch = target.preview()
    progress.stage("Reading the ratings")
    bundle = open_bundle(source)
    file = read_ratings(bundle, batch.rubric.spec, mapping, with_clips=create_clips)
    if not (file.rows or file.problems):
        raise Refusal(f"{bundle.title} holds no ratings.")
    file.mark(positional=anonymous_raters, simulated=simulated)
    report = ImportReport(dry_run, layout=file.layout)
    if create_clips and file.rows and not dry_run:
        batch = target.apply(actor)
    with audited(actor, "ratings.imported", batch, report, progress):
        if create_clips:
            file = create_rated_clips(batch, file, report)
        pending = {row.clip for row in file.rows} if create_clips and dry_run else ()
        store_ratings(batch, file, report, progress, pending)
    return batch, report


def store_ratings(
    batch: Batch,
    file: RatingsFile,
    report: ImportReport,
    progress: Progress = SILENT,
    pending_clips: Collection[str] = (),
) -> None:
    """`pending_clips` are those that a dry run would have added."""
    report.problems += file.problems
    report.warnings += file.warnings
    writer = _Writer(batch, file.positional, report, pending_clips)
    progress.stage("Importing ratings", len(file.rows))
    for start in range(0, len(file.rows), CHUNK_ROWS):
        rows = file.rows[start : start + CHUNK_ROWS]
        with transaction.atomic():
            progress.confirm()
            writer.take(rows)
        progress.advance(len(rows))


@dataclass
class _Writer:
    batch: Batch
    positional: bool
    report: ImportReport
    pending_clips: Collection[str]

    def __post_init__(self) -> None:
        self.raters: dict[tuple[str, User.Kind], User] = {}
        # What a dry run would have stored by now.
        self.planned: dict[tuple[str, str], Answers] = {}
        excluded = Membership.objects.filter(batch_id=self.batch.pk or 0).exclude(excluded_at=None)
        self.exclusions = {
            each.user_id: {"excluded_at": each.excluded_at, "excluded_reason": each.excluded_reason}
            for each in excluded
        }

    def take(self, rows: Sequence[RatingRow]) -> None:
        clips = Clip.objects.filter(
            batch_id=self.batch.pk or 0, external_id__in={row.clip for row in rows}
        )
        # Raters lock the same rows, so nobody's rating can slip in between the check and the write.
        locked = clips.select_for_update(no_key=True).order_by("pk")
        clip_ids = dict(locked.values_list("external_id", "pk"))
        present = Rating.objects.filter(clip_id__in=clip_ids.values(), purpose=Purpose.REGULAR)
        columns = ("clip__external_id", "rater__username", "answers")
        # By bare name: the same file under other flags must not count twice.
        stored = {
            (clip, rater.split(":", 2)[-1]): answers
            for clip, rater, answers in present.values_list(*columns)
        }
        if self.report.dry_run:
            self.planned |= stored
            stored = self.planned
        ratings, withdrawn = [], withdrawn_from(self.batch)
        people = User.objects.filter(pk__in=withdrawn)
        withdrawn_names = {name for user in people for name in (user.name, user.pseudonym)}
        for row in rows:
            if problem := self._problem_with(row, clip_ids):
                self.report.problems.append(Problem(row.row, problem, row.file))
                continue
            rating = self._rating(row, clip_ids.get(row.clip))
            if rating.rater.pk in withdrawn or row.rater in withdrawn_names:
                problem = "its rater has withdrawn their consent"
                self.report.problems.append(Problem(row.row, problem, row.file))
                continue
            earlier = stored.setdefault((row.clip, rating.rater.name), rating.answers)
            if earlier is rating.answers:
                ratings.append(rating)
            elif earlier == rating.answers:
                self.report.ratings_present += 1
            else:
                problem = f"has already rated clip '{row.clip}', with other answers"
                self.report.problems.append(_about_rater(row, problem))
        self.report.ratings_added += len(ratings)
        if not self.report.dry_run:
            Rating.objects.bulk_create(ratings)
            refresh_demand(clips)

    def _problem_with(self, row: RatingRow, clip_ids: Collection[str]) -> str | None:
        if row.clip not in clip_ids and row.clip not in self.pending_clips:
            return f"the batch has no clip '{row.clip}'"
        if len(row.rater) > MAX_NAME_LENGTH:
            return f"the rater's name is longer than {MAX_NAME_LENGTH} characters"
        return None

    def _rating(self, row: RatingRow, clip_id: int | None) -> Rating:
        complete = complete_answers(self.batch.rubric.spec, row.answers)
        if complete.against_gate:
            keys = ", ".join(complete.against_gate)
            note = f"answered {keys} although the rubric would not have asked; kept"
            self.report.warnings.append(_about_rater(row, note))
        rater = self._rater(row)
        simulated = row.simulated or rater.kind == User.Kind.SIMULATED
        return Rating(
            batch_id=self.batch.pk,
            clip_id=clip_id or 0,
            rater=rater,
            origin=Rating.Origin.SIMULATED if simulated else Rating.Origin.IMPORTED,
            answers=complete.answers,
            unanswered=complete.unanswered,
            extras=row.extras,
            **self.exclusions.get(rater.pk, {}),
        )

    def _rater(self, row: RatingRow) -> User:
        named = User.Kind.SIMULATED if row.simulated else User.Kind.IMPORTED
        key = (row.rater, User.Kind.POSITION if self.positional else named)
        if key not in self.raters:
            rater = self.raters[key] = find_rater(*key, self.batch)
            if rater.pk is None and not self.report.dry_run:
                rater.save()
            if rater.username == row.rater:
                note = f"the ratings of '{row.rater}' are credited to the account of that name"
                nameless = "its rater's ratings are credited to the account of the same name"
                self.report.warnings.append(Problem(row.row, note, row.file, nameless=nameless))
        return self.raters[key]


def _about_rater(row: RatingRow, deed: str) -> Problem:
    return Problem(row.row, f"'{row.rater}' {deed}", row.file, nameless=f"its rater {deed}")
