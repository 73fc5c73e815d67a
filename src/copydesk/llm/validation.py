"""From calls to a usable reply: what is cut off is continued, and what is invalid is asked for again."""

import re
from dataclasses import replace

from pydantic import ValidationError

from copydesk.errors import UnusableReply
from copydesk.llm.json_output import extract_json, unwrap_markdown
from copydesk.llm.request import Completion, Message, Request, Send
from copydesk.llm.track_record import ROOM_TO_THINK

TRIES = 3
CONTINUATIONS = 3
GO_ON = "Your reply was cut off. Continue from exactly where it stops, repeating nothing and adding no remark."


def ask(request: Request, key_prefix: str, send: Send) -> Completion:
    attempt = request
    for number in range(TRIES):
        completion = _send_and_continue(attempt, f"{number}:{key_prefix}", send)
        try:
            return _validate(request, completion)
        except ValueError as error:
            problem = _describe_error(error)
        was_thinking = completion.cut and not (completion.text.strip() or completion.tool_calls)
        if completion.cut and request.max_tokens:  # inside a tool call or its thinking, which cannot be continued
            attempt = replace(attempt, max_tokens=2 * request.max_tokens)
        elif completion.cut and not was_thinking:  # the default limit of a model that thinks grows by itself
            attempt = replace(attempt, max_tokens=ROOM_TO_THINK)
        if not was_thinking or number:  # at first it only needs more room
            feedback = f"That reply cannot be used. {problem}\nGive the whole reply again, corrected."
            attempt = replace(attempt, messages=_append_turn(request, completion.text.strip() or "(nothing)", feedback))
    raise UnusableReply(
        f"'{completion.model}' gave no usable reply for '{request.step}' in {TRIES} tries. {problem} "
        "Try again, or use a stronger model."
    )


def _send_and_continue(request: Request, key: str, send: Send) -> Completion:
    completion = send(request, key)
    for number in range(CONTINUATIONS + 1):
        if not completion.cut or completion.tool_calls or request.require_tool or not completion.text.strip():
            return completion
        if number < CONTINUATIONS:
            # With a schema or tools the model would have to start again.
            rest = replace(request, messages=_append_turn(request, completion.text, GO_ON), schema=None, tools=())
            more = send(rest, f"{number}:{key}")
            text = re.sub(r"\A\s*```(json)?\n", "", more.text) if request.schema else more.text
            completion = replace(more, text=_join_continuation(completion.text, text))
    raise UnusableReply(
        f"The reply for '{request.step}' was still cut off at the output limit after {CONTINUATIONS} continuations. "
        "Ask for less, or raise the agent's `max_tokens`."
    )


def _join_continuation(start: str, rest: str) -> str:
    """Joins a cut reply to its rest. Models often repeat their last words, and some start again."""
    if len(start) > 40 and rest.startswith(start[:40]) and start[:40] not in start[1:]:
        return rest
    overlap = next((length for length in range(min(len(start), 300), 19, -1) if rest.startswith(start[-length:])), 0)
    repeats_anyway = overlap and start[-overlap:] in start[:-1]
    return start + (rest if repeats_anyway else rest[overlap:])


def _validate(request: Request, completion: Completion) -> Completion:
    if completion.cut:
        raise ValueError("It was cut off at the output limit, so keep it shorter.")
    if completion.tool_calls and request.tools:
        return completion
    if completion.tool_calls or completion.text.lstrip().startswith(("<tool_call>", "<function=", "[TOOL_CALLS]")):
        raise ValueError("It is a tool call that cannot be run. Give the answer itself.")
    text = extract_json(completion.text, request.schema) if request.schema else unwrap_markdown(completion.text)
    if request.check:
        request.check(text)
    return replace(completion, text=text)


def _append_turn(request: Request, reply: str, response: str) -> list[Message]:
    return [*request.messages, {"role": "assistant", "content": reply}, {"role": "user", "content": response}]


def _describe_error(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        return " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:8])
    return str(error)
