"""The planner's three methods, on the default crew."""

import json
import re
from pathlib import Path

import pytest
from support.crew_builder import summary
from support.fake_roles import cast, context, lines, paraphrase, role
from support.office_folder import (
    by_role,
    extractor,
    pick,
    plan,
    save,
    save_contracts,
    save_long_reports,
    selection,
    trusting_reviewer,
)

import copydesk

END = [{"name": "Ends", "question": "When does it end?", "type": "date"}]
FEE = [{"name": "Fee", "question": "What is the fee?", "type": "number"}]
IN_2027 = {"column": 1, "test": "=", "value": "2027"}


def rows_of(report):
    return [
        f"{row.label} — "
        + "; ".join(f"{name}: {cell.text}" for name, cell in zip(table.headers[1:], row.cells, strict=True))
        for section in report.sections
        for table in section.tables
        for row in table.rows
    ]


def test_a_narrow_question_takes_four_calls_and_is_answered_once(provider):
    save_long_reports()
    provider.respond = cast(planner=plan(files=["north*"], queries=["boats sold"]), researcher=pick("sold"))
    result = copydesk.run("How many boats did the north yard sell?")
    assert list(map(role, provider.requests)) == ["planner", "researcher", "writer", "reviewer"]
    assert [(each.heading, len(each.sentences)) for each in result.report.sections] == [("", 1)]
    assert "The north yard sold 41 boats" in result.text
    assert "a search of 1 of the 3 documents, and every passage that matched" in result.text
    assert all("Coverage: a search, and every passage" in request.text for request in provider.requests[2:])


def test_the_planner_is_told_the_day_and_each_documents_title_and_tables(provider):
    save_long_reports()
    save("sales.csv", "Shop,Sales\n" + "".join(f"Shop {n},{n}\n" for n in range(300)))
    provider.respond = cast()
    copydesk.run("Boats?")
    asked = provider.requests[0]
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", context(asked, "today")[0].strip())
    assert re.search(r"north\.md \([\d,]+ words\) Report of the north yard", asked.text)
    assert "(300 rows): Shop; Sales" in asked.text


def test_a_name_that_is_not_in_the_catalogue_is_sent_back(provider):
    save_long_reports()
    plans = [plan(files=["north.md"]), plan(files=["nowhere.md"])]
    provider.respond = cast(planner=lambda received: plans.pop()(received))
    copydesk.run("Boats?")
    assert "No document is named 'nowhere.md'" in provider.requests[1].text


def test_the_planner_searches_a_catalogue_that_is_too_long_to_show(provider):
    for number in range(600):
        save(
            f"scans/scan{number:04}.txt",
            f"Invoice {number} from the firm Name{number}x, for cleaning in week {number}.",
        )
    save("scans/scan0600.txt", "Lease of the quay. The rent is 900 a month.")

    def planner(received):
        if "scan0600" in received.text:
            return plan(files=["scan0600.txt"], queries=["rent"])(received)
        return {"sections": [], "find_files": ["quay lease"]}

    provider.respond = cast(planner=planner, researcher=pick("900"))
    assert "900 a month" in copydesk.run("What do we pay for our berth?").text
    first, second = by_role(provider, "planner")
    assert "scans/: 601 .txt" in first.text and first.prompt_tokens < 6000
    assert "Lease of the quay" in second.text


def test_the_researcher_gets_a_whole_table(provider):
    save_long_reports()
    rows = "".join(f"| Item number {n} of the long list | {n}00 |\n" for n in range(1, 61))
    save("stock.md", f"# Stock\n\n| Item | Value |\n|---|---|\n{rows}| Anchors | 7 |\n\n{'Other words. ' * 4000}")
    provider.respond = cast(planner=plan(files=["stock.md"], queries=["anchors"]), researcher=pick("Anchors"))
    copydesk.run("Anchors?")
    assert sum("Value:" in line for line in lines(by_role(provider, "researcher")[0]).values()) == 61


