"""What `copydesk verify` found, in words."""

from collections import Counter

from copydesk.factcheck.claims import ClaimVerdict
from copydesk.render.markdown import escape

WORDS = {
    "failed": "failed",
    "untrusted": "not reliably checked",
    "unchecked": "not checked",
    "quoted": "quoted",
    "supported": "supported",
    "inference": "inference",
}


def tally(rulings: list[ClaimVerdict]) -> str:
    counts = Counter[str](ruling.state for ruling in rulings)
    return ", ".join(f"{counts[state]} {words}" for state, words in WORDS.items() if counts[state])


def rulings_to_markdown(rulings: list[ClaimVerdict]) -> str:
    blocks = [f"# Verification\n\n{tally(rulings)}."]
    for ruling in rulings:
        details = [f"- {escape(line)}" for line in (ruling.reason, *ruling.evidence) if line]
        claim = f"**{WORDS[ruling.state].capitalize()}** ({escape(ruling.locator)}): {escape(ruling.text)}"
        blocks.append("\n".join([claim, *details]))
    return "\n\n".join(blocks) + "\n"
