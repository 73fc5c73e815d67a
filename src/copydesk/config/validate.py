"""Checks across entries: every name leads somewhere, and the tasks can run in some order."""

import re
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from copydesk.config.entries import BUILT_IN_TOOLS, WEB_TOOLS, TaskSpec
from copydesk.config.spec import Spec
from copydesk.config.template import check_template
from copydesk.config.user_code import is_reference
from copydesk.config.yamlfile import Where, YamlFile, closest, suggest

Problems = Iterator[tuple[Where, str]]

RUN_FILES = re.compile(
    r"(report\.(md|html|docx)|report-chart-.*\.png|run\.(json|html)|changes\.md|journal\.sqlite.*|\.lock|waiting|web)(/.*)?|outputs"
)


class Files(NamedTuple):
    agents: YamlFile
    tasks: YamlFile
    crew: YamlFile


def validate_spec(spec: Spec, files: Files) -> None:
    for file, problems in (
        (files.agents, _agents(spec)),
        (files.tasks, _tasks(spec)),
        (files.tasks, _output_files(spec)),
        (files.tasks, _cycles(spec)),
        (files.crew, _crew(spec)),
        (files.crew, _loops(spec)),
        (files.crew, check_template(spec)),
    ):
        for where, message in problems:
            file.report(where, message)


def _unknown(where: Where, kind: str, name: str | None, known: Collection[str]) -> Problems:
    if name is not None and name not in known:
        yield where, f"There is no {kind} `{name}`. {suggest(name, known)}"


def _tools(spec: Spec, owner: str, names: list[str]) -> Problems:
    known = [*spec.crew.tools, *BUILT_IN_TOOLS]
    for number, name in enumerate(names):
        where = (owner, "tools", number)
        if name not in known:
            how = f"`{name}: {{crewai: {name}}}`" if name.endswith("Tool") else "it"
            yield where, f"There is no tool `{name}`. {suggest(name, known)} Or add {how} under `tools` in crew.yaml."
        elif name in WEB_TOOLS and name not in spec.crew.tools and not spec.options.web:
            yield where, f"`{name}` uses the internet. Run with --web, or remove it."


def _agents(spec: Spec) -> Problems:
    for name, agent in spec.agents.items():
        yield from _tools(spec, name, agent.tools)
        if agent.tools and name == spec.manager:
            yield (name, "tools"), "A manager only delegates. Give the tools to a coworker."
        # LiteLLM's own names have a provider or a version in them.
        llm = agent.llm or ""
        if llm.isalpha() and closest(llm, spec.crew.models, 0.8):
            yield from _unknown((name, "llm"), "model", llm, spec.crew.models)


def _tasks(spec: Spec) -> Problems:
    for name, task in spec.tasks.items():
        if not (0 < len(name) <= 60 and name.isprintable()) or set(name) & set("/[]"):
            yield (name,), "A task's name is one line of up to 60 characters, without /, [ or ]. Rename it."
        for number, other in enumerate(task.context):
            yield from _unknown((name, "context", number), "task", other, spec.tasks)
        yield from _tools(spec, name, task.tools or [])
        yield from _who_works(spec, name, task)
        yield from _for_each(spec, name, task)
        yield from _output(spec, name, task)
        yield from _python_keys(spec, name, task)


def _who_works(spec: Spec, name: str, task: TaskSpec) -> Problems:
    yield from _unknown((name, "agent"), "agent", task.agent, spec.agents)
    if task.agent is None and not task.rules.by_code and not spec.manager:
        fix = f"Add `agent: NAME` ({', '.join(spec.agents)}), or let a manager choose with --process hierarchical."
        yield (name, "agent"), f"The task has no agent. {fix}"
    if task.agent and task.agent == spec.manager:
        yield (name, "agent"), f"`{task.agent}` is the manager. Name a coworker, or remove the line to let it choose."
    for key, helper in task.helpers.items():
        if not (is_reference(helper) and key in ("scorer", "evaluator")):
            people = ["human"] if key == "fallback" else []
            yield from _unknown((name, "strategy", key), "agent", helper, [*spec.agents, *people])


def _for_each(spec: Spec, name: str, task: TaskSpec) -> Problems:
    where, over = (name, "for_each"), task.for_each
    yield from _unknown(where, "task", over, spec.tasks)
    if over is None or over not in spec.tasks:
        return
    if over not in task.context:
        yield where, f"Add `{over}` to this task's `context`."
    if not spec.tasks[over].rules.max_items:
        yield where, f"`{over}` gives no items. Give it `output: list`."
    if spec.tasks[over].for_each:
        yield where, f"`{over}` is itself a for_each. Gather its items in one task with `output: list`, and name that."


def _output(spec: Spec, name: str, task: TaskSpec) -> Problems:
    where = (name, "output")
    if task.strategy and not task.rules.takes_strategy:
        yield (name, "strategy"), f"A strategy gives text or evidence. Remove it, or remove `output: {task.output}`."
    needs = task.rules.needs
    if needs and not any(other not in spec.tasks or spec.tasks[other].output in needs for other in task.context):
        yield where, f"Add a task with `output: {needs[0]}` to this task's `context`."
    if task.files is not None and task.output != "documents":
        yield (name, "files"), "Move this to a task with `output: documents`, and name that task in `for_each`."
    if task.rules.is_result and name != spec.final_task:
        yield where, f"A crew has one report, and `{spec.final_task}` is already it. Remove one."
    if task.rules.by_code:
        for key in ("for_each", "tools", "sources", "guardrail", "human_input"):
            if getattr(task, key):
                yield (name, key), f"Code makes the {task.output}, with no model. Move this to a task that writes."
    if (loop := spec.loop_of(name)) and name != loop.draft:
        if task.strategy:
            yield (name, "strategy"), f"Only a loop's first draft has a strategy. Move it to `{loop.draft}`."
        if name == loop.review and task.guardrail:
            yield (name, "guardrail"), f"A review has no guardrail. Move it to `{loop.draft}`, or add it to `criteria`."
        if name == loop.review and not task.rules.is_free_text:
            yield where, "A review gives its findings and nothing else. Remove this line."


