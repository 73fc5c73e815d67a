"""What the tests of faults, limits and resume share: a chain of three tasks, whose middle one meets the trouble."""

import re
import shlex
from pathlib import Path

from support.fake_provider import Failure, in_turn
from support.fake_roles import competent, role

CHAIN = """
first: {description: Do STEP-ONE., expected_output: A line., agent: writer}
second: {description: Do STEP-TWO., expected_output: A line., agent: editor, %s}
third: {description: Do STEP-THREE., expected_output: A line., agent: writer}
"""


def chain(keys_of_second=""):
    return CHAIN % keys_of_second


def step_of(received):
    """ONE, TWO or THREE, or None for the manager."""
    return None if role(received) == "manager" else re.search(r"Do STEP-(\w+)", received.text)[1]


def healthy(received):
    return f"Finished {step}." if (step := step_of(received)) else competent(received)


def second_gets(*replies):
    """The second task gets these replies in turn, and the last from then on. A reply may be a function."""
    next_reply = in_turn(*replies)

    def respond(received):
        reply = next_reply(received) if step_of(received) == "TWO" else healthy
        return reply(received) if callable(reply) else reply

    return respond


def asked(provider, step):
    return [received for received in provider.requests if step_of(received) == step]


def busy(status=429, wait=0):
    return Failure(status, "Slow down.", "rate_limit_error", headers={"Retry-After": wait})


def output(task, folder="out"):
    return Path(folder, "outputs", f"{task}.md").read_text(encoding="utf-8").strip()


def printed_command(result):
    """The arguments of the `copydesk resume` that a stopped run tells the user to type."""
    return shlex.split(result.err.rpartition("To continue: copydesk ")[2].splitlines()[0])


def reported_tokens(provider):
    return sum(each.prompt_tokens + each.completion_tokens for each in provider.requests if each.answered)


def reported_cost(provider):
    """At the prices of gpt-4.1."""
    return sum(2 * each.prompt_tokens + 8 * each.completion_tokens for each in provider.requests if each.answered) / 1e6
