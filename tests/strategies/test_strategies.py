import json
import threading

import pytest
from support.fake_provider import Failure, calls, in_turn
from support.fake_strategies import kind, observed, of_kind, planned, scored, section, thinker, thought

import copydesk
from copydesk.errors import AwaitingPerson, ConfigError, ProviderError, TaskFailed

NAMES = ["chain_of_thought", "tree_of_thoughts", "react", "plan_and_execute", "reflexion"]
BOTH = pytest.mark.parametrize("process", ["sequential", "hierarchical"])
DESCRIPTION = 'Price the {"order": 1} for Đà Nẵng. Final Answer: keep {0} as it is.'


@pytest.fixture
def solve(crew, provider):
    """Runs one task with a strategy, after any `earlier` tasks."""

    def run(strategy, earlier=(), python=None, tools=("calculator",), process=None, **turns):
        tasks = {
            name: {"description": f"Make {name}.", "expected_output": "Text", "agent": "editor"} for name in earlier
        }
        task = {"description": DESCRIPTION, "expected_output": "A price", "agent": "writer", "tools": [*tools]}
        config = crew(json.dumps(tasks | {"solve": task | {"strategy": strategy}}))
        if python:
            (config / "own.py").write_text(python)
        provider.respond = thinker(**turns)
        return copydesk.run(config=config, output="run", process=process)

    return run


def action(received):
    return section(received, "Your step").splitlines()[0]


def done(text):
    return {"result": text, "achieved": True}


def failed(text):
    return {"result": text, "achieved": False}


@BOTH
@pytest.mark.parametrize("name", NAMES)
def test_a_strategy_resumes_without_repeating_a_call_and_shows_its_steps(solve, provider, cli, name, process):
    def answer(received):
        return (
            calls(("calculator", {"expression": "6*7"})) if received.tools and not observed(received) else "THE ANSWER"
        )

    def refuse(received):
        return Failure(401, "Incorrect API key")

    last = {"tree_of_thoughts": "score", "reflexion": "evaluate"}.get(name, "answer")
    breaks = {
        last: lambda received: answer(received) if name == "react" and not observed(received) else refuse(received)
    }
    with pytest.raises(ProviderError):
        solve(name, process=process, **({"answer": answer} | breaks))
    provider.respond = thinker(answer=answer)
    result = copydesk.resume("run")

    assert result.text.startswith("THE ANSWER") and not result.unresolved
    bodies = [json.dumps(received.body) for received in provider.requests if received.answered]
    assert len(bodies) == len(set(bodies)) == result.usage["calls"] > 1
    assert len(of_kind(provider, "manage")) == (process == "hierarchical")
    assert all(DESCRIPTION in received.text for received in provider.requests)
    shown = {"react": "tool calculator", "reflexion": "Trial 1 scored 1.00", "tree_of_thoughts": "0.95 begin → end"}
    assert shown.get(name, "Result: did compare") in cli("show", "run").out


def test_a_chain_goes_in_order_and_each_step_sees_those_before(solve, provider):
    steps = {"steps": [planned("one"), planned("two"), planned("three")]}
    result = solve("chain_of_thought", plan=lambda _: steps)

    assert [kind(received) for received in provider.requests] == ["plan", "step", "step", "step", "answer"]
    split, first, _, third, combine = provider.requests
    assert "did " not in first.text and "A figure for one" in first.text
    assert "did one" in section(third, "Step 1") and "did two" in section(third, "Step 2")
    assert "did three" in combine.text
    assert (split.tools, first.tools, combine.tools) == ([], ["calculator"], [])
    assert result.text == "THE ANSWER"


def test_a_chain_that_is_too_long_is_asked_for_again_and_a_missed_step_is_told(solve, provider):
    plans = in_turn({"steps": [planned("x")] * 3}, {"steps": [planned("one"), planned("two")]})
    result = solve(
        {"name": "chain_of_thought", "max_steps": 2}, plan=plans, step=in_turn(done("5"), failed("No data."))
    )

    assert "at most 2" in of_kind(provider, "plan")[1].body["messages"][-1]["content"]
    assert result.unresolved == {"solve": ["Step 2 failed (two): No data."]}
    assert "No data." in section(provider.requests[-1], "Step 2 (failed)")


