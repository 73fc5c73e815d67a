"""What the tasks of a cited report need to know of the run, and of each other."""

from dataclasses import dataclass
from functools import cached_property

from copydesk.agents.turn import Output
from copydesk.config.entries import TaskSpec
from copydesk.config.spec import Spec
from copydesk.config.template import FixedHeading, list_headings
from copydesk.language import detect_language, language_code, language_name

DEFAULT_WORDS = 600


@dataclass(frozen=True)
class ReportSettings:
    question: str
    given_language: str  # the code of the one that the user chose, or ""
    headings: tuple[FixedHeading, ...]  # of the template
    words: int
    is_length_asked: bool  # the user chose `words`
    concurrency: int
    is_digest: bool
    approve_plan: bool
    criteria: list[str]  # of all the review loops
    research_tasks: list[str]
    reviewed_tasks: set[str]
    tasks_with_tools: set[str]
    planner_of: dict[str, tuple[str, TaskSpec]]  # for a task that walks an outline, the task that makes it
    opening: str | None  # the task that writes the answer above the sections
    section_writer: str | None  # the first task that writes a section for each item
    reviser: TaskSpec | None  # a task that corrects cited sentences
    has_overview: bool  # some task writes from the evidence of all sections
    added_headings: dict[str, str]  # for the tasks that a user added to the report

    @classmethod
    def of(cls, spec: Spec) -> "ReportSettings":
        options, tasks = spec.options, spec.tasks
        revisers = (tasks[loop.revise] for loop in spec.crew.reviews if loop.revise)
        return cls(
            question=spec.question,
            given_language=language_code(options.language or ""),
            headings=tuple(list_headings(spec)),
            words=options.words or DEFAULT_WORDS,
            is_length_asked=bool(options.words),
            concurrency=options.concurrency,
            is_digest=options.quotes_only,
            approve_plan=options.approve_plan,
            criteria=list(dict.fromkeys(criterion for loop in spec.crew.reviews for criterion in loop.criteria)),
            research_tasks=[name for name, task in tasks.items() if task.output == "evidence"],
            reviewed_tasks={name for loop in spec.crew.reviews for name in loop.tasks},
            tasks_with_tools={name for name in tasks if spec.tools_for(name)},
            planner_of={
                name: (task.for_each, tasks[task.for_each])
                for name, task in tasks.items()
                if task.for_each and tasks[task.for_each].output == "outline"
            },
            opening=_find_opening(spec),
            section_writer=next((n for n, task in tasks.items() if task.output == "sentences" and task.for_each), None),
            reviser=next((task for task in revisers if task.output == "sentences"), None),
            has_overview=any(task.output == "sentences" and not task.for_each for task in tasks.values()),
            added_headings=_find_added_headings(spec),
        )

    @cached_property
    def language(self) -> str:
        """The report's language where no outline or evidence says it. The detector is slow to load."""
        return self.given_language or detect_language(self.question)

    def language_instruction(self, length: str = "", language: str = "") -> Output:
        """`language` is the one that the outline or the evidence names."""
        name = language_name(self.given_language or language or self.language)
        return Output("language and length" if length else "language", f"Write in {name}. {length}".strip())


def _find_added_headings(spec: Spec) -> dict[str, str]:
    """By task. The first cited text is the answer, and needs none. Plain text counts if only the report reads it."""
    tasks, final = spec.tasks, spec.final_task
    units = [name for name in tasks[final].context if spec.unit_of(name) == name]
    read = {other for name in tasks if name != final for other in tasks[name].context if spec.unit_of(name) != other}
    cited = [name for name in units if tasks[name].rules.is_cited]
    plain = [name for name in units if tasks[name].output == "text" and not tasks[name].output_model]
    added = [name for name in cited[1:] if not tasks[name].for_each] + [name for name in plain if name not in read]
    return {name: tasks[name].name or name.replace("_", " ").capitalize() for name in added}


def _find_opening(spec: Spec) -> str | None:
    """The first task of the report, if it writes from the research that the sections after it are written from."""
    written = [spec.unit_of(name) for name in spec.tasks[spec.final_task].context if spec.tasks[name].rules.is_cited]
    if len(written) < 2 or spec.tasks[written[0]].for_each or not spec.tasks[written[1]].for_each:
        return None
    first, second = (
        {name for name in spec.tasks[each].context if spec.tasks[name].output == "evidence"} for each in written[:2]
    )
    return written[0] if first and first <= second and all(spec.tasks[name].for_each for name in first) else None
