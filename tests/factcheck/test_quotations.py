from pathlib import Path

import pytest
from support.fake_roles import cast, entries, findings, is_supported, lines, reviewer, sentence
from support.office_folder import by_role, plan, save

import copydesk

MYTH = "The kettle is safe to run dry."
FACT = "The kettle must be filled before use."
RUMOUR = "The kettle burned down a school."


@pytest.fixture(autouse=True)
def documents(isolated):
    save("faq.md", f"# Safety\n\n## Tall tales\n\n{MYTH}\n\n## Advice\n\n{FACT}")
    save("press.md", f"A paper printed this, which we dispute.\n\n> {RUMOUR}\n\nIt never happened.")


def says(text, line):
    def write(received):
        return {"sentences": [sentence(text, next(id for id, each in lines(received).items() if each == line))]}

    return write


def drop(received):
    return {"fixes": [{"finding": int(n), "how": "Dropped.", "sentences": []} for n, _ in findings(received)]}


def reads_context(received):
    return reviewer(received, lambda text, cited: is_supported(text, cited) and text not in (MYTH, RUMOUR))


@pytest.mark.parametrize("said", [MYTH, "You may run the kettle dry."])
def test_a_line_that_the_reviewer_rejected_is_not_put_back(provider, said):
    provider.respond = cast(planner=plan(), writer=says(said, MYTH), reviewer=reads_context, reviser=drop)
    result = copydesk.run("May the kettle run dry?")
    (review,) = by_role(provider, "reviewer")
    assert said in [text for _, text, _ in entries(review)] and "Tall tales" in review.text.rpartition("\n## ")[2]
    assert MYTH not in result.text and result.report.removed[0].text == said


def test_nor_is_it_when_the_reviewer_is_distrusted(provider):
    def lax(received):
        return reviewer(received, lambda text, _: text != MYTH)

    provider.respond = cast(planner=plan(), writer=says(MYTH, MYTH), reviewer=lax)
    assert MYTH not in copydesk.run("May the kettle run dry?").text


def test_a_digest_prints_each_quotation_with_its_context(provider):
    provider.respond = lambda received: {"lines": [1]}
    text = copydesk.run("Is the kettle safe to run dry?", quotes_only=True).text
    assert f"(Under: Safety › Tall tales) “{MYTH}”" in text


def test_a_quoted_row_is_printed_with_its_unit_and_our_report_still_verifies(provider):
    row = "Item: Kettles; Sales: 410"
    save("sales.md", "# Sales\n\nAll is well. (In millions of euros)\n\n| Item | Sales |\n|---|---|\n| Kettles | 410 |")
    provider.respond = cast(planner=plan(), writer=says(row, row))
    result = copydesk.run("Kettles")
    assert f"(In millions of euros)) “{row}”" in result.text
    assert [(each.text, each.state) for each in copydesk.verify(result.path).rulings][1:] == [(f"“{row}”", "quoted")]


def test_verify_has_the_reviewer_judge_a_quotation(provider):
    Path("memo.md").write_text(f"{MYTH} {RUMOUR} {FACT}")
    provider.respond = cast(reviewer=reads_context)
    assert [ruling.state for ruling in copydesk.verify("memo.md").rulings] == ["failed", "failed", "quoted"]


def test_a_myth_is_not_negated_to_test_the_reviewer(provider):
    save("returns.md", "Customers may return the kettle within 30 days. The kettle did not sell in 12 shops.")
    Path("memo.md").write_text(f"{MYTH} Customers may return the kettle within 30 days.")
    provider.respond = cast(reviewer=reads_context)
    copydesk.verify("memo.md")
    (review,) = by_role(provider, "reviewer")
    assert "is not safe" not in review.text


def test_with_no_model_a_line_is_quoted_only_with_its_context():
    Path("memo.md").write_text(f"# Safety\n\n## Advice\n\n{MYTH} {RUMOUR} {FACT}")
    myth, rumour, fact = copydesk.verify("memo.md").rulings[2:]
    assert (myth.state, rumour.state, fact.state) == ("unchecked", "failed", "quoted")
    assert "Tall tales" in myth.evidence[0] and "which we dispute" in rumour.reason
