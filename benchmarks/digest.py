"""How often the digest's ranking finds the answer, and how often it rightly finds none, on XQuAD.

    python benchmarks/digest.py --data FOLDER [--choose N]

FOLDER holds corpus.jsonl (id, title, text) and questions.jsonl (question, answers, passage_ids). Every other article
is saved as a file, and the questions on the rest are the off-topic ones. The thresholds were set on `--half 0`.
`--choose` also has the embedded model pick from the four best lines, for N questions.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

from copydesk.language import key_phrases
from copydesk.llm.embedded import endpoint
from copydesk.report.digest import PASSAGES_A_PART, RELEVANT
from copydesk.report.ranking import rank_lines
from copydesk.search.library import Library


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def ranked(library: Library, question: str) -> list[str]:
    passages = library.search(" ".join(key_phrases(question)), PASSAGES_A_PART)
    return [line.quote.text for line in rank_lines(question, passages) if line.score >= RELEVANT]


def model_pick(question: str, lines: list[str]) -> str:
    model = endpoint()
    shown = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
    schema = {"type": "object", "properties": {"line": {"enum": [1, 2, 3, 4]}}, "required": ["line"]}
    request = {
        "messages": [{"role": "user", "content": f"{shown}\n\nWhich line best answers this question: {question}"}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "choice", "schema": schema}},
        "temperature": 0,
    }
    key = {"Authorization": f"Bearer {model.api_key}"}
    reply = httpx.post(f"{model.base_url}/chat/completions", json=request, headers=key, timeout=300, trust_env=False)
    return lines[json.loads(reply.json()["choices"][0]["message"]["content"])["line"] - 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", type=int, choices=[0, 1], default=1)
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    parser.add_argument("--choose", type=int, default=0)
    options = parser.parse_args()
    corpus = read(options.data / "corpus.jsonl")
    titles = list(dict.fromkeys(row["title"] for row in corpus))[options.half :: 2]
    present = {row["id"] for row in corpus if row["title"] in titles}
    counts, choices = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        for title in titles:
            paragraphs = [f"# {title.replace('_', ' ')}", *(row["text"] for row in corpus if row["title"] == title)]
            Path(folder, f"{title}.md").write_text("\n\n".join(paragraphs), encoding="utf-8")
        library = Library(folder)
        for row in read(options.data / "questions.jsonl")[:: options.every]:
            lines = ranked(library, row["question"])
            if row["passage_ids"][0] not in present:
                counts.update({"off-topic questions": 1, "  said not to be covered": int(not lines)})
                continue
            right = [any(answer in line for answer in row["answers"]) for line in lines]
            counts.update({"covered questions": 1, "  wrongly said not to be": int(not lines)})
            counts.update({"  answer in the first line": sum(right[:1]), "  answer in any line": int(any(right))})
            if len(lines) >= 4 and sum(right[:4]) == 1:
                choices.append((row["question"], lines[:4], lines[right.index(True)]))
    for name, count in counts.items():
        print(f"{name}: {count}")
    if choices := choices[: options.choose]:
        endpoint()
        start = time.perf_counter()
        # In alphabetical order, so that a model that always says 1 gains nothing from the ranking.
        hits = sum(model_pick(question, sorted(lines)) == right for question, lines, right in choices)
        print(f"of {len(choices)} choices, code got {sum(lines[0] == right for _, lines, right in choices)} right")
        print(f"and the model {hits}, in {(time.perf_counter() - start) / len(choices):.1f} s each")


if __name__ == "__main__":
    main()
