"""Questions with published answers, put to the default crew over one folder of documents.

    python benchmarks/questions.py --data DIR --model NAME [--rename] [--every N] [--judge NAME]

DIR holds pdfs/ and questions.jsonl (question, answer, file, pages), as FinanceBench's open sample gives them.
`--rename` first copies the files to names such as scan0042.pdf. Each report is saved in --output beside its published
answer. With `--judge`, that model compares the two; without it, read them.
"""

import argparse
import json
import random
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from rig import count_round_trips

import copydesk
from copydesk.runs.events import ModelCalled
from copydesk.runs.folder import open_journal

JUDGE = """Question: {question}

Published answer: {answer}

Report: {report}

Does the report give the published answer, allowing for rounding and wording? Reply with one word: right; wrong; or
open, if it says that it could not find what was needed."""


def rename(folder: Path, copy: Path) -> dict[str, str]:
    files = sorted(folder.iterdir())
    random.Random(0).shuffle(files)
    names = {file.name: f"scan{number:04}{file.suffix}" for number, file in enumerate(files, 1)}
    copy.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy2(file, copy / names[file.name])
    return names


def ask(options: argparse.Namespace, folder: Path, names: dict[str, str], row: dict) -> dict:
    run_dir = options.output / str(row["id"])
    try:
        if run_dir.exists():
            result = copydesk.resume(run_dir)
        else:
            given = {"knowledge": folder, "model": options.model, "config": options.config, "output": run_dir}
            result = copydesk.run(row["question"], **given)
    except copydesk.CopydeskError as error:
        return row | {"report": f"Failed: {error}", "verdict": "failed"}
    with open_journal(run_dir) as journal:
        calls = journal.events(ModelCalled)
    cited = {(citation.file, citation.place.page) for citation in result.report.citations}
    file = names.get(row["file"], row["file"])
    return row | {
        "report": result.text.partition("\n## How this was checked")[0].partition("\n\n")[2],
        "calls": len(calls),
        "round trips": count_round_trips((call.started, call.started + call.seconds) for call in calls),
        "prompt tokens": result.usage["prompt_tokens"],
        "output tokens": result.usage["completion_tokens"],
        "cites the file": file in {name for name, _ in cited},
        "cites every evidence page": all((file, page) in cited for page in row["pages"]),
    }


def judge(model: str, row: dict) -> dict:
    import litellm

    reply = litellm.completion(model, [{"role": "user", "content": JUDGE.format(**row)}])
    return {"verdict": reply.choices[0].message.content.strip(" .\n").lower()} | row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--judge")
    parser.add_argument("--config", type=Path, help="a crew other than the default one")
    parser.add_argument("--output", type=Path, default=Path("runs/questions"), help="what is there is resumed")
    parser.add_argument("--rename", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    parser.add_argument("--start", type=int, default=0, help="from this one, counted from 0")
    parser.add_argument("--at-once", type=int, default=8)
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "questions.jsonl").read_text("utf-8").splitlines()]
    folder, names = options.data / "pdfs", {}
    if options.rename:
        names, folder = rename(folder, options.output / "documents"), options.output / "documents"
    copydesk.Library(folder)
    with ThreadPoolExecutor(options.at_once) as pool:
        results = list(pool.map(partial(ask, options, folder, names), rows[options.start :: options.every]))
        results = list(pool.map(partial(judge, options.judge), results)) if options.judge else results
    answers = options.output / f"answers-{options.start}.jsonl"
    answers.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in results), "utf-8")
    done = [row for row in results if "calls" in row]
    print(f"{len(done)} of {len(results)} runs finished. The reports are in {answers}")
    for name in ("calls", "round trips", "prompt tokens", "output tokens") if done else ():
        values = [row[name] for row in done]
        print(f"{name}: median {statistics.median(values):,.0f}, from {min(values):,} to {max(values):,}")
    for name in ("cites the file", "cites every evidence page"):
        print(f"{name}: {sum(row[name] for row in done)}")
    for verdict in sorted({row["verdict"] for row in results if "verdict" in row}):
        print(f"{verdict}: {sum(row.get('verdict') == verdict for row in results)}")


if __name__ == "__main__":
    main()
