"""Loading the YAML: what is accepted, and what it comes to mean."""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.crew_builder import AGENTS, problems, task

from copydesk.config.load import load
from copydesk.config.options import Options
from copydesk.config.paths import shipped
from copydesk.errors import ConfigError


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


@pytest.mark.parametrize(
    ("file", "advice"),
    [("crew.jsonc", "JSON form"), ("src/theirs/crews/poem/config/tasks.yaml", "one of its crews: .*poem.config")],
)
def test_crewais_other_kinds_of_project_are_named_for_what_they_are(file, advice):
    Path("theirs", file).parent.mkdir(parents=True)
    Path("theirs", file).touch()
    with pytest.raises(ConfigError, match=advice):
        load(Options(config="theirs"))


def test_a_task_cannot_write_the_file_that_format_asks_for(crew):
    crew(task("a", "output_file: report.pdf"))
    assert load(Options()).tasks["a"].output_file == "report.pdf"
    with pytest.raises(ConfigError, match=r"keeps `report\.pdf`"):
        load(Options(format="pdf"))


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


def test_yaml_copied_from_a_web_page_loads(crew):
    crew(task("a").replace(" ", "\xa0"))
    assert load(Options()).tasks["a"].description == "Do a."


def test_only_agents_who_can_work_stay_in_the_run(crew):
    helped = task("a", "strategy: {name: reflexion, evaluator: editor}")
    delegating = AGENTS.replace("role: Writer", "role: Writer\n  allow_delegation: true")
    assert list(load(Options(config=crew(task("a"), crew="manager: editor"))).agents) == ["writer"]
    assert list(load(Options(config=crew(helped))).agents) == ["writer", "editor"]
    assert list(load(Options(config=crew(task("a"), delegating))).agents) == ["writer", "editor"]


def test_a_fallback_agents_tools_need_their_documents_before_any_call(crew):
    crew(task("a", "tools: []", "strategy: {name: react, fallback: editor}"), AGENTS + "  tools: [sql]")
    assert "--knowledge" in problems()[0]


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


@given(data=st.data(), size=st.integers(1, 8))
def test_a_graph_is_refused_exactly_when_it_has_a_cycle(crew, data, size):
    names = [f"t{number}" for number in range(size)]
    edges = data.draw(st.sets(st.tuples(st.sampled_from(names), st.sampled_from(names)), max_size=size))
    needs = {name: [other for other in names if (name, other) in edges] for name in names}
    folder = crew("".join(task(name, f"context: {needs[name]}") for name in names))
    done = set()
    for _ in names:
        done |= {name for name in names if done.issuperset(needs[name])}
    if len(done) == len(names):
        assert load(Options(config=folder)).units() == needs
    else:
        assert all("wait for each other" in problem for problem in problems(config=folder))


@settings(max_examples=200)
@given(data=st.data())
def test_a_damaged_crew_loads_or_is_refused_by_line(crew, data):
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
    name = data.draw(st.sampled_from(list(texts)))
    lines = texts[name].splitlines()
    keyed = [at for at, line in enumerate(lines) if re.match(r"[ -]*\w+:", line)]
    for at in data.draw(st.lists(st.sampled_from(keyed), min_size=1, max_size=3)):
        changed = [f"{lines[at].partition(':')[0]}: {value}" for value in values]
        lines[at] = data.draw(st.sampled_from(["", lines[at][1:], *changed]) | st.sampled_from(tuple(lines)))
    try:
        spec = load(Options(config=crew(**texts | {name: "\n".join(lines)}), knowledge="."))
    except ConfigError as refusal:
        assert re.search(r"^config\d*/\w+\.yaml:\d+: |^The topic", str(refusal), re.MULTILINE)
    else:
        assert type(spec).model_validate_json(spec.model_dump_json()).model_dump() == spec.model_dump()
