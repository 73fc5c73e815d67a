"""The Python API. The command line, CopydeskCrew and batches all start the same Run."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from copydesk.config.entries import EMBEDDED, Process
from copydesk.config.load import load
from copydesk.config.options import check_options
from copydesk.config.project import Project, open_project
from copydesk.config.spec import FollowUp, FollowUpKind, Spec
from copydesk.engine.human_input import Answer as Answer
from copydesk.errors import ConfigError
from copydesk.handle import RunHandle as RunHandle
from copydesk.report.follow_up.background import read_finished_report
from copydesk.report.follow_up.crew import reshape_crew
from copydesk.results import Result as Result
from copydesk.run_record import load_saved_spec
from copydesk.runner import Hooks as Hooks
from copydesk.runner import Run
from copydesk.text import one_line

LONGEST_REQUEST = 4000  # characters of a follow-up

Folder = str | PathLike[str]
MakeRun = Callable[[Hooks | None], Run]


class Changes(TypedDict, total=False):
    """What may be given when a run is resumed, refreshed or followed up."""

    model: str | None
    knowledge: Folder | None
    max_cost: Decimal | float | None
    max_tokens: int | None
    timeout: float | None
    project: Folder | None  # where config/, knowledge/, runs/ and .env are. Default: the current folder
    environment: Mapping[str, str] | None  # MODEL, keys and base URLs for this run alone


class RunOptions(Changes, total=False):
    """The flags of `copydesk run`."""

    inputs: Mapping[str, object]
    process: Process | None
    config: Folder | None
    files: Sequence[str] | None  # the documents to use: names, folders or patterns
    output: Folder | None
    concurrency: int
    quotes_only: bool
    web: bool
    language: str | None
    words: int | None
    format: Literal["docx", "pdf"] | None
    approve_plan: bool
    allow_side_effects: bool


class FollowUpOptions(Changes, total=False):
    """The flags of `copydesk ask` and `revise`."""

    output: Folder | None
    format: Literal["docx", "pdf"] | None


def run(topic: str | None = None, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> Result:
    """Run a crew to its end. A CopydeskError that has a `run_dir` leaves a run there that can be resumed."""
    return Run(_load(topic, options), hooks).execute()


def resume(run_dir: Folder, *, hooks: Hooks | None = None, **changes: Unpack[Changes]) -> Result:
    """Finish a run with its saved YAML and options. Finished work is done again only if its documents changed."""
    return _prepare_resume(run_dir, changes)(hooks).execute()


def refresh(
    run_dir: Folder, *, output: Folder | None = None, hooks: Hooks | None = None, **changes: Unpack[Changes]
) -> Result:
    """Read the documents again into a new run, which keeps the outline and pays only for what changed."""
    return _prepare_refresh(run_dir, output, changes)(hooks).execute()


def verify(file: Folder, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> Result:
    """Check each claim of a document against the folder. The result has `rulings`."""
    return _prepare_verify(file, options)(hooks).execute()


def ask(run_dir: Folder, question: str, *, hooks: Hooks | None = None, **options: Unpack[FollowUpOptions]) -> Result:
    """Answer a further question in a new run, from a finished run's evidence and from more research if it must."""
    return _prepare_follow_up("ask", run_dir, question, options)(hooks).execute()


def revise(
    run_dir: Folder, instruction: str, *, hooks: Hooks | None = None, **options: Unpack[FollowUpOptions]
) -> Result:
    """Change a finished run's report in a new run. Only what changes is paid for and reviewed again."""
    return _prepare_follow_up("revise", run_dir, instruction, options)(hooks).execute()


