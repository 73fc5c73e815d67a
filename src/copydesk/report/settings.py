"""What the tasks of a cited report need to know of the run, and of each other."""

from dataclasses import dataclass

from copydesk.agents.turn import Output
from copydesk.config.spec import DEFAULT_SOURCES, Spec
from copydesk.language import language_code, language_name, language_of

DEFAULT_WORDS = 600


@dataclass(frozen=True)
class ReportSettings:
    question: str
    language: str  # an ISO 639-1 code, or "" if the question's language is unsure
    words: int
    is_digest: bool
    approve_plan: bool
    criteria: list[str]  # of all the review loops
    research_tasks: list[str]
    reviewed_tasks: set[str]
    passages_a_section: dict[str, int]  # by the task that plans the sections
    has_overview: bool  # some task writes from the evidence of all sections

    @classmethod
    def of(cls, spec: Spec) -> "ReportSettings":
        options, tasks = spec.options, spec.tasks
        return cls(
            question=spec.question,
            language=language_code(options.language) if options.language else language_of(spec.question),
            words=options.words or DEFAULT_WORDS,
            is_digest=options.quotes_only,
            approve_plan=options.approve_plan,
            criteria=list(dict.fromkeys(criterion for loop in spec.crew.reviews for criterion in loop.criteria)),
            research_tasks=[name for name, task in tasks.items() if task.output == "evidence"],
            reviewed_tasks={name for loop in spec.crew.reviews for name in loop.tasks},
            passages_a_section={
                name: max((other.sources for other in tasks.values() if other.for_each == name), default=0)
                or DEFAULT_SOURCES
                for name, task in tasks.items()
                if task.output == "outline"
            },
            has_overview=any(task.output == "sentences" and not task.for_each for task in tasks.values()),
        )

    def language_instruction(self, length: str = "") -> Output:
        language = language_name(self.language) if self.language else "the language of the user's question"
        return Output("language and length" if length else "language", f"Write in {language}. {length}".strip())
