"""A run's clients: one for each model, with the context window that its server turns out to have."""

import math
import threading
from dataclasses import replace
from functools import partial

from copydesk.config.spec import Spec
from copydesk.llm.catalog import OLLAMA, ModelInfo, model_info, models_in
from copydesk.llm.client import ClientResources, ModelClient
from copydesk.llm.preflight import price_warnings
from copydesk.llm.provider import keep_loopback_from_proxies
from copydesk.runs.events import Memo, Note


class ClientPool:
    def __init__(self, spec: Spec, shared: ClientResources) -> None:
        self.narrowings = 0  # how often a window has turned out smaller
        self._spec = spec
        self._shared = shared
        self._clients: dict[str, ModelClient] = {}
        self._lock = threading.Lock()
        # A local server may yet show that it is free.
        self._warn_of_prices([model for name in models_in(spec) if not (model := model_info(spec, name)).is_local])

    def get(self, name: str) -> ModelClient:
        with self._lock:
            if name not in self._clients:
                keep_loopback_from_proxies()
                self._clients[name] = ModelClient(self._find(name), self._shared)
            return self._clients[name]

    def narrow(self, name: str, window: int) -> None:
        """Keeps the model to a smaller window, for the rest of the run and its resumes."""
        with self._lock:
            client, journal = self._clients[name], self._shared.journal
            if window < (client.model.context_window or math.inf):
                client.model = replace(client.model, context_window=window)
                self.narrowings += 1
                journal.record(Memo(name=f"window of {name}", value=window))
                journal.record(Note(text=f"'{name}' refused a long request, so it is now kept to {window:,} tokens."))

    def _find(self, name: str) -> ModelInfo:
        model = model_info(self._spec, name)
        if model.is_local:
            from copydesk.llm.local_servers import connect

            model = self._shared.clock.run(partial(connect, model))
            self._warn_of_prices([model])
            if model.context_window and model.provider != OLLAMA:  # the server may have been given more since
                return model
        learnt = [memo.value for memo in self._shared.journal.events(Memo) if memo.name == f"window of {name}"]
        return replace(model, context_window=learnt[-1]) if learnt else model

    def _warn_of_prices(self, models: list[ModelInfo]) -> None:
        for text in price_warnings(self._spec, models):
            self._shared.journal.record(Note(key=f"note:{text}", text=text))
