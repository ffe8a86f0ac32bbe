from django.db import models

from annotation.models import Release
from judges.models.judge import Judge


class Evaluation(models.Model):
    judge = models.ForeignKey(Judge, models.CASCADE, related_name="evaluations")
    release = models.ForeignKey(Release, models.PROTECT, related_name="evaluations")
    split = models.CharField(max_length=64)
    report = models.JSONField()
    # For each dimension, the mean human score and the judge's of the clips that are plotted.
    points = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("judge", "release", "split", name="one_evaluation")]

    def __str__(self) -> str:
        return f"{self.judge} on {self.split}"
