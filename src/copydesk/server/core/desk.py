"""One project, held open."""

import threading
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from copydesk.agents.loading import import_libraries
from copydesk.config.paths import default_knowledge
from copydesk.errors import CopydeskError
from copydesk.server.core.crew import Crew
from copydesk.server.core.documents import Documents
from copydesk.server.core.excerpts import Excerpts
from copydesk.server.core.files import Files
from copydesk.server.core.history import History
from copydesk.server.core.model_settings import ModelSettings
from copydesk.server.core.runs import Runs


class Desk:
    """`max_cost` is the most that any one run may spend. Without it, that is crew.yaml's limit, or the default."""

    def __init__(self, folder: Path, max_cost: Decimal | None = None) -> None:
        self.folder = folder.resolve()
        self.documents = Documents(default_knowledge(self.folder).resolve())
        self.excerpts = Excerpts(self.documents)
        self.runs = Runs(History(self.folder / "runs"))
        self.crew = Crew(self.folder, self.documents, self.runs, max_cost)
        self.files = Files(self.folder, self.documents, self.runs)
        self.model = ModelSettings(self.folder)

    def warm_up(self) -> None:
        """Does in the background what the first question, and the first search of the history, would wait for."""
        threading.Thread(target=self._load, daemon=True, name="warm-up").start()

    def _load(self) -> None:
        for look in (self.documents.list, self.model.get):
            with suppress(CopydeskError):  # whoever next needs the same is told
                look()
        import_libraries()
        for id in self.runs.history.ids():
            self.runs.history.entry(id)
