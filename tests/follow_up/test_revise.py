"""`copydesk revise`: a finished report, changed where the user asks and nowhere else."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.crew_builder import summary
from support.fake_follow_up import asker, cutting_writer, editor, play, rewording_writer, roles, snapshot, standing
from support.fake_provider import Failure
from support.fake_research import HEADINGS
from support.fake_roles import (
    cell,
    context,
    entries,
    is_supported,
    lines,
    paraphrase,
    reviewer,
    sentence,
    table,
    writer,
)
from support.office_folder import extractor, pick, plan, save, save_contracts, selection, trusting_reviewer

import copydesk

HALVE = editor({"Problems and causes": {"action": "rewrite", "change": "Halve it.", "words": 0.5}})


def contents(report):
    """Each section's sentences, with their states and the lines that they cite, by heading."""
    cited = {line.id: (c.file, str(line.place), line.text) for c in report.citations for line in c.lines}
    return {
        section.heading: [(each.text, each.state, sorted(cited[id] for id in each.lines)) for each in section.sentences]
        for section in report.sections
    }


def changed(before, after):
    old, new = contents(before.report), contents(after.report)
    return [heading for heading in old | new if old.get(heading) != new.get(heading)]


def first_writer(received):
    """Its opening is in other words than its sections, or a section that only repeats it would be left out."""
    return (writer if context(received, "plan") else rewording_writer)(received)


@pytest.fixture
def small(provider):
    """An opening and two sections."""
    save("trade.md", "# Trade\n\nThe yard sold 41 boats in May. The yard sold 52 boats in June. Each boat was red.")
    save("storm.md", "# Storm\n\nThe storm closed the pier for 9 days. The repairs cost $1,200. Nobody was hurt.")
    sections = [{"heading": name, "question": f"{name}?", "queries": [name]} for name in ("Sales", "Damage")]

    def researcher(received):
        words = ("sold",) if context(received, "plan")[0].startswith("Sales") else ("storm", "repairs")
        return {"picks": [id for id, line in lines(received).items() if any(word in line for word in words)]}

    play(provider, planner=lambda received: {"sections": sections}, researcher=researcher, writer=first_writer)
    return copydesk.run("How was the year?", words=100, output="runs/first")


def test_shortening_one_section_of_four_costs_at_most_a_quarter(provider, cli):
    def researcher(received):
        number = [heading for heading, _ in HEADINGS].index(context(received, "plan")[0].partition("\n")[0])
        return {"picks": [id for id, line in lines(received).items() if line.endswith(".")][number::4][:10]}

    play(provider, researcher=researcher, writer=first_writer)
    first = copydesk.run(words=800, output="runs/first")
    assert (
        len(first.report.sections) == 5
        and sum(len(s.text.split()) for each in first.report.sections for s in each.sentences) > 600
    )
    before = snapshot(first.run_dir)
    play(provider, editor=HALVE, writer=rewording_writer)
    second = copydesk.revise(first.run_dir, "Halve the section on problems")
    assert roles(provider) == ["editor", "writer", "reviewer"]
    for keys in (["cost_usd"], ["prompt_tokens", "completion_tokens"]):
        assert 0 < sum(second.usage[key] for key in keys) <= sum(first.usage[key] for key in keys) / 4
    assert changed(first, second) == ["Problems and causes"]
    old, new = (contents(run.report)["Problems and causes"] for run in (first, second))
    assert len(new) < len(old) and not {text for text, _, _ in new} & {text for text, _, _ in old}
    used = {id for section in second.report.sections for each in section.sentences for id in each.lines}
    assert used == {line.id for citation in second.report.citations for line in citation.lines}
    assert snapshot(first.run_dir) == before
    gone = next(
        text for text, _, _ in old if text not in second.text and text.replace(" ", "").replace(".", "").isalnum()
    )
    assert f"Problems and causes: removed: {gone}" in second.summary["changes"]
    holders = {path.name for path in second.run_dir.glob("*.*") if gone.encode() in path.read_bytes()}
    assert holders - {"journal.sqlite"} == {"changes.md", "run.json", "run.html"}
    assert not any(b"Halve" in path.read_bytes() for path in second.run_dir.glob("report*"))


