"""Small documents, made as a test needs them."""

from pathlib import Path


def folder_of(folder: Path, files: dict) -> Path:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def pdf(*pages, encrypted=False) -> bytes:
    """A page is a list of (x, y, size, text) on US Letter, or None for one that is only a picture."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    kids = []
    for page in pages:
        stream = "\n".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in page or [])
        stream = stream or "612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        parts = f"/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects)} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{parts}>>")
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Kids[{' '.join(kids)}]/Count {len(kids)}>>"
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>" if encrypted else ""
    size = len(objects) + 1
    return (
        f"{text}xref\n0 {size}\n{table}trailer<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(text)}\n%%EOF".encode()
    )
