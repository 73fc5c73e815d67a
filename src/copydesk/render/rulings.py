"""What `copydesk verify` found, in words."""

import re
from collections import Counter

from copydesk.factcheck.claims import ClaimVerdict
from copydesk.language import wording
from copydesk.render.markdown import escape
from copydesk.render.translation import translate, translate_places

STATES = ("failed", "untrusted", "unchecked", "quoted", "supported", "inference")
# What follows a file's name: in a line of evidence up to its context or its text, and in a reason up to a bracket.
_PLACE_OF_EVIDENCE = re.compile(r"^(.*?\.\w+, )(.*?)(?=: | \((?!printed))")
_PLACE_IN_REASON = re.compile(r"(\[[^]]*?\.\w+, )([^]]*)")


def name_state(state: str, language: str = "en") -> str:
    return str(wording(language)["rulings"][state])


def tally(rulings: list[ClaimVerdict], language: str = "en") -> str:
    counts = Counter[str](ruling.state for ruling in rulings)
    return ", ".join(f"{counts[state]} {name_state(state, language)}" for state in STATES if counts[state])


def rulings_to_markdown(rulings: list[ClaimVerdict], language: str) -> str:
    def translate_place(found: re.Match[str]) -> str:
        return found[1] + translate_places(found[2], language)

    words = wording(language)["rulings"]
    blocks = [f"# {words['title']}\n\n{tally(rulings, language)}."]
    for ruling in rulings:
        reason = _PLACE_IN_REASON.sub(translate_place, translate(ruling.reason, language))
        evidence = (_PLACE_OF_EVIDENCE.sub(translate_place, line) for line in ruling.evidence)
        place = words["heading"] if ruling.locator == "heading" else translate_places(ruling.locator, language)
        claim = f"**{words[ruling.state].capitalize()}** ({escape(place)}): {escape(ruling.text)}"
        blocks.append("\n".join([claim, *(f"- {escape(line)}" for line in (reason, *evidence) if line)]))
    return "\n\n".join(blocks) + "\n"
