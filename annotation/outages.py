"""Telling a full disk or an absent server from a bug: they pass, and need no traceback."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from django import db
from django.utils.translation import gettext_noop

from annotation.errors import Refusal, StorageUnavailable


@dataclass(frozen=True)
class Outage:
    code: str
    message: str

    @property
    def needs_space(self) -> bool:
        """The others are likely to pass by themselves."""
        return self.code == "disk_full"


DISK_FULL = Outage(
    "disk_full", gettext_noop("The disk is full. Try again once space has been freed.")
)
# SQLite does not say why a file could not grow.
DISK_ERROR = Outage(
    "disk_full",
    gettext_noop("The database's disk is full or failing. Try again once that has been mended."),
)
NO_DATABASE = Outage(
    "database_unavailable", gettext_noop("The database is not available. Try again in a moment.")
)
NO_STORAGE = Outage(
    "storage_unavailable", gettext_noop("The file storage is not available. Try again in a moment.")
)

SQLITE_CODES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: DISK_ERROR,
    sqlite3.SQLITE_BUSY: NO_DATABASE,
    sqlite3.SQLITE_CANTOPEN: NO_DATABASE,
}
POSTGRESQL_DISK_FULL = "53100"
# Connection, idle too long, read-only standby, resources, lock wait, shutdown.
POSTGRESQL_UNAVAILABLE = ("08", "25P03", "25006", "53", "55P03", "57")
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


def outage_of(error: BaseException | None) -> Outage | None:
    """Looks at the causes too, since cleaning up after a full disk often fails in its turn."""
    found = [outage for cause in _chain(error) if (outage := _classify(cause))]
    return min(found, key=lambda outage: not outage.needs_space, default=None)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _classify(error: BaseException) -> Outage | None:
    if isinstance(error, StorageUnavailable):
        return NO_STORAGE
    if isinstance(error, OSError) and error.errno is not None:
        return DISK_FULL if error.errno in NO_SPACE else None
    if isinstance(error, db.Error):
        return _classify_database_error(error)
    # Libraries written in Rust or C++ keep only the text of the system's error.
    says_full = any(os.strerror(number) in str(error) for number in NO_SPACE)
    return DISK_FULL if says_full and not isinstance(error, Refusal) else None


def _classify_database_error(error: db.Error) -> Outage | None:
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        return SQLITE_CODES.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
    if state := getattr(cause, "pgcode", None) or getattr(cause, "sqlstate", None):
        if state == POSTGRESQL_DISK_FULL:
            return DISK_FULL
        return NO_DATABASE if state.startswith(POSTGRESQL_UNAVAILABLE) else None
    # A connection that broke or never opened has no code from the server.
    is_lost = type(error) in (db.OperationalError, db.InterfaceError, db.DatabaseError)
    return NO_DATABASE if is_lost and cause is not None else None
