"""Plays the planner of a follow-up, and a writer who rewrites a section, from the request alone."""

import re

from support.fake_roles import cast, context, lines, paraphrase, role, sentence, writer


def role_in_follow_up(received):
    keys = (received.schema or {}).get("properties", {})
    return "editor" if "added" in keys else "asker" if {"picks", "sections"} <= keys.keys() else role(received)


def roles(provider):
    return [role_in_follow_up(received) for received in provider.requests]


def asker(question, *words, **more):
    """Writes the question out like this, and picks the lines that have any of the words."""

    def reply(received):
        picks = [id for id, line in lines(received).items() if any(each in line for each in words)]
        return {"question": question, "picks": picks, "sections": [], "language": "en", "words": 60} | more

    return reply


def editor(changes=None, **more):
    """Makes these edits, by the sections' headings, and keeps the rest. `words` may be a share of the length."""

    def reply(received):
        sections = {}
        for number, heading, words in re.findall(r"^Section (\d+): (.*) \((\d+) words\)$", received.text, re.MULTILINE):
            edit = sections[number] = {"action": "keep"} | (changes or {}).get("" if "(" in heading else heading, {})
            if isinstance(edit.get("words"), float):
                edit["words"] = round(int(words) * edit["words"])
        return {"sections": sections} | more

    return reply


def standing(received):
    """The sentences of the section that is to be rewritten."""
    found = re.findall(r"^(.*) \[([\w, ]+)\]$", "".join(context(received, "the section as it stands")), re.MULTILINE)
    return [sentence(text, *cites.split(", ")) for text, cites in found]


def rewording_writer(received):
    """Writes every sentence anew, so that each is reviewed."""
    reply = writer(received)
    return reply | {"sentences": [each | {"text": each["text"][:-1] + "!"} for each in reply["sentences"]]}


def cutting_writer(received):
    """Keeps the first two sentences as they are."""
    return {"sentences": standing(received)[:2], "spare": paraphrase(*list(lines(received).items())[-1])}


def follow_up_cast(**overrides):
    """A `respond` in which these roles are played otherwise. Left alone, the planner picks or changes nothing."""
    others, overrides = cast(**overrides), {"asker": asker("Well?"), "editor": editor()} | overrides
    return lambda received: overrides.get(role_in_follow_up(received), others)(received)


def snapshot(run_dir):
    return {path: path.read_bytes() for path in run_dir.rglob("*") if path.is_file()}


def play(provider, **overrides):
    """Begins anew with this cast."""
    provider.requests.clear()
    provider.respond = follow_up_cast(**overrides)