@pytest.mark.parametrize(
    ("request_of", "wanted"),
    [
        (lambda id: {"kind": "search", "text": "storm damage", "files": ["south.md"]}, "south yard lost its roof"),
        (lambda id: {"kind": "phrase", "text": "west yard LOST", "files": []}, "west yard lost its roof"),
        (lambda id: {"kind": "section", "text": "weather", "files": ["north.md"]}, "north yard lost its roof"),
        (lambda id: {"kind": "next", "text": id, "files": []}, "north yard hired a painter"),
    ],
)
def test_the_researcher_can_look_further(provider, request_of, wanted):
    save_long_reports()

    def researcher(received):
        if context(received, "your requests"):
            return pick(wanted)(received)
        assert wanted not in received.text
        return {"picks": [], "requests": [request_of(pick("sold")(received)["picks"][0])]}

    provider.respond = cast(planner=plan(files=["north.md"], queries=["boats sold"]), researcher=researcher)
    assert wanted in copydesk.run("Boats sold?").text


def test_a_further_search_gives_passages_that_were_not_seen(provider):
    save_long_reports()

    def researcher(received):
        again = {"kind": "search", "text": "nothing of note", "files": ["north.md"]}
        return {"picks": [], "requests": [] if context(received, "your requests") else [again]}

    provider.respond = cast(planner=plan(files=["north.md"], queries=["nothing of note"]), researcher=researcher)
    copydesk.run("Days?")
    first, second = (set(lines(each).values()) for each in by_role(provider, "researcher"))
    assert len(second) >= 15 and not first & second


def test_the_researcher_can_read_a_page(provider):
    from pptx import Presentation

    save_long_reports()
    deck = Presentation()
    for number in range(1, 4):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.placeholders[1].text = f"The crane on pier {number} needs paint."
    deck.save("knowledge/deck.pptx")

    def researcher(received):
        if context(received, "your requests"):
            return pick("crane")(received)
        return {"picks": [], "requests": [{"kind": "page", "text": 2, "files": ["deck.pptx"]}]}

    provider.respond = cast(planner=plan(files=["north.md"], queries=["boats"]), researcher=researcher)
    assert [each.locator for each in copydesk.run("Boats?").report.citations] == ["slide 2"]


def test_a_part_that_is_asked_for_comes_whole_with_the_lines_seen_before(provider):
    save_long_reports()
    said = [f"Crane {number} on the pier was painted in week {number}." for number in range(100)]
    save("pier.md", "# Cranes\n\n" + "\n\n".join([*said, "A gull nests there.", "# Rest", *["All was calm."] * 2000]))

    def researcher(received):
        searches = [{"kind": "search", "text": f"storm {number}"} for number in range(5)]
        requests = [{"kind": "section", "text": "Cranes", "files": ["pier.md"]}, *searches]
        return pick("gull")(received) | {"requests": requests}

    provider.respond = cast(planner=plan(files=["pier.md"], queries=["gull"]), researcher=researcher)
    copydesk.run("Gulls?")
    _, second = by_role(provider, "researcher")
    assert set(said) <= set(lines(second).values()) and second.text.count("A gull nests there.") == 1


def test_requests_end_after_a_few_rounds_and_bad_ones_are_explained(provider):
    save_long_reports()

    def researcher(received):
        wanted = [("page", "x", ["north.md"]), ("page", "1", ["*"]), ("search", "a", ["gone"]), ("sql", "DROP", [])]
        more = [dict(zip(("kind", "text", "files"), each, strict=True)) for each in wanted]
        return pick("sold")(received) | {"requests": [*more, {"kind": "phrase", "text": f"{len(provider.requests)}x"}]}

    provider.respond = cast(planner=plan(queries=["sold"]), researcher=researcher)
    assert copydesk.run("Boats?").report.sections
    asked = by_role(provider, "researcher")
    assert len(asked) == 4 and "There is no further request" in asked[-1].text
    assert all(words in asked[1].text for words in ("as a number", "exactly one file", "No document has that name"))


