"""A scenario's id is also the name of its files, on every operating system."""

import re
import unicodedata

from annotation.formats.paths import is_audio, is_clutter, stem_of, tidy_path
from annotation.formats.problems import quoted

MAX_ID_LENGTH = 120
MAX_ID_BYTES = 240
# Stands before the extension of a downloaded query, so that it is never taken for an answer.
QUERY_MARK = ".query"
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)


def folded(name: str) -> str:
    """The same for names that some file system cannot tell apart."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def id_of_file(path: str) -> str:
    return folded(stem_of(tidy_path(path)))


def checked_id(text: str) -> str:
    """The id in composed form, or a ValueError with the cause."""
    key = unicodedata.normalize("NFC", text)
    if not key:
        raise ValueError("id is empty")
    if cause := _fault(key):
        raise ValueError(f"the id {quoted(key)} cannot name a file: {cause}")
    return key


def _fault(key: str) -> str:
    if not key.isprintable() or _FORBIDDEN.search(key):
        return 'it holds an invisible character or one of < > : " / \\ | ? *'
    if len(key) > MAX_ID_LENGTH or len(key.encode()) > MAX_ID_BYTES:
        return f"it has over {MAX_ID_LENGTH} characters or {MAX_ID_BYTES} bytes"
    if is_clutter(key) or key.endswith("."):
        return "it starts or ends like a hidden file"
    if _DEVICE.fullmatch(key):
        return "Windows reserves that name"
    if is_audio(key) or folded(key).endswith(QUERY_MARK):
        return "leave out the extension"
    return ""
