"""The person at the terminal."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from copydesk.cli.progress import Progress
from copydesk.cli.terminal import say
from copydesk.documents.encoding import read_text
from copydesk.engine.human_input import Answer
from copydesk.errors import AwaitingPerson

CHOICES = "Press Enter to accept, type e to edit, or type what to change. Ctrl-C stops the run."


class TerminalReviewer:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def review(self, subject: str, text: str) -> Answer:
        with self._progress.paused():
            say(f"\n{subject}:\n\n{text}\n", err=True)
            while (words := _ask(CHOICES)).casefold() in ("e", "n", "no"):  # a bare "no" gives nothing to act on
                if words.casefold() == "e" and (edited := _edit(text)):
                    return Answer(edited=edited)
            return Answer() if words.casefold() in ("y", "yes", "ok") else Answer(comment=words)

    def allow(self, action: str) -> bool:
        with self._progress.paused():
            return _ask(f"\nAn agent wants to run {action}\nAllow it? [y/N]").casefold() in ("y", "yes")


def _ask(question: str) -> str:
    say(question, err=True)
    try:
        return input().strip()
    except EOFError:
        raise AwaitingPerson("The run needs an answer from you.") from None


def _edit(text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edit.md")
        path.write_text(text, encoding="utf-8")
        try:
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), path], check=True)
        except (OSError, subprocess.CalledProcessError):
            say(f"The editor `{editor}` did not work. Set EDITOR to another, or type a comment.", err=True)
            return ""
        return read_text(path).strip()
