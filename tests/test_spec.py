"""Loading the YAML: what is accepted, what it comes to mean, and how each mistake is reported."""

import random
import re
import unicodedata
from datetime import date
from decimal import Decimal
from pathlib import Path
from textwrap import dedent

import pytest
from conftest import AGENTS

from copydesk.errors import ConfigError
from copydesk.spec.load import load
from copydesk.spec.model import Options
from copydesk.spec.places import shipped


def task(name, *lines, agent="writer"):
    keys = [f"description: Do {name}.", "expected_output: Text.", *([f"agent: {agent}"] if agent else []), *lines]
    return f"{name}:\n" + "".join(f"  {key}\n" for key in keys)


def problems(**options):
    with pytest.raises(ConfigError) as refusal:
        load(Options(**options))
    lines = str(refusal.value).splitlines()
    return lines[1:] or lines


LOOP = "reviews:\n  - draft: a\n    review: b\n"
BAD_TASKS = [
    (task("a", "outputfile: a.md"), 5, "Did you mean `output_file`?"),
    (task("a") + task("b", "contxt: [a]"), 9, "Did you mean `context`?"),
    (task("a") + task("b", "depends_on: [a]"), 9, "Did you mean `context`?"),
    (task("a").replace("description", "descripton"), 2, "Did you mean `description`?"),
    (task("a").replace("agent", "agnet"), 4, "Did you mean `agent`?"),
    (task("a", agent="writter"), 4, "Did you mean `writer`?"),
    (task("write") + task("b", "context:", "  - write", "  - wrte"), 11, "Did you mean `write`?"),
    (task("a") + task("a"), 5, "`a` is already on line 1"),
    (task("a", "agent: editor"), 5, "`agent` is already on line 4"),
    (task("a", "context: [b]") + task("b"), 5, "wait for each other: a → b → a"),
    (task("a", "context: [a]"), 5, "a → a"),
    (task("a").replace("  agent", "\tagent"), 4, "tab"),
    (task("a").replace("Do a.", "{topic} today"), 2, "below `key: >`"),
    (task("a").replace("Do a.", "Note: this"), 2, "below `key: >`"),
    (task("a").replace("Do a.", '"Never closed'), 2, "Close any quote"),
    (task("a").replace("Do a.", "{topic}"), 2, "Put it in quotes"),
    (task("a").replace("Do a.", "|\n    Đà Nẵng\n    for {audience}"), 4, "--input audience=VALUE"),
    (task("a").replace("Do a.", "On {{topic}}"), 2, "--topic"),
    (task("a").replace("Do a.", "Về {chủ_đề}"), 2, "--input chủ_đề=VALUE"),
    (task("a").replace("Text.", "Đẹp\x1b"), 3, "control character"),
    (task("a").replace("  expected_output: Text.\n", ""), 1, "expected_output: This is required"),
    (task("a", agent=None), 1, "Add `agent: NAME` (writer, editor)"),
    (task("a", "tools: [calculater]"), 5, "Did you mean `calculator`?"),
    (task("a", "tools: [SerperDevTool]"), 5, "{crewai: SerperDevTool}"),
    (task("a", "tools: [web_search]"), 5, "--web"),
    (task("a", "output_pydantic: Plan"), 5, "output_pydantic: Copydesk does not honour"),
    (task("a", "output: lst"), 5, "Did you mean `list`?"),
    (task("a", "markdown: perhaps"), 5, "not `perhaps`"),
    (task("a", "strategy: reflection"), 5, "Did you mean `reflexion`?"),
    (task("a", "strategy:", "  name: tree_of_thoughts", "  widht: 2"), 7, "Did you mean `width`?"),
    (task("a", "strategy: {name: reflexion, evaluator: editer}"), 5, "Did you mean `editor`?"),
    (task("a", "output: list", "strategy: react"), 6, "A strategy gives text"),
    (task("a", "limits:", "  max_tokens: 4.000"), 6, "no thousands separator"),
    (task("a", "limits: {max_cost: -1}"), 5, "greater than 0"),
    (task("a", "limits: {timeout: nan}"), 5, "not `nan`"),
    (task("a") + task("b", "for_each: a"), 9, "Give it `output: list`"),
    (task("a", "output: list") + task("b", "for_each: a", "context: []"), 10, "Add `a`"),
    (task("a", "output: sentences"), 5, "`output: evidence`"),
    (task("a") + task("b", "output: report"), 9, "`output: sentences`"),
    (task("a/b"), 1, "Rename it"),
    (task("a", "output_file: ../a.md"), 5, "outside the run folder"),
    (task("a", "output_file: /tmp/a.md"), 5, "outside the run folder"),
    (task("a", r"output_file: C:\out\a.md"), 5, "outside the run folder"),
    (task("a", "output_file: ./Run.json"), 5, "keeps"),
    (task("a", "output_file: report.md") + task("b"), 5, "keeps"),
    (task("a", "output_file: out") + task("b", "output_file: out/b.md"), 10, "`a` also writes"),
    ("a: Write something.\n", 1, "description, expected_output"),
    ("- description: A list\n", 1, "lines of `name:`"),
    ("# Nothing yet.\n", 1, "empty"),
    ("a: &a\n  context: *a\n", 1, "without end"),
    ("a: " + "[" * 100_000, 1, "nesting"),
]
BAD_CREWS = [
    ("process: hierachical", 1, "Did you mean `hierarchical`?"),
    ("manager: editer", 1, "Did you mean `editor`?"),
    ("memory: true", 1, "`context`"),
    ("manager_llm: gpt-4.1", 1, "`manager: NAME`"),
    ("limits:\n  max_cost: 0,5", 2, "not `0,5`"),
    ("models:\n  cheap:\n    model: openai/small\n    api_key: sk-secret", 4, "Did you mean `api_key_env`?"),
    ("tools:\n  mail: {}", 2, "exactly one"),
    ("tools:\n  mail:\n    function: send", 3, "module:function"),
    (LOOP + "    max_revision: 1", 4, "Did you mean `max_revisions`?"),
    (LOOP + "    criteria: ['Fit for {audience}']", 4, "{audience} has no value"),
    (LOOP + "    revise: bb", 4, "There is no task `bb`"),
    (LOOP + "    revise: b", 4, "already has a part"),
    ("reviews:\n  - draft: a", 2, "review: This is required"),
    ("reviews:\n  - draft: b\n    review: a", 3, "Add `b` to the `context` of `a`"),
]