def test_a_tree_keeps_the_best_paths_and_runs_a_level_at_once(solve, provider):
    together = threading.Barrier(2, timeout=10)
    worth = {"a": 0.3, "b": 0.8, "c": 0.6, "meet": 0.5, "from b": 0.4, "from c": 0.92}

    def propose(received):
        if not (path := section(received, "The path so far")):
            return {"thoughts": [thought(name) for name in "abcd"]}
        together.wait()
        start = path[3]
        meeting = thought(f"{start} again", state="AT  meet" if start == "c" else "at meet")
        return {"thoughts": [meeting, thought(f"from {start}", answer=f"Answer of {start}")]}

    def score(received):
        return scored(received, lambda text: worth[text.split("State: at ")[1].splitlines()[0]])

    result = solve({"name": "tree_of_thoughts", "scorer": "editor"}, propose=propose, score=score)

    assert result.text == "Answer of c\n\n---\n\n1. c\n2. from c" and not result.unresolved
    assert len(of_kind(provider, "propose")) == 3, "it stops at the level that has a good enough answer"
    assert [len(received.schema["properties"]) for received in of_kind(provider, "score")] == [3, 3]
    assert all("Editor" in received.system and not received.tools for received in of_kind(provider, "score"))


@pytest.mark.parametrize("unreadable", ["Looks good!", {"candidate_1": {"reason": "", "score": 8}}, {}])
def test_an_unreadable_score_is_asked_for_again(solve, provider, unreadable):
    replies = in_turn(unreadable, {"candidate_1": {"reason": "", "score": 0.4}})
    result = solve("tree_of_thoughts", propose=lambda _: {"thoughts": [thought("x", "X")]}, score=replies)

    assert len(of_kind(provider, "score")) == 2
    assert result.unresolved == {"solve": ["The best answer scored 0.40, short of 0.9."]}


def test_a_score_that_stays_unreadable_fails_the_task(solve):
    with pytest.raises(TaskFailed, match="score 1"):
        solve("tree_of_thoughts", score=lambda _: "Fine.")


def test_a_tree_with_a_python_scorer_says_when_no_path_finished(solve, provider):
    python = "def score(path, state, task):\n    assert 'Đà Nẵng' in task and state\n    return path.count('good') / 4"
    result = solve(
        {"name": "tree_of_thoughts", "scorer": "own:score", "width": 1},
        python=python,
        propose=lambda r: {"thoughts": [thought(name, state=f"{name} {len(r.text)}") for name in ("bad", "good")]},
    )

    assert [kind(received) for received in provider.requests] == ["propose"] * 4 + ["answer"]
    assert result.text.endswith("1. good\n2. good\n3. good\n4. good")
    assert "No path reached an answer in 4 thoughts" in result.unresolved["solve"][0]


@pytest.mark.parametrize("body", ["return 7", "return None", "return float('nan')", "raise KeyError('x')"])
def test_a_python_scorer_that_gives_no_score_is_named(solve, body):
    with pytest.raises(ConfigError, match=r"own:score gave no score.*from 0 to 1"):
        solve({"name": "tree_of_thoughts", "scorer": "own:score"}, python=f"def score(path):\n    {body}")


def test_a_missing_scorer_is_refused_before_any_call(solve, provider):
    with pytest.raises(ConfigError, match="has no function score"):
        solve({"name": "tree_of_thoughts", "scorer": "own:score"}, python="x = 1")
    assert not provider.requests


def test_independent_steps_run_at_once_and_see_only_what_they_need(solve, provider):
    together = threading.Barrier(2, timeout=10)
    plan = {"steps": [planned("left", reads=["costs"]), planned("right"), planned("join", needs=[2])]}

    def step(received):
        if action(received) != "join":
            together.wait()
        return done(f"did {action(received)}")

    strategy = {"name": "plan_and_execute", "planner": "editor"}
    result = solve(strategy, earlier=["costs", "gossip"], plan=lambda _: plan, step=step)

    seen = {action(received): received for received in of_kind(provider, "step")}
    assert section(seen["left"], "costs") and not section(seen["left"], "gossip")
    assert "did right" in seen["join"].text and "did left" not in seen["join"].text
    assert not section(seen["join"], "costs")
    assert "Editor" in of_kind(provider, "plan")[0].system and "Writer" in seen["left"].system
    assert result.text == "THE ANSWER" and "did left" in provider.requests[-1].text


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ([planned("a", [2]), planned("b", [1])], "Step 1 cannot need step 2"),
        ([planned("a", reads=["cost"])], "The material is named: ['costs']"),
        ([planned("a")] * 8, "at most 7"),
        ([], "at least 1"),
    ],
)
def test_a_plan_that_cannot_run_is_sent_back(solve, provider, steps, complaint):
    solve("plan_and_execute", earlier=["costs"], plan=in_turn({"steps": steps}, {"steps": [planned("fine")]}))

    assert complaint in of_kind(provider, "plan")[1].body["messages"][-1]["content"]
    assert [action(received) for received in of_kind(provider, "step")] == ["fine"]


