from django.db import models


class SharedKey(models.Model):
    """The generated secret key, for all machines. Blank where the operator gives the key."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    value = models.TextField(blank=True)

    def __str__(self) -> str:
        return "The shared key"
