"""Folders that are too large to be shown whole, and roles that choose a method in them."""

import re
from datetime import datetime
from pathlib import Path

from support.fake_roles import context, is_supported, lines, reviewer, role


def save(name, text):
    path = Path("knowledge", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def save_long_reports():
    filler = "\n\n".join(f"On day {day} nothing of note came to pass. " * 12 for day in range(60))
    for yard, count in (("north", 41), ("south", 52), ("west", 63)):
        save(
            f"{yard}.md",
            f"# Report of the {yard} yard\n\n## Trade\n\nThe {yard} yard sold {count} boats.\n\n"
            f"## Staff\n\nThe {yard} yard hired a painter.\n\n## Diary\n\n{filler}\n\n"
            f"## Weather\n\nIn storm damage the {yard} yard lost its roof.",
        )


def save_contracts(count):
    """All end in 2027 but every sixth."""
    for n in range(count):
        ends = f"{n % 28 + 1} March {2027 if n % 6 else 2028}"
        save(
            f"contracts/firm{n:02}.txt",
            f"Contract with firm{n:02}.\n\nThe fee is ${1000 + 100 * n:,}.\n\nIt ends on {ends}.",
        )


def by_role(provider, name):
    return [received for received in provider.requests if role(received) == name]


def plan(**section):
    """A planner of one section."""
    return lambda received: {"sections": [{"heading": "Answer", "question": "Well?", "queries": []} | section]}


def pick(words):
    """A researcher who picks the first line that has these words."""
    return lambda received: {"picks": [id for id, line in lines(received).items() if words in line][:1]}


def extractor(received):
    """Reads a date for each column of dates, and an amount for any other."""
    kinds, rows = re.findall(r"^q\d+\. \w+ \((\w+)\)", received.text, re.MULTILINE), {}
    for number, text in enumerate(context(received, "doc"), 1):
        cells = {}
        for column, kind in enumerate(kinds, 1):
            id, value = re.search(
                r"\[(\d+)\] .*?" + (r"(\d+ \w+ \d{4})" if kind == "date" else r"\$([\d,]+)"), text
            ).groups()
            value = f"{datetime.strptime(value, '%d %B %Y'):%Y-%m-%d}" if kind == "date" else value.replace(",", "")
            cells[f"q{column}"] = f"{value} [{id}]"
        rows[f"doc{number}"] = cells
    return {"rows": rows}


def selection(*conditions, **keys):
    return {"conditions": list(conditions), **keys}


def is_borne_out(text, cited):
    """Reads sentences, and the end date in the row of a firm. Any other row passes."""
    if row := re.fullmatch(r"firm\d+ — \w+: (\d{4}-\d\d-\d\d)", text):
        day = datetime.fromisoformat(row[1])
        return any(f" {day.day} {day:%B %Y}" in line for line in cited)
    return " — " in text or is_supported(text, cited)


def trusting_reviewer(received):
    return reviewer(received, is_borne_out)
