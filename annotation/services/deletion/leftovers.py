"""The part of a deletion that no transaction covers. What fails is kept, to be tried again."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from logging import getLogger

from django.core.files.storage import default_storage
from django.db import connection, transaction

from annotation.errors import Conflict
from annotation.models import Leftover, Role
from annotation.services.access import Actor, require_role
from annotation.services.deletion.sides import sides
from annotation.services.split_history import history_stamp, lock_history

Kind = Leftover.Kind
logger = getLogger(__name__)


@contextmanager
def deleting() -> Iterator[None]:
    """One deletion at a time, and none while a release or negatives are being stored."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA secure_delete=ON")
    with transaction.atomic():
        lock_history(history_stamp())
        yield
        Leftover.objects.create(kind=Kind.DATABASE)


def delete_later(names: Iterable[str], kind: str = Kind.FILE) -> None:
    Leftover.objects.bulk_create(Leftover(kind=kind, name=name) for name in names)


def finish_deleting(actor: Actor) -> list[str]:
    """Returns what could not be deleted, with the cause."""
    require_role(actor, Role.ADMIN)
    failures = []
    leftovers = list(Leftover.objects.all())
    for leftover in leftovers:
        if leftover.kind != Kind.DATABASE:
            failures += _attempt([leftover])
    # Last and once, as it is slow. It cannot run inside a caller's transaction.
    in_database = [each for each in leftovers if each.kind == Kind.DATABASE]
    if in_database and not connection.in_atomic_block:
        failures += _attempt(in_database)
    return failures


def _attempt(alike: list[Leftover]) -> list[str]:
    leftover, rows = alike[0], Leftover.objects.filter(pk__in=[each.pk for each in alike])
    try:
        _remove(leftover)
    # Each storage has errors of its own, and one failure must not stop the other deletions.
    except Exception as error:  # noqa: BLE001
        logger.warning("Not deleted yet: %s: %s", leftover, error)
        rows.update(error=str(error))
        return [f"{leftover}: {error}"]
    rows.delete()
    return []


def _remove(leftover: Leftover) -> None:
    match leftover.kind:
        case Kind.FILE:
            default_storage.delete(leftover.name)
        case Kind.PREFIX:
            _remove_starting_with(leftover.name)
        case Kind.CACHES:
            for side in sides():
                side.clear_caches()
        case Kind.DATABASE if connection.vendor == "sqlite":
            _rewrite_sqlite()


def _remove_starting_with(prefix: str) -> None:
    folder, start = posixpath.split(prefix)
    try:
        _, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in names:
        if name.startswith(start):
            default_storage.delete(f"{folder}/{name}")


def _rewrite_sqlite() -> None:
    """`secure_delete` misses the copies that earlier updates and page splits left behind."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:
            raise Conflict("a long reader, such as a backup, keeps the write-ahead log in use")
