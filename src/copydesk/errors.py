"""Errors, named by who must act. Each message gives the cause and the fix."""

from pathlib import Path

NO_TEST = "Copydesk has no `test`: use `copydesk check --ping` for the crew, and `copydesk verify FILE` for a report."
NO_TRAINING = "Copydesk has no `train`: use `human_input: true`, or `strategy: reflexion`, which keeps its lessons."


class CopydeskError(Exception):
    """The root of every error that Copydesk raises on purpose."""

    exit_code = 1
    status = "failed"
    run_dir: Path | None = None  # set when finished work was saved and the run can be resumed


class ConfigError(CopydeskError):
    """The YAML, the options or the environment are wrong."""

    exit_code = 2


class ProviderError(CopydeskError):
    """A model's provider refused, or kept failing."""


class ProviderUnusable(ProviderError):
    """No request can succeed: a rejected key, an empty account or an unknown model."""


class WindowShrank(ProviderError):
    """A prompt was fitted to a larger context window than its model turned out to have. It can be fitted again."""


class TaskFailed(CopydeskError):
    """A model did not do its task within the task's bounds."""


class UnusableReply(TaskFailed):
    """A model gave no reply of the form that was asked for, however often it was told why."""


class GaveUp(TaskFailed):
    """No one reply is to blame, so a resumed run takes the whole task afresh."""


class StorageError(CopydeskError):
    """A run's folder cannot be read or written."""


class LimitReached(CopydeskError):
    """The next step would pass a limit on money, tokens or time."""

    exit_code = 3
    status = "partial"

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.remedy = remedy  # the flag with which `resume` gets further, such as "--max-cost 4"


class AwaitingPerson(CopydeskError):
    """A person has to look at something, and there is no terminal to ask at."""

    exit_code = 3
    status = "waiting"


class Interrupted(CopydeskError):
    """The run was told to stop."""

    exit_code = 130
    status = "interrupted"
