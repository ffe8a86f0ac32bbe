"""Whether a judge can be evaluated fairly on something."""

from django.db.models import Q, QuerySet

from annotation.errors import Conflict
from annotation.models import Audio, Clip, Release, ReleaseClip, Rubric
from annotation.rubrics.definition import RubricSpec
from judges.models import Judge

SEEN_SPLITS = ("train", "dev")


def require_same_scales(judge: Judge, rubric: Rubric, user: object) -> None:
    """A version that only rewords its questions keeps the meaning of a score."""
    learnt = judge.release.rubric
    if _scales(learnt.spec) != _scales(rubric.spec):
        raise Conflict(f"{judge} learnt the rubric {learnt}, but '{user}' uses {rubric}.")


def require_unseen(judge: Judge, release: Release, split: str) -> None:
    """By clip and by recording. Its dev clips chose its settings, so they make no test either."""
    seen = judge.release.clips.filter(split__in=["train"] if split == "dev" else ["train", "dev"])
    recordings = seen.exclude(audio=None).values("audio__fingerprint")
    known = Q(clip__in=seen.values("clip")) | Q(audio__fingerprint__in=recordings)
    overlap = release.clips.filter(known, split=split)
    if example := overlap.order_by("pk").first():
        raise Conflict(
            f"{judge} was trained or tuned on {overlap.count():,} clip(s) of the {split} split of "
            f"'{release}', such as '{example}', so it cannot be evaluated there.",
            "overlap",
        )


def seen_by(judge: Judge) -> Q:
    """The clips that it was trained or tuned on, under any name."""
    seen = judge.release.clips.filter(split__in=SEEN_SPLITS)
    recordings = seen.exclude(audio=None).values("audio__fingerprint")
    return Q(pk__in=seen.values("clip")) | Q(audio__fingerprint__in=recordings)


def seen_among(judge: Judge, clips: QuerySet[Clip]) -> set[int]:
    """`seen_by` for a few clips, without a pass over the judge's release."""
    fingerprints = dict(clips.values_list("pk", "audio__fingerprint"))
    recordings = Audio.objects.filter(fingerprint__in=fingerprints.values())
    # Of any release: given one, SQLite would search by its index.
    copies = ReleaseClip.objects.filter(Q(clip__in=list(fingerprints)) | Q(audio__in=recordings))
    rows = copies.values_list("release", "split", "clip", "audio__fingerprint")
    seen = {
        clip: fingerprint
        for release, split, clip, fingerprint in rows
        if release == judge.release_id and split in SEEN_SPLITS
    }
    heard = set(seen.values()) - {None}
    return {pk for pk, fingerprint in fingerprints.items() if pk in seen or fingerprint in heard}


def _scales(rubric: RubricSpec) -> object:
    return rubric.key, rubric.context, [(each.key, each.domain) for each in rubric.scored]