def test_a_later_document_that_the_planner_passed_over_is_shown(provider):
    save_long_reports()
    save("mail.txt", "Correction: the north yard sold 44 boats.")
    provider.respond = cast(planner=plan(files=["north.md"], queries=["north yard boats sold"]), researcher=pick("44"))
    assert "44 boats" in copydesk.run("Boats?").text


def test_finding_nothing_says_what_was_searched_and_calls_no_unseen_file_read(provider):
    save_long_reports()
    provider.respond = cast(planner=plan(files=["north.md"], queries=["zebra"]), researcher=pick("zebra"))
    result = copydesk.run("Zebras?")
    assert "don't cover" not in result.text and "1 of the 3 documents" in result.text
    assert "zebra" in result.report.coverage[0].queries

    save("menu.txt", "Tea.")
    provider.respond = cast(planner=plan(files=["north.md"], queries=["sold"]), researcher=pick("north yard sold"))
    assert "Not looked at (1):</b> menu.txt" in (copydesk.run("Sold?").run_dir / "run.html").read_text()


def test_a_section_keeps_a_sentence_that_the_opening_has_too(provider):
    save("2024.txt", "The hotel limit was 60. Meals were 20.")
    provider.respond = cast(
        writer=lambda r: {
            "sentences": [paraphrase(*line) for line in lines(r).items()][: 2 if context(r, "plan") else 1]
        }
    )
    opening, section = copydesk.run("What changed?").report.sections
    assert opening.sentences[0] in section.sentences and len(section.sentences) == 2


@pytest.mark.parametrize(
    ("sql", "found", "coverage"),
    [
        ("SELECT Branch, SUM(Revenue) FROM sales GROUP BY 1", "North; SUM(Revenue): 90000", "all 600 rows"),
        ("SELECT MAX(Revenue) FROM sales WHERE Branch = 'South'", "MAX(Revenue): 600", "300 of the 600 rows"),
        ("SELECT substr(Day, 1, 7) AS m, COUNT(*) FROM sales GROUP BY m", "2026-02; COUNT(*): 200", "all 600 rows"),
    ],
)
def test_a_query_answers_in_four_calls_and_counts_no_total_row(provider, sql, found, coverage):
    rows = "".join(f"{n},{'North' if n % 2 else 'South'},2026-0{n % 3 + 1}-15,{n}\n" for n in range(1, 601))
    save("sales.csv", f"Invoice,Branch,Day,Revenue\n{rows}Total,,,180300\n")
    provider.respond = cast(
        planner=plan(method="query"), researcher=lambda r: {"picks": [], "requests": [{"kind": "sql", "text": sql}]}
    )
    result = copydesk.run("Revenue?")
    assert len(provider.requests) == 4 and "sales (600 rows of sales.csv" in provider.requests[1].text
    assert found in result.outputs["research[1]"] and f"a query over {coverage} of sales.csv" in result.text
    assert all(each.file == "sales.csv" and "FROM sales" in each.locator for each in result.report.citations)


def test_a_wrong_query_is_corrected_and_a_long_table_in_any_document_can_be_queried(provider):
    save("staff.md", "# Staff\n\n| Name | Pay |\n|---|---|\n" + "".join(f"| P{n} | {n} |\n" for n in range(1, 121)))

    def researcher(received):
        column = "Pay" if "no such column" in received.text else "Salary"
        return {"picks": [], "requests": [{"kind": "sql", "text": f"SELECT SUM({column}) FROM staff"}]}

    provider.respond = cast(planner=plan(method="query"), researcher=researcher)
    assert "SUM(Pay): 7260" in copydesk.run("Pay?").text


