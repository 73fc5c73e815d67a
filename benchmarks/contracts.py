"""One question put to each of many short contracts, beside stock CrewAI with a task for each.

python benchmarks/contracts.py [beside_stock] [ten_times] [query] [--contracts 200] [--repeats 5]

`query` puts one question to a ledger of 100 rows for each contract. The provider is simulated, and answers from the
request alone. A run whose answers are not all there and right ends the benchmark.
"""

import argparse
import json
import random
import re
from datetime import date, datetime, timedelta
from functools import partial
from itertools import product
from statistics import median

from rig import COPYDESK, STOCK, in_turn, measure, paced, parse_arguments, row, scratch, spread, staggered, write_crew
from support.fake_roles import cast, is_supported, paraphrase, reviewer
from support.office_folder import plan
from support.prompts import context, lines

QUESTION = "When does each supplier's contract end?"
STAGGER = 8  # seconds between the starts of stock's runs, so that no two load CrewAI at once
NAMES = "Alder Birch Cedar Dale Elm Fern Glen Heath Ivy Kings Lark Moor North Oak Pine Reed Stone Thorn Vale West"
ENDINGS = "bridge brook bury croft field ford gate haven ridge wood"
TRADES = "Catering Cleaning Freight Laundry Lifts Packaging Printing Roofing Security Software"
TERMS = [
    "This Agreement ends on {ends}, unless it is terminated earlier under this clause.",
    "Unless the parties agree otherwise in writing, this Agreement expires on {ends}.",
    "The Supplier shall provide the Services until {ends}, when this Agreement comes to an end.",
]
CLAUSES = {
    "Services": "The Supplier shall provide the services described in its proposal at the Customer's {few} sites, with "
    "reasonable care and skill. It shall use suitably trained staff, and comply with the Customer's site rules.",
    "Fees": "The Customer shall pay a fee of ${fee:,} a year, in equal monthly instalments. Each invoice is payable "
    "within {days} days of receipt. Late payments bear interest at {few}% a year above the base rate.",
    "Price review": "The fee is fixed until {review}. After that date the Supplier may raise it once a year, by no "
    "more than the rise in consumer prices, on {days} days' written notice.",
    "Termination": "Either party may terminate this Agreement by written notice if the other commits a material breach "
    "and fails to remedy it within {days} days, or becomes insolvent. Termination does not affect accrued rights.",
    "Liability": "Neither party is liable for indirect loss or loss of profit. The Supplier's total liability in any "
    "year is limited to {few} times the annual fee. Nothing limits liability for death, personal injury or fraud.",
    "Insurance": "The Supplier shall keep public liability insurance of at least ${few} million with a reputable "
    "insurer, and shall show the certificate on request.",
    "Confidentiality": "Each party shall keep the other's confidential information secret, and use it only to perform "
    "this Agreement. This duty continues for {few} years after termination.",
    "Assignment": "The Supplier may not assign or subcontract any of its obligations without the Customer's prior "
    "written consent, which shall not be unreasonably withheld.",
    "Force majeure": "Neither party is in breach because of a delay caused by events beyond its reasonable control. If "
    "the delay lasts more than {days} days, the other party may terminate by notice.",
    "Notices": "A notice must be in writing, and delivered by hand or by registered post to the other party's "
    "registered office. It is treated as received {few} working days after posting.",
    "General": "This Agreement is the entire agreement between the parties, and may be varied only in writing signed "
    "by both. It is governed by the law of the State of New York, whose courts have exclusive jurisdiction.",
}
SUPPLIER = re.compile(r"and ([\w ]+ Ltd) \(the Supplier\)")
END = re.compile(r"(?:ends on|expires on|Services until) (\d+ \w+ \d{4})")


