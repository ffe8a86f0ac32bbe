"""A backup appears whole or not at all, and replaces nothing but another backup."""

import glob
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from annotation.errors import Refusal
from annotation.formats.backups.layout import begins_like_backup


def require_replaceable(path: Path) -> None:
    if path.exists() and not (
        path.is_file() and (not path.stat().st_size or begins_like_backup(path))
    ):
        raise Refusal(f"{path} exists and is not a backup. Choose another name.")


@contextmanager
def partial_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file beside `path`, which is gone afterwards unless it was published."""
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{path.name}.partial-"
    for left_by_a_kill in path.parent.glob(f"{glob.escape(prefix)}*"):
        left_by_a_kill.unlink(missing_ok=True)
    file = tempfile.NamedTemporaryFile(dir=path.parent, prefix=prefix, delete=False)  # noqa: SIM115
    try:
        with file:
            yield file
    finally:
        Path(file.name).unlink(missing_ok=True)


def publish(file: IO[bytes], path: Path) -> None:
    file.flush()
    os.fsync(file.fileno())
    Path(file.name).replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
