"""An OpenAI-compatible provider on loopback, as strict about requests as a real one.

`respond(received)` returns text, a dict (sent as JSON text), `calls(...)`, an `Answer`, or one of the faults:
`Failure`, `Raw`, `Reset`, `Stall` and `Drip`. It may sleep.
"""

import contextlib
import json
import math
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
SCHEMA_IN_PROMPT = re.compile(r"schema:\s*(?=\{)", re.IGNORECASE)
NATIVE_PATHS = ("/api/chat", "/messages", ":generateContent")  # other providers' own forms: answer them with Raw
MESSAGE_KEYS = {"role", "content", "name", "tool_calls", "tool_call_id", "refusal"}
MESSAGE_KEYS |= {"reasoning_content", "reasoning_details"}


def count_tokens(text):
    return math.ceil(len(text.encode(errors="replace")) / 4)


@dataclass
class Answer:
    content: str | None = None
    finish_reason: str | None = "stop"
    fields: dict = field(default_factory=dict)  # more of the message: tool_calls, refusal, reasoning_content
    usage: dict | None = field(default_factory=dict)  # replaces parts of the counted usage; None leaves it out


@dataclass
class Failure:
    status: int
    message: str = "Something went wrong."
    type: str = "server_error"
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: str
    status: int = 200
    content_type: str = "application/json"


class Reset:
    """Closes the connection in the middle of the body."""


class Stall:
    """Never answers."""


class Drip:
    """Sends a blank line now and then, and never the answer."""


