"""What a run that the server starts may reach and spend.

A saved run brings its own YAML and paths, and anyone may have sent its folder. So it is held to what the project's own
YAML allows today.
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path, PurePosixPath, PureWindowsPath

from copydesk.config.entries import CrewSpec, TaskSpec
from copydesk.config.load import CrewConfig
from copydesk.config.paths import shipped
from copydesk.config.spec import Spec
from copydesk.llm.catalog import DEFAULT_LIMITS
from copydesk.runs.usage import money
from copydesk.server.core.errors import Refused

UPLOADS = ".to-verify"  # under runs/: the documents that were sent to be verified, which a resume reads again

_WHERE_AND_PRICE = {"model", "base_url", "api_key_env", "prices", "fallbacks"}


class Bounds:
    """`config` is the project's YAML, before any input is filled in."""

    def __init__(self, config: CrewConfig, documents: Path, runs: Path, max_cost: Decimal | None) -> None:
        self._documents, self._runs, self._config = documents, runs.resolve(), config.folder.resolve()
        self._allowed = set(_list_powers(config.tasks, config.crew))
        self._chosen = max_cost or config.crew.limits.max_cost
        self.cap = self._chosen or DEFAULT_LIMITS.max_cost or Decimal(0)

    def limit_cost(self, wanted: float | None, saved: Spec | None = None) -> Decimal | None:
        """The `max_cost` to start a run with. None leaves it the one it has, or the default, which needs no prices."""
        if wanted is not None:
            if Decimal(str(wanted)) > self.cap:
                fix = "Ask for no more than that, or start the server with a higher --max-cost."
                raise Refused("over_cap", f"This server lets a run spend at most {money(self.cap)}. {fix}")
            return Decimal(str(wanted))
        if saved is None:
            return self._chosen
        return self.cap if (saved.crew.limits.max_cost or DEFAULT_LIMITS.max_cost or 0) > self.cap else None

    def check(self, spec: Spec, earlier: Path | None = None) -> None:
        """Refuses a Spec that reaches further. `earlier` is the run that it refreshes."""
        if fault := next(self._find_faults(spec, earlier), None):
            raise Refused("outside_project", f"This run {fault}. Only the command line can run that.")

    def _find_faults(self, spec: Spec, earlier: Path | None) -> Iterator[str]:
        if spec.reads_documents and not _is_within(spec.knowledge, self._documents):
            yield f"reads {spec.knowledge}, which is not among the project's documents"
        checked = spec.document
        if checked and not (_is_within(checked, self._documents) or _is_within(checked, self._runs / UPLOADS)):
            yield f"verifies {checked}, which is not among the project's documents"
        for other in (earlier, spec.follow_up and spec.follow_up.earlier):
            if other and other.exists() and not _is_within(other, self._runs):
                yield f"goes on from {other}, which is not among the project's runs"
        powers = list(_list_powers(spec.tasks, spec.crew))
        for what, detail in powers:
            if (what, detail) not in self._allowed:
                yield f"uses {what}, which the project's YAML does not have in that form"
        if powers and spec.config.resolve() != self._config:
            yield f"has its YAML and Python in {spec.config}, and not in the project's config/"
        if spec.options.allow_side_effects:
            yield "lets its tools act without asking"
        for name, task in spec.tasks.items():
            paths = (PurePosixPath(task.output_file or ""), PureWindowsPath(task.output_file or ""))
            if any(path.anchor or ".." in path.parts for path in paths):
                yield f"writes the output of '{name}' outside its folder"


def find_documents(saved: Spec, own: Path) -> Path:
    """What a saved run reads here. In a copy of its project, that is the copy's documents and not the original's."""
    by_default = not (saved.options.knowledge or saved.options.config) and saved.knowledge != shipped("knowledge")
    return own if by_default else saved.knowledge.resolve()


def _list_powers(tasks: Mapping[str, TaskSpec], crew: CrewSpec) -> Iterator[tuple[str, str]]:
    """All in a crew that imports Python, starts a program, opens a file, or says where a key goes and at what price."""
    for task in tasks.values():
        yield from ((f"the Python `{each}`", "") for each in task.python_references)
    yield from ((f"the tool '{name}'", tool.model_dump_json()) for name, tool in crew.tools.items())
    for name, model in crew.models.items():
        yield f"the model '{name}'", model.model_dump_json(include=_WHERE_AND_PRICE)
    if crew.summary_llm:
        yield f"the model '{crew.summary_llm}' for summaries", ""
    if crew.report and crew.report.reference_docx:
        yield f"the file {crew.report.reference_docx}", ""


def _is_within(path: Path, folder: Path) -> bool:
    """Whether it lies in the folder once its links are followed, and in no hidden part of it."""
    path = path.resolve()
    return path.is_relative_to(folder) and not any(part.startswith(".") for part in path.relative_to(folder).parts)
