import json
import re
from pathlib import Path

import pytest
from support.fake_provider import Failure
from support.fake_roles import cast, context, lines, reviewer, sentence

import copydesk

TRUE = "Revenue was 1,500 million in March."
MEMO = f"""# Revenue rose 90%

{TRUE} Customers hated the new menu. Customers liked the menu [3].

| Month | Revenue |
|---|---|
| March | 1,900 million |
"""


@pytest.fixture(autouse=True)
def documents(isolated):
    Path("knowledge").mkdir()
    Path("knowledge/sales.md").write_text(
        f"{TRUE} Customers liked the new menu very much.\n\nCosts went from 80 million to 100 million."
    )
    Path("memo.md").write_text(MEMO)


def test_each_heading_sentence_and_row_is_checked(provider, cli):
    provider.respond = cast()
    result = cli("verify", "memo.md", "--json")
    assert result.code == 1
    assert [(ruling["text"], ruling["state"]) for ruling in json.loads(result.out)["rulings"]] == [
        ("Revenue rose 90%", "failed"),
        (TRUE, "quoted"),
        ("Customers hated the new menu.", "failed"),
        ("Customers liked the menu.", "supported"),
        ("Month: March; Revenue: 1,900 million", "failed"),
    ]


def test_a_true_document_passes_and_so_does_right_arithmetic(provider, cli):
    Path("memo.md").write_text(f"{TRUE} Costs rose 25%.")
    provider.respond = cast(
        reviewer=lambda received: reviewer(received, lambda text, _: text in (TRUE, "Costs rose 25%."))
    )
    result = cli("verify", "memo.md")
    assert result.code == 0 and "1 quoted, 1 supported" in result.out


def test_a_failed_figure_is_explained_to_a_reader_and_not_to_a_writer(cli):
    out = " ".join(cli("verify", "memo.md").out.split())
    assert "has no 1,900 million, and code cannot get it from one sum" in out and "working" not in out


def test_a_letterhead_and_the_numbers_of_sections_are_not_invented_figures(cli):
    head = ["Số: 12/BC", "Hà Nội, ngày 5 tháng 1 năm 2027", "Date: 5 January 2027", "# 2.1 Revenue", "See section 3.1."]
    Path("memo.md").write_text("\n\n".join([*head, "# 3.5 Million Lost", "To: all. Costs were 77 million."]))
    rulings = json.loads(cli("verify", "memo.md", "--json").out)["rulings"]
    assert [r["text"] for r in rulings if r["state"] == "failed"] == ["3.5 Million Lost", "Costs were 77 million."]
    assert len(rulings) == 8


@pytest.mark.parametrize(("language", "suffix"), [("en", ".md"), ("vi", ".docx")])
def test_our_own_report_passes_without_its_fixed_parts(provider, language, suffix):
    def write(received):
        ids = {line: id for id, line in lines(received).items()}
        advice = sentence("We should act, since Revenue was 1,500 million.", ids[TRUE], kind="inference")
        return {"sentences": [advice, sentence(TRUE, ids[TRUE])] if context(received, "plan") else []}

    plan = {"sections": [{"heading": "Timeline", "question": "When?", "queries": ["revenue"]}] * 2}
    provider.respond = cast(planner=lambda received: plan, writer=write)
    own = copydesk.run("Revenue", language=language, format="docx").path.with_suffix(suffix)
    assert [(r.text, r.state) for r in copydesk.verify(own).rulings][1:] == [
        ("Timeline", "supported"),
        (f"We should act, since Revenue was {'1.500' if language == 'vi' else '1,500'} million.", "supported"),
        (f"“{TRUE}”", "quoted"),
    ]


def test_a_document_in_the_folder_is_no_evidence_for_itself(provider):
    Path("knowledge/memo.md").write_text("Customers hated the new menu.")
    provider.respond = cast()
    assert [ruling.state for ruling in copydesk.verify("knowledge/memo.md").rulings] == ["failed"]


def test_without_a_model_it_says_what_it_could_not_check(cli):
    result = cli("verify", "memo.md")
    assert result.code == 1 and "2 failed, 2 not checked, 1 quoted" in result.out
    assert "Not checked (line 3): Customers hated the new menu." in result.out and "--model" in result.out


