"""How often the detector names the language of XQuAD's questions, whole and cut down, in either language's folder.

    uv run python benchmarks/language.py --data FOLDER

The folder has xquad_en/ and xquad_vi/. The detector's priors were chosen on the even questions; these are the odd ones.
"""

import argparse
import json
from pathlib import Path

from copydesk.language import detect_language, key_phrases, without_accents

CODES = ("en", "vi")


def read_field(path: Path, name: str) -> list[str]:
    return [json.loads(line)[name] for line in path.read_text(encoding="utf-8").splitlines()]


def keep_keywords(questions: list[str], count: int) -> list[str]:
    return [" ".join(" ".join(key_phrases(question)).split()[-count:]) for question in questions]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    english, vietnamese = (read_field(data / f"xquad_{code}/questions.jsonl", "question")[1::2] for code in CODES)
    folders = [read_field(data / f"xquad_{code}/corpus.jsonl", "text")[:1] for code in CODES]
    print(f"| Of {len(english)} questions | English folder | Vietnamese folder |\n|---|---|---|")
    for name, code, questions in (
        ("English", "en", english),
        ("English, two keywords", "en", keep_keywords(english, 2)),
        ("Vietnamese", "vi", vietnamese),
        ("Vietnamese, no accents", "vi", list(map(without_accents, vietnamese))),
        ("Vietnamese, three syllables", "vi", keep_keywords(vietnamese, 3)),
        ("Vietnamese, three syllables, no accents", "vi", list(map(without_accents, keep_keywords(vietnamese, 3)))),
    ):
        right = [sum(detect_language(question, folder) == code for question in questions) for folder in folders]
        print(f"| {name} | {' | '.join(f'{count / len(questions):.1%}' for count in right)} |")


if __name__ == "__main__":
    main()
