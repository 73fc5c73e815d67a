"""The app's pages as a browser with no script gets them."""

import json
import re
import shutil
import string
from pathlib import Path

import lxml.html
import pytest
from support import ROOT
from support.fake_follow_up import editor, play
from support.fake_provider import Failure
from support.fake_roles import cast, competent, lines, sentence, writer
from support.office import agreement
from support.sample_report import board_report

from copydesk.factcheck import verify
from copydesk.runs.journal import FILE_NAME
from copydesk.server.app.explanations import describe_reason
from copydesk.server.app.wording import LANGUAGES, Wording, load_words

VIETNAMESE = {"Accept-Language": "fr, vi-VN;q=0.9, en;q=0.8"}
SECTIONS = [
    {"heading": "Rents", "question": "Rents?", "queries": ["rent", "lease"], "files": ["*.md"], "method": "each"}
    | {"columns": [{"name": "Rent", "question": "What rent: the highest?", "type": "number"}]},
    {"heading": "Title: <b>", "question": "Sales?", "queries": []},
]


@pytest.fixture
def app(api):
    api.headers["Accept"] = "text/html"
    return api


def parse(response):
    return lxml.html.fromstring(response.text)


def text_of(response, selector="//main"):
    return " ".join(" ".join(each.text_content() for each in parse(response).xpath(selector)).split())


def finish(app, response):
    """The page of the run that a form led to, once that has ended."""
    app.finish(response.headers["location"].rpartition("/")[2])
    return app.get(response.headers["location"])


def test_every_language_has_every_word_with_the_same_blanks():
    def blanks(language):
        return {
            (table, key): {name for _, name, _, _ in string.Formatter().parse("".join(words)) if name}
            for table, entries in load_words(language).items()
            for key, words in entries.items()
        }

    assert all(blanks(language) == blanks("en") for language in LANGUAGES)


@pytest.mark.parametrize("reason", [verify.NO_JUDGE, verify.NOT_TRUSTED, verify.NO_REPLY, verify.OUT_OF_CONTEXT])
def test_a_verdicts_advice_is_for_the_app(reason):
    for language in LANGUAGES:
        assert describe_reason(reason, Wording(language)) in [
            words.format(context="{}", figure="", found="", quotation="")
            for words in load_words(language)["reasons"].values()
        ]


@pytest.mark.parametrize(
    ("path", "form", "key"),
    [
        ("/runs", {"question": "  "}, "nothing_asked"),
        ("/runs", {"question": "Why?", "max_cost": "-1"}, "bad_cost"),
        ("/runs", {"question": "Why?", "max_cost": "500"}, "over_cap"),
        ("/runs", {"question": "Why?", "scope": "some"}, "none_chosen"),
        ("/runs/gone/resume", {}, "not_found"),
        ("/model", {"kind": "hosted", "provider": "openai", "name": "a b"}, "bad_model"),
        ("/model", {"kind": "hosted", "provider": "openai", "name": "x", "key": "a b"}, "bad_key"),
        ("/model", {"kind": "hosted", "provider": "openai", "name": "x", "base_url": "here"}, "bad_address"),
        ("/model", {"kind": "local"}, "set_elsewhere"),
        ("/language", {"language": "vi", "back": "//example.com"}, "invalid"),
    ],
)
def test_a_refusal_is_said_in_the_readers_language_alone(app, path, form, key):
    response = app.post(path, data=form, headers=VIETNAMESE)
    assert response.is_client_error
    assert text_of(response, "//main//*[@role='alert']") == load_words("vi")["errors"][key]


def test_a_providers_fault_says_what_to_do_with_only_its_own_words_quoted(app, provider):
    faults = {
        "key_rejected": Failure(401, "SAID"),
        "no_credit": Failure(402, "SAID"),
        "unknown_model": Failure(404, "SAID"),
        "busy": Failure(429, "SAID"),
        "model_refused": Failure(400, "SAID"),
    }
    for key, fault in faults.items():
        provider.respond = lambda received, fault=fault: fault
        said = text_of(app.post("/model/try", headers=VIETNAMESE), "//main//*[@role='alert']//p")
        assert said == f"{load_words('vi')['errors'][key]} SAID"
    provider.respond = lambda received: faults["busy"]
    assert "--" not in text_of(app.post("/model/try"))


