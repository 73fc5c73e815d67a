"""Accuracy, time, calls and cost of each strategy, and of none, with any model.

    python benchmarks/strategies.py --data DIR --model NAME [--items N]

DIR holds game24/puzzles.jsonl (Tree of Thoughts, Yao et al.) and hotpotqa_100/{corpus,questions}.jsonl (HotpotQA).
Every strategy has the same task and tools. Reflexion judges itself and is never shown the right answer.
"""

import argparse
import json
import os
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import copydesk
from copydesk.agents.tools.calculator import evaluate
from copydesk.errors import CopydeskError, LimitReached, TaskFailed
from copydesk.runs.folder import read_summary
from copydesk.strategies import STRATEGIES

AGENT = {"role": "Problem solver", "goal": "Give the right answer", "backstory": "You check your work."}
GAME24 = {
    "description": "Use each of the numbers {problem} exactly once, with + - * / and brackets, to make 24.",
    "expected_output": "A last line of the form `Answer: EXPRESSION = 24`.",
    "tools": ["calculator"],
}
HOTPOTQA = {
    "description": "Answer from the documents: {problem}",
    "expected_output": "A last line of the form `Answer: WORDS`, with as few words as will do.",
    "tools": ["search_documents"],
}


@dataclass(frozen=True)
class Problem:
    text: str
    is_right: Callable[[str], bool]


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def answer_in(reply: str) -> str:
    reply = reply.rpartition("\n\n---\n\n1. ")[0] or reply  # a tree of thoughts adds its path
    return re.split(r"(?i)answer\**:", reply)[-1].strip(" \n*`").partition("\n")[0].strip(" *`.")


def makes_24(numbers: str, reply: str) -> bool:
    expression = answer_in(reply).partition("=")[0].replace("×", "*").replace("÷", "/")
    if not re.fullmatch(r"(?:[\d +/()-]|\*(?!\*))+", expression):
        return False
    try:
        return sorted(re.findall(r"\d+", expression)) == sorted(numbers.split()) and evaluate(expression) == 24
    except ValueError:
        return False


def matches(answers: list[str], reply: str) -> bool:
    """Exact match, without case, punctuation or articles."""

    def words(text: str) -> list[str]:
        return [word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the")]

    return words(answer_in(reply)) in map(words, answers)


def write_crew(folder: Path, task: dict[str, Any], agent: dict[str, Any] = AGENT) -> Path:
    folder.mkdir()
    (folder / "agents.yaml").write_text(json.dumps({"solver": agent}))
    (folder / "tasks.yaml").write_text(json.dumps({"solve": task | {"agent": "solver"}}))
    return folder


def problems_of(name: str, data: Path, knowledge: Path) -> list[Problem]:
    knowledge.mkdir(exist_ok=True)
    if name == "game24":
        puzzles = [row["numbers"] for row in read_lines(data / "game24/puzzles.jsonl") if row["paper_test"]]
        return [Problem(numbers, partial(makes_24, numbers)) for numbers in puzzles]
    for row in read_lines(data / "hotpotqa_100/corpus.jsonl"):
        (knowledge / f"{row['id']}.md").write_text(f"# {row['title']}\n\n{row['text']}\n", encoding="utf-8")
    copydesk.Library(knowledge)  # indexed now, outside the timings
    questions = read_lines(data / "hotpotqa_100/questions.jsonl")
    return [Problem(row["question"], partial(matches, row["answers"])) for row in questions]


def measure(config: Path, problems: list[Problem], **options: Any) -> str:
    """A run that gives up, or reaches a limit, counts as wrong, and what it spent counts too."""
    right, stopped, usages, began = 0, 0, [], time.perf_counter()
    for number, problem in enumerate(problems):
        run_dir = config / f"run{number}"
        try:
            result = copydesk.run(config=config, output=run_dir, inputs={"problem": problem.text}, **options)
            right += problem.is_right(result.text)
        except (TaskFailed, LimitReached):
            stopped += 1
        usages.append((read_summary(run_dir) or {})["usage"])
    seconds, count = time.perf_counter() - began, len(problems)
    calls = sum(usage["calls"] for usage in usages)
    tokens = sum(usage["prompt_tokens"] + usage["completion_tokens"] for usage in usages)
    costs = [usage["cost_usd"] for usage in usages]
    cost = "unknown" if None in costs else f"${sum(map(Decimal, costs)) / count:.4f}"
    return f"{right}/{count} | {stopped} | {seconds / count:.1f} | {calls / count:.1f} | {tokens / count:,.0f} | {cost}"


def main(argv: list[str] | None = None) -> None:
    tasks, names = {"game24": GAME24, "hotpotqa": HOTPOTQA}, ["none", *STRATEGIES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", required=True, help="A LiteLLM name, or `embedded`.")
    parser.add_argument("--items", type=int, choices=range(1, 101), default=100, metavar="N", help="Of each set.")
    parser.add_argument("--sets", nargs="+", choices=tasks, default=[*tasks])
    parser.add_argument("--strategies", nargs="+", choices=names, default=names)
    parser.add_argument("--timeout", type=float, help="Seconds for one item.")
    parser.add_argument("--reply-tokens", type=int, help="The output limit of one reply.")
    args = parser.parse_args(argv)

    print(f"Model: {args.model}. Seconds, calls, tokens and cost are for one item, on average.\n")
    print("| Set | Strategy | Right | Stopped | Seconds | Calls | Tokens | Cost |\n" + "|---" * 8 + "|")
    agent = AGENT | ({"max_tokens": args.reply_tokens} if args.reply_tokens else {})
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["COPYDESK_DATA"] = scratch  # lessons start empty, and are not kept
        knowledge = Path(scratch, "knowledge")
        for name in args.sets:
            problems = problems_of(name, args.data, knowledge)[: args.items]
            for strategy in args.strategies:
                task = tasks[name] | ({} if strategy == "none" else {"strategy": strategy})
                config = write_crew(Path(scratch, f"{name}-{strategy}"), task, agent)
                row = measure(config, problems, model=args.model, knowledge=knowledge, timeout=args.timeout)
                print(f"| {name} | {strategy} | {row} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (CopydeskError, OSError) as error:
        raise SystemExit(str(error)) from None
