import json
import runpy
import sys

import pytest
from support import ROOT
from support.fake_strategies import thinker, thought

BENCHMARKS = ROOT / "benchmarks"


@pytest.fixture
def benchmark(tmp_path, monkeypatch, capsys):
    def run(script, files, *flags):
        for name, rows in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        monkeypatch.syspath_prepend(BENCHMARKS)
        monkeypatch.setattr(sys, "argv", [script, "--data", str(tmp_path), *flags])
        runpy.run_path(str(BENCHMARKS / script), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_comparison_counts_right_answers_and_calls(benchmark, provider):
    def answer(received):
        return "Answer: The Nile." if "river" in received.text else "So:\n**Answer:** 1 * 2 * 3 * 4 = 24"

    provider.respond = thinker(answer=answer, propose=lambda received: {"thoughts": [thought("x", answer(received))]})
    files = {
        "game24/puzzles.jsonl": [{"numbers": numbers, "paper_test": True} for numbers in ("1 2 3 4", "1 1 4 6")],
        "hotpotqa_100/corpus.jsonl": [{"id": "h0", "title": "Nile", "text": "A long one."}],
        "hotpotqa_100/questions.jsonl": [{"question": "Which river?", "answers": ["Nile"]}],
    }
    out = benchmark("strategies.py", files, "--model", "openai/gpt-4.1", "--strategies", "none", "tree_of_thoughts")

    rows = [[cell.strip() for cell in line.split("|")] for line in out.splitlines()[-4:]]
    assert [(row[3], row[6]) for row in rows] == [("1/2", "1.0"), ("1/2", "2.0"), ("1/1", "1.0"), ("1/1", "2.0")]


def test_the_replay_checks_answers_itself(benchmark):
    def puzzle(idx, answer):
        levels = [["a (left: 1)\n", "b (left: 2)\n"], [f"b (left: 2)\nAnswer: {answer} = 24\n"]]
        steps = [{"new_ys": paths, "values": [60] * len(paths)} for paths in levels]
        return {"idx": idx, "numbers": "1 2 3 4", "steps": steps, "correct": [1]}

    out = benchmark("game24_replay.py", {"game24/gpt4_tot_log.jsonl": [puzzle(1, "1*2*3*4"), puzzle(2, "1+2+3+4")]})

    assert "1 with a solution" in out and "1 on which the two differ" in out and "8 round trips" in out
