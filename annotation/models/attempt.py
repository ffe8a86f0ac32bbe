from django.db import models


class Attempt(models.Model):
    """One thing that counts against an address's rate limit, until it expires."""

    class Kind(models.TextChoices):
        WRONG_LINK = "wrong_link"
        NEW_ACCOUNT = "new_account"

    kind = models.CharField(max_length=16, choices=Kind)
    # Keyed hashes: of the client's address, and of the link that it tried or the account it made.
    client = models.CharField(max_length=64)
    subject = models.CharField(max_length=64)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["client", "kind", "subject"], name="attempt_counts_once"
            )
        ]

    def __str__(self) -> str:
        return f"Attempt {self.pk}"
