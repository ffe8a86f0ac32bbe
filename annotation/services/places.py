"""The locks and counts that keep a clip within its target.

Locks are always taken in one order, the rater's membership and then one clip, and a clip's places
are counted only under its lock.
"""

from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Batch, Clip, Membership, Purpose, Rating
from annotation.models.prepared import Prepared
from annotation.selectors import queue

State = Assignment.State


def locked_membership(batch_id: int, user_id: int) -> Membership:
    [membership] = _lock_membership(batch_id, user_id)
    return membership


def lock_membership(membership: Membership) -> None:
    """Also brings it up to date."""
    fresh = locked_membership(membership.batch_id, membership.user_id)
    for field in Membership._meta.concrete_fields:
        setattr(membership, field.attname, getattr(fresh, field.attname))


def lock_clip(clip_id: int) -> None:
    # On SQLite, a transaction has the whole database to itself.
    if connection.features.has_select_for_update:
        _lock_clip(clip_id)


def holds_place(assignment: Assignment) -> bool:
    """Whether a rating would still be within the clip's target. Call it under the clip's lock."""
    if assignment.purpose != Purpose.REGULAR:
        return assignment.state != State.LAPSED
    [(has_rated, is_live)] = _standing(assignment.pk)
    if has_rated or is_live:
        return not has_rated
    return assignment.batch.state != Batch.State.CLOSED and make_room(assignment.clip_id)


def has_room(clip_id: int) -> bool:
    return bool(_with_room(clip_id))


@transaction.atomic
def make_room(clip_id: int) -> bool:
    """Somebody's work comes before a clip that was only preloaded."""
    if has_room(clip_id):
        return True
    unstarted = Assignment.objects.live().filter(clip_id=clip_id, state=State.RESERVED)
    if reservation := unstarted.select_for_update(skip_locked=True).first():
        unstarted.filter(pk=reservation.pk).update(state=State.LAPSED)
        if has_room(clip_id):
            return True
    transaction.set_rollback(True)
    return False


@Prepared
def _lock_membership(batch_id: int, user_id: int) -> QuerySet[Membership]:
    return Membership.objects.select_for_update().filter(batch_id=batch_id, user_id=user_id)


@Prepared
def _lock_clip(clip_id: int) -> QuerySet[Clip, Any]:
    return Clip.objects.select_for_update(no_key=True).filter(pk=clip_id).values_list("pk")


@Prepared
def _standing(assignment_id: UUID) -> QuerySet[Assignment, Any]:
    rated = Rating.objects.filter(clip=OuterRef("clip"), rater=OuterRef("rater"))
    live = Assignment.objects.live().filter(pk=assignment_id)
    return Assignment.objects.filter(pk=assignment_id).values_list(Exists(rated), Exists(live))


@Prepared
def _with_room(clip_id: int) -> QuerySet[Clip, Any]:
    wanted = Clip.objects.filter(pk=clip_id, demand__gt=Clip.Demand.NONE)
    return queue.with_room(wanted).values_list("pk")
