"""Each mistake in the YAML is reported with its file, line and fix."""

import pytest
from support.crew_builder import AGENTS, problems, task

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
    (task("a", "output_pydantic: Plan"), 5, "output_pydantic: Write it as module:name"),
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
    (task("a" * 300), 1, "up to 60 characters"),
    (task("a").replace("a:", '"a\\tb":', 1), 1, "name is one line"),
    (task("a", "output_file: ../a.md"), 5, "outside the run folder"),
    (task("a", "output_file: /tmp/a.md"), 5, "outside the run folder"),
    (task("a", r"output_file: C:\out\a.md"), 5, "outside the run folder"),
    (task("a", "output_file: ./Run.json"), 5, "keeps"),
    (task("a", "output_file: report-chart-1.png"), 5, "keeps"),
    (task("a", "output_file: report.md") + task("b"), 5, "keeps"),
    (task("a", "output_file: out") + task("b", "output_file: out/b.md"), 10, "`a` also writes"),
    ("a: Write something.\n", 1, "description, expected_output"),
    (task("a", "output_file: out/a.md") + task("b", "output_file: OUT"), 10, "`a` also writes"),
    (task("a", "output_file: outputs/b.md") + task("b"), 5, "keeps"),
    ("```yaml\n" + task("a") + "```", 1, "Markdown"),
    ("- description: A list\n", 1, "lines of `name:`"),
    ("# Nothing yet.\n", 1, "empty"),
    ("a: &a\n  context: *a\n", 1, "without end"),
    ("a: " + "[" * 100_000, 1, "Make it flatter"),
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


@pytest.mark.parametrize("line", ["guardrail: Be kind.", "strategy: react", "output: list"])
def test_a_key_that_a_review_cannot_honour_is_refused(crew, line):
    crew(task("a") + task("b", line), crew=LOOP)
    [problem] = problems()
    assert problem.startswith(f"config/tasks.yaml:9: b.{line.partition(':')[0]}: ")


def test_a_person_cannot_be_asked_to_change_what_code_assembles(crew):
    steps = task("a", "output: evidence") + task("b", "output: sentences")
    crew(steps + task("c", "output: report", "human_input: true"), crew="inputs: {topic: tea}")
    assert "c.human_input: Code makes the report" in "".join(problems())
