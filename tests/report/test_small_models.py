"""A small model writes and reviews one sentence a call."""

from pathlib import Path

import pytest
from support import ROOT
from support.fake_follow_up import asker, role_in_follow_up
from support.fake_roles import LEAD_IN, cast, competent, judge, lines, role, shortener

import copydesk

SMALL = "hosted_vllm/qwen3-4b"
FLOOD = "Huế was the only region where profit fell. Floods closed 4 of its 7 shops for nine days."
RENT = "The rent of the Vinh shop rose by 15% in March, after the lease ended."
LUONG = "Lương của nhân viên pha chế tăng 8% trong quý 4, so với quý 3."


@pytest.fixture
def run(provider, monkeypatch):
    """Asks a narrow question of three notes. The researcher picks the lines that have these words."""
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", provider.url)
    Path("notes").mkdir()
    for name, text in {"flood": FLOOD, "rent": RENT, "luong": LUONG}.items():
        Path(f"notes/{name}.md").write_text(text, encoding="utf-8")

    def start(*words, model=SMALL, **roles):
        def researcher(received):
            return {"picks": [id for word in words for id, line in lines(received).items() if word in line]}

        plan = {"language": "en", "sections": [{"heading": "Profit", "question": "Why?", "queries": ["profit"]}]}
        provider.respond = cast(planner=lambda received: plan, researcher=researcher, **roles)
        return copydesk.run("Why did profit fall?", knowledge="notes", model=model)

    return start


def printed(result):
    return [(each.state, each.text) for section in result.report.sections for each in section.sentences]


def sent_to(provider, name):
    return [received for received in provider.requests if role(received) == name]


@pytest.mark.parametrize(
    ("model", "is_small"),
    [
        (SMALL, True),
        ("hosted_vllm/Llama-3.2-3B-Instruct", True),
        ("hosted_vllm/qwen3:1.7b", True),
        ("hosted_vllm/qwen3:14b", False),
        ("hosted_vllm/Qwen3-30B-A3B", False),
        ("hosted_vllm/mistral-4bit", False),
        ("openai/gpt-4.1", False),
    ],
)
def test_a_local_models_name_says_whether_it_is_small(run, provider, model, is_small):
    assert printed(run("rent", model=model)) == [("supported", LEAD_IN + RENT)]
    assert bool(sent_to(provider, "shortener")) == bool(sent_to(provider, "judge")) == is_small


@pytest.mark.parametrize("is_small", [True, False])
def test_the_yaml_overrules_the_name(run, provider, is_small):
    Path("config").mkdir()
    for file in (ROOT / "config").glob("*.yaml"):
        Path("config", file.name).write_bytes(file.read_bytes())
    with Path("config/crew.yaml").open("a", encoding="utf-8") as crew:
        crew.write(f"models: {{mine: {{model: {'openai/gpt-4.1' if is_small else SMALL}, small: {is_small}}}}}")
    run("rent", model="mine")
    assert bool(sent_to(provider, "shortener")) == is_small


def test_a_false_sentence_gives_way_to_its_lines_with_no_call_to_revise(run, provider):
    def invent(received):
        return {"text": "The rent rose out of greed."} if "Vinh" in received.text else shortener(received)

    result = run("only region", "rent", shortener=invent)
    assert printed(result) == [("supported", f"{LEAD_IN}Huế was the only region where profit fell."), ("quoted", RENT)]
    assert [each.text for each in result.report.removed] == ["The rent rose out of greed."]
    assert len(sent_to(provider, "shortener")) == 2 and not sent_to(provider, "reviser")


@pytest.mark.parametrize(
    ("line", "shortened", "is_kept"),
    [
        ("The council has offered to sell the depot.", "The council will sell the depot.", False),
        ("The council may sell the depot to a bus firm.", "The council sells the depot.", False),
        ("The depot was not sold by the council.", "The depot was sold.", False),
        ("The depot closed in May, after the storm.", "The depot closed because of the storm.", False),
        ("The depot had 41 buses, against 50 in the third quarter.", "The depot had 41 buses in Q3.", False),
        ("The depot had 41 buses, against 50 in the third quarter.", "The depot had 41 buses (50 in Q3).", True),
        ("The council may sell the depot to a bus firm.", "The council might sell the depot.", True),
        ("The depot closed in May because of the storm.", "The depot closed.", True),
    ],
)
def test_code_rejects_a_change_of_certainty_or_period_that_the_reviewer_would_pass(run, line, shortened, is_kept):
    def lenient(received):
        return {"verdict": "supported"} if f"## sentence\n{shortened}\n" in received.text else judge(received)

    Path("notes/depot.md").write_text(line)
    result = run("depot", shortener=lambda received: {"text": shortened}, judge=lenient)
    assert printed(result) == [("supported", shortened) if is_kept else ("quoted", line)]


