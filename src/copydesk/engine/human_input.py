"""Asking a person: at a terminal if there is one, else through a file that `resume` reads."""

import re
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from copydesk.config.yamlfile import text_of
from copydesk.errors import AwaitingPerson, ConfigError
from copydesk.runs.events import HumanAnswered, Memo
from copydesk.runs.folder import file_of, write_atomically
from copydesk.runs.journal import Journal, fingerprint
from copydesk.runs.step_name import StepName

if TYPE_CHECKING:
    from copydesk.llm.gateway import Gateway

T = TypeVar("T")

COMMENT_LINE = "=== Edit the text above, or write a comment below, or change nothing to accept it. Then resume. ==="
AS_SAVED = re.compile(r"[\\= ]*Edit the text above,.*?Then\s+resume\.[\\= ]*", re.DOTALL)  # an editor may rewrap it
TOLD = "told a person"


@dataclass(frozen=True)
class Answer:
    """A person's answer to a text. With neither an edit nor a comment, the text is accepted."""

    edited: str = ""
    comment: str = ""

    @property
    def approved(self) -> bool:
        return not self.comment


class HumanReviewer(Protocol):
    def review(self, subject: str, text: str) -> Answer: ...

    def allow(self, action: str) -> bool: ...


class HumanInput:
    """A run's questions to a person. Each answer is journalled, so that none is asked twice."""

    def __init__(self, journal: Journal, gateway: "Gateway", person: HumanReviewer | None) -> None:
        self._journal = journal
        self._gateway = gateway
        self._person = person
        self._one_at_a_time = threading.Lock()
        self._waiting: dict[str, str] = {}  # by the answer's key: where to find the question

    def allow(self, action: str) -> bool:
        person = self._person
        return person is not None and self._wait_for(lambda: person.allow(action))

    def review(self, step: StepName, subject: str, text: str, check: Callable[[str], object] | None = None) -> Answer:
        """The person's answer. An edit for which `check` raises ValueError is not kept, so that they can correct it."""
        key = _key(step, text)
        kept = self._journal.recall(HumanAnswered, key, inherit=True)
        answer = Answer(kept.edited, kept.comment) if kept else self._ask(key, step, subject, text)
        if answer.edited.split() == text.split():
            answer = Answer(comment=answer.comment)
        try:
            if check and answer.edited and answer.approved:
                check(answer.edited)
        except ValueError as error:
            path = write_answer(self._journal.run_dir, step, answer.edited)
            raise ConfigError(f"Your edit in {path} cannot be used: {error}") from error
        self._journal.record(HumanAnswered(step=step, key=key, **asdict(answer)))
        return answer

    def announce(self) -> str:
        """A line for each file that waits. Once a person has been told of a file, leaving it unchanged accepts it."""
        for key in self._waiting:
            self._journal.record(Memo(key=f"told:{key}", name=TOLD, value=key))
        return "\n".join(line for _, line in sorted(self._waiting.items()))

    def _wait_for(self, question: Callable[[], T]) -> T:
        """Asks one question at a time, with the run's clock stopped. Cancelling the run ends the wait."""
        with self._gateway.paused(), self._one_at_a_time:
            return self._gateway.within_deadline(question)

    def _ask(self, key: str, step: StepName, subject: str, text: str) -> Answer:
        if (path := _path(self._journal.run_dir, step)).exists():
            edited, comment = _read_answer(path)
            if text.strip() and not (edited + comment).strip():
                raise ConfigError(f"{path} is empty. Write what you want there, or delete it to be asked again.")
            if comment.strip() or edited.split() != text.split() or self._journal.recall(Memo, f"told:{key}"):
                return Answer(edited.strip(), comment.strip())
        if person := self._person:
            return self._wait_for(lambda: person.review(subject, text))
        write_answer(self._journal.run_dir, step, text)
        self._waiting[key] = f"{subject} is waiting for you in {path}. Edit it, comment on it or leave it as it is."
        raise AwaitingPerson(self._waiting[key])


def find_waiting(journal: Journal) -> dict[str, str]:
    """By step: each text that a person was told of and has not answered, as it stands in its file."""
    told = {str(memo.value): memo.id for memo in journal.events(Memo) if memo.name == TOLD}
    answered = {answer.step: answer.id for answer in journal.events(HumanAnswered)}
    asked = {StepName(key.removeprefix("answer:").rpartition(":")[0]): at for key, at in told.items()}
    paths = {step: _path(journal.run_dir, step) for step, at in asked.items() if at > answered.get(step, 0)}
    return {step: _read_answer(path)[0].strip() for step, path in sorted(paths.items()) if path.is_file()}


def keep_waiting(journal: Journal, step: str) -> None:
    """Has the next resume ask again, and not take the step's file as accepted, unless a person has changed it."""
    path = _path(journal.run_dir, step)
    text = text_of(path).removesuffix(f"\n\n{COMMENT_LINE}\n")
    if journal.recall(Memo, f"told:{_key(step, text)}"):
        path.unlink()


def write_answer(run_dir: Path, step: str, text: str, comment: str = "") -> Path:
    """Writes the step's file as a person would leave it, for the next resume to read."""
    write_atomically(path := _path(run_dir, step), f"{text}\n\n{COMMENT_LINE}\n{comment}")
    return path


def _read_answer(path: Path) -> tuple[str, str]:
    edited, comment, *_ = *AS_SAVED.split(text_of(path), 1), ""
    return edited, comment


def _key(step: str, text: str) -> str:
    return f"answer:{step}:{fingerprint(text)}"


def _path(run_dir: Path, step: str) -> Path:
    return run_dir / "waiting" / file_of(step)
