"""What the writer and the reader agree on. Every later version must read this format."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

FORMAT_VERSION = 1
# The first member, so that even a backup that is cut short can be told from another zip.
MARKER = "evalbench-backup"
MANIFEST = "manifest.json"
FILE_LIST = "files.jsonl"
BLOCK_BYTES = 1 << 20
_NAME_OFFSET = 30
_STORAGE_NAME = re.compile(r"\w[\w.+-]*(/\w[\w.+-]*)*")


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: int
    sha256: str
    # The highest id ever given out, so that a deleted row's id is not given again.
    last_id: int


class StoredFile(NamedTuple):
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    created_at: str
    # The applied migrations of each app.
    migrations: dict[str, list[str]]
    secret_key: str
    tables: dict[str, Table]
    files: int
    file_list_sha256: str
    # Files that were missing or damaged when the backup was made.
    problems: list[str]
    format: int = FORMAT_VERSION

    @property
    def summary(self) -> str:
        ratings = self.tables["annotation.rating"].rows
        rows = sum(table.rows for table in self.tables.values())
        return f"{ratings:,} ratings, {rows - ratings:,} other rows and {self.files:,} files"


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def stays_in_storage(name: str) -> bool:
    return bool(_STORAGE_NAME.fullmatch(name))


def begins_like_backup(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_NAME_OFFSET + len(MARKER))
    return head.startswith(b"PK\x03\x04") and head[_NAME_OFFSET:] == MARKER.encode()
