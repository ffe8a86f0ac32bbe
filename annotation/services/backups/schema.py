"""The migration state that a backup records, and bringing a database to it."""

from typing import Any

from django.apps.registry import Apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from annotation.errors import Refusal
from annotation.services.backups.contents import LEFT_OUT

Migrations = dict[str, list[str]]


def applied_migrations() -> Migrations:
    """Of the apps whose tables are kept."""
    applied: Migrations = {}
    for app, name in sorted(MigrationRecorder(connection).applied_migrations()):
        if app not in LEFT_OUT:
            applied.setdefault(app, []).append(name)
    return applied


def models_at(migrations: Migrations, subject: str) -> Apps:
    """The models as they were then. `subject` names what is refused if it is too new."""
    loader = MigrationLoader(None)
    nodes = _nodes(migrations)
    if unknown := sorted(nodes - loader.graph.nodes.keys()):
        raise Refusal(
            f"{subject} comes from a newer EvalBench: this one lacks the migration "
            f"{'.'.join(unknown[0])}. Upgrade this one first."
        )
    return loader.project_state(sorted(nodes)).apps


def migrate_to(migrations: Migrations) -> None:
    """From no tables at all. Sends no signal, so nothing built in is installed."""
    executor = MigrationExecutor(connection)
    graph, nodes = executor.loader.graph, _nodes(migrations)
    ends = [node for node in nodes if not any(n in nodes for n in graph.node_map[node].children)]
    # These too, while the tables are empty: SQLite checks every row after each migration.
    others = [node for node in graph.leaf_nodes() if node[0] in LEFT_OUT]
    wanted = {step for end in ends + others for step in graph.forwards_plan(end)}
    in_order = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    plan = [step for step in in_order if (step[0].app_label, step[0].name) in wanted]
    executor.migrate(ends + others, plan)


def migrate_forward() -> None:
    executor = MigrationExecutor(connection, _settle_constraints)
    executor.migrate(executor.loader.graph.leaf_nodes())
    # For its signal, which brings the built-in rubrics and benchmarks up to date.
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _settle_constraints(action: str, *_: Any) -> None:
    """PostgreSQL alters no table whose checks are waiting for the commit."""
    if action == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def _nodes(migrations: Migrations) -> set[tuple[str, str]]:
    return {(app, name) for app, names in migrations.items() for name in names}
