"""What speaks against promoting a judge, and what has been rated since it was trained."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from annotation.models import Batch, Rating, Release
from annotation.selectors.marks import rating_marks
from annotation.selectors.tallies import Measure, Tallied, least_current
from judges.models import Comparison, Judge
from judges.selectors.judges import active_judge, get_evaluation

Tallies = Callable[..., dict[int, Tallied[Any]]]


@dataclass(frozen=True)
class Arrivals:
    batch: Batch
    new_ratings: int
    # Another batch may be an imported copy or a set to hold out, so only ratings made here count.
    is_suggested: bool


@dataclass(frozen=True)
class Freshness:
    judge: Judge
    own: list[Arrivals]
    others: list[Arrivals]
    stale: Tallied[Any] | None = None

    @property
    def new_ratings(self) -> int:
        return sum(each.new_ratings for each in self.own + self.others if each.is_suggested)


@dataclass(frozen=True)
class NewRatings:
    count: int
    all_made_here: bool


def ratings_since(batch: Batch, release_id: int) -> NewRatings:
    frozen_at = Release.objects.values_list("created_at", flat=True).get(pk=release_id)
    # Naming every origin lets the index find the time.
    new = batch.ratings.counted().filter(origin__in=Rating.Origin.values, created_at__gt=frozen_at)
    by_origin = dict(new.order_by().values_list("origin").annotate(Count("pk")))
    return NewRatings(sum(by_origin.values()), by_origin.keys() <= {Rating.Origin.RATED})


ARRIVALS = Measure(
    "arrivals", "Count the new ratings of", ratings_since, lambda **_: rating_marks(), 40_000
)


def freshness_of(judge: Judge, tallies: Tallies | None = None) -> Freshness:
    """Ratings since its release: in the release's batches, and in others of its rubric version.

    `tallies` gives the counts of `ARRIVALS`. Without it they are taken now.
    """
    release = judge.release
    batches = list(release.rubric.batches.order_by("pk"))
    counted = (tallies or _counted_now)(batches, release_id=release.pk)
    released, own, others = set(release.batches.all()), [], []
    for batch in batches:
        new = counted[batch.pk].value or NewRatings(0, True)
        if batch in released:
            own.append(Arrivals(batch, new.count, True))
        elif new.count:
            others.append(Arrivals(batch, new.count, new.all_made_here))
    return Freshness(judge, own, others, least_current(counted.values()))


def _counted_now(batches: list[Batch], release_id: int) -> dict[int, Tallied[NewRatings]]:
    return {batch.pk: Tallied(ratings_since(batch, release_id)) for batch in batches}


def comparison_with_active(judge: Judge) -> Comparison | None:
    active = active_judge(judge.release.rubric.key)
    return (
        judge.comparisons.filter(second=active, release=judge.release).first() if active else None
    )


def objections_to(judge: Judge) -> list[dict[str, str]]:
    """From the dev split alone: choosing by the test split would spoil it."""
    report = get_evaluation(judge, "dev").report
    objections = list(report["warnings"])
    if report["mean_pearson"] is None:
        text = f"Its mean Pearson on dev is not defined: {report['reason']}."
        objections.append({"code": "undefined", "text": text})
    active, comparison = active_judge(judge.release.rubric.key), comparison_with_active(judge)
    if active is None or active == judge:
        return objections
    on_dev = comparison.by_split.get("dev", {}) if comparison else {}
    if on_dev.get("difference") is None:
        text = f"It has not been compared with the active judge, {active}, on its dev split."
        objections.append({"code": "not_compared", "text": text})
    elif on_dev["difference"] < 0:
        text = f"On dev it is {-on_dev['difference']:.3f} below the active judge, {active}."
        objections.append({"code": "worse_than_active", "text": text})
    return objections
