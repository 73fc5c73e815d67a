"""`copydesk check` and `copydesk init`, and the schemas that editors read."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator
from support import ROOT
from support.crew_builder import AGENTS, task
from support.fake_provider import Failure, calls
from support.fake_roles import cast, competent, critic

from copydesk.config.paths import shipped
from copydesk.config.schema import schema_files

EXAMPLES = sorted(config.parent.name for config in shipped("examples").glob("*/config"))
LOOP = "reviews:\n  - {draft: a, review: b, criteria: [It is true.]}\n"
CHECKED = "guardrail: It is true."
TOO_SMALL = "is written by the embedded model"


def warnings(result):
    """Those about the design, whatever the model."""
    assert result.code == 0, result.err
    return [text for text in re.findall(r"^Warning: (.*)", result.out, re.MULTILINE) if TOO_SMALL not in text]


def test_plain_text_from_the_embedded_model_is_warned_of_and_a_digest_is_not(cli, crew):
    assert TOO_SMALL not in cli("check").out
    crew(task("a"))
    assert f"Warning: `a` {TOO_SMALL}" in cli("check").out
    assert TOO_SMALL not in cli("check", "--model", "openai/gpt-4.1").out


def bounds(result):
    return tuple(
        int(number.replace(",", "")) for number in re.findall(r"at (?:least|most) ([\d,]+)[ ,]", result.out)[-2:]
    )


def test_the_flow_shows_who_hands_what_to_whom(cli, crew):
    tasks = task("ideas", "output: list") + task("a", "for_each: ideas") + task("b", "for_each: ideas", agent="editor")
    crew(tasks + task("title", "context: [ideas]") + task("end", "context: [a, title]"), crew=LOOP)
    assert cli("check").out.splitlines()[:6] == [
        "  1 ─ ideas        writer  list ← the inputs",
        "  2 ┬ a            writer  text ← each item of ideas",
        "    │   ⇄ b        editor  ← each item of ideas, a",
        "    │   ⇄ a again  writer  at most 2 times",
        "    └ title        writer  text ← ideas",
        "  3 ─ end          writer  text ← a, title",
    ]


def test_mermaid_is_alone_on_stdout_and_names_stay_text(cli, crew):
    crew(task("end", """name: 'A "b" <i>'""") + task("viết"))
    result = cli("check", "--mermaid")
    assert result.out.splitlines() == [
        "flowchart TD",
        '  t0["A #34;b#34; #60;i#62;<br>writer"]',
        '  t1["viết<br>writer"]',
        "  t0 -->|text| t1",
    ]
    assert "Nobody reviews" in result.err


def test_bad_yaml_stops_check_and_run_before_any_call(cli, crew, provider):
    crew(task("a", "contxt: []"))
    for command in ("check", "run"):
        result = cli(command)
        assert (result.code, result.err) == (2, "config/tasks.yaml:5: a.contxt: Unknown key. Did you mean `context`?\n")
    assert not provider.requests
    assert not Path("runs").exists()


def test_check_loads_neither_crewai_nor_litellm():
    code = (
        "import sys; from copydesk.cli import main; main(['check', '--model', 'openai/gpt-4.1']); print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "a run needs OPENAI_API_KEY" in printed
    assert not {"crewai", "litellm"} & set(printed.split())


PRICED = """
models:
  small: {model: openai/small, prices: {input: 0.1, output: 0.4}}
  large: {model: openai/large, prices: {input: 2, output: 10}}
