from typing import Self

from django.db import models
from django.utils import timezone

from annotation.models.clip import Clip, Purpose


class RatingQuerySet(models.QuerySet["Rating"]):
    def toward_target(self) -> Self:
        return self.filter(purpose=Purpose.REGULAR, excluded_at=None)

    def counted(self) -> Self:
        """The only ratings that figures and releases may use."""
        return (
            self.toward_target()
            .filter(clip__purpose=Purpose.REGULAR)
            .exclude(clip__state=Clip.State.DROPPED)
        )


class Rating(models.Model):
    class Origin(models.TextChoices):
        RATED = "rated"
        IMPORTED = "imported"
        SIMULATED = "simulated"

    batch = models.ForeignKey("annotation.Batch", models.PROTECT, related_name="ratings")
    # Each of these two leads one of the indexes below.
    clip = models.ForeignKey(Clip, models.PROTECT, "ratings", db_index=False)
    rater = models.ForeignKey("annotation.User", models.PROTECT, "ratings", db_index=False)
    assignment = models.OneToOneField(
        "annotation.Assignment", models.PROTECT, null=True, related_name="rating"
    )
    purpose = models.CharField(max_length=16, choices=Purpose, default=Purpose.REGULAR)
    origin = models.CharField(max_length=16, choices=Origin)
    # Every question of the rubric; `unanswered` gives the reason for each null.
    answers = models.JSONField()
    unanswered = models.JSONField(default=dict)
    # What an imported file held beyond the rubric.
    extras = models.JSONField(default=dict)
    # Whether the answers matched what was expected; null on a regular rating.
    passed = models.BooleanField(null=True)
    listened = models.FloatField(null=True)
    seconds_taken = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    excluded_at = models.DateTimeField(null=True)
    excluded_reason = models.TextField(blank=True)

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["clip", "rater"],
                condition=models.Q(purpose="regular"),
                name="one_regular_rating",
            )
        ]
        indexes = [
            models.Index(fields=["batch", "id"], name="rating_in_order"),
            models.Index(fields=["rater", "batch", "purpose"], name="rating_of_rater"),
            models.Index(fields=["clip", "rater"], name="rating_of_clip"),
            models.Index(fields=["batch", "origin", "created_at"], name="rating_by_origin"),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"


class RatingRevision(models.Model):
    """What a rating said before its rater corrected it."""

    rating = models.ForeignKey(Rating, models.CASCADE, related_name="revisions")
    answers = models.JSONField()
    unanswered = models.JSONField()
    replaced_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Revision {self.pk}"
