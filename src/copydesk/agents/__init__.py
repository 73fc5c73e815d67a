"""The adapter to CrewAI, and the agents' tools. CrewAI reads these switches as it loads, so they are set here."""

import os

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
)