def test_only_new_sentences_are_reviewed_and_the_changes_are_shown(provider, small, cli):
    def rewriter(received):
        id = next(id for id, line in lines(received).items() if "red" in line)
        return {"sentences": [standing(received)[0], sentence("The documents report that each boat was red.", id)]}

    play(provider, editor=editor({"Sales": {"action": "rewrite", "change": "Say the colour."}}), writer=rewriter)
    shown = cli("revise", small.run_dir, "Mention the colour", "--output", "runs/second").out
    assert "Sales: added: The documents report that each boat was red." in shown and "Sales: removed:" in shown
    assert len(entries(provider.requests[-1])) == 2  # with the decoy
    saved = summary(Path("runs/second"))
    assert [saved[key] for key in ("kind", "earlier", "question")] == ["revise", "first", "How was the year?"]


def test_an_instruction_that_changes_nothing_says_so(provider, small, cli):
    play(provider, editor=editor(remark="It has no section on tax.", translate_to="en"))
    shown = cli("revise", small.run_dir, "Drop the section on tax", "--output", "same")
    assert "Nothing changed." in shown.out and "no section on tax" in shown.err and roles(provider) == ["editor"]
    assert Path("same/report.md").read_text() == small.path.read_text()


def test_moving_dropping_and_the_users_own_words_need_only_the_planner(provider, small):
    play(provider, editor=editor({"Sales": {"new_heading": "Boats"}}, order=["3", "1", "2"], new_title="Our 2031 year"))
    moved = copydesk.revise(small.run_dir, "Put damage first, call sales Boats, and the report Our 2031 year")
    assert roles(provider) == ["editor"] and moved.report.title == "Our 2031 year"
    assert list(contents(moved.report)) == ["", "Damage", "Boats"]
    assert contents(moved.report)["Boats"] == contents(small.report)["Sales"]
    assert sorted(line.split(": ")[1][:11] for line in moved.summary["changes"]) == [
        "added",
        "the section",
        "was headed ",
    ]
    play(provider, editor=editor({"": {"action": "drop"}, "Damage": {"action": "drop"}}))
    dropped = copydesk.revise(moved.run_dir, "Keep only the boats")
    assert roles(provider) == ["editor"] and dropped.report.title == "Our 2031 year"
    assert "storm" not in dropped.text.lower() and "41 boats" in dropped.text


def test_a_models_title_and_heading_are_checked(provider, small):
    def strict(received):
        return reviewer(received, lambda text, cited: "Arson" not in text and is_supported(text, cited))

    edits = editor({"Damage": {"new_heading": "Arson"}}, new_title="A year at the yard")
    play(provider, editor=edits, reviewer=strict, reviser=lambda received: "Hm.")
    result = copydesk.revise(small.run_dir, "Give it a better title and headings")
    assert result.report.title == "A year at the yard" and changed(small, result) == []
    assert "writer" not in roles(provider) and any("“Arson” did not pass" in n for n in result.summary["notes"])


def test_a_new_section_is_planned_researched_and_put_in_its_place(provider, small):
    added = [{"heading": name, "question": f"{name}?", "after": "2"} for name in ("Injuries", "Tax")]

    def researcher(received):
        return pick("hurt" if context(received, "plan")[0].startswith("Injuries") else "tax")(received)

    play(provider, editor=editor(added=added), planner=plan(), researcher=researcher)
    result = copydesk.revise(small.run_dir, "Say if anyone was hurt, and what was owed")
    assert list(contents(result.report)) == ["", "Sales", "Injuries", "Damage"] and changed(small, result) == [
        "Injuries"
    ]
    assert any("“Tax” was not added" in note for note in result.summary["notes"])


def test_a_translation_rewrites_every_section_with_no_research(provider, small):
    def rewriter(received):
        assert "Write in Vietnamese" in received.text and "Aim for" not in received.text
        assert "spare" not in received.schema["properties"]
        translated = [(each, each["text"].replace("1,200", "1.200")) for each in standing(received)]
        return {"sentences": [each | {"text": f"Theo tài liệu, {text}"} for each, text in translated]}

    def bilingual(received):
        return reviewer(
            received,
            lambda text, cited: is_supported(text.removeprefix("Theo tài liệu, ").replace("1.200", "1,200"), cited),
        )

    edits = editor(
        {"Sales": {"new_heading": "Doanh số"}, "Damage": {"new_heading": "Thiệt hại"}},
        translate_to="vi",
        new_title="Năm qua",
    )
    play(provider, editor=edits, writer=rewriter, reviewer=bilingual)
    result = copydesk.revise(small.run_dir, "in Vietnamese")
    assert sorted(roles(provider)) == ["editor", *["reviewer"] * 3, *["writer"] * 3]
    assert (result.report.language, result.report.title) == ("vi", "Năm qua")
    assert list(contents(result.report)) == ["", "Doanh số", "Thiệt hại"]
    assert any(line.startswith("Doanh số: đã thêm: Theo tài liệu") for line in result.summary["changes"])