"""
MISTAKES = [
    (task("a"), "process: hierarchical", "nothing to choose"),
    (task("a", agent=None), "process: hierarchical\nmanager: boss" + PRICED, "looks weaker"),
    (task("a") + task("b"), "reviews: [{draft: a, review: b}]", "`b` has no criteria"),
    (task("facts") + task("a") + task("b", "context: [a]"), LOOP, "Add facts to its `context`"),
    (task("a", "sources: 4") + task("b"), LOOP, "`sources: 4`"),
    (task("a") + task("b", CHECKED, agent="critic"), None, "cannot send the draft back"),
    (task("a") + task("b"), None, "Nobody reviews `b`"),
    ("".join(task(f"t{n}") for n in range(7)) + task("z", CHECKED), None, "7 tasks run in a row"),
    (task("a") + task("b", "context: []", CHECKED), None, "Nothing uses the output of `a`"),
]


@pytest.mark.parametrize(("tasks", "settings", "words"), MISTAKES, ids=[case[2] for case in MISTAKES])
def test_each_design_mistake_gets_its_warning(cli, crew, tasks, settings, words):
    more = "boss: {role: Boss, goal: Lead, backstory: Old, llm: small}\n" if "boss" in str(settings) else ""
    agents = AGENTS.replace("editor:", "critic:") + ("  llm: large\n" + more if more else "")
    crew(tasks, agents, settings)
    [warning] = warnings(cli("check", "--knowledge", "."))
    assert words in warning


def test_six_unchecked_tasks_and_a_saved_output_are_no_mistake_but_an_idle_topic_is(cli, crew):
    crew(
        task("a", "output_file: a.md")
        + "".join(task(f"t{n}", f"context: [{f't{n - 1}' * bool(n)}]") for n in range(6))
        + task("z", "context: [t5]", CHECKED)
    )
    assert warnings(cli("check")) == []
    assert "`topic` reaches no agent" in warnings(cli("check", "--topic", "Coffee"))[0]


def test_the_cost_ceiling_is_the_tighter_limit(cli, crew):
    crew(task("a"), crew=PRICED + "currency: {code: VND, per_usd: 25000}")
    assert "$0.50 (12,500 VND), held by --max-cost" in cli("check", "--model", "large", "--max-cost", "0.5").out
    assert "$0.20 (5,000 VND), held by --max-tokens" in cli("check", "--model", "large", "--max-tokens", "20000").out
    assert re.search("Cost: +unknown", cli("check", "--model", "openai/unheard-of").out)


def test_ping_calls_each_model_once(cli, crew, provider):
    crew(task("a") + task("b", agent="editor"), AGENTS + "  llm: openai/gone")
    provider.respond = lambda received: Failure(404, "No such model.") if received.model == "gone" else "OK"
    cli("check")
    assert not provider.requests
    result = cli("check", "--ping")
    assert (result.code, len(provider.requests)) == (1, 2)
    assert "Ping openai/gpt-4.1: it answers." in result.out
    assert "No such model" in result.out


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_a_smooth_run_of_the_default_crew_makes_the_calls_foretold(cli, provider, process):
    provider.respond = competent
    foretold = int(re.search(r"(\d+) for 3\)", cli("check", "--process", process).out)[1])
    assert cli("run", "--process", process).code == 0
    assert len(provider.requests) == foretold


def test_a_digest_stays_within_its_bounds(cli, provider):
    least, most = bounds(cli("check", "--quotes-only"))
    provider.respond = lambda received: {"lines": [1]}
    assert cli("run", "--quotes-only").code == 0
    assert least < len(provider.requests) <= most


def test_the_least_and_most_calls_are_those_of_real_runs(cli, crew, provider):
    crew(task("facts", "tools: [calculator]", "limits: {max_iter: 2}") + task("a") + task("b"), crew=LOOP)
    least, most = bounds(cli("check"))
    provider.respond = competent
    assert (cli("run").code, len(provider.requests)) == (0, least)

    def tireless(received):
        return calls(("calculator", {"expression": f"{len(provider.requests)} + 1"})) if received.tools else "Done."

    provider.requests.clear()
    provider.respond = cast(author=tireless, critic=lambda received: critic(received) | {"findings": ["Vague."]})
    assert (cli("run").code, len(provider.requests)) == (0, most)


@pytest.mark.parametrize("example", [None, *EXAMPLES])
def test_a_new_project_has_no_warning_and_fits_its_schemas(cli, monkeypatch, example):
    assert cli("init", "new project", *(["--example", example] if example else [])).code == 0
    monkeypatch.chdir("new project")
    result = cli("check")
    assert warnings(result) == []
    assert str(Path.cwd() / "config") in result.out
    for file in Path("config").glob("*.yaml"):
        text = file.read_text("utf-8")
        [hint] = re.findall(r"yaml-language-server: \$schema=(.*)", text)
        Draft202012Validator(json.loads((file.parent / hint).read_text())).validate(yaml.safe_load(text))


def test_init_overwrites_nothing_and_adds_no_fiction_to_real_documents(cli):
    Path("knowledge").mkdir()
    Path("knowledge/real.md").write_text("Ours.")
    Path(".gitignore").write_text("ours")
    assert cli("init", ".").code == 0
    assert ([path.name for path in Path("knowledge").iterdir()], Path(".gitignore").read_text()) == (
        ["real.md"],
        "ours",
    )

    Path("config/tasks.yaml").write_text("ours")
    Path("config/agents.yaml").unlink()
    result = cli("init", ".")
    assert (result.code, "config/tasks.yaml" in result.err) == (2, True)
    assert (Path("config/tasks.yaml").read_text(), Path("config/agents.yaml").exists()) == ("ours", False)


def test_init_names_what_is_wrong(cli):
    assert f"Did you mean `{EXAMPLES[0]}`?" in cli("init", "new", "--example", EXAMPLES[0][:-1]).err
    Path("file").touch()
    assert "Cannot write" in cli("init", "file").err


def test_the_schemas_in_the_repository_are_current():
    for path, text in schema_files().items():
        assert (ROOT / path).read_text("utf-8") == text, "Run: python -m copydesk.config.schema"


def test_the_schema_refuses_a_misspelt_key():
    validator = Draft202012Validator(json.loads(schema_files()["schemas/tasks.json"]))
    assert validator.is_valid(yaml.safe_load(task("a", "strategy: react", "sources: true")))
    assert not validator.is_valid(yaml.safe_load(task("a", "contxt: []")))
