"""Putting a backup's files into the storage, which may hold some of them already."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from django.core.files import File
from django.core.files.storage import default_storage

from annotation.errors import Refusal
from annotation.formats.backups.layout import BLOCK_BYTES, StoredFile
from annotation.formats.backups.reading import Backup
from annotation.formats.backups.writing import in_groups
from annotation.progress import Progress

# They mostly wait, for a sync or for the network.
THREADS = 8
FILES_AT_ONCE = 256


@contextmanager
def files_restored(backup: Backup, progress: Progress) -> Iterator[None]:
    """If the block fails, the files that this added are taken away again."""
    added: list[str] = []

    def put(file: StoredFile) -> None:
        if default_storage.exists(file.name):
            _require_same(file)
            return
        added.append(file.name)
        with backup.open_file(file.name) as content:
            default_storage.save(file.name, File(content))

    progress.stage("Restoring the files", backup.manifest.files)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            for group in in_groups(backup.files(), FILES_AT_ONCE):
                for _ in pool.map(put, group):
                    progress.advance()
        yield
    except BaseException:
        # The first error is the one to report, and a file left behind does no harm.
        with suppress(Exception):
            for name in added:
                default_storage.delete(name)
        raise


def _require_same(file: StoredFile) -> None:
    digest = hashlib.sha256()
    with default_storage.open(file.name) as present:
        while block := present.read(BLOCK_BYTES):
            digest.update(block)
    if digest.hexdigest() != file.sha256:
        raise Refusal(
            f"The storage already holds {file.name}, with other content. "
            "Move it away, or restore into an empty storage."
        )