@pytest.mark.parametrize(
    "fault",
    [
        {"writer": lambda received: "Hm."},
        {"writer": lambda received: {"sentences": []}},
        {"writer": rewording_writer, "reviewer": lambda received: reviewer(received, lambda text, cited: True)},
        {
            "writer": lambda received: {"sentences": [sentence("It sold 999 boats.", *lines(received))]},
            "reviser": lambda received: "Hm.",
        },
    ],
    ids=["no reply", "no sentence", "the decoy passed", "a false figure"],
)
def test_a_rewriting_that_fails_leaves_the_section_as_it_was(provider, small, fault):
    play(provider, editor=editor({"Sales": {"action": "rewrite", "words": 10}}), **fault)
    result = copydesk.revise(small.run_dir, "Shorten sales")
    assert contents(result.report) == contents(small.report) and result.summary["changes"] == []
    assert any("“Sales” was not rewritten" in note for note in result.summary["notes"])


def test_a_section_whose_evidence_changed_is_brought_up_to_date_and_a_moved_line_is_followed(provider, small):
    save("storm.md", "# Storm\n\nThe storm closed the pier for 12 days. The repairs cost $1,200.")
    save("trade.md", Path("knowledge/trade.md").read_text().replace("\n\n", "\n\n\n\n"))
    play(provider, editor=editor({"": {"action": "drop"}}), planner=plan(), researcher=pick("storm"))
    result = copydesk.revise(small.run_dir, "Drop the opening")
    assert "9 days" not in result.text and "12 days" in result.text and "$1,200" in result.text
    assert roles(provider).count("writer") == 1
    assert {line[1] for _, _, cited in contents(result.report)["Sales"] for line in cited} == {"line 5"}
    assert any("“Damage” is brought up to date" in note for note in result.summary["notes"])


def test_a_revision_is_resumed_refreshed_and_asked_about(provider, small):
    edits = editor({"": {"action": "drop"}, "Sales": {"action": "rewrite", "words": 10}})
    play(provider, editor=edits, writer=rewording_writer, reviewer=lambda received: Failure(401))
    handle = copydesk.start_revise(small.run_dir, "Shorten it")
    with pytest.raises(copydesk.ProviderError):
        handle.result(60)
    assert contents(handle.report_so_far())["Sales"] == contents(small.report)["Sales"]
    play(provider)
    resumed = copydesk.start_resume(handle.run_dir).result(60)
    assert roles(provider) == ["reviewer"] and changed(small, resumed) == ["", "Sales"]
    assert copydesk.refresh(resumed.run_dir).summary["changes"] == [] and roles(provider) == ["reviewer"]
    save("late.md", "The storm repairs to the pier cost $300 more.")
    play(provider, planner=plan(), researcher=pick("$300"))
    assert "$300 more" in str(contents(copydesk.refresh(resumed.run_dir).report)["Damage"])
    play(provider, asker=asker("What did the repairs cost?", "repairs cost"))
    assert "$1,200" in copydesk.ask(resumed.run_dir, "What did it cost?").text


def test_a_run_of_format_1_is_revised_and_asked_about_and_stays_as_it_was(provider):
    shutil.copytree(ROOT / "tests/released/format1", Path.cwd(), dirs_exist_ok=True)
    shutil.unpack_archive("stored.zip")
    old = Path("runs/finished-report")
    before, sections = snapshot(old), summary(old)["report"]["sections"]
    play(provider, editor=editor({sections[-1]["heading"]: {"action": "rewrite", "words": 20}}), writer=cutting_writer)
    result = copydesk.revise(old, "Shorten the last section", knowledge="knowledge")
    wanted = [[each["text"] for each in section["sentences"]] for section in sections]
    assert [[each.text for each in s.sentences] for s in result.report.sections] == [*wanted[:-1], wanted[-1][:2]]
    assert roles(provider) == ["editor", "writer"]
    play(provider, asker=asker("What did the delay cost?", "delay cost"))
    assert "$120,000" in copydesk.ask(old, "And the cost?", knowledge="knowledge").text
    assert snapshot(old) == before


