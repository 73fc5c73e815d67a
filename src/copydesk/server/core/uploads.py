"""Files that a caller sends, stored under the names that it gives, and nowhere else."""

import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from copydesk.documents.files import MAX_FILE_MB
from copydesk.errors import ConfigError
from copydesk.runs.folder import storage_errors
from copydesk.runs.journal import FILE_NAME as JOURNAL
from copydesk.search.listing import list_documents
from copydesk.server.core.errors import Refused

MAX_UPLOAD_MB = MAX_FILE_MB  # for all the files of one request
MAX_UPLOAD_FILES = 1000
TOO_LARGE = f"An upload may have {MAX_UPLOAD_MB} MB and {MAX_UPLOAD_FILES:,} files. Send fewer, or split the file."

_SAME_NAME = "Two of the files have the same name. Rename one, or send them in their folders."
_LONGEST_PART, _LONGEST_NAME = 240, 800  # bytes
# Windows gives these a meaning of their own: a drive, a stream, a device.
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.IGNORECASE)


class Upload(NamedTuple):
    name: str  # with slashes, for a file in a folder
    content: BinaryIO


def store_uploads(folder: Path, uploads: Sequence[Upload], overwrite: bool = False) -> list[str]:
    """Stores all the files or none, and returns their names. What a folder's listing would pass over is left out."""
    names = [_check_name(upload.name) for upload in uploads]
    if (
        len(names) > MAX_UPLOAD_FILES
        or sum(each.content.seek(0, os.SEEK_END) for each in uploads) > MAX_UPLOAD_MB * 1e6
    ):
        raise Refused("too_large", TOO_LARGE)
    folders = {parent.as_posix() for name in names for parent in Path(name).parents}
    if len(set(names) - folders) < len(names):
        raise Refused("bad_name", _SAME_NAME)
    with storage_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # A hidden folder, so that no run reads half a file.
        with tempfile.TemporaryDirectory(prefix=".upload-", dir=folder) as staging:
            for name, upload in zip(names, uploads, strict=True):
                _write(Path(staging, name), upload.content)
            kept = _keep_documents(Path(staging), names)
            spellings = cache(_list_spellings)
            places = {name: _find_place(folder, name, spellings) for name in kept}
            if not overwrite and (taken := [name for name, place in places.items() if os.path.lexists(place)]):
                listed = ", ".join(taken[:10]) + (f" and {len(taken) - 10} more" if taken[10:] else "")
                raise Refused("exists", f"Already among the documents: {listed}. Rename, or choose to overwrite.")
            for name, place in places.items():
                place.parent.mkdir(parents=True, exist_ok=True)
                Path(staging, name).replace(place)  # over a link, this replaces the link and not what it leads to
    return kept


def _check_name(given: str) -> str:
    name = unicodedata.normalize("NFC", given).replace("\\", "/")
    parts = name.split("/")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        fault = "has a control character"
    elif any(part.strip() in ("", ".", "..") for part in parts):
        fault = "is not a path within the documents"
    elif len(name.encode()) > _LONGEST_NAME or any(len(part.encode()) > _LONGEST_PART for part in parts):
        fault = "is too long"
    elif os.name == "nt" and any(map(_NOT_ON_WINDOWS.search, parts)):
        fault = "is not one that Windows allows"
    else:
        return name
    raise Refused("bad_name", f"The name {given[:200]!r} {fault}. Give one such as reports/2026.pdf.")


def _write(path: Path, content: BinaryIO) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    content.seek(0)
    try:
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
    except FileExistsError:  # this disk takes a capital for its small letter
        raise Refused("bad_name", _SAME_NAME) from None


def _keep_documents(staging: Path, names: list[str]) -> list[str]:
    """Those that count as documents. A run's own files would hide every document beside them."""
    try:
        listed = list_documents(staging).paths
    except ConfigError:
        listed = {}
    if kept := [name for name in names if name in listed and not Path(name).name.startswith(JOURNAL)]:
        return kept
    raise Refused("bad_name", "Hidden files, and those that a run wrote, are never read. Send other files.")


def _list_spellings(folder: Path) -> dict[str, str]:
    """Each name as it is stored, by how it is listed. A Mac, or a Vietnamese keyboard, sets accents apart."""
    names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    return {unicodedata.normalize("NFC", name): name for name in names}


def _find_place(folder: Path, name: str, spellings: Callable[[Path], dict[str, str]]) -> Path:
    """Where the file goes."""
    place = folder
    for left, part in zip(range(name.count("/"), -1, -1), name.split("/"), strict=True):
        place /= spellings(place).get(part, part)
        is_folder = place.is_dir() and not place.is_symlink()
        if os.path.lexists(place) and is_folder != bool(left):
            what = "a folder" if is_folder else "a file or a link"
            raise Refused("bad_name", f"{name} cannot be stored, since {part} is {what}. Give it another name.")
    return place
