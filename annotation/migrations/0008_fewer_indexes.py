from django.conf import settings
from django.db import migrations, models

# Each is the first column of another index, so it only slowed every rating down.
REPEATED = [
    ("assignment", "batch", "annotation.batch", "1bcffc6e"),
    ("assignment", "clip", "annotation.clip", "40d6dd6c"),
    ("assignment", "rater", settings.AUTH_USER_MODEL, "4be752db"),
    ("rating", "clip", "annotation.clip", "a44b4d71"),
    ("rating", "rater", settings.AUTH_USER_MODEL, "5608c8c3"),
]


def drop_index(model: str, field: str, target: str, digest: str) -> migrations.RunSQL:
    """Not `AlterField` itself, which would copy the whole table on SQLite."""
    index = f"annotation_{model}_{field}_id_{digest}"
    key: models.Field[object, object] = models.ForeignKey(
        target, models.PROTECT, f"{model}s", db_index=False
    )
    return migrations.RunSQL(
        f"DROP INDEX IF EXISTS {index}",
        f"CREATE INDEX {index} ON annotation_{model} ({field}_id)",
        state_operations=[migrations.AlterField(model, field, key)],
    )


class Migration(migrations.Migration):
    dependencies = [("annotation", "0007_deletions")]

    operations = [drop_index(*each) for each in REPEATED]
