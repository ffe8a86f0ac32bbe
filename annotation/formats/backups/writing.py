"""Writing a backup's members, one block at a time."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, TypeVar

import orjson

from annotation.formats.backups import layout
from annotation.formats.backups.layout import Manifest, StoredFile

LINES_AT_ONCE = 500
T = TypeVar("T")


def in_groups(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def write_marker(archive: zipfile.ZipFile) -> None:
    archive.writestr(_entry(layout.MARKER), "Open this with: evalbench restore FILE\n")


def write_lines(
    archive: zipfile.ZipFile, member: str, rows: Iterable[Sequence[Any]]
) -> tuple[int, str]:
    """Returns the number of rows, and the member's checksum."""
    count, digest = 0, hashlib.sha256()
    # By name, which gives the member the archive's own compression.
    with archive.open(member, "w", force_zip64=True) as packed:
        for group in in_groups(rows, LINES_AT_ONCE):
            block = b"\n".join(map(orjson.dumps, group)) + b"\n"
            packed.write(block)
            digest.update(block)
            count += len(group)
    return count, digest.hexdigest()


def write_file(archive: zipfile.ZipFile, name: str, blocks: Iterable[bytes]) -> StoredFile:
    """Uncompressed: audio and zips hardly shrink."""
    size, digest = 0, hashlib.sha256()
    with archive.open(_entry(layout.file_member(name)), "w", force_zip64=True) as packed:
        for block in blocks:
            packed.write(block)
            digest.update(block)
            size += len(block)
    return StoredFile(name, size, digest.hexdigest())


def write_manifest(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    archive.writestr(layout.MANIFEST, json.dumps(asdict(manifest), indent=1))


def _entry(member: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(member)
    entry.external_attr = 0o100600 << 16
    return entry
