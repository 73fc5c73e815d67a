"""CrewAI's `callback`: a function that is given a task's output when the task has finished."""

from dataclasses import dataclass
from functools import partial

from copydesk.agents.task_output import OutputListener, to_task_output
from copydesk.agents.turn import Output
from copydesk.config.spec import Spec
from copydesk.config.user_code import UserCode, call
from copydesk.engine.step import Step
from copydesk.errors import CopydeskError, TaskFailed
from copydesk.runs.journal import fingerprint


@dataclass(frozen=True)
class Callbacks:
    spec: Spec
    user_code: UserCode
    on_output: OutputListener | None = None  # is given every task's, after a resume too

    def __call__(self, step: Step, outputs: list[Output]) -> None:
        """Calls the task's callback. A resume calls it again only if new documents have changed the output."""
        reference = step.task.callback
        if not (reference or self.on_output):
            return
        output = to_task_output(self.spec, step.task_name, outputs if step.task.for_each else outputs[0])
        if self.on_output:
            self.on_output(step.task_name, output)
        if reference:
            name = f"callback {fingerprint([each.text for each in outputs])}"
            call_once = partial(step.once, name, partial(self._call, step, reference, output), False, expires=False)
            step.once("callback", call_once, inherit=False)

    def _call(self, step: Step, reference: str, output: object) -> None:
        function = self.user_code.function(reference)
        try:
            step.within_deadline(lambda: call(function, output, offered={}))
        except CopydeskError:
            raise
        except (Exception, SystemExit) as error:
            raise TaskFailed(f"The callback of task '{step.task_name}' failed: {error!r}. Correct it.") from error
