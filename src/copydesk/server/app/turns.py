"""A conversation as its page shows it. Each run is a turn: what was asked, how far it has got, and what came of it."""

import hashlib
from collections import Counter
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from copydesk.config.outputs import MAX_SECTIONS
from copydesk.factcheck.claims import ClaimVerdict
from copydesk.language import wording
from copydesk.render.blocks import Block, Picture, Text
from copydesk.render.for_author import lay_out_unsent
from copydesk.render.free_text import SafeMarkdown
from copydesk.render.layout import lay_out, title_of
from copydesk.render.phrases import describe_gaps
from copydesk.render.translation import translate_whole
from copydesk.report.content import Table
from copydesk.runs.step_name import StepName
from copydesk.server.app.explanations import describe_note
from copydesk.server.app.plan_form import Plan, parse_plan
from copydesk.server.app.view import View, address
from copydesk.server.core.shapes import RunState, StepState

MOST_SENTENCES = 6  # in a paragraph of a checked document


class Stage(NamedTuple):
    """One line of a run's progress."""

    label: str
    doing: str  # a key of the words under `stages`


class Turn:
    most_sections = MAX_SECTIONS

    def __init__(self, state: RunState, number: int, view: View) -> None:
        self.state, self.address = state, address("/runs", state.id)
        self.scope = f"turn-{number}-"  # before each id, since the page has several reports
        self.is_superseded = False
        self._say, self._root = view.say, view.root

    @property
    def title(self) -> str:
        return title_of(self.state.report) if self.state.report else self.state.question

    @property
    def words(self) -> dict[str, Any]:
        """The fixed words of its report, whose language need not be the app's."""
        return wording(self.state.report.language if self.state.report else self._say.language)

    @property
    def blocks(self) -> tuple[list[Block], list[Block]]:
        """The report, and its appendices. The turn says itself that it is unfinished, and an answer needs no title."""
        report, state = self.state.report, self.state
        if not report:
            return [], []
        dropped = {"title", "date"} if state.kind == "ask" else set()
        dropped |= {"notice"} if state.status == "running" else set()
        blocks = [block for block in lay_out(report) if not (isinstance(block, Text) and block.kind in dropped)]
        ends = (at for at, block in enumerate(blocks) if isinstance(block, Text) and block.kind == "appendix")
        end = next(ends, len(blocks))
        return blocks[:end], blocks[end:]

    @property
    def unsent(self) -> list[Block]:
        report = self.state.report
        if not report or self.state.status == "running":
            return []
        return lay_out_unsent(report.model_copy(update={"language": self._say.language}))

    @property
    def notes(self) -> list[str]:
        """What fell short, but for the files that were not read, which `unsent` lists."""
        report = self.state.report
        listed = describe_gaps(report.unreadable_files, report.omitted) if report else []
        notes = (describe_note(note, self._say) for note in self.state.notes if note not in listed)
        return list(dict.fromkeys(filter(None, notes))) if self.state.status == "done" else []

    @property
    def free_text(self) -> Markup:
        return Markup(SafeMarkdown().render(self.state.text))

    @property
    def plan(self) -> Plan | None:
        return parse_plan(self.state.waiting[0].text)

    @property
    def stages(self) -> list[Stage]:
        """The steps of one section are one stage, which is at its latest step."""
        stages: dict[object, list[StepState]] = {}
        for step in self.state.steps:
            item = StepName(step.name).item
            stages.setdefault(step.name if item is None else item, []).append(step)
        return [self._describe(steps) for steps in stages.values()]

    @property
    def tally(self) -> Counter[str]:
        return Counter(verdict.state for verdict in self.state.verdicts)

    @property
    def paragraphs(self) -> list[list[tuple[int, ClaimVerdict]]]:
        """The numbered verdicts by their place. Rows stand alone, and a failure ends its paragraph with its reason."""
        paragraphs: list[list[tuple[int, ClaimVerdict]]] = []
        for place, verdicts in groupby(enumerate(self.state.verdicts), lambda each: each[1].locator):
            is_open = False
            for number, verdict in verdicts:
                is_prose = place != "heading" and verdict.text.rstrip("”\"’')").endswith((".", "?", "!", "。"))
                if not (is_open and is_prose):
                    paragraphs.append([])
                paragraphs[-1].append((number, verdict))
                is_open = is_prose and verdict.state != "failed" and len(paragraphs[-1]) < MOST_SENTENCES
        return paragraphs

    def locate_chart(self, picture: Picture, language: str, is_narrow: bool = False) -> str:
        """A chart is fetched apart, so that the page need not wait for it to be drawn."""
        query = "?narrow=true" if is_narrow else ""
        return f"{self._root}{self.address}/charts/{name_chart(picture.table)}.svg{query}"

    def _describe(self, steps: list[StepState]) -> Stage:
        say, step = self._say, next((step for step in reversed(steps) if step.state != "done"), steps[-1])
        title = next((step.title for step in steps if step.title), "")
        name = StepName(step.name)
        if say.has(f"tasks.{name.task}"):
            label = say(f"tasks.{name.task}", number=name.item)
        else:
            label = translate_whole(step.task, say.language).capitalize()
        doing = "delayed" if step.delay else step.task if step.state == "working" else step.state
        return Stage(title or label, doing if say.has(f"stages.{doing}") else "working")


class Conversation:
    def __init__(self, states: list[RunState], view: View) -> None:
        self.turns = [Turn(state, number, view) for number, state in enumerate(states, 1)]
        done = [turn for turn in self.turns if turn.state.status == "done" and turn.state.report]
        versions = [turn for turn in done if turn.state.kind != "ask"]
        for turn in versions[:-1]:
            turn.is_superseded = True
        self.is_running = any(state.status == "running" for state in states)
        # A question goes on from the last thing said, and a change from the latest version of the report.
        self.asked = done[-1] if done else None
        self.revised = versions[-1] if versions else self.asked
        self.title = (self.revised or self.turns[0]).title


def name_chart(table: Table) -> str:
    """By its figures alone, since citations are numbered anew as sections arrive."""
    drawn = table.model_dump_json(exclude={"rows": {"__all__": {"cells": {"__all__": {"citations", "lines"}}}}})
    return hashlib.sha256(drawn.encode()).hexdigest()[:16]