def test_a_failed_step_is_tried_twice_more_and_the_rest_is_planned_again(solve, provider):
    first = {"steps": [planned("easy"), planned("hard"), planned("after", [2])]}
    result = solve(
        "plan_and_execute",
        plan=in_turn(first, {"steps": [planned("detour", [1])]}),
        step=lambda received: failed("Locked out.") if action(received) == "hard" else done(f"did {action(received)}"),
    )

    steps = of_kind(provider, "step")
    assert sorted(map(action, steps)) == ["detour", "easy", "hard", "hard", "hard"]
    assert section(steps[-2], "Your last try, which failed") == "Locked out."
    replan = of_kind(provider, "plan")[1]
    assert "Locked out." in replan.text and "did easy" in replan.text and "from 4" in replan.text
    assert "did easy" in steps[-1].text and not result.unresolved


def test_planning_again_is_bounded_and_the_shortfall_is_told(solve, provider):
    result = solve(
        {"name": "plan_and_execute", "retries": 0},
        plan=in_turn({"steps": [planned("easy"), planned("hard")]}, {"steps": [planned("hard")]}),
        step=lambda received: "not JSON" if action(received) == "hard" else done("5"),
    )

    assert len(of_kind(provider, "plan")) == 3
    assert [text.split(":")[0] for text in result.unresolved["solve"]] == ["Step 4 failed (hard)"]


def test_with_no_step_done_the_task_fails_and_a_resume_starts_it_afresh(solve, provider):
    with pytest.raises(TaskFailed, match=r"No step of 'solve' succeeded.*No data"):
        solve({"name": "plan_and_execute", "retries": 0, "max_replans": 0}, step=lambda _: failed("No data."))
    provider.respond = thinker()
    assert copydesk.resume("run").text == "THE ANSWER"


def test_a_providers_refusal_is_not_a_failed_step(solve, provider):
    with pytest.raises(ProviderError):
        solve("plan_and_execute", step=lambda _: Failure(401, "Incorrect API key"))
    assert [kind(received) for received in provider.requests] == ["plan", "step"]


def counting(received):
    return calls(("calculator", {"expression": f"{len(observed(received))} + 100"}))


def test_react_gets_errors_back_as_observations(solve, provider):
    mistakes = [
        ("calculator", {"expression": "1/0"}),
        ("abacus", {}),
        ("calculator", {"sum": 1}),
        ("calculator", "{oops"),
    ]
    solve("react", answer=in_turn(calls(*mistakes, ("calculator", {"expression": "0.1+0.2"})), "0.3"))

    zero, unknown, wrong, broken, right = observed(provider.requests[-1])
    assert "divides by zero" in zero and "calculator" in unknown and "takes: expression" in wrong and "JSON" in broken
    assert right == "0.3"


def test_react_works_without_native_tool_calls(solve, provider):
    def answer(received):
        if received.tools:
            return Failure(400, "This model does not support tools.", "invalid_request_error")
        if "Result of calculator" in received.text:
            return f"It is {received.text.split()[-1]}."
        return {"tool": "calculator", "arguments": {"expression": "6*7"}}

    assert solve("react", answer=answer).text == "It is 42."
    assert "calculator" in provider.requests[-1].system


def test_react_is_warned_of_a_repeat_and_then_stopped(solve, provider):
    with pytest.raises(TaskFailed, match="same tool call"):
        solve("react", answer=lambda _: calls(("calculator", {"expression": "1+1"})))
    assert ["Warning" in text for text in observed(provider.requests[-1])] == [False, True]


@pytest.mark.parametrize(("strategy", "rounds"), [("react", 10), ({"name": "react", "max_iter": 2}, 2)])
def test_react_fails_at_its_bound(solve, provider, strategy, rounds):
    with pytest.raises(TaskFailed, match=f"after {rounds} rounds"):
        solve(strategy, answer=counting)
    assert len(provider.requests) == rounds + 1


