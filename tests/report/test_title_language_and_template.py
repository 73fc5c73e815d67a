"""What the outline settles for the whole report: its title, its language, and the firm's headings."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.fake_provider import calls
from support.fake_roles import cast, manager, role
from support.office_folder import by_role, extractor, pick, plan, save, save_contracts, selection, trusting_reviewer

import copydesk

TEMPLATE = """
report:
  outline:
    - 1. Sales of {company}
    - Risks: What could go wrong with the roof
    - Penguins
"""
HEADINGS = ["1. Sales of Acme", "Risks", "Penguins"]


@pytest.fixture(autouse=True)
def documents():
    save("a.txt", "Sales of Acme came to 41 boats in the year.\n\nThe roof of the old boat shed could fall in a storm.")


def naming(**names):
    return lambda received: plan(queries=["boats"])(received) | names


def use_template(text=TEMPLATE):
    shutil.copytree(ROOT / "config", "config")
    with Path("config/crew.yaml").open("a", encoding="utf-8") as file:
        file.write(text)


def headings_of(result):
    return [section.heading for section in result.report.sections if section.heading]


@pytest.mark.parametrize(
    ("named", "given", "code", "name"),
    [("French", None, "fr", "French"), ("French", "vi", "vi", "Vietnamese"), ("Klingonese", None, "vi", "Vietnamese")],
)
def test_the_language_is_the_users_else_the_planners_else_the_detectors(provider, named, given, code, name):
    provider.respond = cast(planner=naming(language=named, title="Boat sales"), researcher=pick("41"))
    result = copydesk.run("Ai là CEO?", language=given)
    assert result.report.language == code and len(provider.requests) == 4
    assert result.outputs["plan"].startswith(f"Title: Boat sales\nLanguage: {name}\n")
    assert all(f"Write in {name}" in each.text for each in provider.requests[1:3])


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        (lambda text: text, "Title: Boat sales\nLanguage: French"),
        (lambda text: "Boats", "Title: Boat sales\nLanguage: French"),
        (lambda text: text.replace("French", "tieng viet").replace("Boat sales", "Ships"), "Ships\nLanguage: Viet"),
    ],
)
def test_title_and_language_survive_an_edit_and_a_refresh(provider, edit, kept):
    provider.respond = cast(planner=naming(language="fr", title="Boat sales"), researcher=pick("41"))
    with pytest.raises(copydesk.AwaitingPerson):
        copydesk.run("Boats?", approve_plan=True, output="out")
    waiting = Path("out/waiting/plan.md")
    waiting.write_text(edit(waiting.read_text()))
    for result in (copydesk.resume("out"), copydesk.refresh("out")):
        assert kept in result.outputs["plan"] and result.report.language == ("fr" if "French" in kept else "vi")
    assert len(by_role(provider, "planner")) == 1


def test_a_digest_is_in_the_questions_language(provider):
    save("b.txt", "Chi phí marketing quý 4 của công ty là 2 tỷ đồng, tăng so với quý trước.")
    provider.respond = lambda received: {"lines": [1]}
    assert copydesk.run("Chi phí marketing quý 4", quotes_only=True).report.language == "vi"


def test_what_code_counts_is_said_in_the_reports_language(provider):
    save_contracts(4)
    save("contracts/large.txt", "The fee is $1,234,567.")
    fee = [{"name": "Fee", "question": "What is the fee?", "type": "number"}]
    provider.respond = cast(
        planner=lambda received: plan(method="each", files=["contracts/"], columns=fee)(received) | {"language": "vi"},
        extractor=extractor,
        selector=lambda received: {"selections": [selection()]},
        reviewer=trusting_reviewer,
    )
    assert "tổng 1.239.167; trung bình 247.833,4" in copydesk.run("Fees?").outputs["research[1]"]


def test_what_a_query_covers_is_said_in_the_reports_language(provider):
    save("sales.csv", "Shop,Sales\nQuay,5\nHill,7\nBay,9\n")
    sql = {"picks": [], "requests": [{"kind": "sql", "text": "SELECT SUM(Sales) FROM sales WHERE Sales > 5"}]}
    provider.respond = cast(planner=plan(method="query"), researcher=lambda received: sql)
    (citation,) = copydesk.run("Sales?", language="vi").report.citations
    assert {"chỉ một số hàng (Sales: 7 đến 9)", "2 trong 3 hàng"} <= set(citation.lines[0].context)


@pytest.mark.parametrize(
    "roles",
    [
        {},
        {"planner": lambda received: "Sorry."},
        {"planner": plan(heading="My own idea")},
        {"planner": lambda received: {"sections": {"heading_2": {"question": "Roof?", "queries": []}}}},
    ],
)
def test_every_heading_appears_in_order_whatever_the_planner_replies(provider, roles):
    use_template()
    provider.respond = cast(**roles, researcher=lambda r: pick("none" if "]\nPenguins" in r.text else "the")(r))
    result = copydesk.run("How is it going?", inputs={"company": "Acme"})
    assert headings_of(result) == HEADINGS and not result.report.sections[-1].sentences
    assert provider.requests[0].schema["properties"]["sections"]["required"] == ["heading_1", "heading_2", "heading_3"]
    for name in ("planner", "researcher", "writer"):
        assert any("What could go wrong with the roof" in each.text for each in by_role(provider, name))
    assert headings_of(copydesk.refresh(result.run_dir)) == HEADINGS


def test_a_digest_quotes_under_the_templates_headings(provider):
    use_template()
    provider.respond = lambda received: {"lines": [1]}
    result = copydesk.run("How is it going?", inputs={"company": "Acme"}, quotes_only=True)
    quoted = {each.heading: " ".join(s.text for s in each.sentences) for each in result.report.sections}
    assert list(quoted) == HEADINGS
    assert "41 boats" in quoted[HEADINGS[0]] and "roof" in quoted["Risks"] and not quoted["Penguins"]


def test_one_heading_stays_when_the_manager_has_its_section_planned_again(provider):
    use_template("report: {outline: [Sales]}")

    def sends_back(received):
        is_first = received.body["messages"][-1]["role"] != "tool"
        return calls(("delegate", {"coworker": "planner", "instructions": "Again."})) if is_first else manager(received)

    provider.respond = cast(planner=plan(heading="My own idea"), manager=sends_back)
    assert headings_of(copydesk.run("Boats?", process="hierarchical")) == ["Sales"]
    assert list(map(role, provider.requests)).count("planner") == 2


def test_a_person_may_add_a_heading_but_not_drop_one(provider):
    use_template()
    provider.respond = cast(planner=naming())
    with pytest.raises(copydesk.AwaitingPerson):
        copydesk.run("Boats?", inputs={"company": "Acme"}, approve_plan=True, output="out")
    waiting = Path("out/waiting/plan.md")
    waiting.write_text("1. Sales of Acme\nPenguins")
    with pytest.raises(copydesk.ConfigError, match="“Risks” is missing or out of order"):
        copydesk.resume("out")
    waiting.write_text("1. Sales of Acme\nBoats\nrisks\nPenguins")
    planned = re.findall("^# (.*)", copydesk.resume("out").outputs["plan"], re.MULTILINE)
    assert planned == [HEADINGS[0], "Boats", *HEADINGS[1:]]


@pytest.mark.parametrize(
    ("report", "problem"),
    [
        ("{reference_docx: gone.docx}", "gone.docx: No such file"),
        ("{reference_docx: crew.yaml}", "is not a readable Word file"),
        ("{outline: [Risks, risks]}", "stands twice"),
        ("{outline: [[a]]}", "must be text"),
        ("{outline: ['{firm}']}", "{firm} has no value"),
    ],
)
def test_a_wrong_template_is_refused_before_anything_is_paid_for(cli, provider, report, problem):
    use_template(f"report: {report}")
    for command in ("check", "run"):
        result = cli(command)
        assert result.code == 2 and problem in " ".join(result.err.split()) and "crew.yaml:" in result.err
    assert not provider.requests


@pytest.mark.parametrize(
    ("question", "guess"),
    [
        ("Why did profit fall?", "English"),
        ("Vì sao lợi nhuận giảm?", "Vietnamese"),
        ("Où est passé le marketing?", None),
    ],
)
def test_the_planner_is_given_a_guess_at_the_language_only_where_it_is_safe(provider, question, guess):
    provider.respond = cast(planner=naming())
    copydesk.run(question, words=50)
    found = re.search(r"The question seems to be in (\w+)", provider.requests[0].text)
    assert (found and found[1]) == guess
