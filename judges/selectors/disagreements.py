"""The clips behind a report: where the judge is furthest from people, and where it is silent."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q
from django.db.models.fields.json import KeyTransform

from annotation.models import ReleaseClip
from annotation.rubrics.definition import Answer, Dimension, RubricSpec
from judges.models import Evaluation, Prediction

MOST_UNSCORED = 5


@dataclass(frozen=True)
class Opinion:
    rater: str
    answer: Answer
    comments: list[tuple[Dimension, str]]


@dataclass(frozen=True)
class Disagreement:
    copy: ReleaseClip
    dimension: Dimension
    human: float
    judge: float
    opinions: list[Opinion]
    replies: list[str]


def disagreements(evaluation: Evaluation) -> list[Disagreement]:
    """With the ratings as the release froze them, so by pseudonym. A withdrawn one shows none."""
    if evaluation.release.withdrawn_at:
        return []
    worst, rubric = evaluation.report.get("worst", []), evaluation.release.rubric.spec
    found = evaluation.release.clips.filter(external_id__in=[each["id"] for each in worst])
    copies = {copy.external_id: copy for copy in found if copy.split == evaluation.split}
    predictions = evaluation.judge.predictions.filter(clip__in=[c.clip_id for c in copies.values()])
    replies = dict(predictions.values_list("clip_id", "replies"))
    return [
        Disagreement(
            copy,
            rubric.by_key[each["dimension"]],
            each["human"],
            each["judge"],
            [_opinion(rubric, rating, each["dimension"]) for rating in copy.ratings],
            replies.get(copy.clip_id, []),
        )
        for each in worst
        if (copy := copies.get(each["id"]))
    ]


def _opinion(rubric: RubricSpec, rating: dict[str, Any], key: str) -> Opinion:
    answers = rating["answers"]
    written = (each for each in rubric.dimensions if each.type == "text" and answers.get(each.key))
    return Opinion(rating["rater"], answers.get(key), [(at, answers[at.key]) for at in written])


def unscored(evaluation: Evaluation) -> list[Prediction]:
    """A few of the clips that lack a score, with the error or the reply that explains it."""
    dimensions = evaluation.report["dimensions"]
    short = [key for key, each in dimensions.items() if each["coverage"] not in (None, 1)]
    if not short:
        return []
    clips = evaluation.release.clips.filter(split=evaluation.split).values("clip_id")
    predictions = evaluation.judge.predictions.filter(clip__in=clips).order_by("clip_id")
    scores = {f"score_{n}": KeyTransform(key, "scores") for n, key in enumerate(short)}
    # A score is either absent or JSON's null.
    tests = [Q(**{f"{name}__isnull": True}) | Q(**{name: None}) for name in scores]
    lacking = predictions.alias(**scores).filter(reduce(or_, tests))
    return list(lacking.select_related("clip")[:MOST_UNSCORED])
