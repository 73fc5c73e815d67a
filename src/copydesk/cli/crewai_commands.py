"""The scripts that `crewai run`, `replay`, `test` and `train` start."""

import sys
from importlib.metadata import entry_points
from pathlib import Path

from copydesk.cli import main
from copydesk.cli.terminal import say
from copydesk.errors import NO_TEST, NO_TRAINING, ConfigError

SCRIPTS = {name: f"{__name__}:{name}" for name in ("run_crew", "replay", "test", "train")}


def run_crew() -> object:
    """`copydesk run`. In a project that has a `run_crew` of its own, whose file ours may have replaced, that one."""
    others = [script for script in entry_points(group="console_scripts", name="run_crew") if script.module != __name__]
    return others[0].load()() if others else main()


def replay() -> int:
    """`copydesk resume` of the run that -t names, by its folder or by its name under runs/."""
    wanted = sys.argv[1] if len(sys.argv) > 1 else ""
    run_dir = next((path for path in (Path(wanted), Path("runs", wanted)) if wanted and path.is_dir()), None)
    if run_dir is None:
        latest = max(Path("runs").glob("*/run.json"), key=lambda path: path.stat().st_mtime, default=None)
        example = latest.parent if latest else "runs/NAME"
        return _refuse(f"Copydesk resumes a whole run, named by its folder: crewai replay -t {example}")
    sys.argv[1:] = ["resume", str(run_dir), *sys.argv[2:]]
    return main()


def test() -> int:
    return _refuse(NO_TEST)


def train() -> int:
    return _refuse(NO_TRAINING)


def _refuse(message: str) -> int:
    say(message, err=True)
    return ConfigError.exit_code
