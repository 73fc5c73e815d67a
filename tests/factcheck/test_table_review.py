"""A long list of documents is reviewed in parts, each of which must catch a decoy of its own."""

import pytest
from support.fake_roles import cast, entries, lines, paraphrase, reviewer
from support.office_folder import by_role, extractor, is_borne_out, plan, save_contracts, trusting_reviewer

import copydesk

END = [{"name": "Ends", "question": "When does it end?", "type": "date"}]


def run(provider, review=trusting_reviewer, count=50, **options):
    def writer(received):
        first, *_, last = lines(received).items()
        return {"sentences": [paraphrase(*first)], "spare": paraphrase(*last)}

    save_contracts(count)
    provider.respond = cast(
        planner=plan(method="each", columns=END),
        extractor=extractor,
        selector=lambda received: {"selections": [{}]},
        writer=writer,
        reviewer=review,
    )
    return copydesk.run("When do they end?", **options).report


def labels(report):
    return [row.label for row in report.sections[0].tables[0].rows if row.cells[0].state == "supported"]


@pytest.mark.parametrize("language", ["en", "vi"])
def test_each_row_is_reviewed_and_each_part_has_one_false_entry(provider, language):
    assert labels(run(provider, language=language)) == [f"firm{n:02}" for n in range(50)]
    parts = [entries(each) for each in by_role(provider, "reviewer")]
    assert len(parts) == 4 and all(sum(not is_borne_out(text, cited) for _, text, cited in part) == 1 for part in parts)
    read = [text[:6] for part in parts for _, text, cited in part if " — " in text and is_borne_out(text, cited)]
    assert sorted(read) == [f"firm{n:02}" for n in range(50)]


def test_a_rejected_row_is_left_out_alone(provider):
    report = run(
        provider, lambda r: reviewer(r, lambda text, cited: is_borne_out(text, cited) and "firm31" not in text)
    )
    assert len(labels(report)) == 49 and [each.text[:6] for each in report.removed] == ["firm31"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(lambda received: reviewer(received, lambda *entry: True), "untrusted"), (lambda received: "No.", "not_reviewed")],
)
def test_a_part_whose_review_does_not_count_loses_its_rows_and_no_others(provider, fault, cause):
    def review(received):
        is_last = (
            any(text.startswith("firm49") for _, text, _ in entries(received)) or len(received.body["messages"]) > 2
        )
        return fault(received) if is_last else trusting_reviewer(received)

    report = run(provider, review)
    assert labels(report) == [f"firm{n:02}" for n in range(33)] and report.sections[0].sentences
    assert [each.cause for each in report.removed] == [cause] * 17 and report.sections[0].unlisted_rows == 17


def test_rows_beyond_those_that_the_writer_is_shown_are_listed_and_reviewed_too(provider):
    assert len(labels(run(provider, count=210))) == 210
    (written,) = by_role(provider, "writer")
    assert written.text.count("\n- firm") == 200 and "10 more rows" in written.text and len(lines(written)) < 210
