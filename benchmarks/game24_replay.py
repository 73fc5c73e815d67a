"""GPT-4's recorded proposals and scores for the Game of 24, replayed through `tree_of_thoughts` at width 5.

    python benchmarks/game24_replay.py --data DIR

DIR holds game24/gpt4_tot_log.jsonl, from the Tree of Thoughts authors (Yao et al.). Each puzzle is a whole run against
the fake provider, which answers from the log. This measures the search, not a model or a prompt.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import copydesk
from copydesk.runs.journal import Event

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from strategies import GAME24, makes_24, read_lines, write_crew
from support.fake_provider import FakeProvider, Received
from support.fake_strategies import kind, scored, section, thought

TOP_VALUE = 60  # three votes of "sure"
SEARCH = {"name": "tree_of_thoughts", "width": 5, "depth": 4, "proposals": 50}


class Recording:
    """One puzzle of the log, as a provider's replies."""

    def __init__(self, puzzle: dict[str, Any]) -> None:
        self.next_thoughts: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.values: dict[tuple[str, ...], float] = {}
        self.unrecorded = 0
        for level in puzzle["steps"]:
            for text, value in zip(level["new_ys"], level["values"], strict=True):
                path = tuple(line.strip() or "(blank)" for line in text.splitlines())
                self.next_thoughts[path[:-1]].append(path[-1])
                self.values.setdefault(path, value / TOP_VALUE)  # the log gives a repeat 0

    def __call__(self, received: Received) -> Any:
        if kind(received) == "score":
            return scored(received, lambda candidate: self.values.get(path_in(candidate), 0))
        if kind(received) != "propose":
            return "No solution was found."
        path = path_in(section(received, "The path so far") or "")
        self.unrecorded += path not in self.next_thoughts
        return {"thoughts": [proposal(line, len(path) + 1) for line in self.next_thoughts.get(path, ["(unrecorded)"])]}


def path_in(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"^\d\. (.*)", text, re.MULTILINE))


def proposal(line: str, level: int) -> dict[str, Any]:
    answer = line if line.lower().startswith("answer") else None
    return dict(thought(line, answer, f"step {level}: {line.rpartition('left: ')[2].rstrip(')')}"))


def replay(puzzle: dict[str, Any], provider: FakeProvider, config: Path) -> dict[str, int]:
    provider.respond = recording = Recording(puzzle)
    events: list[Event] = []
    result = copydesk.run(
        config=config,
        output=config / f"run{puzzle['idx']}",
        inputs={"problem": puzzle["numbers"]},
        model="openai/gpt-4.1",
        concurrency=32,
        hooks=copydesk.Hooks(on_event=events.append),
    )
    final_five = [event.data["best"] for event in events if event.kind == "thought"][-1]
    solved = any(makes_24(puzzle["numbers"], path[-1]) for path in final_five)
    calls = [event.step for event in events if event.kind == "call"]
    return {
        "with a solution among the final five": solved,
        "with one in the authors' log": any(puzzle["correct"]),
        "on which the two differ": solved != any(puzzle["correct"]),
        "whose returned answer is right": makes_24(puzzle["numbers"], result.text),
        "calls": len(calls),
        # "propose 2.1" to "propose 2.5" go out together.
        "round trips": len({step.partition(".")[0] for step in calls}),
        "thoughts in the log": sum(len(level["values"]) for level in puzzle["steps"]),
        "states scored": sum(len(each.schema["properties"]) for each in provider.requests if kind(each) == "score"),
        "paths taken that the log does not continue": recording.unrecorded,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--items", type=int, default=100)
    args = parser.parse_args()
    puzzles = read_lines(args.data / "game24/gpt4_tot_log.jsonl")[: args.items]
    totals: Counter[str] = Counter()
    with FakeProvider() as provider, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(OPENAI_BASE_URL=provider.url, OPENAI_API_BASE=provider.url, OPENAI_API_KEY="replay")
        config = write_crew(Path(scratch, "crew"), GAME24 | {"strategy": SEARCH, "tools": []})
        for puzzle in puzzles:
            provider.requests.clear()
            totals.update(replay(puzzle, provider, config))
    print(f"{len(puzzles):6} puzzles")
    for name, total in totals.items():
        print(f"{int(total):6} {name}")


if __name__ == "__main__":
    main()