def test_a_table_is_added_and_then_kept_with_its_chart(provider, small):
    def rewriter(received):
        rows = {
            month: [cell(count, next(id for id, line in lines(received).items() if month in line))]
            for month, count in (("May", "41"), ("June", "52"))
        }
        return {"sentences": standing(received), "tables": [table("Sales", ["Month", "Boats"], rows, "bar")]}

    edits = editor({"Sales": {"action": "rewrite", "change": "Add a table."}})
    play(provider, editor=edits, writer=rewriter, reviewer=trusting_reviewer)
    added = copydesk.revise(small.run_dir, "add a table")
    assert changed(small, added) == [] and len(entries(provider.requests[-1])) == 3  # two rows, and the decoy
    assert {"Sales: added: June | 52", "Sales: added: Bar chart: Sales (Boats)"} <= set(added.summary["changes"])
    play(provider)
    same = copydesk.revise(added.run_dir, "Leave it")
    assert same.report.sections == added.report.sections and same.summary["changes"] == []


def test_a_querys_result_stands_until_its_file_changes(provider):
    save("sales.csv", "Shop,Sales\nQuay,40\nHill,2\n")
    summing = {"picks": [], "requests": [{"kind": "sql", "text": "SELECT SUM(Sales) FROM sales"}]}
    play(provider, planner=plan(method="query"), researcher=lambda received: summing)
    first = copydesk.run("Total sales?")
    save("other.md", "Nothing to do with it.")
    assert copydesk.revise(first.run_dir, "Leave it").report.citations == first.report.citations
    save("sales.csv", "Shop,Sales\nQuay,40\nHill,7\n")
    text = copydesk.revise(first.run_dir, "Leave it").text
    assert "SUM(Sales): 47" in text and "SUM(Sales): 42" not in text


def test_code_keeps_its_table_of_documents_when_the_prose_is_rewritten(provider):
    def first_line(received):
        return {"sentences": [paraphrase(*next(iter(lines(received).items())))]}

    save_contracts(6)
    listing = {"extractor": extractor, "selector": lambda received: {"selections": [selection()]}}
    columns = [{"name": "Fee", "question": "Fee?", "type": "number"}]
    play(
        provider, planner=plan(method="each", columns=columns), writer=first_line, reviewer=trusting_reviewer, **listing
    )
    first = copydesk.run("The fees?")
    edits = editor({"": {"action": "rewrite", "words": 10}})
    play(provider, editor=edits, writer=rewording_writer, reviewer=trusting_reviewer)
    second = copydesk.revise(first.run_dir, "Reword it")
    assert roles(provider) == ["editor", "writer", "reviewer"] and changed(first, second) == [""]
    old, new = ([row.cells[0].text for row in run.report.sections[0].tables[0].rows] for run in (first, second))
    assert new == old and len(old) == 6


@pytest.mark.parametrize("is_usable", [True, False])
def test_a_long_table_of_documents_is_translated_and_reviewed_again(provider, is_usable):
    def extract(received):
        fees = [re.search(r"\[(\d+)\] The fee is \$(\d+)", text) for text in context(received, "doc")]
        return {
            "rows": {
                f"doc{n}": {"q1": f"{fee[2]} [{fee[1]}]", "q2": f"yes [{fee[1]}]"} for n, fee in enumerate(fees, 1)
            }
        }

    def translator(received):
        texts = re.findall(r"^(\d+)\. (\w+)$", context(received, "the texts")[0], re.MULTILINE)
        words = {"Fee": "Phí", "Due": "Phải trả", "yes": "có"}
        return {"translations": {number: words[text] for number, text in texts}} if is_usable else "Hm."

    def review(received):
        def passes(text, cited):
            row = re.fullmatch(r"firm\d+ — \w+: ([\d.,]+); [\w ]+: (?:yes|có)", text)
            return f"${re.sub('[.,]', '', row[1])} " in cited[0] if row else is_supported(text, cited)

        return reviewer(received, passes)

    def first_line(received):
        return {"sentences": [paraphrase(*next(iter(lines(received).items())))]}

    for n in range(45):
        save(f"firm{n:02}.txt", f"The fee is ${120_500 + 7000 * n} a year, and it is due.")
    columns = [
        {"name": "Fee", "question": "?", "type": "number"},
        {"name": "Due", "question": "?", "type": "yes or no"},
    ]
    listing = {"extractor": extract, "selector": lambda received: {"selections": [selection()]}}
    play(provider, planner=plan(method="each", columns=columns), writer=first_line, reviewer=review, **listing)
    first = copydesk.run("The fees?")
    again = {"writer": lambda received: {"sentences": standing(received)}, "author": translator}
    play(provider, editor=editor(translate_to="vi"), reviewer=review, **again)
    result = copydesk.revise(first.run_dir, "in Vietnamese")
    (table,) = result.report.sections[0].tables
    wanted = ["Phí", "Phải trả", "428.500", "có"] if is_usable else ["Fee", "Due", "428,500", "yes"]
    assert [*table.headers[1:], *(cell.text for cell in table.rows[44].cells)] == wanted and table.is_listed
    assert ("firm44 — Phí: 428.500" in "".join(each.text for each in provider.requests)) == is_usable
    assert any("bảng chưa dịch" in note for note in result.summary["notes"]) != is_usable


