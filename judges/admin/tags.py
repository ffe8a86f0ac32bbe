"""What pages of both apps show about judges."""

from typing import Any

from django import template
from django.db.models import Count

from annotation.models import Batch, Release
from judges.models import Judge
from judges.selectors import judges, standing
from judges.selectors.leaderboards import clips_of_systems

register = template.Library()
register.filter(judges.judges_on_test)


@register.simple_tag
def active_judges() -> list[standing.Freshness]:
    return [standing.freshness_of(judge) for judge in judges.active_judges()]


@register.simple_tag
def standing_of(judge: Judge) -> dict[str, Any]:
    key = judge.release.rubric.key
    scored = Batch.objects.filter(clips__predictions__judge=judge).annotate(scored=Count("pk"))
    active = judges.active_judge(key)
    return {
        "is_active": active == judge,
        "active": active,
        "others": Judge.objects.filter(release__rubric__key=key).exclude(pk=judge.pk),
        "batches": Batch.objects.filter(rubric__key=key),
        "latest_release": Release.objects.filter(rubric__key=key, withdrawn_at=None).first(),
        "scored_batches": scored,
    }


@register.filter
def has_systems(batch: Batch) -> bool:
    return clips_of_systems(batch).exists()
