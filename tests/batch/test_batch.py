"""`copydesk batch` in one process."""

import csv
import datetime
import json
import os
import re
import shutil
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path

import lxml.html
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KEY, child_process
from support.fake_provider import Answer, Failure, Stall
from support.fake_roles import cast, competent

from copydesk.batch.database import Database
from copydesk.batch.ledger import DOLLAR, CapReached, Ledger, RowClaim
from copydesk.config.paths import shipped
from copydesk.errors import Interrupted

TASKS = """
draft: {description: "Draft a note on {branch}.", expected_output: A note, agent: writer}
polish: {description: "Polish the note on {branch}.", expected_output: A note, agent: editor}
"""
# Only replies cost anything, and each costs $0.01, which is also the most that it can.
PRICED = """
models:
  priced: {model: openai/gpt-4.1, max_output_tokens: 1000, prices: {input: 0, output: 10}}
"""


def asked(received):
    return re.search(r"(Draft|Polish|Shorten) \w+ note on (.*)\.", received.text).group(1, 2)


def echo(received):
    return " ".join(asked(received))


def a_cent(received):
    return Answer(echo(received), usage={"completion_tokens": 1000})


def rows_file(*branches, name="rows.csv"):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["branch"], *([branch] for branch in branches)])
    return name


def summary(folder="out"):
    with Path(folder, "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def reports(folder="out"):
    return [Path(folder, line["report"]).read_text(encoding="utf-8").strip() for line in summary(folder)]


def answered(provider):
    return Counter(asked(request) for request in provider.requests if request.answered)


@pytest.fixture(autouse=True)
def no_server(isolated, monkeypatch):
    monkeypatch.setenv("COPYDESK_DATABASE_URL", "")


@pytest.fixture
def batch(cli, crew, provider):
    crew(TASKS, crew=PRICED)
    provider.respond = echo
    return lambda *args: cli("batch", "rows.csv", "--output", "out", *args)


def test_each_row_gets_a_run_and_a_second_go_repeats_nothing(batch, provider, cli):
    rows_file("Hà Nội", "Huế", "Huế")
    result = batch()
    assert result.code == 0, result.err
    assert "3 done" in result.out and "3, 4" in result.err
    assert reports() == ["Polish Hà Nội", "Polish Huế", "Polish Huế"]
    assert len({line["report"] for line in summary()}) == 3
    run = Path("out", summary()[0]["report"]).parent
    cost = json.loads((run / "run.json").read_text(encoding="utf-8"))["usage"]["cost_usd"]
    assert float(summary()[0]["cost_usd"]) == pytest.approx(cost) and cost > 0
    assert cli("show", run).code == 0

    before = Path("out/summary.csv").read_bytes()
    assert batch("--timeout", 99, "--concurrency", 2).code == 0
    assert len(provider.requests) == 6 and Path("out/summary.csv").read_bytes() == before
    assert not any(KEY.encode() in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())


def test_added_edited_and_reordered_rows(batch, provider):
    rows_file("A", "B", "C")
    batch()
    Path("rows.csv").write_text("Owner;Branch\nLan;D\nMinh;C\nHoa;A\n")
    assert batch().code == 0
    assert reports() == ["Polish D", "Polish C", "Polish A"]
    assert len(list(Path("out").glob("*/report.md"))) == 3
    assert [path.read_text() for path in Path("out/earlier").glob("*/report.md")] == ["Polish B\n"]
    rows_file("B")
    assert batch().code == 0 and reports() == ["Polish B"]
    assert set(answered(provider).values()) == {1} and len(provider.requests) == 8


def test_new_yaml_pays_only_for_what_changed_and_a_new_model_for_everything(batch, provider):
    rows_file("A")
    batch()
    Path("config/tasks.yaml").write_text(TASKS.replace("Polish", "Shorten"))
    assert batch().code == 0 and reports() == ["Shorten A"]
    assert [asked(request)[0] for request in provider.requests] == ["Draft", "Polish", "Shorten"]
    assert batch("--model", "openai/gpt-4.1-mini").code == 0
    assert [request.model for request in provider.requests[3:]] == ["gpt-4.1-mini"] * 2


def test_the_next_day_is_the_same_batch(batch, provider, monkeypatch):
    Path("config/tasks.yaml").write_text(TASKS.replace("A note", '"A note of {current_date}"'))
    rows_file("A")
    batch()
    first_day = datetime.date.today()

    class Tomorrow(datetime.date):
        today = staticmethod(lambda: first_day + datetime.timedelta(1))

    monkeypatch.setattr("copydesk.config.inputs.date", Tomorrow)
    assert batch().code == 0 and len(provider.requests) == 2


def test_the_default_crew_with_a_question_for_each_column_and_changed_documents(cli, provider):
    shutil.copytree(shipped("knowledge"), "knowledge")
    provider.respond = cast(researcher=lambda r: {"picks": []} if "zebras" in r.text else competent(r))
    Path("rows.csv").write_text("Chủ đề\nrevenue\nzebras\n", encoding="utf-8")
    command = ("batch", "rows.csv", "--output", "out", "--topic", "What of {chu_de}?")
    assert cli(*command).code == 0
    assert [line["status"] for line in summary()] == ["done", "not covered"]
    assert "What of revenue?" in reports()[0]

    calls, first = len(provider.requests), summary()[0]["report"]
    Path("knowledge/q1-2027-plan.md").touch()
    assert cli(*command).code == 0 and len(provider.requests) == calls
    Path("knowledge/new.md").write_text("Revenue and profit in the quarter beat the target by 77 percent.")
    assert cli(*command).code == 0
    assert summary()[0]["report"] != first and "77 percent" in reports()[0]


def test_a_failing_row_leaves_the_rest_and_is_tried_again(batch, provider):
    rows_file("A", "B", "C")
    provider.respond = lambda r: Failure(400, "No.") if asked(r) == ("Polish", "B") else echo(r)
    result = batch()
    assert result.code == 1 and "Row 3 (failed)" in result.err
    assert [line["status"] for line in summary()] == ["done", "failed", "done"]
    provider.respond = echo
    assert batch().code == 0
    assert reports() == ["Polish A", "Polish B", "Polish C"] and set(answered(provider).values()) == {1}


@pytest.mark.parametrize(
    ("failure", "words"),
    [(Failure(401, f"Incorrect API key {KEY}"), "rejected the key"), (Failure(429, "insufficient_quota"), "credit")],
)
def test_a_rejected_key_or_an_empty_account_stops_the_batch(batch, provider, failure, words):
    rows_file(*"ABCDEFGH")
    provider.respond = lambda received: failure
    result = batch("--parallel", 2)
    assert result.code == 1 and result.err.count(words) == 1 and KEY not in result.err
    assert len(provider.requests) <= 2
    assert Counter(line["status"] for line in summary())["not started"] >= 6


def test_the_cap_is_the_whole_batchs_and_buys_whole_reports(batch, provider):
    rows_file(*"ABCDEFGHIJ")
    provider.respond = a_cent
    for _ in range(2):
        result = batch("--model", "priced", "--max-cost", 0.115)
        assert result.code == 3 and "Raise --max-cost" in result.err
        assert len(provider.requests) == 11
    statuses = Counter(line["status"] for line in summary())
    assert statuses["done"] == 5
    assert statuses["not started"] >= 3  # each command stops in one row, and rows race for their turn
    assert batch("--model", "priced", "--max-cost", 0.2).code == 0
    assert len(provider.requests) == 20 and sum(float(line["cost_usd"]) for line in summary()) == pytest.approx(0.2)


def test_the_cap_holds_when_rows_cost_more_than_expected(batch, provider):
    rows_file("cheap")
    batch("--model", "priced")
    rows_file("cheap", *"ABCDEFGHIJKL")
    provider.respond = lambda received: time.sleep(0.3) or a_cent(received)
    assert batch("--model", "priced", "--max-cost", 0.06).code == 3
    assert len(provider.requests) == 2 + 5 and provider.peak > 1


def test_without_max_cost_the_batch_has_a_cap_and_says_so_first(batch, provider):
    Path("config/crew.yaml").write_text(PRICED.replace("output: 10", "output: 2000"))  # $2 a reply
    rows_file(*"ABCDEFGHIJKLMN")
    provider.respond = a_cent
    result = batch("--model", "priced")
    assert result.err.startswith("The whole batch may spend $50.00. --max-cost")
    assert result.code == 3 and "Raise --max-cost" in result.err and len(provider.requests) == 25
    assert batch("--model", "priced", "--max-cost", 56).code == 0


def test_a_model_without_a_price_is_bound_by_tokens(batch, provider, monkeypatch):
    monkeypatch.setattr("copydesk.batch.coordinator.DEFAULT_CAP", Decimal("0.05"))
    Path("config/crew.yaml").write_text("models: {new: {model: openai/gpt-99, max_output_tokens: 1000}}")
    monkeypatch.setattr("copydesk.llm.catalog.ModelInfo.is_local", False)  # as if it were hosted
    rows_file(*"ABCDEF")
    provider.respond = a_cent
    result = batch("--model", "new")
    assert "or 5,000 tokens where the price is unknown (new)" in result.err.splitlines()[0]
    assert result.code == 3 and 2 <= len(provider.requests) < 5


def test_a_change_to_the_crews_own_python_refreshes_the_rows(batch, provider):
    Path("config/tasks.yaml").write_text(TASKS.replace("agent: editor", 'agent: editor, guardrail: "checks:sign"'))
    Path("config/checks.py").write_text("from . import names\ndef sign(out): return True, f'{out.raw}, {names.WHO}'")
    rows_file("A")
    for who, comment in [("Lan", ""), ("Minh", ""), ("Lan", "  # a comment")]:
        Path("config/names.py").write_text(f"WHO = {who!r}{comment}")
        process = child_process.start("batch", "rows.csv", "--output", "out")  # which imports the modules anew
        process.join()
        assert reports() == [f"Polish A, {who}"], Path("child.log").read_text()
    assert len(provider.requests) == 2 and len(list(Path("out/earlier").iterdir())) == 1


@pytest.mark.parametrize("largest_file", [40_000, 700_000])
def test_a_disk_that_fills_stops_the_batch_with_the_cause_and_it_goes_on_later(batch, provider, largest_file):
    """The queue's file is the first to reach the limit: as it is made, or with rows under way."""
    rows_file(*"ABCDEFGH")
    process = child_process.start("batch", "rows.csv", "--output", "out", "--parallel", 2, largest_file=largest_file)
    process.join(60)
    process.kill()
    said = Path("child.log").read_text()
    assert process.exitcode == 1 and "disk has space" in said and "same command" in said and "Traceback" not in said
    assert bool(provider.requests) == (largest_file > 40_000)
    assert batch().code == 0 and reports() == [f"Polish {branch}" for branch in "ABCDEFGH"]
    assert set(answered(provider).values()) == {1}


@settings(max_examples=4)
@given(rng=st.randoms(use_true_random=True))  # 300 steps, so that the cap is reached
def test_no_order_of_calls_takeovers_and_rounds_passes_the_cap(tmp_path_factory, rng):
    billed, round = 0, 0
    with closing(Database(tmp_path_factory.mktemp("batch") / "queue.sqlite", print)) as database:
        ledger, attempts = Ledger(database), {}  # each with what it has spent, and its calls in flight
        ledger.begin("b", "0", Decimal(1), 0, 0)
        for number in range(300):
            claim = rng.choice([*attempts][-5:]) if attempts and rng.random() < 0.85 else None
            if rng.random() < 0.02:
                for each in ledger.claims():
                    ledger.release(each)
                ledger.begin("b", str(round := round + 1), Decimal(1), 0, 0)
            elif claim is None:
                if ledger.claim(claim := RowClaim("b", str(round), rng.choice("xyz"), number, "w")):
                    attempts[claim] = [0, []]
            elif (flying := attempts[claim][1]) and rng.random() < 0.5:
                attempts[claim][0] += flying.pop()[1]
                ledger.settle(claim, attempts[claim][0], sum(worst for worst, _ in flying))
            else:
                worst = rng.randrange(DOLLAR // 20)
                with suppress(CapReached, Interrupted):
                    if ledger.reserve(claim, sum(worst for worst, _ in flying), worst):
                        flying.append((worst, worst - rng.randrange(worst // 10 + 1)))
                        billed += flying[-1][1]  # whether or not its reply ever arrives
    assert 0.9 * DOLLAR < billed <= DOLLAR


def test_ctrl_c_keeps_calls_in_flight_and_a_second_copy_is_refused(batch, provider):
    from copydesk.cli import main

    rows_file("A", "B", "C")
    both, second = threading.Barrier(2), []

    def interrupt(received):
        if both.wait(20) == 0:
            second.append(main(["batch", "rows.csv", "--output", "out"]))
            os.kill(os.getpid(), signal.SIGINT)
        both.wait(20)
        with closing(sqlite3.connect("out/.batch/queue.sqlite")) as db:
            while db.execute("SELECT halt FROM copydesk_batches").fetchall() == [(None,)]:
                time.sleep(0.02)
        return echo(received)

    provider.respond = interrupt
    result = batch("--parallel", 2)
    assert second == [2] and "Another `copydesk batch`" in result.err
    assert result.code == 130 and len(provider.requests) == 2
    assert [line["status"] for line in summary()] == ["interrupted", "interrupted", "not started"]
    provider.respond = echo
    assert batch().code == 0 and len(provider.requests) == 6


def test_a_killed_batch_loses_no_call_and_counts_those_cut_off(batch, provider):
    rows_file("A", "B")
    provider.respond = lambda r: Stall() if asked(r)[0] == "Polish" else a_cent(r)
    process = child_process.start("batch", "rows.csv", "--output", "out", "--model", "priced", "--max-cost", 100)
    while len(provider.requests) < 4 and process.is_alive():
        time.sleep(0.05)
    process.kill()
    process.join()
    provider.respond = a_cent
    assert batch("--model", "priced", "--max-cost", 0.045).code == 3 and len(provider.requests) == 4
    result = batch("--model", "priced")
    assert result.code == 0 and "Cost:    $0.04\nCounted: $0.06 against the cap" in result.out
    assert reports() == ["Polish A", "Polish B"] and set(answered(provider).values()) == {1}


def test_a_row_that_waits_for_a_person_names_a_file_that_is_there(batch):
    Path("config/tasks.yaml").write_text(TASKS.replace("agent: editor", "agent: editor, human_input: true"))
    rows_file("A")
    assert batch().code == 3
    waiting = Path(re.search(r"in (\S+\.md)", summary()[0]["note"])[1])
    waiting.write_text(waiting.read_text().replace("Polish A", "My own words"))
    assert batch().code == 0 and reports() == ["My own words"]


def test_cells_stay_text_and_inside_the_folder(batch, provider):
    cells = ["=1+1", "-2", "@SUM(A1)", "a;=2", "../../up", "CON", "<script>alert(1)</script>", "東京", "x" * 500, "{a}"]
    rows_file(*cells)
    assert batch().code == 0
    assert reports() == [f"Polish {cell}" for cell in cells]
    assert all(re.fullmatch(r"[a-z0-9-]{15,60}/report\.md", line["report"]) for line in summary())
    assert summary()[6]["answer"] == "Polish <script>alert(1)</script>" and summary()[3]["answer"] == "Polish a;'=2"
    assert [line["branch"] for line in summary()] == ["'=1+1", "'-2", "'@SUM(A1)", "a;'=2", *cells[4:]]
    assert Path("out/summary.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    page = lxml.html.parse("out/index.html")
    assert len(page.xpath("//script")) == 1 and cells[6] in page.getroot().text_content()
    assert [Path("out", link).exists() for link in page.xpath("//a/@href")] == [True] * 11


def test_a_workbook_with_a_title_and_a_sheet_of_notes(batch, cli):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for row in (["Chi nhánh, 2027"], [], ["Status", "BRANCH "], ["open", "Đà Nẵng"], [], ["open", 7]):
        (book["Rows"] if "Rows" in book else book.create_sheet("Rows")).append(row)
    book.save("rows.xlsx")
    assert cli("batch", "rows.xlsx", "--output", "out").code == 0
    assert reports() == ["Polish Đà Nẵng", "Polish 7"]
    assert [(x["row"], x["Status (input)"], x["status"]) for x in summary()] == [(n, "open", "done") for n in "46"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("branch,owner\nA,x\n,y\n#REF!,z\n", ["row 3: `branch` is empty", "row 4: `branch` holds the error #REF!"]),
        ("branch,owner\nA,x\nB,y\nHue, Vietnam,z\n", ["row 4: `z` is in no named column"]),
        ("branch,Branch\nA,B\n", ["two columns for `branch`"]),
        ("branch\nA\nbranch\nB\n", ["row 3: This is the header again"]),
        ("city\nA\n", ["No column", "`city`", "`branch`"]),
        ("topic,brnch\nQ,A\n", ["Did you mean `branch`?"]),
        ("topic\nQ\nR\n", ["tasks.yaml:2", "{branch} has no value"]),
        ("branch\n", ["has 0 rows"]),
        ("", ["rows.csv"]),
        pytest.param("branch\n" + "A\n" * 10_001, ["10,001 rows"], id="too many"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_spent(batch, provider, text, words):
    Path("rows.csv").write_text(text)
    result = batch()
    assert result.code == 2 and all(word in result.err for word in words), result.err
    assert not provider.requests and not Path("out").exists()


def test_a_folder_in_use_and_a_missing_key_are_refused(batch):
    rows_file("A")
    assert "is in use" in batch("--output", "config").err
    Path("config/crew.yaml").write_text("models: {other: {model: openai/gpt-4.1, api_key_env: OTHER_KEY}}")
    assert "needs a key" in batch("--model", "other").err and not Path("out").exists()