def test_open_points_stay_until_they_are_settled_translated_or_their_section_is_dropped(provider):
    save("pay.md", "The cook is paid $900 a month.")
    save("memo.md", "The cook is paid $950 a month.\n\nThe yard sold 41 boats.")
    sections = [{"heading": name, "question": f"{name}?", "queries": []} for name in ("Sales", "Pay")]

    def researcher(received):
        if context(received, "plan")[0].startswith("Sales"):
            return pick("sold")(received) | {"missing": ["Who bought them?", "When?"]}
        ids = [id for id, line in lines(received).items() if "cook" in line]
        return {"picks": ids, "conflicts": [ids]}

    play(provider, planner=lambda received: {"sections": sections}, researcher=researcher, writer=first_writer)
    first = copydesk.run("How is the yard?")
    assert len(first.report.disagreements) == 1 and first.report.not_found == ["Who bought them?", "When?"]
    assert copydesk.revise(first.run_dir, "Leave it").text == first.text
    play(provider, editor=editor({"": {"action": "drop"}, "Pay": {"action": "drop"}}, settled=["P3"]))
    second = copydesk.revise(first.run_dir, "Say nothing of pay, or of dates")
    assert "cook" not in second.text and second.report.not_found == ["Who bought them?"]
    play(
        provider,
        editor=editor({"Sales": {"new_heading": "Ventes"}}, translate_to="fr", open_questions=["À qui ?"]),
        writer=lambda received: {"sentences": standing(received)},
    )
    assert copydesk.revise(second.run_dir, "en français").report.not_found == ["À qui ?"]


def test_a_managed_crew_keeps_its_templates_headings_and_its_added_text(provider, small):
    shutil.copytree(ROOT / "config", "config")
    with Path("config/crew.yaml").open("a") as file:
        file.write("report: {outline: [Sales, Tax]}\n")
    tasks = Path("config/tasks.yaml").read_text().replace("[answer, write]", "[answer, write, thanks]")
    thanks = "thanks: {agent: writer, context: [], description: Thank them., expected_output: A line.}\n"
    Path("config/tasks.yaml").write_text(tasks.replace("\nreport:", f"\n{thanks}report:"))

    def researcher(received):
        return pick("sold" if context(received, "plan")[0].startswith("Sales") else "tax")(received)

    play(provider, planner=lambda received: "Hm.", researcher=researcher, writer=first_writer)
    first = copydesk.run("How was the year?", process="hierarchical")
    assert list(contents(first.report)) == ["", "Sales", "Tax", "Thanks"]
    edits = editor({"Sales": {"action": "rewrite", "look_for": "Red?", "words": 99}, "Tax": {"new_heading": "Duties"}})
    play(provider, editor=edits, planner=plan(), researcher=pick("red"))
    second = copydesk.revise(first.run_dir, "Say more of sales, and find another word for tax")
    assert changed(first, second) == ["Sales", "Tax", "Duties"] and "boat was red" in second.text
    assert roles(provider).count("manager") == 1 and "author" not in roles(provider)


def test_nothing_of_a_deleted_file_is_left_in_the_files_to_send(provider):
    save("secret.md", "The cook was dismissed for theft.")
    save("trade.md", "The yard sold 41 boats.")
    play(provider, planner=plan(), researcher=pick("cook"))
    first = copydesk.run("What happened?")
    Path("knowledge/secret.md").unlink()
    result = copydesk.revise(first.run_dir, "Leave it")
    assert "theft" in first.text and result.report.outcome == "not_covered"
    assert not [path for path in result.run_dir.glob("report*") if b"theft" in path.read_bytes()]