def _python_keys(spec: Spec, name: str, task: TaskSpec) -> Problems:
    examples = {"output_pydantic": "models:Summary", "output_json": "models:Summary", "callback": "hooks:send_mail"}
    for key, example in examples.items():
        if (reference := getattr(task, key)) and not is_reference(reference):
            yield (name, key), f"Write it as module:name, such as {example}."
    if not task.output_model:
        return
    where, loop = (name, "output_pydantic" if task.output_pydantic else "output_json"), spec.loop_of(name)
    if task.output_pydantic and task.output_json:
        yield where, "Give either `output_pydantic` or `output_json`."
    elif task.strategy or not task.rules.is_free_text:
        gives = "a strategy's text" if task.strategy else f"`output: {task.output}`"
        yield where, f"This task gives {gives}. Add a task that has it in its `context`, and move this there."
    elif loop and (name == loop.review or task.output_model != spec.tasks.get(loop.draft, task).output_model):
        yield where, f"A review loop has the model of its draft. Move this to `{loop.draft}`."


def _output_files(spec: Spec) -> Problems:
    copies = {PurePosixPath(f"outputs/{name.casefold()}.md"): name for name in spec.tasks}  # the run saves each there
    printed = f"report.{spec.options.format or 'md'}"
    taken: dict[PurePosixPath, str] = {}
    folders: dict[PurePosixPath, str] = {}
    for name, task in spec.tasks.items():
        if task.output_file is None:
            continue
        where, file = (name, "output_file"), task.output_file
        path = PurePosixPath(file.casefold())  # some disks ignore case
        clash = folders.get(path) or next((taken[part] for part in (path, *path.parents) if part in taken), None)
        if PureWindowsPath(file).anchor or ".." in path.parts or file.startswith("~"):
            yield (
                where,
                f"`{file}` is outside the run folder. Write a relative path, and choose the folder by --output.",
            )
        elif not path.parts or file.endswith("/") or not file.isprintable() or len(file.encode()) > 240:
            yield where, f"{file[:80]!r} cannot be a file's name. Write a short one, such as notes.md."
        elif RUN_FILES.fullmatch(str(path)) or path.parts[0] == printed or copies.get(path, name) != name:
            yield where, f"The run keeps `{file}` for itself. Choose another name."
        elif clash:
            yield where, f"`{clash}` also writes to `{file}`. Choose another name."
        else:
            taken[path] = name
            folders |= dict.fromkeys(path.parents, name)


def _cycles(spec: Spec) -> Problems:
    """Finds tasks that wait for each other.

    A review loop runs as one unit, so a task that lies between two of its tasks makes a cycle too.
    """
    needs = {name: task.context for name, task in spec.tasks.items()}
    found = False
    while cycle := _find_cycle(needs):
        found = True
        yield (cycle[-1], "context"), f"These wait for each other: {' → '.join(cycle)}. Take one out of a `context`."
        needs[cycle[-1]] = []
    if not found and spec.crew.reviews and (cycle := _find_cycle(spec.units())):
        fix = "A review loop starts once all that its tasks receive is ready. Take one out of a `context`."
        yield (cycle[-1], "context"), f"These wait for each other: {' → '.join(cycle)}. {fix}"


def _find_cycle(needs: dict[str, list[str]]) -> list[str]:
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _crew(spec: Spec) -> Problems:
    yield from _unknown(("manager",), "agent", spec.crew.manager, spec.agents)
    if list(spec.agents) == [spec.manager]:
        yield ("manager",), "The manager has no coworkers. Add one to agents.yaml."
    for name, tool in spec.crew.tools.items():
        if [tool.function, tool.crewai, tool.mcp].count(None) != 2:
            yield ("tools", name), "Give exactly one of `function`, `crewai` and `mcp`."
        elif tool.mcp and bool(tool.mcp.command) == bool(tool.mcp.url):
            yield ("tools", name, "mcp"), "Give either `command` or `url`."
        elif tool.function and not is_reference(tool.function):
            yield ("tools", name, "function"), "Write it as module:function, such as tools:send_mail."
        elif tool.args and not tool.crewai:
            yield ("tools", name, "args"), "Only a `crewai` tool takes `args`. Remove them."


def _loops(spec: Spec) -> Problems:
    seen: set[str] = set()
    for number, loop in enumerate(spec.crew.reviews):
        for key, needs in (("draft", []), ("review", [loop.draft]), ("revise", [loop.draft, loop.review])):
            where, name = ("reviews", number, key), getattr(loop, key)
            yield from _unknown(where, "task", name, spec.tasks)
            if name not in spec.tasks:
                continue
            task, draft = spec.tasks[name], spec.tasks.get(loop.draft)
            if name in seen:
                yield where, f"`{name}` already has a part in a review loop. Give each part its own task."
                continue
            seen.add(name)
            if task.rules.by_code:
                yield where, f"Code makes the {task.output}. Review a task that an agent does."
            for need in needs:
                if need in spec.tasks and need not in task.context:
                    yield where, f"Add `{need}` to the `context` of `{name}` in tasks.yaml."
            if draft and task.for_each != draft.for_each:
                yield where, f"Give `{name}` the same `for_each` as `{loop.draft}` in tasks.yaml."
            if draft and key == "revise" and task.output != draft.output:
                yield where, f"Give `{name}` the same `output` as `{loop.draft}` in tasks.yaml."