def start(topic: str | None = None, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> RunHandle:
    """`run` in the background. Wrong YAML or options, and a missing key, are raised at once."""
    return RunHandle(partial(Run, _load(topic, options)), hooks)


def start_resume(run_dir: Folder, *, hooks: Hooks | None = None, **changes: Unpack[Changes]) -> RunHandle:
    """`resume` in the background."""
    return RunHandle(_prepare_resume(run_dir, changes), hooks)


def start_refresh(
    run_dir: Folder, *, output: Folder | None = None, hooks: Hooks | None = None, **changes: Unpack[Changes]
) -> RunHandle:
    """`refresh` in the background."""
    return RunHandle(_prepare_refresh(run_dir, output, changes), hooks)


def start_verify(file: Folder, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> RunHandle:
    """`verify` in the background."""
    return RunHandle(_prepare_verify(file, options), hooks)


def start_ask(
    run_dir: Folder, question: str, *, hooks: Hooks | None = None, **options: Unpack[FollowUpOptions]
) -> RunHandle:
    """`ask` in the background."""
    return RunHandle(_prepare_follow_up("ask", run_dir, question, options), hooks)


def start_revise(
    run_dir: Folder, instruction: str, *, hooks: Hooks | None = None, **options: Unpack[FollowUpOptions]
) -> RunHandle:
    """`revise` in the background."""
    return RunHandle(_prepare_follow_up("revise", run_dir, instruction, options), hooks)


def split_project(options: Mapping[str, Any]) -> tuple[Project, dict[str, Any]]:
    """The project that the options name, and the rest of them."""
    rest = dict(options)
    return open_project(rest.pop("project", None), rest.pop("environment", None)), rest


def reopen(run_dir: Folder, project: Project, changes: Mapping[str, Any]) -> tuple[Path, Spec, Path | None]:
    """A run's folder, its Spec with the changes made, and the run that it refreshes."""
    if fixed := changes.keys() - Changes.__annotations__.keys():
        raise ConfigError(f"A saved run keeps its `{min(fixed)}`. Leave it out, or start a new run.")
    given = check_options(**changes).model_dump(exclude_unset=True, exclude_none=True)
    spec, earlier = load_saved_spec(folder := Path(run_dir).expanduser().resolve())
    spec.project = project
    spec.options = spec.options.model_copy(update=given)
    spec.config = _follow_move(spec.config, folder)
    spec.knowledge = given.pop("knowledge", None) or _follow_move(spec.knowledge, folder)
    if spec.follow_up:
        spec.follow_up.earlier = _follow_move(spec.follow_up.earlier, folder)
    model = given.pop("model", None)
    spec.crew.summary_llm = None if model else spec.crew.summary_llm
    for agent in spec.agents.values():
        agent.llm = model or agent.llm
        agent.max_execution_time = None if "timeout" in given else agent.max_execution_time
    for task in spec.tasks.values():  # a new limit replaces the tasks' own too, or a saved one could trap the run
        task.limits = task.limits.model_copy(update=dict.fromkeys(given))
    spec.crew.limits = spec.crew.limits.model_copy(update=given)
    return folder, spec, earlier and _follow_move(earlier, folder)


def _load(topic: str | None, options: RunOptions) -> Spec:
    project, rest = split_project(options)
    return load(check_options(topic=topic, **rest), project)


def _prepare_resume(run_dir: Folder, changes: Changes) -> MakeRun:
    folder, spec, earlier = reopen(run_dir, *split_project(changes))
    return partial(Run, spec, resumed=folder, earlier=earlier)


def _prepare_refresh(run_dir: Folder, output: Folder | None, changes: Changes) -> MakeRun:
    folder, spec = _reopen_for_new_run(run_dir, output, changes)
    return partial(Run, spec, earlier=folder)


def _prepare_verify(file: Folder, options: RunOptions) -> MakeRun:
    document = Path(file).expanduser().resolve()
    if not document.is_file():
        raise ConfigError(f"There is no file {file}. Name the document to check.")
    return partial(Run, _load(f"Verify {document.name}", options).model_copy(update={"document": document}))


def _prepare_follow_up(kind: FollowUpKind, run_dir: Folder, request: str, options: FollowUpOptions) -> MakeRun:
    what = "question" if kind == "ask" else "instruction"
    if not (isinstance(request, str) and any(map(str.isalnum, request))):
        raise ConfigError(f"The {what} is empty. Give it in words, after the run's folder.")
    if len(request) > LONGEST_REQUEST:
        raise ConfigError(f"The {what} has {len(request):,} characters. Keep it within {LONGEST_REQUEST:,}.")
    changes: dict[str, Any] = dict(options)
    given = check_options(topic=request, format=changes.pop("format", None))
    folder, spec = _reopen_for_new_run(run_dir, changes.pop("output", None), changes)
    spec.options.format = given.format or spec.options.format
    is_digest = read_finished_report(folder).digest
    spec.options.quotes_only = changes["model"] == EMBEDDED if changes.get("model") else is_digest
    if spec.options.quotes_only and kind == "revise":
        raise ConfigError(
            "Only a model that writes can change a report, and a digest of quotations has none. "
            "Name one with --model, or use --model local, which needs no key."
        )
    follow_up = FollowUp(kind=kind, earlier=folder, request=one_line(given.topic or ""))
    return partial(Run, reshape_crew(spec, follow_up))


def _reopen_for_new_run(run_dir: Folder, output: Folder | None, changes: Mapping[str, Any]) -> tuple[Path, Spec]:
    folder, spec, _ = reopen(run_dir, *split_project(changes))
    beside = (folder.parent.parent / "knowledge").resolve()
    by_default = spec.reads_documents and not (spec.options.knowledge or spec.options.config)
    if by_default and folder.parent.name == "runs" and beside.is_dir() and beside != spec.knowledge:
        raise ConfigError(f"This run read {spec.knowledge}, but now lies beside {beside}. Choose one with --knowledge.")
    spec.options.output = check_options(output=output).output
    if spec.options.output and folder in spec.options.output.parents:
        raise ConfigError(f"{output} is inside the earlier run, which is left as it was. Choose another --output.")
    return folder, spec


def _follow_move(saved: Path, run_dir: Path) -> Path:
    """Where a folder is now, if its project was moved or renamed with the run inside it."""
    places = (saved, run_dir.parent / saved.name, run_dir.parent.parent / saved.name)
    return next((place.resolve() for place in places if place.exists() and place != run_dir), saved)
