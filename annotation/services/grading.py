"""What follows from answers to clips whose right answer is known."""

from django.utils import timezone

from annotation.models import Assignment, Membership, Purpose, Rating
from annotation.models.batch import GOLD_WINDOW
from annotation.rubrics.definition import Answers
from annotation.rubrics.expectations import misses, repeats_well
from annotation.selectors.stages import (
    clips_left,
    finished_in_attempt,
    has_passed,
    states_of_test,
    work_of,
)
from annotation.services.access import record_event


def grade(assignment: Assignment, answers: Answers) -> bool | None:
    clip = assignment.clip
    if assignment.purpose == Purpose.REPEAT:
        first = Rating.objects.get(clip=clip, rater_id=assignment.rater_id, purpose=Purpose.REGULAR)
        return repeats_well(assignment.batch.rubric.spec, first.answers, answers)
    if assignment.purpose == Purpose.REGULAR or not clip.expected:
        return None
    return not misses(clip.expected, answers, clip.tolerance)


def grade_qualification(membership: Membership) -> None:
    """Close an attempt that has no clip left. A skipped clip counts as missed."""
    if has_passed(membership.qualification_results) or not states_of_test(membership.batch_id):
        return
    finished = finished_in_attempt(membership, Purpose.QUALIFICATION)
    marks = list(finished.values_list("rating__passed", flat=True))
    if not marks or clips_left(membership, Purpose.QUALIFICATION).exists():
        return
    right = marks.count(True)
    passed = right / len(marks) >= membership.batch.pass_mark
    result = {"right": right, "total": len(marks), "passed": passed}
    membership.qualification_results.append(result)
    membership.save(update_fields=["qualification_results"])
    record_event(None, "qualification.graded", membership.batch, membership.user, **result)


def pause_if_failing(membership: Membership) -> bool:
    """An admin's resumption wipes the slate, or the next miss would pause them again."""
    limit = membership.batch.gold_failures_to_pause
    gold = work_of(membership).filter(purpose=Purpose.GOLD, passed__isnull=False)
    if membership.resumed_at:
        gold = gold.filter(created_at__gt=membership.resumed_at)
    latest = list(gold.select_related("clip").order_by("-pk")[:GOLD_WINDOW])
    failures = sum(not rating.passed for rating in latest)
    if not limit or failures < limit:
        return False
    membership.paused_at = timezone.now()
    membership.pause_evidence = [
        {
            "clip": rating.clip.external_id,
            "passed": rating.passed,
            "tolerance": rating.clip.tolerance,
            "expected": rating.clip.expected,
            "given": {key: rating.answers.get(key) for key in rating.clip.expected},
        }
        for rating in latest
    ]
    membership.save(update_fields=["paused_at", "pause_evidence"])
    details = {"gold_failed": failures, "of": len(latest)}
    record_event(None, "annotator.paused", membership.batch, membership.user, **details)
    return True
