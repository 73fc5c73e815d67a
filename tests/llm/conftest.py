import json

import pytest
from support.fault_helpers import chain
from support.gateway_harness import GatewayHarness

from copydesk.config.load import load
from copydesk.config.options import Options


@pytest.fixture
def harness(crew, provider, monkeypatch):
    def build(model="openai/gpt-4.1", settings=None, shared_budget=None, **endpoint):
        settings = settings or {}
        settings["models"] = {"mine": {"model": model, **endpoint}, **settings.get("models", {})}
        monkeypatch.setenv("MODEL", "mine")
        return GatewayHarness(
            load(Options(config=crew(chain(), crew=json.dumps(settings)))), shared_budget=shared_budget
        )

    return build