def test_whoever_is_not_let_in_gets_a_page_that_stands_alone(app):
    response = app.get("/history", headers={"Authorization": ""} | VIETNAMESE)
    assert response.status_code == 401
    assert load_words("vi")["errors"]["no_token"] in text_of(response)
    assert not parse(response).xpath("//link | //script[@src] | //nav")


def test_a_run_at_its_cap_goes_on_with_a_higher_one(app):
    page = finish(app, app.post("/runs", data={"question": "What happened?", "max_cost": "0.001"}))
    assert "raise the cap and go on" in text_of(page) and "--" not in text_of(page)
    (form,) = parse(page).xpath("//main//form")
    assert "Sources and checks" in text_of(finish(app, app.post(form.action, data=dict(form.form_values()))))


def test_the_plans_form_gives_back_all_of_the_plan_and_a_comment_goes_with_it(app, provider):
    provider.respond = cast(planner=lambda received: {"language": "vi", "title": "Rents & more", "sections": SECTIONS})
    id = app.start(approve_plan=True)
    plan = app.finish(id)["waiting"][0]["text"]
    (form,) = parse(app.get(f"/runs/{id}")).xpath("//main//form")
    for template in form.xpath(".//template"):
        template.drop_tree()
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)

    assert "at least one section" in text_of(app.post(form.action, data=fields | {"section": []}))
    finish(app, app.post(form.action, data=fields | {"section2.heading": "Sales", "comment": "Add the risks."}))
    assert plan.replace("Title: <b>", "Sales") in provider.requests[-1].text
    assert "Add the risks." in provider.requests[-1].text


def test_a_source_is_marked_in_its_document_until_that_changes_or_goes(app, provider):
    shutil.rmtree("knowledge")
    rows = "".join(f"Shop {number % 7},Open\n" for number in range(700))
    app.upload({"shops.csv": f"Shop,State\n{rows}Depot,Flooded\n{rows}", "deal.docx": agreement()})

    def researcher(received):
        found = [id for id, line in lines(received).items() if "Flooded" in line]
        return {"picks": found, "conflicts": [], "missing": []}

    plan = {"sections": [{"heading": "Depot", "question": "Is the depot flooded?", "queries": ["Depot Flooded"]}]}
    provider.respond = cast(planner=lambda received: plan, researcher=researcher)
    source = f"/runs/{app.finish(app.start())['id']}/sources/1"
    shown = app.get(source)
    assert text_of(shown, "//*[@data-line >= 0]") == "Depot Flooded"
    assert text_of(shown, "//thead/tr/*") == "Shop State" and 10 < len(parse(shown).xpath("//tr")) < 700
    assert parse(app.get("/documents/deal.docx")).xpath("//*[@class='document']//h2")

    app.upload({"shops.csv": "Shop,State\nDepot,Open\nYard,Open\n"}, overwrite=True)
    assert "The file has changed" in text_of(changed := app.get(source), "//p")
    assert not parse(changed).xpath("//*[@data-line >= 0]")
    app.post("/documents/remove", data={"name": "shops.csv"})
    assert "add the file again" in text_of(app.get(source), "//p")


def test_the_history_has_the_command_lines_runs_a_page_at_a_time(app, provider, cli):
    assert "Nothing here yet" in text_of(app.get("/history"))
    provider.respond = competent
    assert cli("run", "--topic", "Doanh thu quý 4 <script>?", "--words", "50").code == 0
    (first,) = Path("runs").iterdir()
    for number in range(32):
        shutil.copytree(first, f"runs/copy #{number}")
    page = parse(app.get("/history", params={"find": "doanh thu quy"}))
    links = page.xpath("//main//li//a")
    assert [link.text for link in links] == ["Doanh thu quý 4 <script>?"] * 30
    assert len(parse(app.get(page.xpath("//a[.='Next']/@href")[0])).xpath("//main//li")) == 3
    report = app.get(links[0].get("href"))
    assert parse(report).xpath("//*[@class='prose'][@lang='vi']//a[@class='cite']")
    assert not re.search(r"<script>", report.text)
    assert "Nothing matches" in text_of(app.get("/history", params={"find": "zebra"}))


