"""crew.yaml's `report`: the headings that every report has, and the Word file that gives it its look."""

import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from copydesk.config.spec import Spec
from copydesk.config.yamlfile import Where
from copydesk.text import one_line

MAX_HEADINGS = 30


class FixedHeading(NamedTuple):
    heading: str
    brief: str = ""  # what belongs under it


def list_headings(spec: Spec) -> list[FixedHeading]:
    """The template's headings. An entry's first line is the heading, and any others are its brief."""
    entries = (entry.partition("\n") for entry in (spec.crew.report.outline if spec.crew.report else []))
    return [FixedHeading(one_line(heading), one_line(brief)) for heading, _, brief in entries]


def fold_heading(heading: str) -> str:
    return unicodedata.normalize("NFC", one_line(heading)).casefold()


def spell_out_entry(entry: Any) -> Any:
    """`Heading: brief`, which YAML reads as a mapping, as the two lines that a Spec holds."""
    if isinstance(entry, dict) and len(entry) == 1:
        ((heading, brief),) = entry.items()
        return f"{heading}\n{brief or ''}" if isinstance(brief, str | None) else entry
    return entry


def check_template(spec: Spec) -> Iterator[tuple[Where, str]]:
    headings = [fold_heading(each.heading) for each in list_headings(spec)]
    where: Where = ("report", "outline")
    if headings and not any(task.output == "outline" for task in spec.tasks.values()):
        yield where, "No task plans these headings. Add one with `output: outline`, as the default crew's `plan`."
    if len(headings) > MAX_HEADINGS:
        yield where, f"There are {len(headings)} headings, and a template has at most {MAX_HEADINGS}. Join some."
    for number, heading in enumerate(headings[:MAX_HEADINGS]):
        if not heading:
            yield (*where, number), "This heading is empty. Write it, or give the input that it names."
        elif heading in headings[:number]:
            yield (*where, number), "This heading stands twice. Reword or remove one."
    name = spec.crew.report and spec.crew.report.reference_docx
    if name and (problem := _check_reference(spec.config / name)):
        yield ("report", "reference_docx"), problem


def _check_reference(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as file:
            if any(name.startswith("word/") for name in file.namelist()):
                return ""
    except OSError as error:
        return f"Cannot read {path}: {error.strerror}. Put the Word file beside crew.yaml, or correct its name."
    except (zipfile.BadZipFile, ValueError):
        pass
    return f"{path} is not a readable Word file. Save it from Word as a .docx or .dotx, with no password."