def test_a_reviewer_who_approves_everything_cannot_pass_a_document(provider, cli):
    Path("memo.md").write_text("Customers hated the new menu.")
    provider.respond = cast(reviewer=lambda received: reviewer(received, lambda text, cited: True))
    result = cli("verify", "memo.md")
    assert result.code == 1 and "planted" in result.out


def test_a_stopped_verification_resumes_as_one(provider, cli):
    provider.respond = lambda received: Failure(401, "Incorrect API key")
    assert "copydesk resume out" in cli("verify", "memo.md", "--output", "out").err
    provider.respond = cast()
    assert "3 failed" in cli("resume", "out").out
    assert "failed (line 3): Customers hated the new menu." in cli("show", "out").out


@pytest.mark.parametrize(("name", "cause"), [("none.md", "no file"), ("memo.exe", "unsupported type")])
def test_a_file_that_cannot_be_read_gets_one_clear_error(provider, cli, name, cause):
    Path("memo.exe").write_text("x")
    result = cli("verify", name)
    assert result.code == 2 and cause in result.err and not Path("runs").exists()


def test_one_call_finds_the_evidence_in_another_language_and_in_a_table(provider):
    Path("knowledge/kho.md").write_text("Nhà kho đã thuê 37 người.\n\nTiền điện là 640 triệu đồng.")
    Path("knowledge/orders.csv").write_text("Shop,Amount\n" + "".join(f"S{n},{100 + n}\n" for n in range(40)))
    claims = ["Our warehouse hired 37 people and paid 640 million for power.", "All orders came to 4,780."]
    Path("memo.md").write_text(" ".join(claims))
    searches = [
        {"claim": 1, "queries": ["nhà kho thuê", "tiền điện"]},
        {"claim": 2, "sql": "SELECT SUM(Amount) AS total FROM orders"},
    ]
    provider.respond = cast(
        searcher=lambda received: {"searches": searches},
        reviewer=lambda received: reviewer(received, lambda text, _: text in claims),
    )
    assert [ruling.state for ruling in copydesk.verify("memo.md").rulings] == ["supported", "supported"]
    assert len(provider.requests) == 2 and "kho.md" in provider.requests[0].text


@pytest.mark.parametrize("reply", ["No.", {"searches": [{"claim": 1, "sql": "SELECT nothing FROM nowhere"}]}])
def test_a_claim_is_still_searched_for_when_the_model_is_no_help(provider, reply):
    Path("knowledge/orders.csv").write_text("Shop,Amount\nNorth,4\nSouth,7\n")
    Path("memo.md").write_text("Customers liked the menu.")
    provider.respond = cast(searcher=lambda received: reply)
    assert [ruling.state for ruling in copydesk.verify("memo.md").rulings] == ["supported"]


def test_a_vietnamese_document_gets_a_vietnamese_report(provider):
    Path("knowledge/sales.md").write_text("Doanh thu tháng 3 đạt 1.500 triệu đồng.")
    Path("memo.md").write_text("# Doanh thu\n\nDoanh thu tháng 3 đạt 1.500 triệu đồng. Doanh thu đạt 1.900 triệu đồng.")
    provider.respond = cast()
    text = copydesk.verify("memo.md").text
    assert "**Không đạt** (dòng 3)" in text and "sales.md, dòng 1: " in text and "không có 1.900" in text
    assert not re.search(r"(?i)\b(?:line|heading|the|failed|quoted|verification)\b", text)
    assert "Write `why` in Vietnamese" in provider.requests[-1].text


def test_reviews_are_fitted_to_a_window_that_an_error_names(provider):
    facts = [f"Depot {name * 3} holds {'green tea and black tea and ' * 6}coffee." for name in "abcdefghijkl"]
    Path("knowledge/sales.md").write_text("\n\n".join(facts))
    Path("memo.md").write_text("\n\n".join(facts))
    refusal = Failure(400, "request exceeds the available context size (4096 tokens), try increasing it")
    provider.respond = lambda each: refusal if each.prompt_tokens + each.output_limit > 4096 else cast()(each)
    assert [ruling.state for ruling in copydesk.verify("memo.md", model="openai/qwen").rulings] == ["quoted"] * 12
