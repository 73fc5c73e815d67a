"""`copydesk show`: a run, from its outline down to one call."""

import json
import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from copydesk.cli.options import RunDir
from copydesk.cli.terminal import say
from copydesk.errors import ConfigError
from copydesk.render import phrases
from copydesk.runs import timeline
from copydesk.runs.events import (
    CallSent,
    Delegated,
    Event,
    HumanAnswered,
    ModelCalled,
    Note,
    Reasoned,
    Reviewed,
    Revised,
    TaskFinished,
    ToolUsed,
    TurnStarted,
    Waited,
)
from copydesk.runs.usage import lost_calls, usage

BRIEF = 160  # characters of a long text, unless its step was asked for


def show(
    run_dir: RunDir,
    call: Annotated[int | None, typer.Option(metavar="N", help="Print this call's prompt and reply.")] = None,
    step: Annotated[str | None, typer.Option(metavar="NAME", help="Print one task or turn, with nothing cut.")] = None,
) -> None:
    """Print what happened in a run and what it cost."""
    from copydesk.runs.folder import open_journal, read_summary

    if call is not None and step is not None:
        raise ConfigError("Give --call or --step, not both.")
    with open_journal(run_dir) as journal:
        events = journal.events()
    if call is not None:
        lines = _call(timeline.of_type(events, ModelCalled), call)
    elif step is not None:
        lines = _tasks(events, step)
    else:
        lines = _run(events, read_summary(run_dir) or {"status": "running"})
    say("\n".join(lines).strip("\n"))


def _run(events: list[Event], summary: dict[str, Any]) -> Iterator[str]:
    crew, spent = timeline.spec_of(events).get("crew", {}), usage(events)
    still = " (or killed: copydesk resume goes on from here)" if summary["status"] == "running" else ""
    facts = {
        "Question": summary.get("question") or crew.get("inputs", {}).get("topic"),
        "Status": summary["status"] + still,
        "Error": summary.get("error"),
        "Process": crew.get("process"),
        "Time": phrases.duration(timeline.WorkClock(events).total),
        "Spent": phrases.spending(spent, crew.get("currency")),
    }
    yield from (f"{name + ':':<10}{value}" for name, value in facts.items() if value)
    yield from _tasks(events)
    removed = (summary.get("report") or {}).get("removed", [])
    lists = {
        "Notes": [note.text for note in timeline.of_type(events, Note) if not note.step],
        "Changes": summary.get("changes") or [],
        "Removed sentences": [f"{r['section'] or 'The answer'}: {r['text']}\nWhy: {r['reason']}" for r in removed],
        "Rulings": [
            f"{r['state']} ({r['locator']}): {r['text']}\n{r['reason']}".strip() for r in summary.get("rulings", [])
        ],
        "Unresolved": [f"{e.step}: {fault}" for e in timeline.of_type(events, TaskFinished) for fault in e.unresolved],
    }
    for field in ("agent", "task", "model"):
        groups = sorted(spent[f"by_{field}"].items())
        width = max((len(name) for name, _ in groups), default=0)
        lists[f"Cost by {field}"] = [f"{n:<{width}}  {phrases.spending(s, crew.get('currency'))}" for n, s in groups]
    for heading, entries in lists.items():
        if entries:
            yield f"\n{heading}"
            yield from (_indent(entry, 1) for entry in entries)
    yield "\nAdd --step NAME for a task in full, or --call N for a prompt and its reply."