def write_contracts(count):
    """A folder of contracts of about 400 words, each with three dates, and by each file's stem its right answer."""
    rng, folder, answers = random.Random(count), scratch(), {}
    firms = [
        f"{name}{ending} {trade} Ltd" for name, ending, trade in product(*map(str.split, (NAMES, ENDINGS, TRADES)))
    ]
    for number, firm in enumerate(rng.sample(firms, count), 1):
        signed = date(2024, 1, 1) + timedelta(rng.randrange(900))
        review, ends = signed + timedelta(rng.randrange(180, 360)), signed + timedelta(rng.randrange(400, 1800))
        facts = {"review": spell(review), "ends": spell(ends), "fee": 500 * rng.randrange(10, 400)}
        clauses = list(CLAUSES.items())
        clauses.insert(rng.randrange(6), ("Term", rng.choice(TERMS)))
        parts = [
            "# Services agreement",
            f"This Agreement is made on {spell(signed)} between Harbour Hotels Inc (the Customer) and {firm} (the "
            "Supplier).",
            *(
                f"## {at}. {heading}\n\n{text.format(**facts, few=rng.randint(2, 6), days=15 * rng.randint(1, 6))}"
                for at, (heading, text) in enumerate(clauses, 1)
            ),
        ]
        (folder / f"contract-{number:04}.md").write_text("\n\n".join(parts), encoding="utf-8")
        answers[f"contract-{number:04}"] = [firm, ends.isoformat()]
    return folder, answers


def spell(day):
    return f"{day.day} {day:%B %Y}"


def read_date(text):
    return datetime.strptime(END.search(text)[1], "%d %B %Y").date().isoformat()


def planner(received):
    columns = [
        {"name": "Supplier", "question": "Who is the supplier?", "type": "text"},
        {"name": "Ends", "question": "On what date does the contract end?", "type": "date"},
    ]
    section = {"heading": "End dates", "question": QUESTION, "files": [], "method": "each"}
    section |= {"queries": ["term ends expires", "supplier"], "columns": columns}
    return {"language": "English", "title": "End dates of the suppliers' contracts", "sections": [section]}


def extractor(received):
    rows = {}
    for key, text in zip(received.schema["properties"]["rows"]["required"], context(received, "doc"), strict=True):
        party, term = (re.search(rf"\[(\d+)\] (.*{wanted.pattern}.*)", text) for wanted in (SUPPLIER, END))
        rows[key] = {"q1": f"{party[3]} [{party[1]}]", "q2": f"{read_date(term[2])} [{term[1]}]"}
    return {"rows": rows, "amends": []}


def selector(received):
    selection = {"conditions": [], "group_by": "0", "sort_by": "2", "descending": False, "first": 0, "list_rows": True}
    return {"corrections": [], "leave_out": [], "selections": [selection], "picks": [], "missing": []}


def writer(received):
    """Gives the count and the range of the dates, with every key that a strict schema asks for."""
    shown = lines(received).items()
    counts = [paraphrase(id, line) for id, line in shown if line.startswith(("Documents that match", "Ends: "))]
    id, line = next((id, line) for id, line in shown if END.search(line))
    reply = {"sentences": counts, "tables": [], "conflicts": [], "chart_of_printed_rows": None}
    return reply | {"spare": {"cites": [id], "text": line, "right": "Agreement", "wrong": "Supplier"}}


def is_borne_out(text, cited):
    """A row passes if its lines give its supplier and its date."""
    if not (values := re.fullmatch(r"\S+ — Supplier: (.*); Ends: (\S+)", text)):
        return is_supported(text, cited)
    suppliers, ends = SUPPLIER.findall(" ".join(cited)), [read_date(line) for line in cited if END.search(line)]
    return (suppliers, ends) == ([values[1]], [values[2]])


def review(received):
    return reviewer(received, is_borne_out)


def answer_task(received):
    return f"The contract with {SUPPLIER.search(received.text)[1]} ends on {read_date(received.text)}."


def run_copydesk(folder, answers, pace=paced):
    home = scratch()
    respond = cast(planner=planner, extractor=extractor, selector=selector, writer=writer, reviewer=review)
    # Ten times the contracts cost more than the default limit allows.
    command = [*COPYDESK, "--topic", QUESTION, "--knowledge", folder, "--output", "out", "--max-cost", 20]
    measured = measure(command, pace(respond), home)
    report = json.loads((home / "out/run.json").read_bytes())["report"]
    rows = [row for section in report["sections"] for table in section["tables"] for row in table["rows"]]
    reviewed = {row["label"]: [c["text"] for c in row["cells"] if c and c["state"] == "supported"] for row in rows}
    check("Copydesk", reviewed, answers)
    return measured


