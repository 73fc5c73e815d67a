"""What stands behind CopydeskCrew: from the YAML to CrewAI's objects, and from those objects back to a run."""

import copydesk.agents  # noqa: F401  (it sets CrewAI's switches, which must come before CrewAI is imported)
