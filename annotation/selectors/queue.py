"""Which clip a rater should get next."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest

from annotation.models import Assignment, Batch, Clip, Membership, Rating
from annotation.models.clip import random_position

# A rater who has met a clip in one of these ways is not offered it again.
MET = [state for state in Assignment.State if state != Assignment.State.LAPSED]


def count_of(rows: QuerySet[Any]) -> Subquery:
    count = Func(F("pk"), function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().values(count=count))


def ratings_of_clip() -> Subquery:
    return count_of(Rating.objects.toward_target().filter(clip=OuterRef("pk")))


def target_of_clip() -> Greatest:
    """As `Clip.target`: a batch that rates only its sample wants nothing of its other clips."""
    batch = Batch.objects.filter(pk=OuterRef("batch_id"), only_sampled__lte=OuterRef("sampled"))
    of_batch = Coalesce(Subquery(batch.order_by().values("ratings_per_clip")), 0)
    return Greatest(Coalesce("own_target", 0), of_batch, output_field=IntegerField())


def with_room(clips: QuerySet[Clip], freed: int = 0) -> QuerySet[Clip]:
    leases = count_of(Assignment.objects.live().filter(clip=OuterRef("pk")))
    return clips.alias(taken=ratings_of_clip() + leases - freed).filter(taken__lt=target_of_clip())


def clips_for(membership: Membership) -> QuerySet[Clip]:
    """The batch's playable clips in the rater's languages."""
    clips = Clip.objects.filter(
        batch_id=membership.batch_id, state=Clip.State.ACTIVE, audio__isnull=False
    )
    languages = membership.user.languages
    return clips.filter(language__in=["", *languages]) if languages else clips


def not_met(clips: QuerySet[Clip], rater_id: int) -> QuerySet[Clip]:
    own = {"clip": OuterRef("pk"), "rater_id": rater_id}
    return clips.filter(
        ~Exists(Rating.objects.filter(**own)),
        ~Exists(Assignment.objects.filter(state__in=MET, **own)),
    )


def wanted_from(membership: Membership) -> QuerySet[Clip]:
    """Regular clips that still need ratings and that this rater could give one."""
    return not_met(clips_for(membership), membership.user_id).filter(demand__gt=Clip.Demand.NONE)


def unlike(previous: Clip | None) -> Iterator[Q]:
    """Filters to try in turn: first what differs from the previous clip, then anything."""
    if previous and previous.audio:
        other_recording = ~Q(audio__fingerprint=previous.audio.fingerprint)
        if previous.scenario:
            yield other_recording & ~Q(scenario=previous.scenario)
        yield other_recording
    yield Q()


def pick_at_random(clips: QuerySet[Clip]) -> int | None:
    """Walk the index from a random place, which is much cheaper than a random sort."""
    ids = clips.order_by("position").values_list("pk", flat=True)
    start = random_position()
    return ids.filter(position__gte=start).first() or ids.filter(position__lt=start).first()


def next_regular_clip(membership: Membership, previous: Clip | None) -> int | None:
    """Started clips come first, so that agreement shows early."""
    available = with_room(wanted_from(membership))
    for preference in unlike(previous):
        for demand in (Clip.Demand.STARTED, Clip.Demand.UNRATED):
            if clip_id := pick_at_random(available.filter(preference, demand=demand)):
                return clip_id
    return None


def only_preloaded(membership: Membership) -> QuerySet[Clip]:
    """Clips that this rater could start now, if somebody's reservation gave way."""
    reserved = Assignment.objects.live().filter(
        batch_id=membership.batch_id, state=Assignment.State.RESERVED
    )
    return with_room(wanted_from(membership).filter(pk__in=reserved.values("clip_id")), freed=1)


def previous_clip(membership: Membership) -> Clip | None:
    started = Assignment.objects.filter(
        batch_id=membership.batch_id, rater_id=membership.user_id, started_at__isnull=False
    )
    latest = started.select_related("clip__audio").order_by("-started_at").first()
    return latest.clip if latest else None
