"""The Python API. The command line is a thin layer over it."""

from collections.abc import Mapping
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from copydesk.config.environment import load_environment
from copydesk.config.load import load
from copydesk.config.options import check_options
from copydesk.config.spec import Process, Spec
from copydesk.engine.human_input import Answer
from copydesk.errors import ConfigError
from copydesk.results import Result
from copydesk.runner import Hooks, execute_run, load_saved_spec

__all__ = ["Answer", "Hooks", "Result", "refresh", "resume", "run", "verify"]

Folder = str | PathLike[str]


class Changes(TypedDict, total=False):
    """What may be changed when a run is resumed or refreshed."""

    model: str | None
    knowledge: Folder | None
    max_cost: Decimal | float | None
    max_tokens: int | None
    timeout: float | None


class RunOptions(Changes, total=False):
    """The flags of `copydesk run`."""

    inputs: Mapping[str, object]
    process: Process | None
    config: Folder | None
    output: Folder | None
    concurrency: int
    quotes_only: bool
    web: bool
    language: str | None
    words: int | None
    format: Literal["docx"] | None
    approve_plan: bool
    allow_side_effects: bool


def run(topic: str | None = None, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> Result:
    """Run a crew to its end. A CopydeskError that has a `run_dir` leaves a run there that can be resumed."""
    load_environment()
    return execute_run(load(check_options(topic=topic, **options)), hooks or Hooks())


def resume(run_dir: Folder, *, hooks: Hooks | None = None, **changes: Unpack[Changes]) -> Result:
    """Finish a run with its saved YAML and options. Nothing finished is done or paid for again."""
    folder, spec, earlier = _reopen(run_dir, changes)
    return execute_run(spec, hooks or Hooks(), resumed=folder, earlier=earlier)


def refresh(
    run_dir: Folder, *, output: Folder | None = None, hooks: Hooks | None = None, **changes: Unpack[Changes]
) -> Result:
    """Read the documents again into a new run, which keeps the outline and pays only for what changed."""
    folder, spec, _ = _reopen(run_dir, changes)
    beside = (folder.parent.parent / "knowledge").resolve()
    by_default = spec.reads_documents and not (spec.options.knowledge or spec.options.config)
    if by_default and folder.parent.name == "runs" and beside.is_dir() and beside != spec.knowledge:
        raise ConfigError(f"This run read {spec.knowledge}, but now lies beside {beside}. Choose one with --knowledge.")
    spec.options.output = check_options(output=output).output
    return execute_run(spec, hooks or Hooks(), earlier=folder)


def verify(file: Folder, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> Result:
    """Check each claim of a document against the folder. The result has `rulings`."""
    load_environment()
    document = Path(file).expanduser().resolve()
    if not document.is_file():
        raise ConfigError(f"There is no file {file}. Name the document to check.")
    spec = load(check_options(topic=f"Verify {document.name}", **options))
    return execute_run(spec.model_copy(update={"document": document}), hooks or Hooks())


def _reopen(run_dir: Folder, changes: Changes) -> tuple[Path, Spec, Path | None]:
    """A run's folder, its setup with the changes made, and the run that it refreshes."""
    load_environment()
    if fixed := changes.keys() - Changes.__annotations__.keys():
        raise ConfigError(f"A saved run keeps its `{min(fixed)}`. Leave it out, or start a new run.")
    given = check_options(**changes).model_dump(exclude_unset=True, exclude_none=True)
    spec, earlier = load_saved_spec(folder := Path(run_dir).expanduser().resolve())
    spec.options = spec.options.model_copy(update=given)
    spec.config = _follow_move(spec.config, folder)
    spec.knowledge = given.pop("knowledge", None) or _follow_move(spec.knowledge, folder)
    model = given.pop("model", None)
    spec.crew.summary_llm = None if model else spec.crew.summary_llm
    for agent in spec.agents.values():
        agent.llm = model or agent.llm
        agent.max_execution_time = None if "timeout" in given else agent.max_execution_time
    for task in spec.tasks.values():  # a new limit replaces the tasks' own too, or a saved one could trap the run
        task.limits = task.limits.model_copy(update=dict.fromkeys(given))
    spec.crew.limits = spec.crew.limits.model_copy(update=given)
    return folder, spec, earlier and _follow_move(earlier, folder)


def _follow_move(saved: Path, run_dir: Path) -> Path:
    """Where a folder is now, if its project was moved or renamed with the run inside it."""
    places = (saved, run_dir.parent / saved.name, run_dir.parent.parent / saved.name)
    return next((place.resolve() for place in places if place.is_dir() and place != run_dir), saved)
