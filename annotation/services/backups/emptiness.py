"""A restore replaces every table, so it first makes sure that they hold nobody's work."""

from django.apps import apps
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import CASCADE, Model

from annotation.errors import Refusal
from annotation.services.backups import schema
from annotation.services.backups.contents import models_to_keep

ADVICE = "Restore into a new EVALBENCH_DATA_DIR, or a new database. Nothing was changed."


def require_empty_database() -> None:
    tables = set(connection.introspection.table_names())
    past = schema.models_at(schema.applied_migrations(), "The database")
    known = {MigrationRecorder.Migration._meta.db_table}
    known |= {m._meta.db_table for m in past.get_models(include_auto_created=True)}
    kept = models_to_keep(apps).values()
    known |= {m._meta.db_table for m in apps.get_models(include_auto_created=True) if m not in kept}
    if foreign := sorted(tables - known):
        raise Refusal(f"The database is not empty: it has a table {foreign[0]}. {ADVICE}")
    for label, model in sorted(models_to_keep(past).items()):
        if _holds_work(model):
            raise Refusal(f"The database is not empty: it has rows in {label}. {ADVICE}")


def _holds_work(model: type[Model]) -> bool:
    """What `migrate` installs is marked `builtin`, or is a part of something that is."""
    rows = model._base_manager.all()
    for field in model._meta.fields:
        owner = field.remote_field
        if field.name == "builtin":
            rows = rows.exclude(builtin=True)
        elif owner and owner.on_delete is CASCADE and hasattr(owner.model, "builtin"):
            rows = rows.exclude(**{f"{field.name}__builtin": True})
    return rows.exists()
