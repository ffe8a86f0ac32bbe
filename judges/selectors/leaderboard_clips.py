"""The clips behind one figure of a leaderboard, lined up by scenario."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from django.db.models import QuerySet

from annotation.models import Batch, Clip, Rating
from annotation.stats.leaderboard.entries import Source
from judges.models import Prediction
from judges.selectors.leaderboards import View, clips_of_systems, column, expected_answers
from judges.selectors.overlap import seen_among

# A scenario and one of its styles; both are empty for a clip without a scenario.
Item = tuple[str, str]
NO_ITEM = ("", "")


@dataclass(frozen=True)
class Line:
    """One clip of each system, or None where it has none."""

    item: Item
    clip_ids: tuple[int | None, ...]


@dataclass(frozen=True)
class LineUp:
    lines: list[Line]
    # For each system, the expected items that it has no clip for, or only a dropped one.
    missing: list[list[Item]]


@dataclass(frozen=True)
class Heard:
    """A clip with what the view's source, and no other, said of it."""

    clip: Clip
    ratings: list[Rating]
    prediction: Prediction | None
    seen_by_judge: bool


def line_up(
    batch: Batch, systems: Sequence[str], language: str | None, category: str | None
) -> LineUp:
    wanted = {"language": language, "category": category}
    narrowing = {name: value for name, value in wanted.items() if value}
    clips = (
        clips_of_systems(batch)
        .annotate(scene=column("scenario"), style=column("style"), category=column("category"))
        .filter(**narrowing)
    )
    found: dict[Item, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    answered = set()
    rows = clips.filter(system_label__in=systems).order_by("pk")
    for pk, system, scenario, style, state in rows.values_list(
        "pk", "system_label", "scene", "style", "state"
    ):
        item = (scenario, style) if scenario else NO_ITEM
        found[item][system].append(pk)
        if state != Clip.State.DROPPED:
            answered.add((system, item))
    expected = _expected(batch, clips, narrowing)
    lines = [
        Line(item, clip_ids)
        for item in sorted({*expected, *found})
        for clip_ids in [*zip_longest(*(found[item][system] for system in systems))]
        or [(None,) * len(systems)]
    ]
    missing = [[item for item in expected if (system, item) not in answered] for system in systems]
    return LineUp(lines, missing)


def _expected(batch: Batch, clips: QuerySet[Any], narrowing: dict[str, str]) -> list[Item]:
    answered = clips.exclude(scene="").values_list("scene", "style", "language").distinct()
    expected = expected_answers(batch, answered, **narrowing)
    return sorted({(scenario, style) for scenario, style, *_ in expected})


def heard(lines: Sequence[Line], view: View) -> dict[int, Heard]:
    ids = [pk for line in lines for pk in line.clip_ids if pk]
    clips = Clip.objects.filter(pk__in=ids)
    ratings = defaultdict(list)
    if view.source != Source.JUDGE:
        counted = Rating.objects.counted().filter(clip__in=ids)
        for rating in counted.select_related("rater").order_by("pk"):
            ratings[rating.clip_id].append(rating)
    predictions, seen = {}, set()
    if view.judge:
        predictions = {each.clip_id: each for each in view.judge.predictions.filter(clip__in=ids)}
        seen = seen_among(view.judge, clips)
    return {
        clip.pk: Heard(clip, ratings[clip.pk], predictions.get(clip.pk), clip.pk in seen)
        for clip in clips
    }
