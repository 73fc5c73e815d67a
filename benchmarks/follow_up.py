"""A follow-up beside a new run of the same question, and a revision beside the run that it revises.

python benchmarks/follow_up.py [round_trips] [seconds] [revision] [--repeats 5]

The provider is simulated. It is told what each follow-up means in full, and takes all else from the request. A report
that lacks the right answer ends the benchmark.
"""

import json
import random
from dataclasses import dataclass
from functools import cache, partial

from rig import COPYDESK, ROOT, in_turn, measure, paced, parse_arguments, prose, row, scratch, spread
from support.fake_follow_up import editor, follow_up_cast, rewording_writer
from support.fake_roles import HEADINGS, paraphrase, writer
from support.prompts import context, lines

FIRMS = [f"{name}{ending}" for name in ("Ash", "Bex", "Clay", "Dun", "Ever") for ending in ("by", "don", "ley", "ton")]
QUICKLY = partial(paced, seconds=lambda received: 0.1)  # long enough to tell which calls wait for which


@dataclass(frozen=True)
class Question:
    in_full: str
    answer: str  # words of the line that gives it
    file: str
    queries: tuple[str, ...] = ()
    sql: str = ""


def about_revenue(firm):
    return Question(f"What was {firm}'s revenue?", f"{firm} had revenue of", f"{firm}.md", ("had revenue of",))


def about_orders(firm):
    sql = f"SELECT Firm, SUM(Amount) FROM orders WHERE Firm = '{firm}' GROUP BY 1"
    return Question(f"How much did {firm} order?", f"Firm: {firm}; SUM", "orders.csv", sql=sql)


PROFIT = Question("What was Ashby's profit?", "Ashby made a profit", "Ashby.md", ("made a profit",))
CASES = {  # the first question, the follow-up, and what that means
    "The earlier passages answer it": (about_revenue("Ashby"), "And its profit?", PROFIT),
    "A further search": (about_revenue("Ashby"), "And its rival?", about_revenue("Everton")),
    "A further query": (about_orders("Ashby"), "And its rival?", about_orders("Everton")),
}


@cache
def write_folder():
    """A report of about 7,000 words for each firm, and a table of orders."""
    rng, folder = random.Random(0), scratch()
    for firm in FIRMS:
        revenue, profit = rng.randint(400, 800), rng.randint(30, 60)
        parts = [
            f"# Annual report of {firm}",
            f"## Results\n\n{firm} had revenue of ${revenue} million. {firm} made a profit of ${profit} million.",
            f"## Trading\n\n{prose(10_000, firm)}",
        ]
        (folder / f"{firm}.md").write_text("\n\n".join(parts), encoding="utf-8")
    orders = (f"{number},{rng.choice(FIRMS)},{rng.randint(10, 999)}" for number in range(2000))
    (folder / "orders.csv").write_text("\n".join(["Order,Firm,Amount", *orders]), encoding="utf-8")
    return folder


def play(question):
    """Each role looks for the answer in the lines that it is shown. The planner of `ask` looks on only if it must."""
    section = {"heading": "Answer", "question": question.in_full, "files": [question.file]}
    section |= {"method": "query" if question.sql else "search", "queries": list(question.queries)}

    def find(received):
        return [id for id, line in lines(received).items() if question.answer in line][:1]

    def asker(received):
        reply = {"language": "en", "question": question.in_full, "picks": find(received), "title": "", "words": 60}
        if question.sql and "sql" in received.schema["properties"]:
            return reply | {"sections": [], "sql": [question.sql]}
        return reply | {"sections": [] if reply["picks"] else [section]}

    def researcher(received):
        return {"picks": find(received), "requests": [{"kind": "sql", "text": question.sql}] if question.sql else []}

    def write(received):
        return {"sentences": [paraphrase(id, lines(received)[id]) for id in find(received)]}

    planner = {"language": "English", "title": "", "sections": [section]}
    return follow_up_cast(planner=lambda received: planner, asker=asker, researcher=researcher, writer=write)


def answer(question, home, pace, *arguments):
    """Runs a command, and gives its measures and its folder. All runs in one `home` share an index."""
    out = scratch() / "out"
    measured = measure([*COPYDESK, *arguments, "--output", out], pace(play(question)), home)
    (section,) = json.loads((out / "run.json").read_bytes())["report"]["sections"]
    if not any(question.answer in each["text"] and each["state"] == "supported" for each in section["sentences"]):
        raise SystemExit(f"No reviewed sentence answers: {question.in_full}")
    return measured, out


def compare(name, pace, repeats):
    """The measures of new runs, and of follow-ups."""
    (first, request, meant), home = CASES[name], scratch()
    run = ["--knowledge", write_folder(), "--topic"]
    _, earlier = answer(first, home, QUICKLY, *run, first.in_full)
    anew = partial(answer, meant, home, pace, *run, meant.in_full)
    results = in_turn(repeats, anew, partial(answer, meant, home, pace, "ask", earlier, request))
    return [[measured for measured, _ in each] for each in results]


def round_trips(repeats):
    """These are counts, so one run of each will do."""
    row("The follow-up needs", "Round trips: a new run", "`ask`", "Prompt tokens: a new run", "`ask`")
    row(*["---"] * 5)
    for name in CASES:
        (new,), (asked,) = compare(name, QUICKLY, 1)
        row(name, new.round_trips, asked.round_trips, f"{new.prompt_tokens:,}", f"{asked.prompt_tokens:,}")


def seconds(repeats):
    row("A further search", "Whole process", "From the first request to the last reply")
    row(*["---"] * 3)
    for name, runs in zip(("A new run", "`ask`"), compare("A further search", paced, repeats), strict=True):
        row(name, spread((run.seconds for run in runs), "s", 1), spread((run.span for run in runs), "s", 1))


def revision(repeats):
    """Halves one section of the sample's report, with every remaining sentence reworded. These too are counts."""

    def researcher(received):  # each section has its own share of the lines
        number = [heading for heading, _ in HEADINGS].index(context(received, "plan")[0].partition("\n")[0])
        return {"picks": [id for id, line in lines(received).items() if line.endswith(".")][number::4][:10]}

    halve = editor({HEADINGS[1][0]: {"action": "rewrite", "change": "Halve it.", "words": 0.5}})
    row("First run", "Its tokens and cost", "The revision's", "Calls", "Share of the cost")
    row(*["---"] * 5)
    for words in (600, 800):
        home = scratch()
        command = [*COPYDESK, "--knowledge", ROOT / "knowledge", "--words", words, "--output", "first"]
        first = measure(command, follow_up_cast(researcher=researcher, writer=writer), home)
        command = [*COPYDESK, "revise", "first", "Halve the section on problems", "--output", "second"]
        second = measure(command, follow_up_cast(editor=halve, writer=rewording_writer), home)
        saved = [json.loads((home / name / "run.json").read_bytes()) for name in ("first", "second")]
        if not saved[1]["changes"]:
            raise SystemExit("The revision changed nothing.")
        before, after = (float(each["usage"]["cost_usd"]) for each in saved)
        spent = f"{first.tokens:,}; ${before:.3f}", f"{second.tokens:,}; ${after:.3f}"
        row(f"{words} words", *spent, f"{second.calls} after {first.calls}", f"{after / before:.0%}")


if __name__ == "__main__":
    given = parse_arguments(__doc__, [round_trips, seconds, revision])
    for case in given.cases:
        case(given.repeats)