@pytest.mark.parametrize(("tasks", "line", "fix"), BAD_TASKS, ids=[case[2] for case in BAD_TASKS])
def test_one_mistake_in_a_task_gets_one_message_with_its_line_and_fix(crew, tasks, line, fix):
    crew(tasks)
    [problem] = problems()
    assert problem.startswith(f"config/tasks.yaml:{line}: ")
    assert fix in problem


@pytest.mark.parametrize(("text", "line", "fix"), BAD_CREWS, ids=[case[2] for case in BAD_CREWS])
def test_one_mistake_in_the_crew_gets_one_message_with_its_line_and_fix(crew, text, line, fix):
    crew(task("a") + task("b"), crew=text)
    [problem] = problems()
    assert problem.startswith(f"config/crew.yaml:{line}: ")
    assert fix in problem
    assert "sk-secret" not in problem


def test_problems_of_every_kind_and_file_come_at_once(crew):
    tasks = task("a", "contxt: []", "markdown: 7", agent="writter") + task("b", "output_file: '{name}.md'")
    crew(tasks, AGENTS + "  max_itr: 3\n  memory: true\n", "proces: sequential")
    places = [problem.split(": ")[0] for problem in problems()]
    assert places == [
        *(f"config/agents.yaml:{line}" for line in (10, 11)),
        *(f"config/tasks.yaml:{line}" for line in (4, 5, 6, 11)),
        "config/crew.yaml:1",
    ]


def test_a_task_inside_a_review_loop_is_a_cycle(crew):
    crew(task("a") + task("between") + task("b"), crew=LOOP)
    assert "review loop" in problems()[0]


def test_context_is_spelt_out_as_crewai_means_it(crew):
    waits = "async_execution: true"
    crew(
        task("a") + task("b", waits) + task("c", waits) + task("d") + task("e", "context:") + task("f", "context: a, d")
    )
    contexts = {name: task.context for name, task in load(Options()).tasks.items()}
    assert contexts == {"a": [], "b": ["a"], "c": ["a"], "d": ["a", "b", "c"], "e": [], "f": ["a", "d"]}


