"""A step with no usable reply costs only that step, and a server with a grammar leaves few ways to fail."""

from pathlib import Path

import pytest
from support import ROOT
from support.fake_roles import cast, entries, findings, lines, paraphrase, reviewer, role, sentence, writer

import copydesk

NONSENSE = "I am happy to help."


def run(provider, **roles):
    provider.respond = cast(**roles)
    return copydesk.run("What happened?", knowledge=ROOT / "knowledge")


def states(section):
    return {each.state for each in section.sentences}


def write_also(text):
    def write(received):
        reply = writer(received)
        return reply | {"sentences": [*reply["sentences"], sentence(text(received), next(iter(lines(received))))]}

    return write


def test_each_request_has_its_ids_and_a_key_for_each_thing_to_be_judged(provider):
    run(provider, writer=write_also(lambda received: "Sales came to 987,654."))
    for received in provider.requests:
        fields, defined = received.schema["properties"], received.schema.get("$defs", {})
        if role(received) in ("writer", "reviser"):
            cites = defined["Written"]["properties"]["cites"]
            assert set(defined[cites["items"]["$ref"].rpartition("/")[2]]["enum"]) == lines(received).keys()
            assert cites["minItems"] == 1 and "maxLength" in defined["Written"]["properties"]["text"]
        if role(received) == "reviser":
            assert fields["fixes"]["required"] == [number for number, _ in findings(received)]
        if role(received) == "reviewer":
            assert fields["verdicts"]["required"] == [str(number) for number, _, _ in entries(received)]


@pytest.mark.parametrize(("failing", "failure"), [("writer", "writing"), ("reviewer", "review")])
def test_a_section_whose_step_fails_keeps_quotations_and_the_rest_is_delivered(provider, failing, failure):
    def play(received):
        is_failing = "## plan[2]" in received.text
        return NONSENSE if is_failing else {"writer": writer, "reviewer": reviewer}[failing](received)

    result = run(provider, **{failing: play})
    failed = result.report.sections.pop(2)
    assert (failed.failure, failed.quotes_only, states(failed)) == (failure, True, {"quoted"})
    assert [(each.failure, states(each)) for each in result.report.sections] == [(None, {"supported"})] * 3
    assert any("no usable reply" in note for note in result.summary["notes"])


@pytest.mark.parametrize("failing", ["reviser", "second review"])
def test_a_failure_after_the_first_review_costs_only_the_faulted_sentences(provider, failing):
    def revise(received):
        fix = {"how": "Mended.", "sentences": [sentence("Never reviewed.", next(iter(lines(received))))]}
        return NONSENSE if failing == "reviser" else {"fixes": {"1": fix}}

    def review(received):
        return NONSENSE if "Never reviewed." in received.text else reviewer(received)

    result = run(
        provider, writer=write_also(lambda received: "Sales came to 987,654."), reviser=revise, reviewer=review
    )
    assert [(each.failure, states(each)) for each in result.report.sections] == [(None, {"supported"})] * 4
    assert "987" not in result.text and "Never reviewed" not in result.text and len(result.report.removed) == 4
    assert sum(role(received) == "reviser" for received in provider.requests) == (12 if failing == "reviser" else 4)


def test_a_sentence_cut_at_its_bound_or_naming_an_id_is_never_printed(provider):
    def write(received):
        id, line = next(iter(lines(received).items()))
        bound = received.schema["$defs"]["Written"]["properties"]["text"]["maxLength"]
        cut, naming = sentence(("Sales were good, " * 99)[:bound], id), sentence(f"As {id} shows, sales were good.", id)
        return {"sentences": [paraphrase(id, line), cut, naming]}

    def drop(received):
        return {"fixes": {number: {"how": "Dropped.", "sentences": []} for number, _ in findings(received)}}

    result = run(provider, writer=write, reviser=drop)
    assert "were good" not in result.text
    assert not any(
        "were good" in text for each in provider.requests for _, text, _ in entries(each) if role(each) == "reviewer"
    )


def test_verify_rules_on_nothing_when_its_reviewer_fails(provider, cli):
    Path("memo.md").write_text("Customer satisfaction fell in the fourth quarter.")
    provider.respond = cast(reviewer=lambda received: NONSENSE)
    result = cli("verify", "memo.md", "--knowledge", ROOT / "knowledge", "--output", "out")
    assert result.code == 1 and "no usable reply" in Path("out/report.md").read_text()
