"""The stylesheets that are saved beside a page, as a browser's "Save as" leaves them. None is ever fetched."""

import html
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

_HREF = re.compile(rb"""(?i)<link\s[^>]{0,1000}?\bhref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_LARGEST = 5_000_000  # bytes
_MOST = 50


def read_linked_sheets(page: Path) -> dict[str, bytes]:
    """By each link's `href`, the CSS files in or under the page's folder, but for hidden ones and links out."""
    sheets: dict[str, bytes] = {}
    folder = page.parent.resolve()
    for found in _HREF.finditer(page.read_bytes()):
        href = html.unescape(b"".join(filter(None, found.groups())).decode(errors="replace"))
        with suppress(OSError, ValueError, RuntimeError):
            address = urlsplit(href)
            if address.scheme or address.netloc or PurePosixPath(address.path).is_absolute() or len(sheets) == _MOST:
                continue
            file = (folder / unquote(address.path)).resolve()
            is_shown = not any(part.startswith(".") for part in file.relative_to(folder).parts)
            if is_shown and file.suffix.lower() == ".css" and file.is_file() and file.stat().st_size <= _LARGEST:
                sheets[href] = file.read_bytes()
    return sheets
