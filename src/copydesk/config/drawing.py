"""Who hands what to whom, as text and as Mermaid."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

from copydesk.config.spec import Spec

MAX_NAMED = 8


def as_text(spec: Spec) -> str:
    """Numbered stages. Tasks that are joined by a bracket don't wait for each other."""
    rows: list[tuple[str, str, str]] = []
    for number, stage in enumerate(_stages(spec), 1):
        for unit in stage:
            first, last = unit == stage[0], unit == stage[-1]
            branch = "─" if first and last else "┬" if first else "└" if last else "├"
            rows.append((f"{number if first else '':>3} {branch} {unit}", _who(spec, unit), _hands(spec, unit)))
            if loop := spec.loop_of(unit):
                margin = f"    {' ' if last else '│'}   ⇄"
                rows.append((f"{margin} {loop.review}", _who(spec, loop.review), _receives(spec, loop.review)))
                bound = f"at most {loop.max_revisions} {'time' if loop.max_revisions == 1 else 'times'}"
                again = f"{_receives(spec, loop.revise)}; {bound}" if loop.revise else bound
                rows.append((f"{margin} {loop.revise or f'{unit} again'}", _who(spec, loop.revise or unit), again))
    names, agents = (max(len(row[column]) for row in rows) for column in (0, 1))
    return "\n".join(f"{name:{names}}  {who:{agents}}  {what}" for name, who, what in rows)


def as_mermaid(spec: Spec) -> str:
    ids = {name: f"t{number}" for number, name in enumerate(spec.tasks)}
    lines = ["flowchart TD"]
    for name, task in spec.tasks.items():
        label = [task.name or name, _who(spec, name), *([f"for each of {task.for_each}"] if task.for_each else [])]
        lines.append(f'  {ids[name]}["{"<br>".join(map(_escape, label))}"]')
    for name, task in spec.tasks.items():
        lines += [f"  {ids[other]} -->|{_gives(spec, other)}| {ids[name]}" for other in task.context]
    for loop in spec.crew.reviews:
        start, end = (loop.revise, loop.review) if loop.revise else (loop.review, loop.draft)
        lines.append(f"  {ids[start]} -.->|at most {loop.max_revisions}| {ids[end]}")
    return "\n".join(lines)


def _stages(spec: Spec) -> list[list[str]]:
    units = spec.units()
    depth: dict[str, int] = {}
    for name in TopologicalSorter(units).static_order():
        depth[name] = 1 + max((depth[other] for other in units[name]), default=0)
    stages = defaultdict(list)
    for name in units:
        stages[depth[name]].append(name)
    return [stages[number] for number in sorted(stages)]


def _who(spec: Spec, name: str) -> str:
    task = spec.tasks[name]
    return "code" if task.rules.by_code else task.agent or "manager's choice"


def _gives(spec: Spec, name: str) -> str:
    loop = spec.loop_of(name)
    return "findings" if loop and loop.review == name else spec.tasks[name].output


def _receives(spec: Spec, name: str) -> str:
    task = spec.tasks[name]
    given = [f"each item of {other}" if other == task.for_each else other for other in task.context]
    if len(given) > MAX_NAMED:
        given[MAX_NAMED // 2 : -1] = [f"{len(given) - MAX_NAMED // 2 - 1} more"]
    if task.sources or task.rules.searches:
        given.append("the documents")
    return f"← {', '.join(given) or 'the inputs'}"


def _hands(spec: Spec, name: str) -> str:
    task = spec.tasks[name]
    title = f"{task.name}: " if task.name else ""
    how = f" by {task.strategy.name}" if task.strategy else ""
    tools = f"; tools: {', '.join(dict.fromkeys(spec.tools_for(name)))}" if spec.tools_for(name) else ""
    return f"{title}{task.output}{how} {_receives(spec, name)}{tools}"


def _escape(text: str) -> str:
    return re.sub(r"[^\w ']", lambda match: f"#{ord(match[0])};", text)
