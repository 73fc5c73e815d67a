"""`output: documents`: the folder's documents as items, so that any task can be done `for_each` of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from copydesk.agents.passages import show_passages
from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.documents.passage import Passage
from copydesk.engine.retrieval import fuse_rankings, reading_order, room_for_evidence
from copydesk.engine.step import Step
from copydesk.engine.text_review import ReviewedAsText, WithSources
from copydesk.errors import ConfigError
from copydesk.llm.catalog import estimate_tokens
from copydesk.report.finder import Finder, Look
from copydesk.search.library import Library
from copydesk.search.navigation import take_within
from copydesk.text import one_line

WHOLE_DOCUMENT = 24_000  # characters; of a longer one, the opening and the best passages are read
SEARCHED_DOCUMENT = 10_000
USUAL_REPLY = 300  # tokens


@dataclass(frozen=True)
class DocumentItem:
    file: str

    def __str__(self) -> str:
        return one_line(self.file)


@dataclass(frozen=True)
class Excerpt:
    """What is read of one document."""

    file: str
    passages: list[Passage]
    is_whole: bool
    tokens: int


def read_excerpt(step: Step, finder: Finder, file: str, queries: Sequence[str]) -> Excerpt:
    """The whole document or, if it is long, its opening and the passages that match best."""
    most = 2 * room_for_evidence(step)  # characters

    def read(library: Library) -> Look:
        if library.profile(file).characters <= min(WHOLE_DOCUMENT, most):
            return Look(library.passages(file), remark="whole")
        rankings = [library.passages(file, 0, 3), *(library.search(query, 10, [file]) for query in queries)]
        return Look(sorted(take_within(fuse_rankings(rankings), min(SEARCHED_DOCUMENT, most)), key=reading_order))

    look = finder.look(step, ["excerpt", file, queries, min(WHOLE_DOCUMENT, most)], read)
    return Excerpt(file, look.passages, look.remark == "whole", estimate_tokens(show_passages(look.passages)))


def _keep_places(first: Sequence[str], files: Sequence[str]) -> list[str]:
    """The files, each under the number that it first had if it can be: an item that moves is paid for again."""
    present = set(files)
    kept = [file if file in present else None for file in first[: len(files)]]
    placed = set(kept)
    rest = (file for file in files if file not in placed)
    return [*(file or next(rest) for file in kept), *rest]


class DocumentsOutput(ReviewedAsText):
    def __init__(self, with_sources: WithSources, finder: Finder, spec: Spec) -> None:
        super().__init__(with_sources)
        self._spec = spec
        self._finder = finder

    def produce(self, step: Step) -> Output:
        names = step.task.files or []
        if names and not self._finder.has_any(step, names):
            raise ConfigError(f"No document matches the `files` of '{step.name}': {', '.join(names)}. Correct them.")
        files = self._finder.choose(step, names)
        items = list(map(DocumentItem, _keep_places(step.once("first order", lambda: files), files)))
        library = self._finder.folder()
        sizes = [library.profile(item.file).characters for item in items if library and library.has(item.file)]
        tokens = sum(size if size <= WHOLE_DOCUMENT else SEARCHED_DOCUMENT for size in sizes) // 3
        for name, task in self._spec.tasks.items():
            if task.for_each == step.task_name and self._spec.unit_of(name) == name:
                prompts = tokens + len(items) * 2 * estimate_tokens(task.description)
                walker = step.substep(name, agent=self._spec.agents_for(name)[0])
                cost = walker.estimate_cost(prompts, USUAL_REPLY * len(items))
                walker.note(f"Documents for '{name}', one by one: {len(items):,}. Its drafts will take about {cost}.")
        return step.output("\n".join(f"- {item}" for item in items), items)