def test_a_later_task_may_be_context(crew):
    crew(task("a", "context: [b]") + task("b", "context: []"))
    assert load(Options()).units() == {"a": ["b"], "b": []}


def test_a_project_from_crewai_create_loads_from_its_top_folder(tmp_path):
    import crewai_cli

    config = tmp_path / "theirs/src/theirs/config"
    config.mkdir(parents=True)
    (tmp_path / "theirs/knowledge").mkdir()
    for file in (Path(crewai_cli.__file__).parent / "templates/crew/config").glob("*.yaml"):
        (config / file.name).write_bytes(file.read_bytes())
    spec = load(Options(config="theirs", topic="Robusta"))
    assert spec.agents["researcher"].role == "Robusta Senior Data Researcher"
    assert f"{date.today().year}." in spec.tasks["research_task"].description
    assert spec.tasks["reporting_task"].context == ["research_task"]
    assert spec.knowledge == tmp_path / "theirs/knowledge"


def test_a_crew_in_the_style_of_public_ones_loads(crew):
    agents = """
    ---
    guide:
        role:   >
          Guide to {city}
        goal: "Plan {days} days"
        backstory: >
        verbose: True
        memory: False
        cache: true
        allow_code_execution: no
        respect_context_window: true
        knowledge_sources: []
        tools:
        llm: gpt-4o-mini
    """
    tasks = """
    sights :
      name: Sights
      description: >
        List the sights of {{city}} as {"name": "..."}, in { braces }.
      expected_output: >

      agent: >
        guide
    plan:
      description: 2024
      expected_output: no
      context:
      - sights
      create_directory: true
      output_file: ./report.md
    """
    crew(tasks, agents)
    spec = load(Options(inputs={"city": "Huế", "days": "3"}, process="hierarchical"))
    assert spec.tasks["sights"].description == 'List the sights of {Huế} as {"name": "..."}, in { braces }.'
    assert (spec.tasks["sights"].agent, spec.tasks["plan"].agent) == ("guide", None)
    assert (spec.tasks["plan"].description, spec.tasks["plan"].expected_output) == ("2024", "no")
    assert spec.agents[spec.manager].llm == "gpt-4o-mini"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_files_saved_on_windows_or_a_mac_mean_the_same(crew, encoding, form):
    tasks = task("viết").replace("Do viết.", "Viết về {chủ_đề} ở Đà Nẵng.")
    folder = crew(tasks)
    options = Options(inputs={unicodedata.normalize(form, "chủ_đề"): "cà phê"})
    clean = load(options)
    (folder / "tasks.yaml").write_text(unicodedata.normalize(form, tasks), encoding=encoding, newline="\r\n")
    assert load(options) == clean
    assert clean.tasks["viết"].description == "Viết về cà phê ở Đà Nẵng."


def test_short_forms_and_shared_keys(crew, tmp_path):
    (tmp_path / "knowledge").mkdir()
    tasks = task("a", "sources: true", "strategy: react").replace("a:", "a: &a", 1) + "b:\n  <<: *a\n  sources: 1\n"
    crew(tasks, crew="tools:\n  read:\n    crewai: FileReadTool\n    args: {lines: 5, code: '007', all: true}")
    spec = load(Options())
    assert [(task.sources, task.strategy.name) for task in spec.tasks.values()] == [(8, "react"), (1, "react")]
    assert spec.crew.tools["read"].args == {"lines": 5, "code": "007", "all": True}


def test_inputs_override_in_order_and_are_never_filled_twice(crew):
    crew(task("a").replace("Do a.", "On {topic} for {audience} at {branch}"), crew="inputs: {topic: t, branch: 010}")
    spec = load(Options(topic='what does {audience} mean in {"a": 1}', inputs={"topic": "x", "audience": "CEOs"}))
    assert spec.tasks["a"].description == 'On what does {audience} mean in {"a": 1} for CEOs at 010'
    assert "Did you mean `topic`?" in problems(inputs={"Topic": "x", "audience": "CEOs"})[0]
    assert "topic is empty" in problems(topic=" ", inputs={"audience": "CEOs"})[0]


def test_an_input_cannot_lead_a_file_out_of_the_run_folder(crew):
    crew(task("a", "output_file: out/{name}.md"))
    assert load(Options(inputs={"name": "Huế"})).tasks["a"].output_file == "out/Huế.md"
    assert "outside" in problems(inputs={"name": "../../x"})[0]


