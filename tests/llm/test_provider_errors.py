"""Whatever a provider, a model or a tool does, a run recovers, or stops with one clear message and can be resumed."""

import json
from pathlib import Path

import pytest
from support import KEY
from support.crew_builder import summary
from support.fake_provider import Answer, Drip, Failure, Raw, Reset, Stall, calls
from support.fake_roles import role
from support.fault_helpers import asked, busy, chain, healthy, output, printed_command, second_gets

from copydesk.llm import client

GOOD = "Finished TWO."
ITEMS = '{"items": ["a", "b"]}'
NO_CHOICES = Raw('{"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 0, "total_tokens": 9}}')
HTML = Raw("<html><h1>Sign in to the guest network</h1></html>", content_type="text/html")
ERROR_OBJECT = Raw('{"error": {"message": "The upstream fell over"}}')
TOO_LONG = Failure(400, "This model's maximum context length is 8192 tokens.", code="context_length_exceeded")
AWKWARD = "Observation: a\nAction: b\nAction Input: {}\nThought: c\nFinal Answer: d {tools} {tool_names} <think> e"
TOOLS = '''
def look_up(word: str) -> str:
    """Look a word up."""
    if word == "boom":
        raise RuntimeError("the shelf fell")
    return "x" * 5_000_000 if word == "huge" else f"{word} means tea"
'''


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.0002)


@pytest.fixture(params=["sequential", "hierarchical"])
def run(request, cli, crew, provider):
    def start(respond, second="", settings=None, flags=()):
        provider.respond = respond
        config = crew(chain(second), crew=settings)
        (config / "shelf.py").write_text(TOOLS)
        return cli("run", "--config", config, "--process", request.param, "--output", "out", *flags)

    return start


@pytest.fixture
def run_with_tool(run):
    return lambda respond: run(respond, "tools: [look_up]", "tools: {look_up: {function: 'shelf:look_up'}}")


def assert_stopped_and_resumes(result, words, cli, provider, code=1, then=GOOD):
    assert result.code == code
    assert words in result.err and "Traceback" not in result.err
    assert summary()["status"] != "done" and not Path("out/outputs/second.md").exists()
    assert "Partial" in Path("out/report.md").read_text()
    provider.respond = second_gets(then)
    assert cli(*printed_command(result)).code == 0
    assert Path("out/report.md").read_text() == "Finished THREE.\n"
    assert len(asked(provider, "ONE")) == 1


PASSING = {
    "429 three times": [busy()] * 3,
    "429 twelve times": [busy()] * 12,
    "500 and 503": [Failure(500), Failure(503), Failure(529)],
    "reset": [Reset(), Reset()],
    "empty": [""],
    "only spaces": ["  \n "],
    "no choices": [NO_CHOICES],
    "html": [HTML],
    "error object": [ERROR_OBJECT],
    "overflow": [TOO_LONG],
    "broken off": [Answer("Finis", "MALFORMED_FUNCTION_CALL")],
    "tool call as text": ['<tool_call>{"name": "search", "arguments": {}}</tool_call>'],
}


@pytest.mark.parametrize("faults", PASSING.values(), ids=PASSING)
def test_a_passing_fault_costs_one_request_each(run, provider, faults):
    assert run(second_gets(*faults, GOOD)).code == 0
    assert output("second") == GOOD
    assert len(asked(provider, "TWO")) == len(faults) + 1


LASTING = {
    "no credit": (Failure(429, "You exceeded your quota.", "insufficient_quota"), "out of credit", 1),
    "no balance": (Failure(402, "Pay up."), "out of credit", 1),
    "rejected key": (Failure(401, "Incorrect API key provided."), "Check OPENAI_API_KEY", 1),
    "unknown model": (Failure(404, "The model does not exist.", code="model_not_found"), "does not know the model", 1),
    "500": (Failure(500), "failed with status 500", 8),
    "empty": ("", "empty reply", 3),
    "no choices": (NO_CHOICES, "empty reply", 3),
    "html": (HTML, "not a reply", 3),
    "error object": (ERROR_OBJECT, "The upstream fell over", 3),
    "filtered": (Answer("Half a sen", "content_filter"), "content filter", 1),
    "refusal": (Answer(fields={"refusal": "I cannot help with that."}), "I cannot help with that.", 1),
    "overflow": (TOO_LONG, "too long", 4),
    "always cut off": (Answer("and on ", "length"), "still cut off", 4),
}


@pytest.mark.parametrize(("fault", "words", "requests"), LASTING.values(), ids=LASTING)
def test_a_lasting_fault_stops_the_run_with_its_cause(run, cli, provider, fault, words, requests):
    result = run(second_gets(fault))
    assert len(asked(provider, "TWO")) == requests
    assert_stopped_and_resumes(result, words, cli, provider)


INTACT = {
    "continued": ([Answer("It was a ", "length"), Answer("long ", "length"), "day."], "It was a long day."),
    "continued with overlap": (
        [Answer("Then the rain came down on the hi", "length"), "the rain came down on the hill."],
        "Then the rain came down on the hill.",
    ),
    "think": (["<think>Hm.\nLet me see.</think>\n\nPlain."], "Plain."),
    "think without its opening": (["Hm, let me see.\n</think>\n\nPlain."], "Plain."),
    "cut off while thinking": ([Answer("<think>Hm, and", "length"), "Plain."], "Plain."),
    "fenced": (["```markdown\n# Plain\n```"], "# Plain"),
    "code": (["```python\nx = 1\n```"], "```python\nx = 1\n```"),
    "react words": ([AWKWARD], AWKWARD),
    "no finish reason": ([Answer("Plain.", None)], "Plain."),
    "half a surrogate": (["Tea \ud83d time"], "Tea ? time"),
}


