"""The Python API. The command line is a thin layer over it."""

from collections.abc import Mapping
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from copydesk.engine.people import Answer
from copydesk.errors import ConfigError
from copydesk.results import Result
from copydesk.runner import Hooks, carry_out, saved_setup
from copydesk.spec.environment import load_environment
from copydesk.spec.load import load
from copydesk.spec.model import Process, Spec
from copydesk.spec.options import checked_options

__all__ = ["Answer", "Hooks", "Result", "refresh", "resume", "run", "verify"]

Folder = str | PathLike[str]


class Changes(TypedDict, total=False):
    """What may be changed when a run is resumed or refreshed."""

    model: str | None
    max_cost: Decimal | float | None
    max_tokens: int | None
    timeout: float | None


class RunOptions(Changes, total=False):
    """The flags of `copydesk run`."""

    inputs: Mapping[str, str]
    process: Process | None
    config: Folder | None
    knowledge: Folder | None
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
    return carry_out(load(checked_options(topic=topic, **options)), hooks or Hooks())


def resume(run_dir: Folder, *, hooks: Hooks | None = None, **changes: Unpack[Changes]) -> Result:
    """Finish a run with its saved YAML and options. Nothing finished is done or paid for again."""
    load_environment()
    folder = Path(run_dir).expanduser().resolve()
    spec, earlier = saved_setup(folder)
    return carry_out(_changed(spec, changes), hooks or Hooks(), resumed=folder, earlier=earlier)


def refresh(
    run_dir: Folder, *, output: Folder | None = None, hooks: Hooks | None = None, **changes: Unpack[Changes]
) -> Result:
    """Read the documents again into a new run, which keeps the outline and pays only for what changed."""
    load_environment()
    folder = Path(run_dir).expanduser().resolve()
    spec, _ = saved_setup(folder)
    spec.options.output = Path(output).expanduser().resolve() if output else None
    return carry_out(_changed(spec, changes), hooks or Hooks(), earlier=folder)


def verify(file: Folder, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]) -> Result:
    """Check each claim of a document against the folder. The result has `rulings`."""
    load_environment()
    document = Path(file).expanduser().resolve()
    if not document.is_file():
        raise ConfigError(f"There is no file {file}. Name the document to check.")
    spec = load(checked_options(topic=f"Verify {document.name}", **options))
    return carry_out(spec.model_copy(update={"document": document}), hooks or Hooks())


def _changed(spec: Spec, changes: Changes) -> Spec:
    given = checked_options(**changes).model_dump(exclude_unset=True, exclude_none=True)
    spec.options = spec.options.model_copy(update=given)
    model = given.pop("model", None)
    spec.crew.summary_llm = None if model else spec.crew.summary_llm
    for agent in spec.agents.values():
        agent.llm = model or agent.llm
        agent.max_execution_time = None if "timeout" in given else agent.max_execution_time
    for task in spec.tasks.values():  # a new limit replaces the tasks' own too, or a saved one could trap the run
        task.limits = task.limits.model_copy(update=dict.fromkeys(given))
    spec.crew.limits = spec.crew.limits.model_copy(update=given)
    return spec
