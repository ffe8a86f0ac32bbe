from django.db import models

from annotation.models import Batch
from annotation.models.names import MAX_NAME_LENGTH, validate_name


class System(models.Model):
    """A speech system whose clips are in a batch."""

    class Kind(models.TextChoices):
        TOPLINE = "topline"
        BASELINE = "baseline"
        OPEN = "open"
        CLOSED = "closed"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="systems")
    # What the `system` column of its clips says.
    label = models.CharField(max_length=255)
    name = models.CharField(max_length=MAX_NAME_LENGTH, validators=[validate_name])
    version = models.CharField(max_length=30, validators=[validate_name])
    kind = models.CharField(max_length=16, choices=Kind)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("batch", "label", name="one_system_per_label")]

    def __str__(self) -> str:
        return self.label
