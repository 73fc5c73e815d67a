"""Keeps a conversation inside the context window: the task and the latest turns stay, the rest is summarised."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from copydesk.llm.catalog import OLLAMA, ModelInfo, estimate_tokens
from copydesk.llm.json_output import compact
from copydesk.llm.provider_errors import ProviderFault
from copydesk.llm.request import Completion, Message, Request
from copydesk.runs.step_name import StepName

SMALLEST_ROOM = 200
SMALLEST_WINDOW = 2048
LEFT_OUT = "\n[The rest was left out, to fit the context window.]"
FIX = "Shorten the task's inputs or context, or use a model with a larger window."

# (the summary so far and the turns that follow it, the most tokens to write) -> a new summary
Summarise = Callable[[Request, str, int], str]


def count_tokens(messages: Sequence[Message], *extras: Any) -> int:
    parts = [part for message in messages for part in (message.get("content"), message.get("tool_calls"))]
    texts = (part if isinstance(part, str) else compact(part) for part in (*parts, *extras) if part)
    return sum(map(estimate_tokens, texts)) + 5 * len(messages)


def truncate(text: str, tokens: int) -> str:
    if estimate_tokens(text) <= tokens:
        return text
    while text and (excess := estimate_tokens(text + LEFT_OUT) / max(tokens, 1)) > 1:
        text = text[: int(len(text) / excess * 0.98)]
    return text + LEFT_OUT


class ContextWindow:
    def __init__(self, summarise: Summarise, note: Callable[[StepName, str], None]) -> None:
        self._summarise = summarise
        self._note = note
        self._learnt: dict[str, int] = {}  # by step: the room to keep to, after the provider refused more

    def send(self, request: Request, model: ModelInfo, send: Callable[[Request], Completion]) -> Completion:
        output = model.output_limit(request.max_tokens)
        for last_try in (False, False, True):
            rooms = [self._learnt.get(request.step), model.context_window and model.context_window - output]
            fitted = self._fit(request, model, min(filter(None, rooms), default=0))
            try:
                return send(fitted)
            except ProviderFault as fault:
                if fault.kind != "overflow" or (fault.window or math.inf) < (model.context_window or math.inf):
                    raise  # a window that is news is for the gateway to learn
                if last_try:
                    fix = f"{FIX} Setting its `context_window` helps."
                    window = None if fault.window else _guess_window(request, model)
                    raise ProviderFault("overflow", fault.problem, fix, window=window) from None
            if len(_split_turns(fitted.messages)) > 1:
                task = count_tokens(_split_turns(request.messages)[0], request.tools, request.schema)
                history = count_tokens(fitted.messages, request.tools, request.schema) - task
                self._learnt[request.step] = task + max(history // 2, SMALLEST_ROOM)
            else:  # there is nothing to summarise, but the room kept for the reply counts too
                output = max(output // 2, 1)
                request = replace(request, max_tokens=output)
        raise AssertionError

    def _fit(self, request: Request, model: ModelInfo, room: int) -> Request:
        if not room or count_tokens(request.messages, request.tools, request.schema) <= room:
            return request
        task, *turns = _split_turns(request.messages)
        needed = count_tokens(task, request.tools, request.schema)
        # Our count runs high, and a hosted provider refuses what is too long, so in doubt it has the last word.
        in_doubt = not model.endpoint.context_window and model.provider != OLLAMA
        if model.context_window and needed + SMALLEST_ROOM > model.context_window * (3 if in_doubt else 1):
            problem = f"The prompt of '{request.step}' has about {needed:,} tokens"
            raise ProviderFault(
                "overflow", f"{problem}, and '{model.name}' takes {model.context_window:,} in all.", FIX
            )
        if turns:
            request = replace(request, messages=self._shorten(request, task, turns, max(room - needed, SMALLEST_ROOM)))
        if model.context_window and not in_doubt:
            left = model.context_window - count_tokens(request.messages, request.tools, request.schema)
            request = replace(request, max_tokens=min(model.output_limit(request.max_tokens), max(left, SMALLEST_ROOM)))
        return request

    def _shorten(self, request: Request, task: list[Message], turns: list[list[Message]], room: int) -> list[Message]:
        """Summarises turns from the oldest, in the same batches each time, so that later turns replay the summaries."""
        summary, sizes, done = "", [count_tokens(turn) for turn in turns], 0
        while done < len(turns) - 1 and estimate_tokens(summary) + sum(sizes[done:]) > room:
            end = done + 1
            while end < len(turns) - 1 and sum(sizes[done : end + 1]) <= room // 2:
                end += 1
            batch = [message for turn in turns[done:end] for message in turn]
            text = "\n".join([summary, *(f"{m['role']}: {m.get('content') or m.get('tool_calls')}" for m in batch)])
            written = truncate(self._summarise(request, text, min(room // 4, 1000)), room // 3)
            summary, done = f"\n\nA summary of your earlier work on this task:\n{written}", end
        kept = [message for turn in turns[done:] for message in turn]
        if done:
            self._note(request.step, f"Summarised {done} earlier turn(s) to fit the context window.")
        if (excess := estimate_tokens(summary) + count_tokens(kept) - room) > 0 and (
            results := [message for message in kept if message["role"] == "tool"]
        ):
            share = (count_tokens(results) - excess) // len(results) - 5
            kept = [m | {"content": truncate(m["content"], share)} if m["role"] == "tool" else m for m in kept]
            self._note(request.step, "Left out the end of a tool's result to fit the context window.")
        return [*task[:-1], task[-1] | {"content": task[-1]["content"] + summary}, *kept]


def _guess_window(request: Request, model: ModelInfo) -> int | None:
    """A smaller window to try, when a task's first prompt is too long and the provider does not say by how much."""
    guess = count_tokens(request.messages, request.tools, request.schema) * 2 // 3
    is_first = len(_split_turns(request.messages)) == 1
    return guess if is_first and SMALLEST_WINDOW <= guess < (model.context_window or math.inf) else None


def _split_turns(messages: Sequence[Message]) -> list[list[Message]]:
    """The task, then each turn of the assistant with what answered it."""
    turns: list[list[Message]] = [[]]
    for message in messages:
        if message["role"] == "assistant" and turns[0]:
            turns.append([])
        turns[-1].append(message)
    return turns
