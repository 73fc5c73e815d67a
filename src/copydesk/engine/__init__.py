"""The order of work: scheduler, task runner, review loop, guardrails and human input. It names no kind of output."""