def calls(*wanted, content=None):
    """A turn that calls tools, each given as (name, arguments). Arguments that are a string are sent as they are."""
    tool_calls = [
        {
            "id": f"call_{uuid.uuid4().hex[:12]}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for name, arguments in wanted
    ]
    return Answer(content, "tool_calls", {"tool_calls": tool_calls})


def in_turn(*replies):
    """A `respond` that gives these replies in order, and the last one from then on."""
    left = list(replies)
    return lambda received: left.pop(0) if len(left) > 1 else left[0]


def content_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


@dataclass
class Received:
    body: dict
    headers: dict  # names in lower case
    path: str
    started: float = field(default_factory=time.time)
    ended: float | None = None
    completion_tokens: int = 0
    answered: bool = False  # it got a completion, not a fault

    @property
    def model(self):
        return self.body["model"]

    @property
    def text(self):
        return "\n".join(map(content_of, self.body["messages"]))

    @property
    def system(self):
        return "\n".join(content_of(m) for m in self.body["messages"] if m["role"] in ("system", "developer"))

    @property
    def output_limit(self):
        return self.body.get("max_completion_tokens") or self.body.get("max_tokens")

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def schema(self):
        if native := self.body.get("response_format", {}).get("json_schema"):
            return native["schema"]
        text = self.text
        for found in SCHEMA_IN_PROMPT.finditer(text):
            with contextlib.suppress(ValueError):
                return json.JSONDecoder().raw_decode(text, found.end())[0]
        return None

    @property
    def prompt_tokens(self):
        extras = [self.body.get("tools"), self.body.get("response_format")]
        extras += [message.get("tool_calls") for message in self.body["messages"]]
        return count_tokens(self.text + "".join(json.dumps(extra, ensure_ascii=False) for extra in extras if extra))


def objections(body):
    """What OpenAI would refuse in this request."""
    if not body.get("model") or not body.get("messages"):
        yield "You must provide a model and messages."
        return
    unanswered = set()
    for message in body["messages"]:
        if message.get("role") not in ("system", "developer", "user", "assistant", "tool"):
            yield f"Invalid role: {message.get('role')}."
        if unknown := message.keys() - MESSAGE_KEYS:
            yield f"Unknown keys in a message: {sorted(unknown)}."
        if message.get("content") is None and not message.get("tool_calls"):
            yield "A message has no content."
        if message["role"] == "tool":
            if message.get("tool_call_id") not in unanswered:
                yield "A message with role 'tool' must answer a preceding message with 'tool_calls'."
            unanswered.discard(message.get("tool_call_id"))
        elif unanswered:
            break
        else:
            unanswered = {call["id"] for call in message.get("tool_calls") or []}
    if unanswered:
        yield "A message with 'tool_calls' must be followed by a tool message for each."
    if body.get("tools") == [] or ("tool_choice" in body and "tools" not in body):
        yield "'tools' may not be empty, and 'tool_choice' needs it."
    for tool in body.get("tools", []):
        if not NAME.fullmatch(tool["function"]["name"]):
            yield f"Invalid tool name: {tool['function']['name']}."
    for limit in ("max_tokens", "max_completion_tokens"):
        if body.get(limit) is not None and body[limit] < 1:
            yield f"'{limit}' is below the minimum."
    yield from format_objections(body)


def format_objections(body):
    wanted = body.get("response_format", {})
    if wanted.get("type") == "json_object" and "json" not in " ".join(map(content_of, body["messages"])).lower():
        yield "'messages' must contain the word 'json' to use a format of type 'json_object'."
    if wanted.get("type") == "json_schema":
        schema = wanted["json_schema"]["schema"]
        if not NAME.fullmatch(wanted["json_schema"].get("name", "")) or schema.get("type") != "object":
            yield "Invalid schema: it needs a name, and the type 'object'."
        if wanted["json_schema"].get("strict"):
            yield from strict_objections(schema)


def strict_objections(node):
    if "default" in node or ("$ref" in node and len(node) > 1):
        yield "Invalid schema: 'default' is not permitted, and '$ref' cannot have keywords."
    if node.get("type") == "object":
        if node.get("additionalProperties") is not False:
            yield "Invalid schema: 'additionalProperties' is required to be supplied and to be false."
        if set(node.get("required", [])) != set(node.get("properties", {})):
            yield "Invalid schema: 'required' must include every key in properties."
    children = [*node.get("properties", {}).values(), *node.get("$defs", {}).values(), *node.get("anyOf", [])]
    for child in [*children, *([node["items"]] if "items" in node else [])]:
        yield from strict_objections(child)


def completion(received, answer):
    content, finish_reason = answer.content, answer.finish_reason
    limit = received.output_limit
    if limit and count_tokens(content or "") > limit:
        content, finish_reason = content.encode()[: limit * 4].decode(errors="ignore"), "length"
    called = "".join(json.dumps(call["function"]) for call in answer.fields.get("tool_calls", []))
    received.completion_tokens = min(count_tokens((content or "") + called), limit or math.inf)
    received.answered = True
    message = {"role": "assistant", "content": content, **answer.fields}
    body = {"id": "chatcmpl-fake", "object": "chat.completion", "created": 1, "model": received.model}
    body["service_tier"] = "default"
    body["choices"] = [{"index": 0, "message": message, "finish_reason": finish_reason}]
    if answer.usage is not None:
        usage = {"prompt_tokens": received.prompt_tokens, "completion_tokens": received.completion_tokens}
        usage |= answer.usage
        body["usage"] = usage | {"total_tokens": usage["prompt_tokens"] + usage["completion_tokens"]}
    return body


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.partition("?")[0].endswith(("/chat/completions", *NATIVE_PATHS)):
            return self.send(404, json.dumps({"error": {"message": f"Invalid URL (POST {self.path})"}}))
        received = Received(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        with self.server.provider.serving(received):
            reply = self.server.provider.reply_to(received)
            if isinstance(reply, Answer):
                reply = Raw(json.dumps(completion(received, reply)))
            if isinstance(reply, Stall | Drip | Reset):
                return self.misbehave(reply)
        if isinstance(reply, Failure):
            error = {"message": reply.message, "type": reply.type, "param": None, "code": reply.code}
            return self.send(reply.status, json.dumps({"error": error}), reply.headers)
        self.send(reply.status, reply.body, {"Content-Type": reply.content_type})

    def do_GET(self):
        page = self.server.provider.pages.get(self.path)
        self.send(404 if page is None else 200, page if isinstance(page, str) else json.dumps(page))

    def misbehave(self, fault):
        self.close_connection = True
        if not isinstance(fault, Stall):
            self.send(200, " ", {"Content-Length": 100_000})
        while not isinstance(fault, Reset) and not self.server.provider.closed.wait(0.05):
            if isinstance(fault, Drip):
                self.wfile.write(b"\n")

    def send(self, status, text, headers=None):
        data = text.encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False

    def finish_request(self, request, client_address):
        with contextlib.suppress(ConnectionError):  # clients are killed, and give up, on purpose
            super().finish_request(request, client_address)


class FakeProvider:
    def __init__(self, respond=lambda received: "Done."):
        self.respond = respond
        self.requests = []
        self.pages = {}  # what a GET gets, by path
        self.peak = 0
        self.closed = threading.Event()
        self._in_flight = 0
        self._errors = []
        self._lock = threading.Lock()
        self._server = Server(("127.0.0.1", 0), Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    @contextlib.contextmanager
    def serving(self, received):
        with self._lock:
            self.requests.append(received)
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
        try:
            yield
        finally:
            with self._lock:
                self._in_flight -= 1
                received.ended = time.time()

    def reply_to(self, received):
        if not received.path.endswith(NATIVE_PATHS) and (objection := next(objections(received.body), None)):
            self._errors.append(AssertionError(f"The provider got a malformed request: {objection}"))
            return Failure(400, objection, "invalid_request_error")
        try:
            reply = self.respond(received)
            assert reply is not None, "`respond` returned None"
        except BaseException as error:
            self._errors.append(error)
            return Failure(400, f"The test's `respond` raised {error!r}", "invalid_request_error")
        if isinstance(reply, dict | list):
            reply = json.dumps(reply, ensure_ascii=False)
        return Answer(reply) if isinstance(reply, str) else reply
