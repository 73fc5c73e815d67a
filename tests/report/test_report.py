import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT
from support.crew_builder import labels
from support.fake_provider import Failure
from support.fake_roles import cast, competent, context, lines, researcher, reviewer, role

import copydesk


def by_role(provider, name):
    return [received for received in provider.requests if role(received) == name]


def id_of(received, words):
    return next((id for id, line in lines(received).items() if words in line), None)


def own_config(change):
    shutil.copytree(ROOT / "config", "config")
    shutil.copytree(ROOT / "knowledge", "knowledge")
    files = {name: yaml.safe_load(Path(f"config/{name}.yaml").read_text()) for name in ("tasks", "crew")}
    change(files["tasks"], files["crew"])
    for name, data in files.items():
        Path(f"config/{name}.yaml").write_text(yaml.safe_dump(data, sort_keys=False))


def test_the_report_opens_with_the_answer_and_every_citation_is_on_its_line(provider, cli):
    provider.respond = competent
    result = cli("--json")
    report = json.loads(result.out)["report"]
    assert [section["heading"] for section in report["sections"]] == [
        "",
        "Results",
        "Problems and causes",
        "Next quarter",
    ]
    used = [n for section in report["sections"] for sentence in section["sentences"] for n in sentence["citations"]]
    assert list(dict.fromkeys(used)) == [citation["number"] for citation in report["citations"]]
    for citation in (citation for citation in report["citations"] if citation["file"].endswith(".md")):
        source = (ROOT / "knowledge" / citation["file"]).read_text(encoding="utf-8").splitlines()
        for line in citation["lines"]:
            assert line["passage"][line["start"] : line["end"]] in source[line["place"]["line"] - 1]
    assert [len(by_role(provider, name)) for name in ("planner", "researcher", "writer", "reviewer")] == [1, 3, 4, 4]


def test_a_writer_sees_only_its_own_sections_picks(provider):
    provider.respond = competent
    copydesk.run()
    for received in by_role(provider, "writer"):
        letters = {id[0] for id in lines(received)}
        assert len(letters) == (1 if context(received, "plan") else 3)
        assert len(lines(received)) <= 10 * len(letters)


def test_the_researcher_may_search_again_and_must_pick_real_ids(provider):
    Path("knowledge").mkdir()
    Path("knowledge/a.md").write_text("Revenue rose in the quarter.")
    Path("knowledge/long.md").write_text("Nothing happened on that day. " * 2000)
    Path("knowledge/b.md").write_text("Zebras ate the stock.")

    def research(received):
        retried = len(received.body["messages"]) > 2
        again = {"requests": [{"kind": "search", "text": "zebras"}]}
        return researcher(received) | again | ({} if retried else {"picks": ["99"]})

    one_section = {"sections": [{"heading": "Revenue", "question": "Revenue?", "queries": []}]}
    provider.respond = cast(planner=lambda received: one_section, researcher=research)
    result = copydesk.run("Revenue?")
    asked = by_role(provider, "researcher")
    assert len(asked) == 4 and "Zebras" not in asked[0].text and "No line has the id 99" in asked[1].text
    assert {citation.file for citation in result.report.citations} == {"a.md", "b.md"}


@pytest.mark.parametrize(
    "overrides",
    [
        {"planner": lambda received: {"sections": []}},
        {},
    ],
)
def test_a_question_that_the_documents_do_not_cover_gets_that_and_no_more(provider, overrides):
    provider.respond = cast(researcher=lambda received: {"picks": []}, **overrides)
    result = copydesk.run("Who won the 1998 World Cup?", knowledge=ROOT / "knowledge")
    assert not by_role(provider, "writer") and not result.report.citations
    assert result.text.strip().split("\n\n")[2:] == [
        "The documents don't cover this question.",
        "> **Coverage:** all 5 documents, read in full.",
    ]


