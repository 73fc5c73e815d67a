"""The command line: the only code that prints."""

import gc
import io
import os
import signal
import sys
from importlib import import_module

import typer

from copydesk.cli.terminal import say, to_json
from copydesk.errors import ConfigError, CopydeskError, Interrupted, LimitReached
from copydesk.text import shell_word

# Each command, and the file under cli/ that has its function.
COMMANDS = {
    "run": "run",
    "resume": "run",
    "refresh": "run",
    "ask": "run",
    "revise": "run",
    "check": "check",
    "show": "show",
    "read": "read",
    "search": "search",
    "verify": "run",
    "init": "init",
    "lessons": "lessons",
    "batch": "batch",
    "worker": "batch",
    "serve": "serve",
    "mcp": "mcp",
}
ABOUT = "Answers a question from a folder of documents, with a checked and cited report. The default command is `run`."


def main(args: list[str] | None = None) -> int:
    """Runs a command, and returns its exit status. Without `args`, it is the whole process, and takes its arguments."""
    if args is not None:
        return _dispatch(args)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in ("stdout", "stderr"):  # None if the caller closed it
        setattr(sys, name, getattr(sys, name) or io.StringIO())
    status = _dispatch(sys.argv[1:])
    if status == Interrupted.exit_code:
        os._exit(status)  # the work is saved, and a thread may be waiting on a person or a tool
    gc.freeze()  # or the exit would first look through every object for cycles
    return status


def _dispatch(args: list[str]) -> int:
    if args == ["--version"]:
        say(f"copydesk {import_module('importlib.metadata').version('copydesk')}")
        return 0
    if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h")):
        args = ["run", *args]
    try:
        if " " in args[0]:
            raise ConfigError(f"Give the question with --topic: copydesk --topic {shell_word(args[0])}")
        _app(args[0])(args, prog_name="copydesk")
    except SystemExit as ended:
        return int(ended.code or 0)
    except KeyboardInterrupt:
        return Interrupted.exit_code
    except CopydeskError as error:
        if "--json" in args:
            say(_as_json(error))
        say(_explain_error(error), err=True)
        return error.exit_code
    return 0


def _app(wanted: str) -> typer.Typer:
    """The typer app, with only the wanted command loaded."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    )
    app.callback(help=ABOUT)(lambda: None)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        app.command(name)(getattr(import_module(f"copydesk.cli.{COMMANDS[name]}"), name))
    return app


def _as_json(error: CopydeskError) -> str:
    from copydesk.runs.folder import read_summary

    summary = (error.run_dir and read_summary(error.run_dir)) or {}
    failure = {"status": error.status, "error": str(error), "run_dir": error.run_dir}
    return to_json(summary | failure)


def _explain_error(error: CopydeskError) -> str:
    if error.run_dir is None:
        return str(error)
    from copydesk.cli.run import short

    command = f"copydesk resume {shell_word(str(short(error.run_dir)))}"
    if isinstance(error, LimitReached) and error.remedy:
        command += f" {error.remedy}"
    return f"{error}\nFinished work is saved. To continue: {command}"
