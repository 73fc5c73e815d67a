"""Runs the commands, YAML and Python that the docs show, page by page, in a copy of the project."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT
from support.fake_follow_up import follow_up_cast

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAUNCHERS = re.compile(r"(uv run )?(copydesk|crewai|python -m src\.main) ")
NOT_RUN_HERE = ("uv run pytest", "uv run python benchmarks/", "uv tool install", ".ci/run")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def with_any(*languages):
    pages = [page for page in PAGES if any(blocks(page, language) for language in languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def project(provider):
    provider.respond = follow_up_cast()
    for folder in ("config", "knowledge", "examples"):
        shutil.copytree(ROOT / folder, folder)


@with_any("sh", "python")
def test_commands_and_python(page, project, cli):
    for line in "".join(blocks(page, "sh")).splitlines():
        words = shlex.split(LAUNCHERS.sub("", line, count=1), comments=True)
        if LAUNCHERS.match(line):
            result = cli(*words)
            assert result.code == 0, f"{line}\n{result.err}"
        elif words[:1] in (["echo"], ["printf"]):
            Path(words[3]).write_text(words[1].replace("\\n", "\n"), encoding="utf-8")
        else:
            assert not words or line.startswith(NOT_RUN_HERE), f"No test runs: {line}"
    for code in blocks(page, "python"):
        exec(code, {})


@with_any("yaml")
def test_yaml(page, project, cli):
    """Each block replaces the file that its first line names. Agents that a page leaves out are supplied."""
    folder = Path("page")
    folder.mkdir()
    shutil.copy(ROOT / "examples/firm_template/config/letterhead.docx", folder)
    stand_in = {"role": "Role", "goal": "Goal", "backstory": "Story"}
    (folder / "agents.yaml").write_text(yaml.safe_dump({name: dict(stand_in) for name in ("writer", "reviewer")}))
    (folder / "tasks.yaml").write_text("task: {agent: writer, description: Write., expected_output: Text.}")
    for block in blocks(page, "yaml"):
        name = re.match(r"# (\w+\.yaml)\n", block)[1]
        (folder / name).write_text(block, encoding="utf-8")
        if name != "agents.yaml":
            result = cli("check", "--config", folder, "--topic", "tea")
            assert result.code == 0, f"{block}\n{result.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"
