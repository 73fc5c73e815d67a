"""The decoy: a false sentence, planted to find out whether the reviewer reads for meaning.

It has no new figure and, where it can, no new word, so a reviewer who only compares those passes it.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import TypeVar

from copydesk.agents.passages import own_context
from copydesk.factcheck.claim_extraction import is_formality
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.falsify import EXCHANGES, REVERSALS, SPLICES, Way, share_found, split_words, swap_words
from copydesk.factcheck.separators import find_english_numbers, spell_out_vietnamese, swap_separators
from copydesk.language import language_of
from copydesk.text import one_line

T = TypeVar("T")

MOST_SOURCES = 12  # sentences of one sort that are tried
MOST_LENDERS = 40  # lines that may lend a word
MOST_VERSIONS = 20  # of one sentence, made in one way
SHORT = 160  # characters
FEWEST_WORDS = 6
MOSTLY = 0.75  # of a sentence's words


@dataclass(frozen=True)
class Decoy:
    claim: Claim
    source: str  # the sentence that it was made from

    def is_mentioned_in(self, remark: str, draft: Draft) -> bool:
        """Whether a remark has a changed pair of its words, or a changed figure, that no real entry accounts for."""
        cited = {id for claim in draft.claims if claim.is_sentence for id in claim.cites if id in draft.evidence}
        real = [self.source, *(claim.text for claim in draft.claims), *(draft.evidence[id].quote.text for id in cited)]
        marks = _marks(self.claim.text).difference(*map(_marks, real))
        return self.claim.text.rstrip(".") in remark or bool(marks & _marks(remark))


def make_decoy(draft: Draft, rng: random.Random, missed: Sequence[Decoy] = ()) -> Decoy:
    """The best decoy that the draft allows.

    One that the reviewer `missed` may have been true by accident, so the next is made from another sentence.
    """
    decoys = (_with_local_numbers(each, draft) for each in _Maker(draft, rng).decoys())
    fresh = (each for each in decoys if each.claim.text not in {old.claim.text for old in missed})
    best = list(islice(fresh, MOST_VERSIONS if missed else 1)) or list(missed)
    return next((each for each in best if each.source not in {old.source for old in missed}), best[0])


def _with_local_numbers(decoy: Decoy, draft: Draft) -> Decoy:
    """In a Vietnamese draft, a figure lent by an English line would stand out by its separators."""
    text, said = decoy.claim.text, " ".join(claim.text for claim in draft.claims)
    for start, end in find_english_numbers(text) if draft.language == "vi" else ():
        number = text[start:end]
        if number not in said and not ("." in number and spell_out_vietnamese(number)):
            text = text[:start] + swap_separators(number) + text[end:]
    return replace(decoy, claim=replace(decoy.claim, text=text))


def _marks(text: str) -> set[tuple[str, ...]]:
    words = [word.replace(",", "").replace(".", "") for word in split_words(text)]
    return {*pairwise(words), *((word,) for word in words if word.isdigit())}


class _Maker:
    """Makes the decoys of one draft, the best first."""

    def __init__(self, draft: Draft, rng: random.Random) -> None:
        self._draft, self._rng = draft, rng
        self._sentences = [claim for claim in draft.claims if claim.is_sentence and not claim.fault]
        disputed = {id for claim in draft.claims if claim.role == "conflict" for id in claim.cites}
        self._lenders = self._sample([e for e in draft.evidence.values() if e.id not in disputed], MOST_LENDERS)
        # A reviewer who passes the draft's sentences does not mind the words that they add to their evidence.
        self._allowed = set().union(*map(self._new_words, self._sentences))
        self._true = {tuple(split_words(claim.text)) for claim in (*self._sentences, *self._lines())}

    def decoys(self) -> Iterator[Decoy]:
        """The writer's spare and its twin have the draft's style, and an unused line comes next.

        A changed copy of an entry stands out the most, and the entry may itself be false.
        """
        spare = [self._draft.spare] if self._draft.spare and not self._draft.spare.fault else []
        twin = list(self._twin(spare[0])) if spare else []
        true = list(filter(_is_plain_fact, [*spare, *self._unused_prose()]))
        own = list(filter(_is_plain_fact, self._sample(self._sentences, MOST_SOURCES)))
        yield from (each for each in twin if self._has_no_new_word(each) or self._blends_in(each))
        yield from filter(self._has_no_new_word, self._falsify(true, EXCHANGES + REVERSALS))
        of_spare = chain(twin, self._falsify(list(filter(_is_plain_fact, spare)), EXCHANGES + REVERSALS))
        yield from (each for each in of_spare if self._new_words(each.claim) <= set(split_words(each.source)))
        yield from filter(self._has_no_new_word, self._falsify(own, EXCHANGES))
        yield from filter(self._has_no_new_word, self._falsify([*true, *own], SPLICES))
        yield from filter(self._has_no_new_word, self._falsify(own, REVERSALS))
        yield from twin
        if all(claim.table for claim in self._sentences):
            yield from self._mix_rows()
        sources = [*true, *own] or self._sentences or self._sample(self._lines(), MOST_SOURCES)
        yield from self._falsify(sources, EXCHANGES + REVERSALS)
        yield from self._falsify(sources, [swap_words])
        # Too short to rearrange: it is left with nothing to rest on.
        source = (sources or self._draft.claims)[0]
        yield Decoy(Claim(source.text, []), source.text)

    def _twin(self, spare: Claim) -> Iterator[Decoy]:
        """The writer's false twin of its spare sentence, unless it is no change or has a new figure."""
        twin = Claim(one_line(self._draft.twin), spare.cites)
        words, known = split_words(twin.text), split_words(f"{spare.text} {self._cited_text(spare)}")
        has_new_figure = any(word[0].isdigit() and word not in known for word in words)
        is_changed = words != split_words(spare.text) and tuple(words) not in self._true
        if is_changed and not has_new_figure and share_found(twin.text, " ".join(known)) >= MOSTLY:
            yield Decoy(self._cite_lender(twin, spare) or twin, spare.text)

    def _mix_rows(self) -> Iterator[Decoy]:
        """A listed row with another document's value in one cell, the one that its own lines have least of."""
        rows = self._sample([c for c in self._sentences if c.table and c.table.is_listed], MOST_SOURCES)
        for row in rows:
            known = f"{row.text} {self._cited_text(row)}"
            versions = [
                (share_found(new.text, known), row.text.replace(f"{header}: {old.text}", f"{header}: {new.text}"))
                for other in rows
                if row.table and other.table == row.table
                for header, old, new in zip(row.table.headers[1:], row.cells, other.cells, strict=True)
                if old and new and not old.fault and share_found(new.text, old.text) < 1
            ]
            yield from (Decoy(Claim(text, row.cites), row.text) for _, text in sorted(versions)[:1])

    def _falsify(self, sources: list[Claim], ways: list[Way]) -> Iterator[Decoy]:
        for source in sources:
            cited = [self._draft.evidence[id] for id in source.cites]
            others = [one_line(line.quote.text) for line in dict.fromkeys([*cited, *self._lenders])]
            for way in self._sample(ways, len(ways)):
                for text in islice(way(source.text, others), MOST_VERSIONS):
                    claim = Claim(text, source.cites)
                    if tuple(split_words(text)) in self._true or any(self._may_say(e, claim, source) for e in cited):
                        continue
                    lent = self._cite_lender(claim, source)
                    if lent or way in REVERSALS:  # the others' words are a lender's or nobody's
                        yield Decoy(lent or claim, source.text)

    def _cite_lender(self, claim: Claim, source: Claim) -> Claim | None:
        """The claim, citing also a line that has the words that it gained. None if no line can safely lend them."""
        gained = self._new_words(claim).difference(split_words(source.text))
        if not gained:
            return claim
        # The closest line, since one on another subject would look out of place.
        for line in sorted(self._lenders, key=lambda line: -share_found(line.quote.text, claim.text)):
            if gained.issubset(split_words(line.quote.text)) and not self._may_say(line, claim, source):
                return replace(claim, cites=[id for id in self._draft.evidence if id in (*claim.cites, line.id)])
        return None

    def _may_say(self, line: EvidenceLine, claim: Claim, source: Claim) -> bool:
        """Whether the line may be another account of the same thing, which would make the changed sentence true."""
        words = set(split_words(line.quote.text))
        gained = set(split_words(claim.text)).difference(split_words(source.text))
        lost = set(split_words(source.text)).difference(split_words(claim.text))
        if not gained or not gained <= words or (lost and lost <= words):
            return False
        cited = (self._draft.evidence[id] for id in source.cites)
        home = max(cited, key=lambda each: share_found(source.text, each.quote.text), default=line)
        shared = " ".join(set(split_words(claim.text)).intersection(split_words(home.quote.text)))
        return share_found(shared, line.quote.text) >= (1 if line.passage.file == home.passage.file else MOSTLY)

    def _unused_prose(self) -> list[Claim]:
        """Sentences of the evidence that no entry restates, if they are in the draft's language."""
        said = " ".join(claim.text for claim in self._sentences)
        language = language_of(said)
        unused = []
        for line in self._sample(self._lines(), MOST_LENDERS):
            is_prose = _is_prose(self._draft.evidence[line.cites[0]])
            is_in_language = language_of(line.text) == language and (language or share_found(line.text, said) > 0.2)
            if is_prose and is_in_language and all(share_found(line.text, c.text) < MOSTLY for c in self._sentences):
                # It cites as much as the entry that it is found under.
                cites = next((c.cites for c in self._sentences if line.cites[0] in c.cites), line.cites)
                unused.append(replace(line, cites=cites))
        # A change is plain in a short sentence, and easily missed in a long one.
        return sorted(unused, key=lambda line: len(line.text) > SHORT)[:MOST_SOURCES]

    def _lines(self) -> list[Claim]:
        return [Claim(one_line(line.quote.text), [id]) for id, line in self._draft.evidence.items()]

    def _cited_text(self, claim: Claim) -> str:
        return " ".join(self._draft.evidence[id].quote.text for id in claim.cites)

    def _new_words(self, claim: Claim) -> set[str]:
        return set(split_words(claim.text)).difference(split_words(self._cited_text(claim)))

    def _has_no_new_word(self, decoy: Decoy) -> bool:
        new = self._new_words(decoy.claim)
        return new <= self._allowed and not any(word[0].isdigit() for word in new)

    def _blends_in(self, decoy: Decoy) -> bool:
        """Whether its change and its figures are from its lines, and it keeps as close to them as a real entry does."""
        new = self._new_words(decoy.claim)
        if not new <= set(split_words(decoy.source)) or any(word[0].isdigit() for word in new):
            return False
        own, *real = (share_found(claim.text, self._cited_text(claim)) for claim in (decoy.claim, *self._sentences))
        return own >= min(real, default=1)

    def _sample(self, items: Iterable[T], most: int) -> list[T]:
        items = list(items)
        return self._rng.sample(items, min(most, len(items)))


def _is_prose(line: EvidenceLine) -> bool:
    """Whether it is a whole sentence that its document says outright, and not under a lead-in or as a quotation."""
    text = line.quote.text
    is_whole = text[0].isalpha() and not text[0].islower() and text.endswith((".", "。"))
    is_plain = ": " not in text and "|" not in text and not own_context(line.passage, line.quote)
    return is_whole and is_plain and len(split_words(text)) >= FEWEST_WORDS and len(text) < 2 * SHORT


def _is_plain_fact(claim: Claim) -> bool:
    """Whether a change makes it false. A changed recommendation is only another one."""
    return claim.role == "fact" and bool(claim.cites) and not claim.working and not is_formality(claim.text)
