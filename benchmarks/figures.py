"""Scores code's figure check on people's calculations over real tables. No model is called.

    python benchmarks/figures.py --data DIR [--sentences FILE] [--show]

DIR holds tatqa/dev.json. Each arithmetic answer becomes a sentence that cites the whole table and its paragraphs, with
the annotator's derivation as its working. It is checked as it is, and with its result moved by 3% to 30%. The check
was tuned on the even-numbered tables. FILE has one JSON object a line: sentence, evidence, calculation and true.
"""

import argparse
import json
import random
from decimal import Decimal
from pathlib import Path

import copydesk


def find_fault(sentence, evidence, calculation):
    if hasattr(copydesk, "check_claim"):
        return copydesk.check_claim(sentence, evidence, calculation)
    from copydesk.report.figures import unsupported_figures  # all that 0.1.0 has, for a comparison

    return ", ".join(unsupported_figures(sentence, evidence, calculation))


def rows_of(table):
    """The rows as "Header: value; Header: value". The header ends at the first row with a label and a digit."""
    labelled = (n for n, row in enumerate(table) if n and row[0] and any(map(str.isdigit, "".join(row[1:]))))
    depth = next(labelled, 1)
    headers = [" ".join(filter(None, column)) for column in zip(*table[:depth], strict=True)]
    cells = ([(header, cell) for header, cell in zip(headers, row, strict=True) if cell] for row in table[depth:])
    return ["; ".join(f"{header}: {cell}" if header else cell for header, cell in row) for row in cells]


def say(answer, scale):
    return f"The result is {answer:,f}{'%' if scale == 'percent' else ' ' + scale}".strip() + "."


def alter(answer, rng):
    """The answer moved by 3% to 30%, and by at least two in its last place."""
    place = Decimal(1).scaleb(answer.as_tuple().exponent)
    move = max(2 * place, (abs(answer) * Decimal(rng.uniform(0.03, 0.3))).quantize(place))
    return answer + move * (rng.choice((1, -1)) if move < abs(answer) else -1 if answer < 0 else 1)


def score_tables(tables, show):
    rng, total, true, altered = random.Random(0), 0, 0, 0
    for table in tables:
        evidence = [
            *rows_of(table["table"]),
            *(each if isinstance(each, str) else each["text"] for each in table["paragraphs"]),
        ]
        for question in (each for each in table["questions"] if each["answer_type"] == "arithmetic"):
            answer, scale, working = Decimal(str(question["answer"])), question["scale"], question["derivation"]
            right, wrong = say(answer, scale), say(alter(answer, rng), scale)
            fault, caught = find_fault(right, evidence, working), find_fault(wrong, evidence, working)
            total, true, altered = total + 1, true + (not fault), altered + (not caught)
            if show and (fault or not caught):
                print(f"rejected: {right} {fault}" if fault else f"passed: {wrong}", f"[{working}]")
    return f"{total} | {true} ({true / total:.1%}) | {altered} ({altered / total:.1%})"


def score_sentences(path, show):
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    faults = [find_fault(case["sentence"], case["evidence"], case["calculation"]) for case in cases]
    for truth in (True, False):
        found = [(case, fault) for case, fault in zip(cases, faults, strict=True) if case["true"] == truth]
        print(f"{truth} sentences: {sum(bool(fault) for _, fault in found)} of {len(found)} rejected by code")
        for case, fault in found:
            if show and bool(fault) == truth:
                print(" ", case["sentence"], fault)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sentences", type=Path)
    parser.add_argument("--show", action="store_true", help="print the misses, but for those of the held-out tables")
    given = parser.parse_args()
    tables = json.loads((given.data / "tatqa/dev.json").read_bytes())
    tuning, held_out = score_tables(tables[::2], given.show), score_tables(tables[1::2], show=False)
    print("| Tables | Calculations | True, and pass | Altered, and pass |\n| --- | --- | --- | --- |")
    print(f"| Tuning | {tuning} |\n| Held out | {held_out} |")
    if given.sentences:
        score_sentences(given.sentences, given.show)


if __name__ == "__main__":
    main()
