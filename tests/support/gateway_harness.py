"""A gateway on its own, and requests to send through it."""

from pathlib import Path
from tempfile import mkdtemp

from pydantic import BaseModel, Field

from copydesk.llm.gateway import Gateway
from copydesk.llm.request import Request
from copydesk.runs.events import Note
from copydesk.runs.journal import Journal
from copydesk.runs.step_name import StepName

HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello."}]
PARAMETERS = {"type": "object", "properties": {"word": {"type": "string", "maxLength": 40}}}
TOOL = {"type": "function", "function": {"name": "look_up", "description": "Look a word up.", "parameters": PARAMETERS}}


class Chapter(BaseModel):
    title: str
    pages: int = 1


class Book(BaseModel):
    first: Chapter = Field(description="It opens the book.")
    rest: list[Chapter] = []


BOOK = {"first": {"title": "Một", "pages": 2}, "rest": []}
SHAPED = {"schema": Book.model_json_schema(), "check": Book.model_validate_json}


class GatewayHarness:
    """A gateway to the model named `mine`, with its journal."""

    def __init__(self, spec, folder=None, **more):
        self.spec = spec
        self.journal = Journal(folder or Path(mkdtemp(dir=".")))
        self.gateway = Gateway(spec, self.journal, **more)

    def ask(self, step="first", messages=HELLO, **more):
        return self.gateway.complete(Request(StepName(step), "first", "writer", "mine", messages, **more))

    def notes(self):
        return " ".join(note.text for note in self.journal.events(Note))


def after_tool(messages, reply, result="Tea."):
    """The history as CrewAI rebuilds it."""
    call = {key: reply.tool_calls[0][key] for key in ("id", "type", "function")}
    turn = {"role": "assistant", "content": None, "tool_calls": [call]}
    return [*messages, turn, {"role": "tool", "tool_call_id": call["id"], "name": "look_up", "content": result}]


def response_format(received):
    return received.body.get("response_format", {}).get("type")
