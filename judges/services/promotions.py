"""Choosing the judge that is in use for a rubric."""

from django.db import transaction
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Role, Rubric
from annotation.selectors.releases import lock_standing
from annotation.services.access import Actor, record_event, require_role
from judges.models import Judge, Promotion
from judges.selectors.judges import active_judge, standing_promotions
from judges.selectors.standing import objections_to
from judges.services.scoring import require_weights, storable


@transaction.atomic
def promote_judge(actor: Actor, judge: Judge, reason: str = "") -> Promotion:
    key, reason = judge.release.rubric.key, storable(reason).strip()
    _lock(actor, key)
    require_weights(judge)
    lock_standing(judge.release)
    if active_judge(key) == judge:
        raise Conflict(f"{judge} is the active judge already.")
    objections = objections_to(judge)
    if objections and not reason:
        listed = " ".join(f"[{each['code']}] {each['text']}" for each in objections)
        raise Conflict(f"Give a reason to promote {judge} despite this: {listed}", "needs_reason")
    codes = [each["code"] for each in objections]
    record_event(actor, "judge.promoted", judge=str(judge), overridden=codes, reason=reason)
    return Promotion.objects.create(
        judge=judge, rubric_key=key, overridden=objections, reason=reason, created_by=actor
    )


@transaction.atomic
def roll_back_judge(actor: Actor, judge: Judge) -> Judge | None:
    """Undo the active judge's promotion, and return the judge that is active again."""
    key = judge.release.rubric.key
    _lock(actor, key)
    promotion = standing_promotions().filter(rubric_key=key).first()
    if promotion is None or promotion.judge != judge:
        raise Conflict(f"{judge} is not the active judge, so there is nothing to roll back.")
    promotion.rolled_back_at = timezone.now()
    promotion.save(update_fields=["rolled_back_at"])
    record_event(actor, "judge.rolled_back", judge=str(judge))
    return active_judge(key)


def _lock(actor: Actor, rubric_key: str) -> None:
    require_role(actor, Role.ADMIN)
    list(Rubric.objects.select_for_update(no_key=True).filter(key=rubric_key, version=1))
