"""Reads what earlier formats stored. docs/runs.md says what each format changed.

A resumed run holds events of several formats, so an event is known by its shape, and is upgraded as it is read.
"""

import re
from typing import Any

_NUMBERED = r"(?P<unit>line|row|paragraph|page|slide)s? (?P<number>\d+)(?:-(?P<last>\d+))?"
_LOCATOR = re.compile(rf"(?:(?P<part>sheet|section|key) (?P<name>.*?)(?:, |$))?(?:{_NUMBERED}(?P<notes>, notes)?)?")


def upgrade_event(kind: str, data: dict[str, Any]) -> dict[str, Any]:
    if kind == "tool" and data.get("passages"):
        return data | {"passages": [_upgrade_passage(passage) for passage in data["passages"]]}
    if kind == "memo" and data["name"].startswith("search "):
        return data | {"value": [_upgrade_passage(passage) for passage in data["value"]]}
    return data


def upgrade_report(report: dict[str, Any]) -> dict[str, Any]:
    """The `report` of run.json, in today's form."""
    if all("lines" in citation for citation in report["citations"]):
        return report
    citations = [
        old | {"lines": [{"id": old["number"], "place": _parse_locator(old["locator"]), **old}]}
        for old in report["citations"]
    ]
    sections = [
        section | {"sentences": [sentence | {"lines": sentence["citations"]} for sentence in section["sentences"]]}
        for section in report["sections"]
    ]
    return report | {"citations": citations, "sections": sections}


def _upgrade_passage(old: dict[str, Any]) -> dict[str, Any]:
    """A stored passage in today's form. Format 1 stored locators and headings as text."""
    if "place" in old:
        return old
    return {
        "file": old["file"],
        "place": _parse_locator(old["locator"]),
        "text": old["text"],
        "headings": old["heading"].split(" › ") if old["heading"] else [],
        "context": [],
        "body": old["body"],
        "is_table": old["is_table"],
        "segments": sorted(([at, _parse_locator(text), []] for text, at in old["places"].items()), key=lambda s: s[0]),
        # Format 1 put passages in this order, and a prompt must be the same to be answered from the journal.
        "position": [int(number) for number in re.findall(r"\d+", old["locator"])],
    }


def _parse_locator(text: str) -> dict[str, Any]:
    text, _, retrieved = text.partition(", retrieved ")
    fields: dict[str, Any] = {"retrieved": retrieved}
    if not (match := _LOCATOR.fullmatch(text)):
        return fields | {"query": text}
    if match["part"]:
        fields[match["part"]] = match["name"]
    if match["unit"]:
        fields |= {match["unit"]: int(match["number"]), "last": int(match["last"] or 0), "notes": bool(match["notes"])}
    return fields