def test_disagreements_open_questions_and_unreadable_files_are_shown(provider, cli):
    shutil.copytree(ROOT / "knowledge", "knowledge")
    Path("knowledge/broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    floods = {"sections": [{"heading": "Floods", "question": "Lost sales?", "queries": ["floods", "lũ Đà Nẵng"]}]}

    def research(received):
        both = [id_of(received, "VND 0.9 billion"), id_of(received, "1,3 tỷ")]
        return researcher(received) | {
            "conflicts": [both],
            "missing": ["Who is the insurer?", "Why did the CEO flee?", "Who took the 77 billion?"],
        }

    def review(received):
        verdicts = reviewer(received)
        for number in re.findall(r"(\d+)\. Open question: Why did the CEO", received.text):
            verdicts["verdicts"][int(number)] = "unsupported"
        return verdicts

    provider.respond = cast(planner=lambda received: floods, researcher=research, reviewer=review)
    result = cli("--topic", "What did the floods cost?", "--output", "out")
    report = json.loads(Path("out/run.json").read_text())["report"]
    (numbers,) = report["disagreements"]
    assert {report["citations"][n - 1]["file"] for n in numbers} == {
        "q4-2026-board-report.md",
        "bao-cao-van-hanh-quy-4.md",
    }
    assert report["not_found"] == ["Who is the insurer?"]
    text = Path("out/report.md").read_text()
    assert "broken.pdf" in result.err and "could not be read:** 1" in text and "CEO" not in text


@pytest.mark.parametrize(
    ("options", "told", "language"),
    [
        ({"topic": "Doanh thu quý 4 ra sao, và nên làm gì?"}, "Write in Vietnamese.", "vi"),
        ({"topic": "How was revenue in Đà Nẵng?", "language": "vi"}, "Write in Vietnamese.", "vi"),
        ({"topic": "How was revenue in Đà Nẵng?", "words": 1000}, "Write in English. Aim for about 170 words", "en"),
    ],
)
def test_language_and_length(provider, options, told, language):
    provider.respond = competent
    result = copydesk.run(knowledge=ROOT / "knowledge", **options)
    assert any(told in received.text for received in by_role(provider, "writer"))
    assert result.report.language == language


def test_an_empty_folder_stops_the_run_before_any_call(provider, cli):
    Path("empty").mkdir()
    result = cli("--knowledge", "empty")
    assert (result.code, provider.requests, Path("runs").exists()) == (2, [], False)
    assert "is empty" in result.err


def test_without_a_review_no_sentence_is_called_supported(provider):
    def remove_review(tasks, crew):
        del crew["reviews"], tasks["review"], tasks["revise"], tasks["review_answer"]

    own_config(remove_review)
    provider.respond = competent
    report = copydesk.run().report
    assert {sentence.state for section in report.sections for sentence in section.sentences} == {"unchecked"}


def test_research_can_be_split_and_a_translator_added_in_yaml_alone(provider):
    def reshape(tasks, crew):
        tasks["risks"] = tasks["research"]
        for name in ("write", "review", "revise"):
            tasks[name]["context"].append("risks")
        translate = {"description": "Translate it.", "expected_output": "Vietnamese.", "output_file": "vi.md"}
        tasks["translate"] = {"agent": "writer", "context": ["report"], **translate}

    own_config(reshape)
    provider.respond = competent
    result = copydesk.run()
    assert any({"A1", "2A1"} <= lines(received).keys() for received in by_role(provider, "writer"))
    assert labels(provider.requests[-1])[0] == "report"
    assert (result.run_dir / "vi.md").read_text() == "Done.\n" and result.report.citations


def test_evidence_that_does_not_fit_the_window_is_dropped_by_rank(provider):
    def small_window(tasks, crew):
        crew["models"] = {"small": {"model": "openai/gpt-4.1", "context_window": 3000, "max_output_tokens": 600}}

    own_config(small_window)
    for number in range(30):
        text = " ".join(f"Revenue and cost in the quarter moved for shop {number} on day {day}." for day in range(14))
        Path(f"knowledge/shop{number}.md").write_text(text)
    provider.respond = competent
    result = copydesk.run(model="small", words=200)
    assert result.report.sections and any("did not fit" in note for note in result.summary["notes"])
    assert max(received.prompt_tokens for received in provider.requests) <= 2400


def test_a_stopped_run_leaves_a_partial_report_of_reviewed_sections_only(provider):
    def review(received):
        return Failure(401, "Incorrect API key") if "Heading: Next quarter" in received.text else reviewer(received)

    provider.respond = cast(reviewer=review)
    with pytest.raises(copydesk.ProviderError) as failure:
        copydesk.run(concurrency=1)
    partial = (failure.value.run_dir / "report.md").read_text()
    assert "partial" in partial.lower() and "## Problems and causes" in partial and "## Next quarter" not in partial
    provider.respond = competent
    assert "## Next quarter" in copydesk.resume(failure.value.run_dir).text


def test_an_added_task_is_printed_under_its_heading(provider):
    def add(tasks, crew):
        report = tasks.pop("report")
        tasks["main_risks"] = tasks["answer"] | {"description": "Name the risks."}
        tasks["note"] = {"agent": "writer", "name": "A word", "context": [], "description": "d", "expected_output": "e"}
        tasks["report"] = report | {"context": [*report["context"], "main_risks", "note"]}

    own_config(add)
    provider.respond = cast(author=lambda received: "Thank you.\n\n- Mai\n- Binh")
    risks, note = copydesk.run().report.sections[-2:]
    assert risks.heading == "Main risks" and all(each.citations for each in risks.sentences) and risks.sentences
    assert (note.heading, {each.state for each in note.sentences}) == ("A word", {"unchecked"})
    assert [(each.text, each.form) for each in note.sentences][:2] == [("Thank you.", "prose"), ("Mai", "bullet")]


def test_only_the_openings_reviewer_is_told_that_sections_follow(provider):
    provider.respond = cast()
    copydesk.run(words=400)
    reviews = [each.text for each in provider.requests if role(each) == "reviewer"]
    told = [text for text in reviews if "only the report's short opening" in text]
    assert len(reviews) == 3 and len(told) == 1 and "\n## answer\n" in told[0]