def run_stock(folder, answers, *flags):
    """A task for each contract, with no context."""
    home, task = scratch(), {"context": [], "expected_output": "One sentence, with the supplier and the date."}
    tasks = {
        name: task
        | {"description": f"When does this supplier's contract end?\n\n{(folder / f'{name}.md').read_text('utf-8')}"}
        | {"output_file": f"{name}.txt"}
        for name in answers
    }
    measured = measure([*STOCK, write_crew(tasks), *flags], paced(answer_task), home)
    given = {path.stem: re.search("with (.*) ends on (.*).", path.read_text("utf-8")) for path in home.glob("*.txt")}
    check("Stock CrewAI", {name: list(found.groups()) for name, found in given.items() if found}, answers)
    return measured


def check(who, given, answers):
    if wrong := [name for name in answers if given.get(name) != answers[name]]:
        raise SystemExit(f"{who} has no right answer for {len(wrong)} contracts, such as {wrong[0]}.")


def show(name, runs, baseline):
    seconds = [run.seconds for run in runs]
    speed = median(run.seconds for run in baseline) / median(seconds)
    counts = (runs[0].calls, runs[0].prompt_tokens, runs[0].output_tokens)
    row(name, spread(seconds, "s", 1), f"{speed:.1f}", *(f"{count:,}" for count in counts))


def beside_stock(count, repeats):
    contracts = write_contracts(count)
    others = partial(in_turn, repeats, partial(run_copydesk, *contracts), partial(run_stock, *contracts, "--barriers"))
    *stock, (ours, at_once) = staggered([*[partial(run_stock, *contracts)] * repeats, others], STAGGER)
    row(f"{count:,} contracts", "Whole process", "Times as fast", "Calls", "Prompt tokens", "Output tokens")
    row(*["---"] * 6)
    show("Stock CrewAI, a task for each", stock, stock)
    show("Stock CrewAI, all at once with `async_execution`", at_once, stock)
    show("Copydesk, with every row cited and reviewed", ours, stock)


def show_growth(what, size, repeats, prepare):
    """At the size and ten times it, with a provider that answers at once, so that the time is Copydesk's own."""
    row(what, "Whole process", "Peak memory", "Calls", "Prompt tokens")
    row(*["---"] * 5)
    sizes = (size, 10 * size)
    for count, runs in zip(sizes, in_turn(repeats, *map(prepare, sizes)), strict=True):
        seconds, memory = spread((r.seconds for r in runs), "s", 1), spread((r.megabytes for r in runs), "MB", 0)
        row(f"{count:,}", seconds, memory, runs[0].calls, f"{runs[0].prompt_tokens:,}")


def ten_times(count, repeats):
    def prepare(size):
        return partial(run_copydesk, *write_contracts(size), pace=lambda respond: respond)

    show_growth("Contracts", count, repeats, prepare)


def query(count, repeats):
    def prepare(size):
        rng, folder = random.Random(size), scratch()
        sales = [(rng.choice(TRADES.split()), rng.randrange(10**4)) for _ in range(size)]
        rows = (
            f'{n},{trade},{rng.randint(13, 28)}/{n % 12 + 1}/2026,"${paid:,}"' for n, (trade, paid) in enumerate(sales)
        )
        (folder / "ledger.csv").write_text("\n".join(["Invoice,Trade,Day,Amount", *rows]), encoding="utf-8")
        return partial(run_query, folder, sum(amount for trade, amount in sales if trade == "Freight"))

    show_growth("Rows queried", 100 * count, repeats, prepare)


def run_query(folder, total):
    home, request = scratch(), {"kind": "sql", "text": "SELECT SUM(Amount) FROM ledger WHERE Trade = 'Freight'"}
    respond = cast(planner=plan(method="query"), researcher=lambda received: {"picks": [], "requests": [request]})
    command = [*COPYDESK, "--topic", "What did we pay for freight?", "--knowledge", folder, "--output", "out"]
    measured = measure(command, respond, home)
    if f"SUM(Amount): {total} " not in (home / "out/report.md").read_text("utf-8"):
        raise SystemExit(f"The report lacks the right total, {total}.")
    return measured


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--contracts", type=int, default=200, help="there are names for 2,000")
    given = parse_arguments(__doc__, [beside_stock, ten_times, query], parser)
    for case in given.cases:
        case(given.contracts, given.repeats)
