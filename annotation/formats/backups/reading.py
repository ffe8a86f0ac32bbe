"""Opening and verifying a backup. Whatever is wrong with the file becomes a refusal."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson

from annotation.errors import Refusal
from annotation.formats.backups import layout
from annotation.formats.backups.layout import Manifest, StoredFile, Table
from annotation.progress import Progress

# What `zipfile` and the JSON parsers raise for bytes that were changed.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, TypeError)


class Backup:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self.archive = path, archive
        with self._reading(layout.MANIFEST) as member:
            self.manifest = self._parse_manifest(json.load(member))

    def rows(self, label: str) -> Iterator[list[Any]]:
        with self._reading(layout.table_member(label)) as member:
            yield from map(orjson.loads, member)

    def files(self) -> Iterator[StoredFile]:
        with self._reading(layout.FILE_LIST) as member:
            for line in member:
                file = StoredFile(*orjson.loads(line))
                if not layout.stays_in_storage(file.name):
                    raise self.damaged(f"it lists {file.name!r}, which is outside the storage")
                yield file

    def open_file(self, name: str) -> IO[bytes]:
        return self.archive.open(layout.file_member(name))

    def verify(self, progress: Progress) -> None:
        progress.stage("Verifying", len(self.manifest.tables) + self.manifest.files)
        for label, table in self.manifest.tables.items():
            self._check(layout.table_member(label), table.sha256, table.rows)
            progress.advance()
        self._check(layout.FILE_LIST, self.manifest.file_list_sha256, self.manifest.files)
        for file in self.files():
            self._check(layout.file_member(file.name), file.sha256)
            progress.advance()

    def damaged(self, cause: str) -> Refusal:
        return Refusal(f"The backup {self.path} is damaged: {cause}.")

    def _check(self, name: str, sha256: str, lines: int | None = None) -> None:
        digest, found = hashlib.sha256(), 0
        with self._reading(name) as member:
            while block := member.read(layout.BLOCK_BYTES):
                digest.update(block)
                found += block.count(b"\n") if lines is not None else 0
        if digest.hexdigest() != sha256:
            raise self.damaged(f"{name} does not match its checksum")
        if lines is not None and found != lines:
            raise self.damaged(f"{name} has {found} rows, and should have {lines}")

    @contextmanager
    def _reading(self, name: str) -> Iterator[IO[bytes]]:
        try:
            entry = self.archive.getinfo(name)
        except KeyError:
            raise self.damaged(f"{name} is missing") from None
        try:
            with self.archive.open(entry) as member:
                yield member
        except (*DAMAGE, KeyError, AttributeError) as error:
            raise self.damaged(f"{name} cannot be read ({error})") from error

    def _parse_manifest(self, document: Any) -> Manifest:
        if document["format"] > layout.FORMAT_VERSION:
            raise Refusal(
                f"{self.path} was made by a newer EvalBench, in format {document['format']}. "
                "Upgrade this one first."
            )
        tables = {label: Table(**table) for label, table in document["tables"].items()}
        migrations = {app: list(map(str, names)) for app, names in document["migrations"].items()}
        return Manifest(**{**document, "tables": tables, "migrations": migrations})


@contextmanager
def opened_backup(path: Path) -> Iterator[Backup]:
    if not path.is_file():
        raise Refusal(f"There is no file at {path}.")
    is_marked = layout.begins_like_backup(path)
    foreign = Refusal(f"{path} is not an EvalBench backup.")
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE as error:
        cut = Refusal(f"The backup {path} is cut short, or its end is damaged. Copy it again.")
        raise (cut if is_marked else foreign) from error
    with archive:
        if layout.MARKER not in archive.NameToInfo:
            # A backup that ends soon after a zip inside it opens as that zip.
            raise Refusal(f"The backup {path} is cut short or damaged.") if is_marked else foreign
        yield Backup(path, archive)
