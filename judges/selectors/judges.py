from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from annotation.errors import NotFound
from annotation.models import Release, ReleaseClip
from annotation.selectors.lookups import missing
from judges.models import Evaluation, Judge, Promotion

# Large columns that a list of judges does not show.
BULKY = ("curves", "release__agreement", "release__details")


def get_judge(reference: str) -> Judge:
    """`NAME` is the latest version, and `NAME@2` the second."""
    judges = Judge.objects.select_related("release__rubric")
    name, _, version = reference.rpartition("@")
    judge = judges.filter(name=reference).first()
    if judge is None and version.isdecimal() and len(version) < 10:
        judge = judges.filter(name=name, version=int(version)).first()
    if judge is None:
        raise missing("judge", reference, Judge.objects.values_list("name", flat=True))
    return judge


def get_evaluation(judge: Judge, split: str, release: Release | None = None) -> Evaluation:
    release = release or judge.release
    evaluation = judge.evaluations.filter(release=release, split=split).defer("points").first()
    if evaluation is None:
        raise NotFound(f"Judge {judge} has no report for the split '{split}' of '{release}'.")
    # Added here and never stored, so that everything which shows a report shows these first.
    withdrawn = [each for each in dict.fromkeys([judge.release, release]) if each.withdrawn_at]
    evaluation.report["warnings"][:0] = [_withdrawal_warning(judge, each) for each in withdrawn]
    return evaluation


def _withdrawal_warning(judge: Judge, release: Release) -> dict[str, str]:
    text = f"Release '{release}', on which this judge's figures rest, has been withdrawn."
    if release == judge.release and release.emptied_at and not judge.is_outside:
        text += " The judge's weights were deleted with it."
    return {"code": "release_withdrawn", "text": f"{text} {release.withdrawn_reason}".strip()}


def judge_report(
    judge: Judge, split: str = "test", release: Release | None = None
) -> dict[str, Any]:
    return {
        "judge": judge.name,
        "version": judge.version,
        "kind": judge.kind,
        "release": (release or judge.release).name,
        "judges_scored_on_test": judges_on_test(release or judge.release),
        **get_evaluation(judge, split, release).report,
    }


def judges_on_test(release: Release) -> int:
    """On any of its test clips, since later releases keep them. The best of many is partly luck."""
    tested = ReleaseClip.objects.filter(split="test")
    here = Exists(tested.filter(release=release, clip=OuterRef("clip")))
    # Only a release of the same batches can share a clip, and one shared clip settles it.
    related = Release.objects.filter(batches__in=release.batches.all()).values("pk")
    candidates = Release.objects.filter(Q(pk=release.pk) | Q(pk__in=related))
    # Not `Exists`, which PostgreSQL turns into a join of all their test clips.
    first = tested.filter(here, release=OuterRef("pk")).order_by("clip_id").values("clip")[:1]
    sharing = candidates.alias(shared=Subquery(first)).filter(shared__isnull=False)
    evaluations = Evaluation.objects.filter(split="test", release__in=sharing)
    return evaluations.values("judge").distinct().count()


def standing_promotions() -> QuerySet[Promotion]:
    return Promotion.objects.filter(rolled_back_at=None).select_related("judge__release__rubric")


def active_judge(rubric_key: str) -> Judge | None:
    promotion = standing_promotions().filter(rubric_key=rubric_key).first()
    return promotion.judge if promotion else None


def active_judges() -> list[Judge]:
    by_rubric = {each.rubric_key: each.judge for each in standing_promotions().order_by("pk")}
    return [by_rubric[key] for key in sorted(by_rubric)]
