"""The files to send hold only the report and its cited lines. The rest is in run.html."""

import zipfile
from pathlib import Path

from support.fake_roles import cast, findings, lines, paraphrase
from support.office_folder import pick, plan, save
from support.sample_report import board_report, cite

import copydesk
from copydesk.documents.locator import Locator
from copydesk.factcheck.coverage import Coverage
from copydesk.render.html import to_html
from copydesk.render.markdown import to_markdown

PRIVATE = ["safe's code", "Binh", "layoffs", "broken-merger", "stealing", "How it was made", "$0.0"]


def test_no_file_to_send_has_an_uncited_word_or_name_a_rejected_draft_or_the_cost(provider):
    save("staff.md", "The safe's code is 4471. An is the manager of the shop. Binh earns the most.")
    save("layoffs-CONFIDENTIAL.md", "Nothing yet.")
    save("broken-merger.pdf", "%PDF-1.4 nothing")

    def writer(received):
        ((id, line),) = lines(received).items()
        return {"sentences": [paraphrase(id, line), paraphrase(id, "An was investigated for stealing")]}

    def reviser(received):
        return {"fixes": [{"finding": int(n), "how": "Dropped.", "sentences": []} for n, _ in findings(received)]}

    provider.respond = cast(planner=plan(), researcher=pick("manager"), writer=writer, reviser=reviser)
    folder = copydesk.run("Who runs the shop?", format="docx").run_dir
    with zipfile.ZipFile(folder / "report.docx") as word:
        sent = ["".join(word.read(name).decode(errors="replace") for name in word.namelist())]
    sent += [(folder / name).read_text().replace("&#39;", "'") for name in ("report.md", "report.html")]
    for text in sent:
        assert "An is the manager" in text and "could not be read" in text
        assert [words for words in PRIVATE if words in text] == []
    own = (folder / "run.html").read_text().replace("&#39;", "'")
    assert [words for words in PRIVATE if words not in own] == []


def test_advice_about_flags_is_for_the_author(provider, cli):
    save("staff.md", "An has been the manager of the shop since the spring.")
    result = cli("--topic", "Who is the manager?", "--quotes-only", "--output", "out")
    assert "--model" in result.out and "run.html" in result.out
    folder = copydesk.resume("out").run_dir
    assert ["--model" in (folder / name).read_text() for name in ("report.md", "report.html", "run.html")] == [
        False,
        False,
        True,
    ]


def test_no_search_query_prompt_or_queried_table_gives_away_what_is_not_cited():
    report = board_report(question="Say nothing of the layoffs. " * 9)
    query = "SELECT SUM(pay) FROM staff WHERE name <> 'Binh' AND shop LIKE 'River%'"
    report.citations[2] = cite(3, "staff.csv", Locator(query=query), "Shop: Riverside; SUM(pay): 70")
    report.coverage = report.sections[0].coverage = [
        Coverage(method="query", seen=2, total=9, file="broken-merger.csv"),
        Coverage(method="search", seen=2, total=9, queries=("stealing",)),
    ]
    for each in (report, report.model_copy(update={"sections": [], "citations": [], "title": ""})):
        for text in (to_markdown(each), to_html(each, "", each.question)):
            assert "rows of a table" in text
            assert [words for words in [*PRIVATE, "Directors"] if words in text] == []
    assert "name \\<> '…' AND shop LIKE 'River%'" in to_markdown(report)


def test_after_a_refresh_a_deleted_file_is_only_in_the_authors_page(provider):
    save("staff.md", "An has been the manager of the shop since the spring.")
    save("layoffs.md", "The manager of the shop was seen stealing from the till.")
    first = copydesk.run("Who is the manager of the shop?", quotes_only=True)
    assert "stealing" in first.text
    Path("knowledge/layoffs.md").unlink()
    folder = copydesk.refresh(first.run_dir).run_dir
    texts = [(folder / name).read_text() for name in ("report.md", "report.html", "run.html")]
    assert [("stealing" in text, "layoffs" in text) for text in texts] == [(False, False), (False, False), (True, True)]