def test_the_model_is_the_flag_then_the_agents_then_the_environments(crew, monkeypatch):
    crew(
        task("a") + task("b", agent="editor"),
        AGENTS + "  llm: own",
        "summary_llm: cheap\nlimits: {max_cost: 0.1, timeout: 60}",
    )

    def models(**options):
        spec = load(Options(**options))
        return [*(agent.llm for agent in spec.agents.values()), spec.crew.summary_llm]

    assert models() == ["embedded", "own", "cheap"]
    monkeypatch.setenv("MODEL", "usual")
    assert models() == ["usual", "own", "cheap"]
    assert models(model="flag") == ["flag", "flag", None]
    limits = load(Options(timeout=5)).crew.limits
    assert (limits.max_cost, limits.timeout, limits.max_tokens) == (Decimal("0.1"), 5, None)


def test_only_the_default_embedded_model_forces_quotes_only(monkeypatch):
    assert load(Options()).options.quotes_only
    assert not load(Options(model="openai/gpt-4.1")).options.quotes_only
    monkeypatch.setenv("COPYDESK_EMBEDDED_MODEL", "larger.gguf")
    assert not load(Options()).options.quotes_only


def test_the_fictional_sample_never_answers_a_persons_own_question(tmp_path):
    assert load(Options()).knowledge == shipped("knowledge")
    for options in ({"topic": "How did we do?"}, {"inputs": {"topic": "How did we do?"}}, {"knowledge": "typo"}):
        assert "--knowledge" in problems(**options)[0]
    assert not load(Options(topic="How did we do?", web=True)).knowledge.exists()
    (tmp_path / "knowledge").mkdir()
    assert load(Options(topic="How did we do?")).knowledge == tmp_path / "knowledge"


def test_half_a_crew_is_not_replaced_by_the_shipped_one(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/crew.yaml").write_text("limits: {max_cost: 0.01}")
    assert "agents.yaml is missing" in problems()[0]
    assert "is not a folder" in problems(config="nowhere")[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_random_graph_is_refused_exactly_when_it_has_a_cycle(crew, seed):
    rng = random.Random(seed)
    for _ in range(20):
        names = [f"t{number}" for number in range(rng.randint(1, 8))]
        needs = {name: [other for other in names if rng.random() < 0.15] for name in names}
        folder = crew("".join(task(name, f"context: {needs[name]}") for name in names))
        done = set()
        for _ in names:
            done |= {name for name in names if done.issuperset(needs[name])}
        if len(done) == len(names):
            assert load(Options(config=folder)).units() == needs
        else:
            assert all("wait for each other" in problem for problem in problems(config=folder))


@pytest.mark.parametrize("seed", range(5))
def test_a_damaged_crew_loads_or_is_refused_by_line(crew, seed):
    rng = random.Random(seed)
    texts = {name: (shipped("config") / f"{name}.yaml").read_text("utf-8") for name in ("agents", "tasks", "crew")}
    texts["tasks"] += task("extra", "strategy: {name: reflexion, criteria: [Short]}", "limits: {timeout: 9}")
    texts["crew"] += dedent("""
        models:
          cheap:
            model: openai/small
            prices:
              input: 1
              output: 2
        tools:
          notes:
            mcp:
              command: notes
              args: [--quiet]
    """)
    values = ["", "[]", "{}", "[[a]]", "{a: b}", "[{a: b}]", "[null]", "-1", "true", "plan", "report", "*x", "'", "{x}"]
    refused = 0
    for _ in range(60):
        name = rng.choice(list(texts))
        lines = texts[name].splitlines()
        for _ in range(rng.randint(1, 3)):
            at = rng.choice([at for at, line in enumerate(lines) if re.match(r"[ -]*\w+:", line)])
            key = lines[at].partition(":")[0]
            lines[at] = rng.choice(["", lines[at][1:], rng.choice(lines), *[f"{key}: {rng.choice(values)}"] * 4])
        try:
            spec = load(Options(config=crew(**texts | {name: "\n".join(lines)}), knowledge="."))
        except ConfigError as refusal:
            refused += 1
            assert re.search(r"^config\d*/\w+\.yaml:\d+: |^The topic", str(refusal), re.MULTILINE)
        else:
            assert type(spec).model_validate_json(spec.model_dump_json()).model_dump() == spec.model_dump()
    assert 0 < refused < 60
