"""What `crewai run`, `replay`, `test` and `train` start in a project. `.ci/run` also installs such projects."""

import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from support import ROOT
from support.crew_builder import tasks
from support.fake_provider import Failure


@pytest.fixture
def script(cli, monkeypatch, capsys):
    """Runs a script of a new project, with the arguments that CrewAI gives it."""
    assert cli("init", ".").code == 0
    scripts = tomllib.loads(Path("pyproject.toml").read_text())["project"]["scripts"]

    def start(name, *args):
        monkeypatch.setattr(sys, "argv", [name, *args])
        capsys.readouterr()
        return EntryPoint(name, scripts[name], "console_scripts").load()(), capsys.readouterr().err

    return start


def test_a_new_project_names_this_very_copy_and_not_an_index(cli):
    assert cli("init", "Báo cáo quý").code == 0
    project = tomllib.loads(Path("Báo cáo quý/pyproject.toml").read_text())["project"]
    assert (project["name"], project["dependencies"]) == ("bao-cao-quy-crew", [f"copydesk @ {ROOT.as_uri()}"])


def test_init_leaves_a_projects_own_pyproject(cli):
    Path("pyproject.toml").write_text("# ours")
    assert "not `crewai run`" in cli("init", ".").out
    assert Path("pyproject.toml").read_text() == "# ours"


def test_replay_finishes_a_stopped_run_and_pays_for_nothing_twice(script, provider, crew):
    Path("config/crew.yaml").unlink()
    crew(tasks(first={}, second={}))
    provider.respond = lambda received: "Done." if len(provider.requests) == 1 else Failure(401, "Bad key.")
    assert script("run_crew")[0] != 0
    (run_dir,) = Path("runs").iterdir()
    assert script("replay", "some-task-id") == (
        2,
        f"Copydesk resumes a whole run, named by its folder: crewai replay -t {run_dir}\n",
    )

    provider.requests.clear()
    provider.respond = lambda received: "Finished."
    assert script("replay", run_dir.name)[0] == 0
    assert len(provider.requests) == 1 and "Finished." in (run_dir / "report.md").read_text()


@pytest.mark.parametrize(("name", "instead"), [("test", "copydesk verify"), ("train", "human_input")])
def test_test_and_train_say_in_one_line_what_to_use(script, name, instead):
    code, said = script(name, "3", "model")
    assert code == 2 and instead in said and said.count("\n") == 1