def test_a_tables_row_is_quoted(run, provider):
    Path("notes/shops.csv").write_text("Region,Shops,Profit\nQuy Nhon,7,12\nPleiku,3,9\n")
    result = run("rent", "Quy Nhon", "Pleiku")
    assert printed(result)[2] == ("quoted", "Region: Pleiku; Shops: 3; Profit: 9")
    assert "\n| Pleiku | 3 | 9 |" in result.text.partition("## How this was checked")[0]
    assert len(sent_to(provider, "shortener")) == 1


def test_a_quotation_that_the_reviewer_rejects_too_is_left_out(run):
    def doubt_rent(received):
        return {"verdict": "unsupported"} if "Vinh" in received.text else judge(received)

    assert [text for _, text in printed(run("only region", "rent", judge=doubt_rent)) if "rent" in text] == []


def test_a_reviewer_who_passes_everything_is_asked_nothing_more_and_its_prose_is_not_printed(run, provider):
    result = run("rent", judge=lambda received: {"verdict": "supported"})
    assert printed(result) == [("quoted", RENT)]
    assert len(sent_to(provider, "judge")) == 2


@pytest.mark.parametrize("failing", ["shortener", "judge"])
def test_no_usable_reply_leaves_the_quotation(run, failing):
    assert printed(run("rent", **{failing: lambda received: "Gladly!"})) == [("quoted", RENT)]


def test_a_line_in_another_language_is_quoted_after_the_rest_and_not_translated(run, provider):
    assert printed(run("Lương", "rent")) == [("supported", LEAD_IN + RENT), ("quoted", LUONG)]
    assert len(sent_to(provider, "shortener")) == 1


@pytest.mark.parametrize(("between", "picked"), [(" ", ["Floods"]), ("\n\n", ["Floods"]), (" ", ["Huế", "Floods"])])
def test_a_line_with_a_pronoun_brings_the_sentence_before_it(run, provider, between, picked):
    Path("notes/flood.md").write_text(FLOOD.replace(". ", f".{between}"), encoding="utf-8")
    result = run(*picked)
    assert [list(lines(received).values()) for received in sent_to(provider, "shortener")] == [[FLOOD]]
    assert [citation.quote.split() for citation in result.report.citations] == [FLOOD.split()]


def test_a_whole_report_has_an_opening_and_headings_and_can_be_asked_about(run, provider):
    provider.respond = competent
    first = copydesk.run("What happened?", knowledge=ROOT / "knowledge", model=SMALL)
    assert [section.heading for section in first.report.sections[:3]] == ["", "Results", "Problems and causes"]
    assert all(any(each.state == "supported" for each in section.sentences) for section in first.report.sections)

    ask = asker("Why did profit fall?", "profit")
    provider.respond = lambda received: (ask if role_in_follow_up(received) == "asker" else competent)(received)
    assert any(state == "supported" for state, _ in printed(copydesk.ask(first.run_dir, "And profit?")))
    assert not sent_to(provider, "writer") and not sent_to(provider, "reviewer")


def test_the_planner_must_give_each_part_of_the_question_a_section(run, provider):
    provider.respond = competent
    copydesk.run("Why did profit fall, and what should we do?", knowledge="notes", model=SMALL)
    assert sent_to(provider, "planner")[0].schema["properties"]["sections"]["minItems"] == 2


def test_verify_judges_each_claim_alone(run, provider):
    provider.respond = competent
    Path("memo.md").write_text("The rent of the Vinh shop rose by 15%. The lease of the Vinh shop rose in March.")
    rulings = copydesk.verify("memo.md", knowledge="notes", model=SMALL).rulings
    assert [each.state for each in rulings] == ["supported", "failed"]
    assert not sent_to(provider, "reviewer")