def _tasks(events: list[Event], only: str | None = None) -> Iterator[str]:
    numbers = {event.id: n for n, event in enumerate(timeline.of_type(events, ModelCalled), 1)}
    lost = {call.id for call in lost_calls(events)}
    events = [event for event in events if not isinstance(event, CallSent) or event.id in lost]
    tasks, clock, found = timeline.group_by_task(events), timeline.WorkClock(events), False
    for task in tasks:
        chosen = [e for e in task.events if only is None or f"{e.step}/".startswith(tuple(only + end for end in "/[ "))]
        if not chosen:
            continue
        found, start, (began, ended) = True, task.start, clock.of(task)
        state = f"done in {phrases.duration(ended - began)}" if task.finish else "not finished"
        title, agent = (start.title, start.agent) if start else ("", "")
        yield f"\n{task.name} {title}".rstrip() + f": {state}{phrases.by_agent(agent)}"
        for event in chosen:
            head, *details = _describe(event, numbers.get(event.id, 0), whole=only is not None) or [""]
            if head:
                yield _indent(head if only else _cut(head), 1)
                yield from (_indent(detail if only else _cut(detail), 2) for detail in details)
    if only is not None and not found:
        names = dict.fromkeys(task.name.task for task in tasks)
        raise ConfigError(f"This run has no step '{only}'. Its tasks are: {', '.join(names) or 'none'}.")


def _describe(event: Event, number: int, whole: bool) -> list[str]:
    """A line for the event, then its details."""
    turn = "/".join(event.step.turns)
    match event:
        case ModelCalled():
            return [_call_line(event, number, turn)]
        case CallSent():
            worst = phrases.price(float(event.cost), None)
            return [f"call with no reply{f' ({turn})' if turn else ''}: {event.agent} on {event.model}, up to {worst}"]
        case TurnStarted() if whole:
            return [f"{turn}: {phrases.received(event)}" if turn else phrases.received(event)]
        case ToolUsed():
            return [f"tool {event.name} {json.dumps(event.arguments, ensure_ascii=False)}", event.result]
        case Delegated():
            return [f"{event.manager} delegates to {event.agent}: {event.instructions}"]
        case Reasoned() | Note():
            return [f"{event.kind}: {event.text}"]
        case Waited():
            return [f"waited {phrases.duration(event.seconds)}: {event.reason}"]
        case HumanAnswered():
            return [f"a person: {event.comment or ('edited it' if event.edited else 'accepted it')}"]
        case Reviewed():
            return [phrases.verdict(event), *event.findings]
        case Revised():
            parts = ("finding", "how", "before", "after") if whole else ("how", "after")
            return [f"revision {event.round}", *(f"{p}: {c[p]}" for c in event.changes for p in parts if c.get(p))]
        case TaskFinished() if whole:
            return ["result", event.text]
    return []


def _call_line(call: ModelCalled, number: int, turn: str) -> str:
    spent = f"{call.prompt_tokens:,} + {call.completion_tokens:,} tokens, {phrases.price(call.cost_usd, None)}"
    spent = "reused from an earlier run" if call.reused else f"{spent}, {phrases.duration(call.seconds)}"
    if trouble := call.fault or (call.cut and "cut off at the output limit"):
        spent += f" ({trouble})"
    return f"call {number}{f' ({turn})' if turn else ''}: {call.agent} on {call.model}, {spent}"


def _call(calls: list[ModelCalled], number: int) -> Iterator[str]:
    if not 1 <= number <= len(calls):
        known = f"Give --call a number from 1 to {len(calls)}." if calls else "It has made none."
        raise ConfigError(f"This run has no call {number}. {known}")
    event = calls[number - 1]
    yield _call_line(event, number, event.step)
    for name, value in (("tools", event.tools), ("schema", event.schema)):
        if value:
            yield f"\n--- {name} ---\n{json.dumps(value, ensure_ascii=False)}"
    for message in event.messages:
        yield from _message(message["role"], message.get("content"), message.get("tool_calls"))
    yield from _message("reply", event.reply, event.tool_calls)


def _message(role: str, content: object, tool_calls: list[dict[str, Any]] | None) -> Iterator[str]:
    yield f"\n--- {role} ---"
    if content:
        yield content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    yield from (f"calls {used['function']['name']} {used['function']['arguments']}" for used in tool_calls or [])


def _cut(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= BRIEF else line[: BRIEF - 3] + "..."


def _indent(text: str, depth: int) -> str:
    """Indents an entry. Its later lines go deeper still, so that a model's text cannot pass for an entry of its own."""
    return "  " * depth + textwrap.indent(text, "  " * (depth + 1)).lstrip()