@pytest.mark.parametrize(("replies", "text"), INTACT.values(), ids=INTACT)
def test_the_next_task_gets_the_whole_answer_and_nothing_else(run, provider, replies, text):
    assert run(second_gets(*replies)).code == 0
    assert output("second") == text
    assert text in asked(provider, "THREE")[0].text


@pytest.mark.parametrize(
    "replies",
    [
        [f"Here it is:\n```json\n{ITEMS}\n```"],
        [f"<think>Maybe {{x}}.</think>{ITEMS}"],
        ['{"items": ["a", ', ITEMS],
        [Answer('{"items": ["a", ', "length"), '```json\n"b"]}\n```'],
    ],
    ids=["fenced", "think", "malformed once", "cut off"],
)
def test_usable_json_is_used(run, provider, replies):
    assert run(second_gets(*replies), "output: list").code == 0
    assert output("second").split() == ["-", "a", "-", "b"]
    assert len(asked(provider, "TWO")) == len(replies)


def test_invalid_json_is_asked_for_again_with_the_error_and_afresh_on_resume(run, cli, provider):
    result = run(second_gets('{"items": 3}'), "output: list")
    first, second, _ = asked(provider, "TWO")
    assert "items: Input should be" in second.text and "Input should be" not in first.text
    assert summary()["usage"]["calls"] == len(provider.requests)
    assert_stopped_and_resumes(result, "no usable reply", cli, provider, then=ITEMS)


def test_missing_usage_is_unknown_and_not_zero(run):
    result = run(second_gets(Answer(GOOD, usage=None)))
    assert result.code == 0 and "unknown" in result.out
    second = summary()["usage"]["by_task"]["second"]
    assert second["cost_usd"] is None and second["prompt_tokens"] > 0


@pytest.mark.parametrize("fault", [Stall(), Drip()], ids=["stall", "drip"])
def test_a_call_that_never_ends_is_tried_again(run, fault):
    models = "models: {mine: {model: openai/gpt-4.1, call_timeout: 0.7}}"
    result = run(second_gets(fault, GOOD), settings=models, flags=["--model", "mine"])
    assert result.code == 0 and "no answer within 0.7 s" in result.err
    assert output("second") == GOOD


def test_a_wait_past_the_time_limit_is_not_cut_short(run, provider):
    result = run(second_gets(busy(wait=150)), flags=["--timeout", 60])
    assert result.code == 3 and "would have to wait 15" in result.err
    assert len(asked(provider, "TWO")) == 1


@pytest.mark.parametrize(
    ("call", "observation"),
    [
        (calls(("look_down", {"word": "trà"})), "no tool look_down"),
        (calls(("look_up", '{"word": ')), "JSON"),
        (calls(("look_up", {"term": "trà"})), "word"),
        (calls(("look_up", {"word": "boom"})), "the shelf fell"),
        (calls(("look_up", {"word": "huge"})), "5,000,000 characters"),
        (calls(("look_up", {"word": "\ud83d"})), "means tea"),
        ('{"name": "look_up", "arguments": {"word": "trà"}}', "trà means tea"),
    ],
    ids=["unknown tool", "malformed arguments", "wrong field", "raises", "5 MB", "half a surrogate", "written as text"],
)
def test_the_model_is_told_what_became_of_its_tool_call(run_with_tool, provider, call, observation):
    assert run_with_tool(second_gets(call, GOOD)).code == 0
    told = asked(provider, "TWO")[1].body["messages"][-1]
    assert told["role"] == "tool" and observation in told["content"] and len(told["content"]) < 20_000
    assert output("second") == GOOD


def test_the_same_tool_call_for_ever_ends_in_an_answer(run_with_tool, provider):
    def stubborn(received):
        return calls(("look_up", {"word": "trà"})) if received.tools else GOOD

    assert run_with_tool(second_gets(stubborn)).code == 0
    assert output("second") == GOOD and len(asked(provider, "TWO")) <= 5


def test_no_key_is_in_any_file_or_message(run, provider):
    result = run(second_gets(Failure(500, f"Bad header: Bearer {KEY}"), Failure(401, f"Wrong key: {KEY}")))
    assert result.code == 1 and provider.requests[0].headers["authorization"] == f"Bearer {KEY}"
    files = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert KEY not in result.out + result.err and KEY.encode() not in files


def test_an_output_file_that_cannot_be_written_costs_nothing(run, provider):
    result = run(healthy, "output_file: run.json/second.md")
    assert result.code == 2 and not provider.requests


def test_a_manager_who_never_accepts_is_stopped(cli, crew, provider):
    def restless(received):
        if role(received) != "manager":
            return healthy(received)
        coworker = received.body["tools"][0]["function"]["parameters"]["properties"]["coworker"]["enum"][0]
        return calls(("delegate", {"coworker": coworker, "instructions": f"Again, {len(provider.requests)}."}))

    provider.respond = restless
    assert (
        cli("--config", crew(chain(), crew="{process: hierarchical, max_delegations: 2}"), "--output", "out").code == 0
    )
    assert len(asked(provider, "TWO")) == 2
    assert "accepted no result" in json.dumps(summary()["unresolved"])


def test_a_managers_own_faults_are_handled_as_any_other(cli, crew, provider):
    faults = [busy(), busy(), Answer("", "length")]
    provider.respond = lambda received: faults.pop(0) if faults else healthy(received)
    assert cli("--config", crew(chain()), "--process", "hierarchical", "--output", "out").code == 0
    assert output("third") == "Finished THREE."
