from typing import Any, NoReturn

from django.db import models


def _refuse() -> NoReturn:
    raise TypeError("The audit log is append-only.")


class EventQuerySet(models.QuerySet["Event"]):
    def update(self, **fields: Any) -> NoReturn:
        _refuse()

    def delete(self) -> NoReturn:
        _refuse()


class Event(models.Model):
    """Who did what. People appear by id alone; an erasure alters only text that was typed."""

    at = models.DateTimeField(auto_now_add=True)
    # Empty for the command line, and for a rule that acted by itself.
    actor = models.ForeignKey("annotation.User", models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=64, db_index=True)
    batch = models.ForeignKey("annotation.Batch", models.PROTECT, null=True, related_name="events")
    person = models.ForeignKey("annotation.User", models.PROTECT, null=True, related_name="+")
    details = models.JSONField(default=dict)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["batch", "id"], name="event_in_order")]
        verbose_name = "audit entry"
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return self.action

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse()
