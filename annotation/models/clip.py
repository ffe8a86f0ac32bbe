import random
from typing import Any

from django.db import models

from annotation.models.batch import TARGET_RANGE

SHUFFLE_RANGE = 2**31 - 1


class Purpose(models.TextChoices):
    """Why a clip is played. Only regular ratings reach agreement figures and releases."""

    REGULAR = "regular"
    GOLD = "gold"
    REPEAT = "repeat"
    PRACTICE = "practice"
    QUALIFICATION = "qualification"


def random_position() -> int:
    return random.randrange(SHUFFLE_RANGE)


class NamesSystem(models.Func):
    """Whether a clip has a `system`. Without parameters, or SQLite would not use its index."""

    output_field = models.BooleanField()
    template = "(%(expressions)s ->> 'system' <> '')"
    arg_joiner = " ->> 'system' <> '' OR "

    def __init__(self) -> None:
        super().__init__("context", "metadata")

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(JSON_EXTRACT(%(expressions)s, '$.system') <> '')"
        joiner = ", '$.system') <> '' OR JSON_EXTRACT("
        return self.as_sql(compiler, connection, template=template, arg_joiner=joiner, **context)


class Clip(models.Model):
    class State(models.TextChoices):
        ACTIVE = "active"
        IN_REVIEW = "in_review"
        DROPPED = "dropped"

    class Demand(models.IntegerChoices):
        NONE = 0
        UNRATED = 1
        STARTED = 2

    batch = models.ForeignKey("annotation.Batch", models.PROTECT, related_name="clips")
    external_id = models.CharField("id", max_length=255)
    audio = models.ForeignKey("annotation.Audio", models.PROTECT, null=True, related_name="clips")
    prompt_audio = models.ForeignKey(
        "annotation.Audio", models.PROTECT, null=True, related_name="prompted_clips"
    )
    context = models.JSONField(default=dict)
    metadata = models.JSONField(default=dict)
    purpose = models.CharField(max_length=16, choices=Purpose, default=Purpose.REGULAR)
    state = models.CharField(max_length=16, choices=State, default=State.ACTIVE)
    own_target = models.PositiveIntegerField(null=True, blank=True, validators=TARGET_RANGE)
    reviewed_at = models.DateTimeField(null=True, blank=True)
    # Set when negatives are made before any release, so that borrowed context stays in one split.
    pinned_split = models.CharField(max_length=64, blank=True)
    # Drawn at random for a leaderboard, never picked by hand.
    sampled = models.BooleanField(default=False)

    # For gold, practice and qualification clips: the right answers, and how far off a score may be.
    expected = models.JSONField(default=dict, blank=True)
    tolerance = models.FloatField(default=0)
    feedback = models.TextField(blank=True)

    # What the queue needs, in columns that it can index.
    language = models.CharField(max_length=32, blank=True)
    scenario = models.TextField(blank=True)
    position = models.IntegerField(default=random_position)
    # Recomputed from the ratings whenever they change, never counted up or down.
    demand = models.SmallIntegerField(choices=Demand, default=Demand.NONE)

    class Meta:
        constraints = [models.UniqueConstraint("batch", "external_id", name="one_clip_per_id")]
        indexes = [
            models.Index(fields=["batch", "id"], name="clip_in_order"),
            models.Index(
                fields=["batch", "purpose"],
                condition=models.Q(NamesSystem()),
                name="clip_of_system",
            ),
            models.Index(fields=["batch", "demand", "position"], name="clip_queue"),
            models.Index(fields=["batch", "purpose", "position"], name="clip_by_purpose"),
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def target(self) -> int:
        is_wanted = self.sampled or not self.batch.only_sampled
        return max(self.own_target or 0, self.batch.ratings_per_clip if is_wanted else 0)

    @property
    def is_taken_down(self) -> bool:
        return any(audio.taken_down_at for audio in (self.prompt_audio, self.audio) if audio)

    @property
    def playing_time(self) -> float:
        return sum(audio.duration for audio in (self.prompt_audio, self.audio) if audio)