def test_tables_of_the_same_name_keep_the_names_that_the_researcher_was_shown(provider):
    save_long_reports()
    for year in (2025, 2026):
        save(f"{year}/sales.csv", f"Shop,Sales\nQuay,{year}\nHill,1\n")

    def researcher(received):
        (name,) = re.findall(r"(\w+) \(2 rows of 2026/", received.text)
        return {"picks": [], "requests": [{"kind": "sql", "text": f"SELECT SUM(Sales) FROM {name}"}]}

    provider.respond = cast(planner=plan(files=["sales.csv"]), researcher=researcher)
    assert "SUM(Sales): 2027" in copydesk.run("Sales?").text


def each(*selections, columns=END, **reply):
    def writer(received):
        first, *_, last = lines(received).items()
        return {"sentences": [paraphrase(*first)], "spare": paraphrase(*last)}

    return cast(
        planner=plan(method="each", files=["contracts/"], columns=columns, queries=["ends"]),
        extractor=extractor,
        selector=lambda received: {"selections": list(selections)} | {k: v(received) for k, v in reply.items()},
        writer=writer,
        reviewer=trusting_reviewer,
    )


def test_each_document_is_asked_and_code_lists_and_counts(provider):
    save_contracts(60)
    provider.respond = each(selection(IN_2027))
    result = copydesk.run("Which contracts end in 2027?")
    assert rows_of(result.report) == [f"firm{n:02} — Ends: 2027-03-{n % 28 + 1:02}" for n in range(60) if n % 6]
    assert "Documents that match: 50; Documents in the table: 60" in result.text
    assert "all 60 documents, each read in full" in result.text
    assert len(by_role(provider, "extractor")) == 2
    quotes = {each.number: each for each in result.report.citations}
    for row in result.report.sections[0].tables[0].rows:
        (cited,) = map(quotes.get, row.cells[0].citations)
        assert (
            cited.file == f"contracts/{row.label}.txt" and "2027" in cited.quote and row.cells[0].state == "supported"
        )
    assert re.search(r"one by one: 60, in 2 calls, for about [\d,]+ tokens and \$0\.0", result.summary["notes"][0])


def test_the_documents_are_spread_over_all_the_calls_that_may_run_at_once(provider):
    save_contracts(72)
    provider.respond = each(selection(list_rows=False, first=1))
    copydesk.run("How many are there?", concurrency=4)
    assert [len(context(asked, "doc")) for asked in by_role(provider, "extractor")] == [18] * 4


def test_code_sorts_adds_and_groups(provider):
    save_contracts(12)
    provider.respond = each(selection(sort_by=2, descending=True, first=2, group_by=1), columns=END + FEE)
    result = copydesk.run("The dearest contracts?")
    assert [row[:6] for row in rows_of(result.report)] == ["firm11", "firm10"]
    assert "Fee: values 12; lowest 1000; highest 2100; total 18600; mean 1550" in result.outputs["research[1]"]


def test_a_later_document_governs_a_cell(provider):
    save_contracts(3)
    save("mail.txt", "The contract with firm01 now ends on 9 May 2030.")
    provider.respond = each(
        selection(sort_by=1, descending=True, first=1),
        corrections=lambda r: [{"row": 2, "column": 1, "value": "2030-05-09", "cites": pick("now ends")(r)["picks"]}],
        leave_out=lambda r: [1],
    )
    result = copydesk.run("Which ends last?")
    assert rows_of(result.report) == ["firm01 — Ends: 2030-05-09"] and "Documents in the table: 2" in result.text
    assert result.report.citations[-1].file == "mail.txt"


def test_a_cell_that_its_line_does_not_bear_out_is_not_printed(provider):
    save_contracts(3)
    play = each(selection())

    def respond(received):
        if role(received) == "reviser":
            return {"fixes": [{"finding": 1, "how": "Dropped.", "sentences": []}]}
        return json.loads(json.dumps(play(received)).replace("2027-03-02", "2031-03-02"))

    provider.respond = respond
    result = copydesk.run("When do they end?")
    assert len(rows_of(result.report)) == 2 and "2031-03-02" in result.report.removed[0].text
    assert "Not every row is shown" in result.text


