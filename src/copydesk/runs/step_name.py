"""The name of a step of a run."""


class StepName(str):
    """A task (`plan`), an item of a `for_each` (`write[2]`), or a turn within either (`write[2]/review 1`).

    It is text, because that is how people type it and the journal stores it. Only this class knows its form.
    """

    __slots__ = ()

    @classmethod
    def of(cls, task: str, item: int | None = None) -> "StepName":
        return cls(task if item is None else f"{task}[{item}]")

    def child(self, label: str) -> "StepName":
        """The name of a turn within this step."""
        return StepName(f"{self}/{label}")

    @property
    def root(self) -> "StepName":
        """The task or item that the step belongs to."""
        return StepName(self.partition("/")[0])

    @property
    def task(self) -> str:
        return self.root.partition("[")[0]

    @property
    def item(self) -> int | None:
        """The item's number, counted from 1."""
        number = self.root.partition("[")[2].removesuffix("]")
        return int(number) if number else None

    @property
    def turns(self) -> list[str]:
        """The labels below the root, outermost first."""
        return self.split("/")[1:]

    def is_within(self, other: str) -> bool:
        """Whether this is the other step, or a turn of it."""
        return self == other or self.startswith(f"{other}/")


WHOLE_RUN = StepName("")
