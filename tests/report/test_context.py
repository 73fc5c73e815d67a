"""Every agent, the check and the reader see a line with the same context."""

from pathlib import Path

import docx
import pytest
from support.crew_builder import echo, sent, tasks
from support.fake_roles import cast, lines, reviewer, role, sentence

import copydesk

ACCOUNTS = """# Harbour Ltd

## Cash flows

(In millions of dollars)

| Item | 2026 | 2025 |
|---|---|---|
| **Investing** | | |
| Purchases of boats | 1,577 | 1,373 |
| Sales of boats | 12 | 15 |
| **Financing** | | |
| Dividends | 300 | 280 |
| Loans repaid | 40 | 45 |

## Safety

Crews must never:

- leave the boats unlocked at night.
"""


@pytest.fixture(autouse=True)
def folder():
    Path("knowledge").mkdir()
    Path("knowledge/accounts.md").write_text(ACCOUNTS)


def spending_writer(amount):
    def write(received):
        id = next(id for id, line in lines(received).items() if "Purchases" in line)
        spare = sentence("In 2025 the boats cost $1,373 million.", id)
        return {"sentences": [sentence(f"Boats cost {amount} in 2026.", id)], "spare": spare}

    return write


def reads_figures(received):
    return reviewer(received, lambda text, _: text.startswith(("Boats cost $1,577 million in 2026", "Heading")))


def test_a_row_reaches_each_agent_and_each_format_with_its_unit_and_group(provider):
    provider.respond = cast(writer=spending_writer("$1,577 million"), reviewer=reads_figures)
    result = copydesk.run("What did the purchases of boats cost?", format="docx")
    assert [(each.text, each.state) for each in result.report.sections[0].sentences] == [
        ("Boats cost $1,577 million in 2026.", "supported")
    ]
    assert {role(request) for request in provider.requests} == {"planner", "researcher", "writer", "reviewer"}
    for request in provider.requests:
        assert "(In millions of dollars)" in request.text and "(Under: Investing)" in request.text

    context = "Harbour Ltd › Cash flows › (In millions of dollars) › Investing"
    word = "\n".join(paragraph.text for paragraph in docx.Document(result.path.with_suffix(".docx")).paragraphs)
    assert all(context in text for text in (result.text, result.path.with_suffix(".html").read_text(), word))


def test_another_scale_than_the_captions_is_rejected(provider):
    provider.respond = cast(writer=spending_writer("$1,577 billion"), reviewer=reads_figures)
    assert "billion" not in copydesk.run("What did the purchases of boats cost?").text


def test_an_item_stands_under_its_lead_in(provider):
    provider.respond = cast()
    copydesk.run("May crews leave the boats unlocked at night?")
    researcher = next(request for request in provider.requests if role(request) == "researcher")
    assert "(Under: Crews must never:)\n  [" in researcher.text


def test_a_plain_task_is_told_each_rows_group(provider, crew):
    provider.respond = echo
    copydesk.run("Dividends", config=crew(tasks(memo={"sources": True})))
    assert "(Under: Financing) Item: Dividends; 2026: 300; 2025: 280" in sent(provider, "memo")[0].text


def test_one_file_is_the_only_source(provider):
    Path("knowledge/other.md").write_text("The purchases of boats were a secret.")
    provider.respond = cast()
    report = copydesk.run("What did the purchases of boats cost?", knowledge="knowledge/accounts.md").report
    assert {citation.file for citation in report.citations} == {"accounts.md"}
    assert not any("secret" in request.text for request in provider.requests)


def test_one_file_is_no_evidence_for_itself(provider):
    provider.respond = cast()
    rulings = copydesk.verify("knowledge/accounts.md", knowledge="knowledge/accounts.md").rulings
    assert rulings and not any(ruling.evidence for ruling in rulings)


def test_the_author_is_told_what_was_left_out_and_no_one_sees_it(provider, cli):
    Path("knowledge/pay.html").write_text("<p>The purchases were approved.</p><p hidden>Mai earns 90,000.</p>")
    provider.respond = cast()
    result = cli("--topic", "What does Mai earn, and what were the purchases?", "--output", "out")
    assert "left out of pay.html: hidden text" in result.err
    assert not any("90,000" in request.text for request in provider.requests)


def test_a_caller_is_told_how_far_the_reading_has_come(provider):
    provider.respond, told = cast(), []
    copydesk.run("Boats?", hooks=copydesk.Hooks(on_reading=lambda *counts: told.append(counts)))
    assert told[-1] == (1, 1)