@pytest.mark.parametrize("rest", [" [1, 2]", "[1][2].", " [1, 2] = 2025-05-24 + 24 months"])
def test_a_date_that_follows_from_a_term_is_listed(provider, rest):
    save(
        "contracts/a.txt",
        "Hôm nay, ngày 24 tháng 5 năm 2025, hai bên ký.\n\nHợp đồng có thời hạn 24 tháng kể từ ngày ký.",
    )
    play = each(selection(IN_2027))
    row = {"q1": f"2027-05-24{rest}"}
    provider.respond = lambda received: {"rows": {"doc1": row}} if role(received) == "extractor" else play(received)
    assert rows_of(copydesk.run("Which end in 2027?").report) == ["a — Ends: 2027-05-24"]


def test_documents_with_no_usable_answers_are_counted_and_cost_only_themselves(provider):
    save_contracts(38)
    play = each(selection())
    provider.respond = lambda r: {"rows": {}} if role(r) == "extractor" and "firm37" in r.text else play(r)
    result = copydesk.run("When do they end?")
    assert len(rows_of(result.report)) == 32 and "but for 6 that gave no usable answers" in result.text


def test_a_file_that_could_not_be_read_is_counted_beside_the_list(provider):
    save_contracts(2)
    save("contracts/locked.pdf", "%PDF-1.4 nothing")
    provider.respond = each(selection())
    assert "each read in full, not counting what could not be read (1)" in copydesk.run("When do they end?").text


def test_a_long_document_is_searched_and_the_coverage_says_so(provider):
    save_contracts(2)
    save("contracts/long.txt", f"{'Words of no interest. ' * 3000}\n\nIt ends on 4 March 2027.")
    provider.respond = each(selection(IN_2027))
    result = copydesk.run("Which end in 2027?")
    assert (
        "long — Ends: 2027-03-04" in rows_of(result.report)
        and "2 were read in full and the others searched" in result.text
    )


def test_each_stops_at_a_limit_and_resumes_without_asking_twice(provider):
    save_contracts(120)
    save_long_reports()
    provider.respond = each(selection(IN_2027))
    with pytest.raises(copydesk.LimitReached):
        copydesk.run("Which end in 2027?", output="out", max_tokens=11_000, concurrency=1)
    assert 0 < len(by_role(provider, "extractor")) < 4 and summary(Path("out"))["status"] == "partial"
    assert len(rows_of(copydesk.resume("out", max_tokens=500_000).report)) == 100
    # The last reply before the limit may be cut short by it, and is then mended in a longer conversation.
    assert sum(len(each.body["messages"]) == 2 for each in by_role(provider, "extractor")) == 4


def test_a_person_chooses_the_files_and_the_method_in_the_outline(provider):
    save_contracts(4)
    play = each(selection(IN_2027))
    provider.respond = lambda received: plan()(received) if role(received) == "planner" else play(received)
    with pytest.raises(copydesk.AwaitingPerson):
        copydesk.run("Which?", approve_plan=True, output="out")
    waiting = Path("out/waiting/plan.md")
    waiting.write_text(
        waiting.read_text().replace("Answers:", "In: *firm02*\nAsk: Ends (date): When does it end?\nAnswers:")
    )
    assert rows_of(copydesk.resume("out").report) == ["firm02 — Ends: 2027-03-03"]


@pytest.mark.parametrize(("documents", "is_offered"), [(6, False), (7, True)])
def test_a_few_short_documents_are_read_whole_and_not_one_by_one(provider, documents, is_offered):
    for number in range(documents):
        save(f"{number}.txt", f"Shop {number} sold {number + 40} boats in the year.")
    provider.respond = cast()
    copydesk.run("How many boats were sold?", words=50)
    asked = provider.requests[0]
    assert ('"each"' in asked.text, '"each"' in json.dumps(asked.schema)) == (is_offered, is_offered)
