"""What the tasks of a cited report need to know of the run, and of each other."""

from dataclasses import dataclass

from copydesk.agents.turn import Output
from copydesk.config.spec import Spec, TaskSpec
from copydesk.language import language_code, language_name, language_of

DEFAULT_WORDS = 600


@dataclass(frozen=True)
class ReportSettings:
    question: str
    language: str  # an ISO 639-1 code, or "" if the question's language is unsure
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
    reviser: TaskSpec | None  # a task that corrects cited sentences
    has_overview: bool  # some task writes from the evidence of all sections

    @classmethod
    def of(cls, spec: Spec) -> "ReportSettings":
        options, tasks = spec.options, spec.tasks
        revisers = (tasks[loop.revise] for loop in spec.crew.reviews if loop.revise)
        return cls(
            question=spec.question,
            language=language_code(options.language) if options.language else language_of(spec.question),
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
            reviser=next((task for task in revisers if task.output == "sentences"), None),
            has_overview=any(task.output == "sentences" and not task.for_each for task in tasks.values()),
        )

    def language_instruction(self, length: str = "") -> Output:
        language = language_name(self.language) if self.language else "the language of the user's question"
        return Output("language and length" if length else "language", f"Write in {language}. {length}".strip())


def _find_opening(spec: Spec) -> str | None:
    """The first task of the report, if it writes from the research that the sections after it are written from."""
    written = [spec.unit_of(name) for name in spec.tasks[spec.final_task].context if spec.tasks[name].rules.is_cited]
    if len(written) < 2 or spec.tasks[written[0]].for_each or not spec.tasks[written[1]].for_each:
        return None
    first, second = (
        {name for name in spec.tasks[each].context if spec.tasks[name].output == "evidence"} for each in written[:2]
    )
    return written[0] if first and first <= second and all(spec.tasks[name].for_each for name in first) else None
