"""Plays every role competently, from the request alone, at a realistic length."""

import re

from support.fake_provider import calls
from support.fake_research import HEADINGS, planner, researcher  # noqa: F401
from support.prompts import context, lines

LEAD_IN = "The documents report that "


def entries(received):
    """What a reviewer is to judge: the number, the text and the lines quoted under it."""
    last = received.text.rpartition("\n## ")[2]
    found = re.findall(r"^(\d+)\. (.*)((?:\n   .*)*)", last, re.MULTILINE)
    return [(int(n), text, re.findall(r"\[\w+\] (.*)", under)) for n, text, under in found]


def findings(received):
    return re.findall(r"^(\d+)\. (.*)", context(received, "review")[-1], re.MULTILINE)


def criteria_met(received):
    listed = re.findall(r"^(\d+)\. ", "".join(context(received, "criteria")), re.MULTILINE)
    return [{"number": int(number), "met": True, "why": ""} for number in listed]


def sentence(text, *cites, kind="fact", working=""):
    return {"text": text, "cites": list(cites), "kind": kind, "working": working}


def cell(text, *cites, working=""):
    return {"text": text, "cites": list(cites), "working": working}


def table(caption, headers, rows, chart=None, series=()):
    """`rows` gives each label's cells."""
    listed = [{"label": label, "cells": cells} for label, cells in rows.items()]
    return {
        "caption": caption,
        "headers": headers,
        "rows": listed,
        "chart": chart and {"kind": chart, "series": series},
    }


def paraphrase(id, line):
    return sentence(f"{LEAD_IN}{line.rstrip('.')}.", id)


def role(received):
    if "delegate" in received.tools and received.text.count("`delegate`"):
        return "manager"
    keys = (received.schema or {}).get("properties", {})
    roles = {"rows": "extractor", "selections": "selector"}
    roles |= {"sections": "planner", "picks": "researcher", "sentences": "writer", "verdicts": "reviewer"}
    roles |= {"fixes": "reviser", "findings": "critic", "handled": "rewriter", "items": "lister"}
    roles |= {"searches": "searcher", "text": "shortener", "verdict": "judge"}
    return next((name for key, name in roles.items() if key in keys), "author")


def manager(received):
    if "## Result 0, by" in received.text and received.body["messages"][-1]["role"] != "tool":
        return calls(("accept", {"result": 0}))
    if received.body["messages"][-1]["role"] == "tool":
        return calls(("accept", {"result": int(re.findall(r"Result (\d+), by", received.text)[-1])}))
    coworkers = received.body["tools"][0]["function"]["parameters"]["properties"]["coworker"]["enum"]
    return calls(("delegate", {"coworker": coworkers[0], "instructions": "Keep to the evidence."}))


def writer(received):
    words, written = int(re.search(r"Aim for about (\d+) words", received.text)[1]), []
    for id, line in lines(received).items():
        if sum(len(each["text"].split()) for each in written) < words:
            written.append(paraphrase(id, line))
    return {"sentences": written, "spare": paraphrase(id, line)}


def words_of(text):
    """Whatever separators its numbers have."""
    return [word.replace(",", ".") for word in re.findall(r"\w+(?:[.,]\d+)*", text.casefold())]


def said_in(text):
    """An entry's words, without the scripted writer's own."""
    return words_of(text.removeprefix("(inference) ").removeprefix(LEAD_IN).removeprefix("We should act, since "))


def is_label(text):
    return text.startswith(("Heading:", "Open question:", "These lines contradict"))


def is_supported(text, cited):
    """This reviewer reads: a sentence passes if one cited line has its words in their order, and no other negation."""
    said = said_in(text)

    def says(line):
        rest = iter(line)
        return all(word in rest for word in said) and all(said.count(no) == line.count(no) for no in ("not", "không"))

    return is_label(text) or any(says(words_of(line)) for line in cited)


def has_same_words(text, cited):
    """A reviewer who does not read: the cited lines have all its words."""
    return is_label(text) or set(said_in(text)) <= set(words_of(" ".join(cited)))


def has_same_digits(text, cited):
    """Another: the cited lines have all its figures."""
    return is_label(text) or set(re.findall(r"\d+", text)) <= set(re.findall(r"\d+", " ".join(cited)))


def reviewer(received, passes=is_supported):
    verdicts = {n: "supported" if passes(text, cited) else "unsupported" for n, text, cited in entries(received)}
    reasons = [{"entry": n, "why": "The lines do not say this."} for n in verdicts if verdicts[n] == "unsupported"]
    return {"verdicts": verdicts, "reasons": reasons, "criteria": criteria_met(received)}


def shortener(received):
    """A small model's writer, who has a line or two."""
    return {"text": paraphrase(*next(iter(lines(received).items())))["text"]}


def judge(received):
    """A small model's reviewer, who has one claim. The first of the two verdicts passes it."""
    passes, fails = received.schema["properties"]["verdict"]["enum"]
    said = [text.partition("\n")[0] for text in context(received, "sentence")]
    return {"verdict": passes if all(is_supported(text, lines(received).values()) for text in said) else fails}


def searcher(received):
    """Has no better words for `verify` than each claim's own."""
    return {"searches": []}


def reviser(received):
    id, line = list(lines(received).items())[-1]
    return {
        "fixes": [
            {"finding": int(number), "how": "Kept to the evidence.", "sentences": [paraphrase(id, line)]}
            for number, _ in findings(received)
        ]
    }


def critic(received):
    wanted = re.search(r"Name at least (\d+)", received.text)
    faults = [f"Paragraph {number + 1} is vague." for number in range(int(wanted[1]) if wanted else 0)]
    return {"criteria": criteria_met(received), "findings": faults}


def rewriter(received):
    listed = re.findall(r"^(\d+)\. ", received.text.rpartition("\n## ")[2], re.MULTILINE)
    return {"text": "The revised draft.", "handled": [{"finding": int(n), "how": "Made it exact."} for n in listed]}


def lister(received):
    return {"items": ["first", "second", "third"]}


def author(received):
    return "Done."


def cast(**overrides):
    """A `respond` in which these roles are played otherwise."""
    return lambda received: (overrides.get(role(received)) or globals()[role(received)])(received)


competent = cast()
