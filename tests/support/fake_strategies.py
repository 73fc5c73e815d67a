"""Helpers for the tests of strategies, tools and examples."""

import re

from support.fake_provider import calls

SHAPES = {"thoughts": "propose", "candidate_1": "score", "criterion_1": "evaluate", "lesson": "reflect"}
SHAPES |= {"achieved": "step", "steps": "plan", "passes": "guardrail", "findings": "review", "handled": "revise"}


def kind(received):
    """Which turn a request belongs to; "answer" for one that wants plain text."""
    if "delegate" in received.tools:
        return "manage"
    fields = (received.schema or {}).get("properties", {})
    return next((name for field, name in SHAPES.items() if field in fields), "answer")


def of_kind(provider, wanted):
    return [received for received in provider.requests if kind(received) == wanted]


def section(received, label):
    """The context that the agent got under this label, or None."""
    found = re.search(
        rf"^## {re.escape(label)}\n(.*?)(?=\n\n-{{5,}}\n|\n\nProvide your complete response|\Z)",
        received.body["messages"][1]["content"],
        re.S | re.M,
    )
    return found and found[1].strip()


def observed(received):
    return [message["content"] for message in received.body["messages"] if message["role"] == "tool"]


def delegate(received):
    (tool,) = (tool["function"] for tool in received.body["tools"] if tool["function"]["name"] == "delegate")
    return calls(
        ("delegate", {"coworker": tool["parameters"]["properties"]["coworker"]["enum"][0], "instructions": ""})
    )


def scored(received, score_of):
    """A score for each name in the reply's schema. `score_of` gets the candidate's text, or the criterion's name."""
    names = received.schema["properties"]
    return {name: {"reason": f"About {name}.", "score": score_of(section(received, name) or name)} for name in names}


def planned(action, needs=(), reads=()):
    return {"action": action, "expected_result": f"A figure for {action}", "needs": [*needs], "reads": [*reads]}


def thought(text, answer=None, state=None):
    return {"thought": text, "state": state or f"at {text}", "answer": answer}


USUAL = {
    "manage": delegate,
    "plan": lambda received: {"steps": [planned("count"), planned("compare", [1])]},
    "step": lambda received: {"result": f"did {section(received, 'Your step').splitlines()[0]}", "achieved": True},
    "propose": lambda received: {
        "thoughts": [thought("end", "THE ANSWER")] if section(received, "The path so far") else [thought("begin")]
    },
    "score": lambda received: scored(received, lambda text: 0.95),
    "evaluate": lambda received: scored(received, lambda name: 1),
    "reflect": lambda received: {"reflection": "I left out the price.", "lesson": "Always state the price."},
    "guardrail": lambda received: {"passes": True, "why": ""},
    "answer": lambda received: "THE ANSWER",
}


def thinker(**turns):
    """A `respond` that does every turn well, except the kinds of turn that are given."""
    return lambda received: (USUAL | turns)[kind(received)](received)
