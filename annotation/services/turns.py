"""Taking turns at SQLite's one write lock.

SQLite makes a writer that finds it taken sleep for up to 100 ms before each new try. With many
raters the lock then lies idle while some of them wait for seconds. Turns only save time: a writer
may go on without one, and SQLite's own lock keeps the data right.
"""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.conf import settings
from django.db import connection, transaction

PATIENCE_SECONDS = 2

_this_process = threading.RLock()


@contextmanager
def one_at_a_time() -> Iterator[bool]:
    """In this process, whose other threads would slow down the one that holds the write lock."""
    is_wanted = connection.vendor == "sqlite" and not connection.in_atomic_block
    has_turn = is_wanted and _this_process.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield has_turn
    finally:
        if has_turn:
            _this_process.release()


@contextmanager
def atomic_in_turn() -> Iterator[None]:
    """`transaction.atomic`, for the short transactions that many raters ask for at once."""
    with one_at_a_time() as has_turn, ExitStack() as stack:
        if has_turn:
            with suppress(OSError):
                path = settings.EVALBENCH_DATA_DIR / "turn.lock"
                file = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
                stack.callback(os.close, file)
                # Not the filelock package, whose polling would cost a tenth of a rating's time.
                fcntl.flock(file, fcntl.LOCK_EX)
        with transaction.atomic():
            yield