def test_a_querys_row_is_marked_in_its_table_and_its_total_is_not(app, provider):
    plan = {"sections": [{"heading": "Shops", "question": "Shops?", "queries": [], "method": "query"}]}
    for columns, marked in (("Region, Shops", "Cần Thơ 3 2.7 2.9 2.9"), ("SUM(Shops)", "")):
        request = {"kind": "sql", "text": f"SELECT {columns} FROM revenue_by_region WHERE Shops < 5"}
        provider.respond = cast(
            planner=lambda received: plan, researcher=lambda received, sql=request: {"picks": [], "requests": [sql]}
        )
        shown = app.get(f"/runs/{app.finish(app.start())['id']}/sources/1")
        assert text_of(shown, "//*[@data-line >= 0]") == marked
        assert ("worked out from a table" in shown.text) == (not marked) and "has changed" not in shown.text


def test_another_crews_text_is_approved_as_text_and_stays_text(app, provider, crew):
    crew("note: {agent: writer, description: 'Write on {topic}.', expected_output: A note., human_input: true}")
    provider.respond = lambda received: "# A note\n\nIt is <script>alert(1)</script> fine."
    (form,) = parse(finish(app, app.post("/runs", data={"question": "Tea"}))).xpath("//main//form")
    fields = dict(form.form_values())
    page = finish(app, app.post(form.action, data=fields | {"edited": fields["edited"].replace("fine", "good")}))
    assert text_of(page, "//main//*[contains(@class, 'free')]") == "A note It is <script>alert(1)</script> good."


def test_every_run_of_the_last_release_has_a_page(app):
    shutil.unpack_archive(ROOT / "tests/released/format1/stored.zip", "stored")
    for number, journal in enumerate(sorted(Path("stored").rglob(FILE_NAME))):
        shutil.copytree(journal.parent, f"runs/{number}")
    links = parse(app.get("/history")).xpath("//main//li//a/@href")
    pages = [app.get(link) for link in links]
    assert {page.status_code for page in pages} == {200}
    assert len(pages) >= 4 and any(parse(page).xpath("//a[@class='cite']") for page in pages)


def test_each_chart_is_a_picture_in_which_nothing_can_run(app):
    summary = Path("runs", id := app.finish(app.start(words=50))["id"], "run.json")
    summary.write_text(
        json.dumps(json.loads(summary.read_bytes()) | {"report": board_report().model_dump(mode="json")})
    )
    charts = [app.get(address) for address in parse(app.get(f"/runs/{id}")).xpath("//picture//img/@src")]
    assert len({chart.text for chart in charts}) == 2
    assert all(
        chart.text.startswith("<svg") and "sandbox" in chart.headers["content-security-policy"] for chart in charts
    )


def test_a_change_that_failed_its_check_is_said_openly_and_other_notes_are_folded_away(app, provider):
    provider.respond = cast(planner=lambda received: "No plan.")
    id = app.finish(app.start())["id"]
    assert "one section" in text_of(app.get(f"/runs/{id}"), "//details//*[contains(@class, 'unsent')]")

    play(provider)
    id = app.finish(app.start())["id"]
    false = {"sentences": [sentence("Revenue was 77 billion.", "E1")]}
    edits = editor({"Results": {"action": "rewrite", "words": 20}})
    play(provider, editor=edits, writer=lambda r: writer(r) | false, reviser=lambda received: "No.")
    page = finish(app, app.post(f"/runs/{id}/follow-up/revise", data={"request": "Shorter"}))
    assert "“Results”" in text_of(page, "//article[2]/div/*[@class='note']")


def test_every_address_in_a_template_is_under_the_secret_path():
    for template in (ROOT / "src/copydesk/server/app/templates").iterdir():
        starts = re.findall(r'(?:href|action|src|data-source)="(/|\{\{ \w+)', template.read_text(encoding="utf-8"))
        assert set(starts) <= {"{{ root", "{{ static", "{{ file"}, template.name  # `file` is a cited web page
