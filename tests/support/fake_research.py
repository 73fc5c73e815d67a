"""Plays the planner and the researcher, from the request alone."""

import re

from copydesk.language import language_of
from support.prompts import context, lines

HEADINGS = [
    ("Results", "revenue profit quarter target"),
    ("Problems and causes", "problem delay cost complaints"),
    ("Next quarter", "plan recommend next quarter"),
    ("Branches", "branch stores opening"),
    ("Customers", "customers survey loyalty"),
    ("Suppliers", "supplier beans price"),
    ("Staff", "staff turnover training"),
    ("Products", "product launch sales"),
]


def planner(received):
    question = re.search(r"Question: (.*)", received.text)
    names = {"language": language_of(question[1] if question else "") or "English"}
    if fixed := re.findall(r"^(heading_\d+): (.*)", received.text, re.MULTILINE):
        return names | {"sections": {key: {"question": f"{text}?", "queries": [text]} for key, text in fixed}}
    count = int(re.search(r"about (\d+) sections", received.text)[1])
    return names | {
        "sections": [
            {"heading": heading, "question": f"What do the documents say of {query}?", "queries": [query, heading]}
            for heading, query in HEADINGS[:count]
        ]
    }


def researcher(received):
    wanted = set(re.findall(r"\w{4,}", "".join(context(received, "plan")).lower()))
    ranked = sorted(lines(received).items(), key=lambda line: -len(wanted & set(re.findall(r"\w+", line[1].lower()))))
    return {"picks": [id for id, _ in ranked[:10]], "conflicts": [], "missing": [], "requests": []}
