"""Tesseract's language files: the system's if it has them, else downloaded once into the cache."""

import hashlib
import os
import re
import secrets
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from copydesk.cache import cache_dir

DEFAULT_LANGUAGES = ("eng", "vie")
_SOURCE = "https://raw.githubusercontent.com/tesseract-ocr/tessdata_fast/4.1.0"
_CHECKSUMS = {
    "eng": "7d4322bd2a7749724879683fc3912cb542f19906c83bcc1a52132556427170b2",
    "vie": "79df64caf7bcfb2a27df5042ecb6121e196eada34da774956995747636d5bfa1",
}
_SYSTEM_FOLDERS = (
    *("/usr/share/tesseract-ocr/5/tessdata", "/usr/share/tesseract-ocr/4.00/tessdata", "/usr/share/tesseract/tessdata"),
    *("/usr/share/tessdata", "/usr/local/share/tessdata", "/opt/homebrew/share/tessdata"),
    "C:/Program Files/Tesseract-OCR/tessdata",
)
_CODE = re.compile(r"[a-z]{3}(?:_[a-z]+){0,2}")
_LARGEST_FILE = 100_000_000
_RETRY_SECONDS = 60
_failures: dict[tuple[str, Path], tuple[float, str]] = {}  # so that each page of a scan does not wait for the network


class MissingLanguage(Exception):
    """A language cannot be had. The message is the cause and the fix."""


def chosen_languages() -> list[str]:
    """`COPYDESK_OCR_LANGUAGES`, such as "eng+fra" or "eng, fra"."""
    codes = re.findall(r"[^\s,;+]+", os.environ.get("COPYDESK_OCR_LANGUAGES", "").lower())
    for code in codes:
        if not _CODE.fullmatch(code):
            raise MissingLanguage(f'"{code}" is no OCR language; set COPYDESK_OCR_LANGUAGES to codes such as eng+vie')
    return list(dict.fromkeys(codes or DEFAULT_LANGUAGES))


def find_folder(languages: list[str]) -> Path:
    """One folder with all the languages, as Tesseract needs. Raises MissingLanguage."""
    if installed := find_installed(languages):
        return installed
    own = cache_dir() / "tessdata"
    for language in languages:
        if not _file(own, language).is_file():
            folder = find_installed([language])
            _store(_file(own, language), _file(folder, language).read_bytes() if folder else _download(language, own))
    return own


def find_installed(languages: Sequence[str]) -> Path | None:
    """The system's folder that has them all. As for Tesseract itself, `TESSDATA_PREFIX` names another."""
    if chosen := os.environ.get("TESSDATA_PREFIX"):
        folders = [Path(chosen), Path(chosen, "tessdata")]
    else:
        folders = [Path(sys.prefix, "share", "tessdata"), *map(Path, _SYSTEM_FOLDERS)]
    return next((folder for folder in folders if all(_file(folder, each).is_file() for each in languages)), None)


def _file(folder: Path, language: str) -> Path:
    return folder / f"{language}.traineddata"


def _download(language: str, folder: Path) -> bytes:
    url = f"{(os.environ.get('COPYDESK_OCR_URL') or _SOURCE).rstrip('/')}/{language}.traineddata"
    when, cause = _failures.get((url, folder), (float("-inf"), ""))
    if time.monotonic() - when > _RETRY_SECONDS:
        data, cause = _fetch(url)
        if not cause and language in _CHECKSUMS and hashlib.sha256(data).hexdigest() != _CHECKSUMS[language]:
            cause = "its checksum is wrong"
        if not cause and not _is_language_file(data):
            cause = "the server sent something else"
        if not cause:
            return data
        _failures[url, folder] = time.monotonic(), cause
    raise MissingLanguage(
        f'the OCR language "{language}" could not be downloaded ({cause}); '
        f"connect to the internet and run again, or put {language}.traineddata in {folder}"
    )


def _fetch(url: str) -> tuple[bytes, str]:
    """The file, or the cause for which there is none."""
    import httpx

    data = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=15) as response:
            if response.status_code != httpx.codes.OK:
                return b"", f"HTTP {response.status_code}"
            for piece in response.iter_bytes():
                data += piece
                if len(data) > _LARGEST_FILE:
                    return b"", "it is too large"
    except (httpx.HTTPError, httpx.InvalidURL):
        return b"", "no connection"
    return bytes(data), ""


def _is_language_file(data: bytes) -> bool:
    """It begins with the small number of its parts, which the sign-in page of a hotel's network does not."""
    return 0 < int.from_bytes(data[:4], "little") < 100


def _store(file: Path, data: bytes) -> None:
    draft = file.with_name(f".{secrets.token_hex(4)}.tmp")  # another process may be fetching the same file
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = f"an OCR language could not be saved in {file.parent} ({error.strerror})"
        raise MissingLanguage(f"{cause}; free some space, or set COPYDESK_CACHE to another folder") from error
