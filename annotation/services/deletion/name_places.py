"""Every column in which a person's name may have been typed, imported or logged."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotation.formats.exports.privacy import DESCRIBING_COLUMNS, REMOVED
from annotation.formats.rater_columns import describes_author, identifies_author
from annotation.models import (
    Assignment,
    Batch,
    Clip,
    CrowdLink,
    Event,
    Invite,
    Job,
    Membership,
    Rating,
    RatingRevision,
    Release,
    Rubric,
    User,
)
from annotation.services.deletion.sides import sides
from annotation.services.deletion.texts import Clean, Names, Place

COMMENTS, IMPORTED, REASONS = "comment(s) or note(s)", "imported column(s)", "reason(s) or label(s)"


def live_places(user: User, names: Names, batches: Sequence[Batch]) -> Iterator[Place]:
    """Comments only in the batches that they took part in: elsewhere, `will` is just a word."""
    for batch in batches:
        comments, ratings = _in_comments(batch.rubric, names), batch.ratings.all()
        yield Place(COMMENTS, ratings, "answers", comments)
        yield Place(
            COMMENTS, RatingRevision.objects.filter(rating__batch=batch), "answers", comments
        )
        yield Place(COMMENTS, batch.assignments.all(), "late_answers", comments)
        yield Place(IMPORTED, ratings.exclude(rater=user), "extras")
    own = user.ratings.exclude(extras={})
    yield Place(IMPORTED, own, "extras", _in_own_extras(names), needs_a_name=False)
    yield Place(IMPORTED, Clip.objects.filter(batch__in=batches), "metadata", _in_metadata(names))
    yield Place(COMMENTS, Assignment.objects.filter(batch__in=batches), "note")
    yield Place(REASONS, Rating.objects.exclude(excluded_reason=""), "excluded_reason")
    yield Place(REASONS, Membership.objects.all(), "excluded_reason")
    yield Place(REASONS, Invite.objects.all(), "label")
    yield Place(REASONS, CrowdLink.objects.all(), "label")
    yield Place(REASONS, Release.objects.all(), "withdrawn_reason")
    typed = names.removed_under(["reason", "upload"])
    yield Place("audit entries", Event.objects.all(), "details", typed)
    for column in ("title", "log", "error"):
        yield Place("job text(s)", Job.objects.all(), column)
    findings = names.removed_under(["summary", "problems", "warnings"])
    yield Place("job text(s)", Job.objects.all(), "result", findings)
    for side in sides():
        yield from side.typed_texts()


def frozen_places(user: User, names: Names, release: Release) -> list[Place]:
    comments, own_extras = _in_comments(release.rubric, names), _in_own_extras(names)

    def clean(ratings: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            {
                **each,
                "answers": comments(each["answers"]),
                "extras": (own_extras if each["rater"] == user.pseudonym else names.removed_from)(
                    each["extras"]
                ),
            }
            for each in ratings
        ]

    with_extras = user.ratings.exclude(extras={}).values("clip_id")
    copies = release.clips.all()
    return [
        Place(COMMENTS, copies.exclude(clip__in=with_extras), "ratings", clean),
        Place(IMPORTED, copies.filter(clip__in=with_extras), "ratings", clean, needs_a_name=False),
        Place(IMPORTED, copies, "metadata", _in_metadata(names)),
    ]


def _in_comments(rubric: Rubric, names: Names) -> Clean:
    return names.removed_under([each.key for each in rubric.spec.dimensions if each.type == "text"])


def _in_own_extras(names: Names) -> Clean:
    """As an export does: a column such as `email` or `full_name` goes whatever it holds."""

    def clean(extras: dict[str, Any]) -> dict[str, Any]:
        origin = {key: value for key, value in extras.items() if key == "origin"}
        kept = {key: value for key, value in extras.items() if not identifies_author(key)}
        return names.redactor.extras(kept) | origin

    return clean


def _in_metadata(names: Names) -> Clean:
    """Only a whole cell, or a column about raters: a transcript and a speaker must stay whole."""

    def cell(column: str, text: str) -> str:
        without = names.removed_from(text)
        is_theirs = without.strip() == REMOVED or describes_author(column)
        return without if is_theirs and column not in DESCRIBING_COLUMNS else text

    return lambda metadata: {column: cell(column, text) for column, text in metadata.items()}
