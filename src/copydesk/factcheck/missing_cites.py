"""A writer often uses a line and forgets to cite it. Code adds it, which spares a revision and a second review."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain, combinations, pairwise

from copydesk.factcheck.checks import cited_texts
from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine

MOST_TRIED = 5  # lines


def check_with_missing_cites(
    claim: Claim, check: Callable[[Claim], Claim], evidence: Mapping[str, EvidenceLine], around: str = ""
) -> Claim:
    """The claim as `check` finds it, citing one or two more lines if that is all that its figures lack.

    Such a line must name something that the claim names and its own lines don't. Otherwise the figure was only taken
    from the wrong line. `around` is a cell's label and header.
    """
    checked = check(claim)
    if checked.cause != "figure":
        return checked
    unsaid = _words(f"{claim.text} {around}") - _words(" ".join(cited_texts([evidence[id] for id in claim.cites])))
    shared = {id: len(unsaid & _words(line.quote.text)) for id, line in evidence.items()}
    likely = sorted(filter(shared.get, shared), key=lambda id: -shared[id])[:MOST_TRIED]
    trials = (check(replace(claim, cites=[*claim.cites, *ids])) for ids in chain(zip(likely), combinations(likely, 2)))
    passed = [trial for trial in trials if not trial.fault]
    added = [set(trial.cites) - set(claim.cites) for trial in passed]
    if not passed or (re.fullmatch(r"\d\d?", checked.detail) and not all(added[0] <= each for each in added)):
        return checked  # a small number that several lines have says nothing of which was meant
    doubt = f"Code added {', '.join(sorted(added[0]))} for {checked.detail}: check that it is about the same thing."
    return replace(passed[0], doubts=(*passed[0].doubts, doubt))


def _words(text: str) -> set[str]:
    """Long words, and pairs of any, since Vietnamese words are pairs of short syllables."""
    words = re.findall(r"[^\W\d_]+", text.casefold())
    return {word for word in words if len(word) > 4} | {f"{a} {b}" for a, b in pairwise(words) if not (a + b).isascii()}
