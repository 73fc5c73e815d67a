"""How a run went, in the words and numbers of its report's language, for run.html."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

from copydesk.language import wording
from copydesk.render import phrases
from copydesk.render.formats import format_number, localise_numbers
from copydesk.render.translation import translate, translate_name
from copydesk.runs import timeline
from copydesk.runs.events import Event, Note, Reasoned

LONGEST_COMPARED = 6000  # words; comparing is quadratic, so a longer revision is shown whole


class RunView:
    def __init__(self, summary: dict[str, Any], events: list[Event], language: str) -> None:
        self.summary = summary
        self.tasks = timeline.group_by_task(events)
        self.clock = timeline.WorkClock(events)
        self._notes = [(str(note.step.root), note.text) for note in timeline.of_type(events, Note)]
        self._language = language
        self._words = wording(language)

    def say(self, message: str) -> str:
        return translate(message, self._language)

    def name(self, step: str) -> str:
        """Of a task, an item or an agent. The default crew's names are translated, and a user's own are not."""
        return translate_name(step, self._language)

    def notes(self, listed: list[str]) -> list[tuple[str, str]]:
        """Each note with its task, if it has one. What is `listed` stands elsewhere on the page."""
        recorded = {text for _, text in self._notes}
        later = [("", text) for text in self.summary.get("notes", []) if text not in recorded]
        return list(dict.fromkeys(note for note in [*self._notes, *later] if note[1] not in listed))

    def number(self, value: int) -> str:
        return format_number(value, self._language)

    def tokens(self, usage: dict[str, Any]) -> str:
        return self.number(phrases.tokens(usage))

    def cost(self, usage: dict[str, Any]) -> str:
        if usage["cost_usd"] is None:
            return str(self._words["unknown"])
        price = localise_numbers(phrases.price(usage["cost_usd"], self.summary.get("currency")), self._language)
        return re.sub(r"^\$([^ ]+)", lambda amount: self._words["dollars"].format(amount=amount[1]), price)

    def duration(self, seconds: float) -> str:
        minutes, rest = divmod(round(seconds), 60)
        if minutes:
            return str(self._words["minutes"].format(minutes=minutes, seconds=rest))
        return str(self._words["seconds"].format(seconds=localise_numbers(f"{seconds:.1f}", self._language)))

    def calls(self, task: timeline.TaskHistory) -> Iterator[tuple[float, float]]:
        """When each of its calls began and ended."""
        return ((self.clock(timeline.span(call)[0]), self.clock(call.at)) for call in task.of("call"))

    @staticmethod
    def thoughts(task: timeline.TaskHistory) -> list[str]:
        """The task's reasoning. A reviewer's own is left out, since it may repeat the decoy."""
        thoughts = timeline.of_type(task.events, Reasoned)
        return [each.text for each in thoughts if not any(turn.startswith("review") for turn in each.step.turns)]

    @staticmethod
    def compare(before: str, after: str) -> Iterator[tuple[str, str]]:
        """A revision word by word, as pairs of an element's name and its text."""
        old, new = re.findall(r"\S+\s*", before), re.findall(r"\S+\s*", after)
        matcher = difflib.SequenceMatcher(None, old, new)
        # Marking the few words that a rewrite happens to keep would only make it harder to read.
        alike = len(old) + len(new) <= LONGEST_COMPARED and matcher.ratio() >= 0.5
        for change, *bounds in matcher.get_opcodes() if alike else [("replace", 0, len(old), 0, len(new))]:
            gone, come = "".join(old[bounds[0] : bounds[1]]), "".join(new[bounds[2] : bounds[3]])
            pieces = [("span", come)] if change == "equal" else [("del", gone), ("ins", come)]
            yield from (piece for piece in pieces if piece[1])
