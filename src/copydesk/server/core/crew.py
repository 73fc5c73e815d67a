"""Putting the project's crew to work: each request becomes a run's handle, within the server's bounds."""

import secrets
import shutil
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path

from copydesk import api
from copydesk.config.entries import EMBEDDED
from copydesk.config.load import CrewConfig, read_config, resolve
from copydesk.config.options import Options, check_options
from copydesk.config.project import Project, open_project
from copydesk.config.spec import Spec
from copydesk.documents.files import Unreadable
from copydesk.engine.human_input import keep_waiting, write_answer
from copydesk.errors import ConfigError
from copydesk.runner import Run
from copydesk.runs.folder import open_journal
from copydesk.server.core.bounds import UPLOADS, Bounds, find_documents
from copydesk.server.core.documents import Documents
from copydesk.server.core.errors import Refused
from copydesk.server.core.live import LiveRun
from copydesk.server.core.runs import Runs
from copydesk.server.core.shapes import Approval, Kind, NewRun, RunState
from copydesk.server.core.uploads import Upload, store_uploads

Start = Callable[[api.Hooks], api.RunHandle]


class Crew:
    """Each method returns as soon as the run has begun. The YAML and `.env` are read anew for each."""

    def __init__(self, folder: Path, documents: Documents, runs: Runs, max_cost: Decimal | None) -> None:
        self._folder, self._documents, self._runs, self._max_cost = folder, documents, runs, max_cost

    def cap(self) -> Decimal:
        """The most that one run may spend, in US dollars."""
        return self._open()[2].cap

    def start(self, order: NewRun) -> RunState:
        given = order.model_dump(exclude={"question", "max_cost"})
        given["language"] = (order.language or "").strip() or None
        spec = self._load(check_options(topic=_require_words(order.question), **given), order.max_cost)
        return self._launch(partial(api.RunHandle, partial(Run, spec)), "report", order.question)

    def verify(self, document: Upload | str, max_cost: float | None = None, files: list[str] | None = None) -> RunState:
        """Checks a file that is sent, which does not join the documents, or one of the documents by its name."""
        if isinstance(document, str):
            return self._verify(self._documents.path(document), max_cost, files)
        home = self._runs.history.folder / UPLOADS / secrets.token_hex(8)
        bare = document.name.replace("\\", "/").rpartition("/")[2]
        discard = partial(shutil.rmtree, home, ignore_errors=True)
        try:
            (name,) = store_uploads(home, [document._replace(name=bare)])
            return self._verify(home / name, max_cost, files, discard)
        except BaseException:
            discard()
            raise

    def resume(self, id: str, max_cost: float | None = None) -> RunState:
        """Goes on with a run that stopped. What it has spent counts against `max_cost`."""
        state = self._runs.get(id)
        if state.status == "done":
            raise Refused("finished", "This run has finished. Ask about it, revise it or start another.")
        if state.waiting:  # a resume takes a text that was left unchanged as accepted
            raise Refused("waiting", "This run waits for your word. Approve, edit or comment on what it shows.")
        return self._resume(state, max_cost)

    def approve(self, id: str, approval: Approval) -> RunState:
        """Answers a text that waits, such as the plan, and goes on. Any others go on waiting."""
        state = self._runs.get(id)
        waiting = next((each for each in state.waiting if approval.step in (None, each.step)), None)
        if waiting is None:
            raise Refused("not_waiting", "No such text waits in this run. Look at the run again.")

        def answer() -> None:
            with open_journal(folder := self._runs.history.find(id)) as journal:
                for other in (each for each in state.waiting if each is not waiting):
                    keep_waiting(journal, other.step)
            write_answer(folder, waiting.step, approval.edited.strip() or waiting.text, approval.comment)

        return self._resume(state, None, answer)

    def ask(self, id: str, question: str, max_cost: float | None = None) -> RunState:
        """Answers a further question, in a new run."""
        return self._follow_up("ask", id, question, max_cost)

    def revise(self, id: str, instruction: str, max_cost: float | None = None) -> RunState:
        """Changes the report, in a new run."""
        return self._follow_up("revise", id, instruction, max_cost)

    def _open(self) -> tuple[Project, CrewConfig, Bounds]:
        project = open_project(self._folder)
        config = read_config(None, project)
        return project, config, Bounds(config, self._documents.folder, self._runs.history.folder, self._max_cost)

    def _load(self, options: Options, max_cost: float | None) -> Spec:
        project, config, bounds = self._open()
        options.max_cost = bounds.limit_cost(max_cost)
        if any(task.rules.searches for task in config.tasks.values()):
            self._documents.require_any()
        spec = resolve(config, options, project)
        bounds.check(spec)  # an input may have filled a guardrail with the name of some Python
        return spec

    def _verify(
        self, path: Path, max_cost: float | None, files: list[str] | None, on_refusal: Callable[[], None] = lambda: None
    ) -> RunState:
        spec = self._load(check_options(topic=f"Verify {path.name}", files=files), max_cost)
        spec.document = path.resolve()

        def start(hooks: api.Hooks) -> api.RunHandle:
            handle = api.RunHandle(partial(Run, spec), hooks)
            handle.future.add_done_callback(lambda _: None if handle.run_dir.exists() else on_refusal())
            return handle

        try:
            return self._launch(start, "verify", path.name)
        except ConfigError as error:
            if isinstance(error.__cause__, Unreadable):
                raise Refused("unreadable", f"{path.name} {error.__cause__}.") from error
            raise

    def _reopen(self, id: str, max_cost: float | None) -> tuple[Path, api.Changes]:
        """A saved run's folder, and the changes that put it under the server's cap and on the project's model."""
        project, config, bounds = self._open()
        folder, spec, earlier = api.reopen(self._runs.history.find(id), project, {})
        changes = api.Changes(project=self._folder)
        if (documents := find_documents(spec, self._documents.folder)) != spec.knowledge:
            changes["knowledge"] = spec.knowledge = documents
        bounds.check(spec, earlier)
        if limit := bounds.limit_cost(max_cost, spec):
            changes["max_cost"] = limit
        model = project.setting("MODEL") or EMBEDDED
        named = {model, *(agent.llm for agent in config.agents.values())}
        if any(agent.llm not in named for agent in spec.agents.values()):
            changes["model"] = model
        return folder, changes

    def _resume(self, state: RunState, max_cost: float | None, first: Callable[[], object] | None = None) -> RunState:
        folder, changes = self._reopen(state.id, max_cost)

        def start(hooks: api.Hooks) -> api.RunHandle:
            if first:
                first()
            return api.start_resume(folder, hooks=hooks, **changes)

        return self._runs.add(partial(LiveRun, start, state.kind, state.question, state.follows), resumed=state.id)

    def _follow_up(self, kind: Kind, id: str, request: str, max_cost: float | None) -> RunState:
        if self._runs.get(id).status != "done":
            raise Refused("not_finished", "This run has not finished. Let it finish first, or resume it.")
        request, (folder, changes) = _require_words(request), self._reopen(id, max_cost)
        start = api.start_ask if kind == "ask" else api.start_revise
        return self._launch(lambda hooks: start(folder, request, hooks=hooks, **changes), kind, request, id)

    def _launch(self, start: Start, kind: Kind, question: str, follows: str | None = None) -> RunState:
        return self._runs.add(partial(LiveRun, start, kind, question, follows))


def _require_words(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise Refused("invalid", "Nothing was asked. Write a question, or what to change.")
    return text.strip()