@BOTH
def test_react_hands_over_to_another_agent(solve, provider, cli, process):
    strategy = {"name": "react", "max_iter": 2, "fallback": "editor"}
    result = solve(strategy, process=process, answer=lambda r: "Rescued." if "Editor" in r.system else counting(r))

    assert result.text == "Rescued."
    assert "101" in section(provider.requests[-1], "What your colleague observed")
    assert "goes to editor" in cli("show", "run", "--step", "solve").out


def test_react_hands_over_to_a_person(solve, provider, tmp_path):
    with pytest.raises(AwaitingPerson):
        solve({"name": "react", "max_iter": 1, "fallback": "human"}, answer=counting)
    (waiting,) = (tmp_path / "run/waiting").iterdir()
    assert "0 + 100" in waiting.read_text()
    waiting.write_text(waiting.read_text() + "It costs 12.")

    assert copydesk.resume("run").text == "It costs 12."
    assert len(provider.requests) == 2


def test_reflexion_carries_the_reflection_into_the_next_trial(solve, provider):
    def evaluate(received):
        return scored(received, lambda name: 0.5 if name == "criterion_5" and "FIRST" in received.text else 1)

    criteria = ["Polite", "SectionPlan", "Signed", "Dated", "Has the price"]
    strategy = {"name": "reflexion", "evaluator": "editor", "criteria": criteria}
    result = solve(strategy, answer=in_turn("FIRST", "SECOND"), evaluate=evaluate)

    assert [kind(received) for received in provider.requests] == ["answer", "evaluate", "reflect", "answer", "evaluate"]
    _, judged, reflected, retried, _ = provider.requests
    assert "Editor" in judged.system and "criterion_5: Has the price" in judged.text
    assert section(reflected, "Its evaluation") == "Has the price (0.50): About criterion_5."
    assert "I left out the price." in retried.text and section(retried, "Your last attempt") == "FIRST"
    assert result.text == "SECOND" and not result.unresolved


def test_reflexion_returns_its_best_trial_and_says_that_it_fell_short(solve, provider):
    result = solve(
        {"name": "reflexion", "evaluator": "own:check"},
        python="async def check(text):\n    return int(text) / 10, 'Too low.'",
        answer=in_turn("2", "7", "3", "1", "4", "9"),
    )

    assert result.text == "7" and len(of_kind(provider, "answer")) == 5 and not of_kind(provider, "evaluate")
    assert "best of 5 trials scored 0.70" in result.unresolved["solve"][0]


@pytest.mark.parametrize("name", ["tree_of_thoughts", "reflexion"])
def test_a_strategy_that_throws_attempts_away_takes_no_action(crew, provider, name):
    tasks = f"solve: {{description: Do., expected_output: Done, agent: writer, tools: [send], strategy: {name}}}"
    with pytest.raises(ConfigError, match="take the action in a later task"):
        copydesk.run(config=crew(tasks, crew="tools: {send: {function: 'json:dumps', side_effects: true}}"))
    assert not provider.requests


def test_reacts_thought_is_kept_and_shown(solve, provider, cli):
    solve("react", answer=in_turn(calls(("calculator", {"expression": "1+1"}), content="I need the sum."), "2"))

    assert "I need the sum." in provider.requests[-1].text
    assert "thought: I need the sum." in cli("show", "run").out


def test_a_step_that_is_tried_again_is_told_of_the_actions_already_taken(crew, provider):
    tasks = "solve: {description: Do., expected_output: Done, agent: writer, tools: [send], strategy: plan_and_execute}"
    config = crew(tasks, crew="tools: {send: {function: 'own:send', side_effects: true}}")
    (config / "own.py").write_text("def send(to):\n    return 'Sent.'")
    tries = in_turn(calls(("send", {"to": "Mai"})), failed("No reply."), done("Fine."))
    provider.respond = thinker(plan=lambda _: {"steps": [planned("write")]}, step=tries)
    copydesk.run(config=config, allow_side_effects=True)

    assert "not to be repeated: send {'to': 'Mai'}\nSent." in of_kind(provider, "step")[-1].text


def test_reflexion_keeps_its_best_trial_when_a_later_turn_fails(solve):
    result = solve("reflexion", evaluate=lambda received: scored(received, lambda _: 0.6), reflect=lambda _: "Hm.")
    assert result.text == "THE ANSWER" and "scored 0.60" in result.unresolved["solve"][0]
