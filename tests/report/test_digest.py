"""Quotes-only mode, through the whole crew, with a provider that chooses well, badly or not at all."""

from pathlib import Path

import pytest
from support import ROOT
from support.fake_roles import manager

import copydesk

SAMPLE = ROOT / "knowledge"


def chooser(pick):
    def respond(received):
        if received.tools:
            return manager(received)
        return {"lines": pick(received.schema["properties"]["lines"])}

    return respond


def last_ones(schema):
    return schema["items"]["enum"][::-1][: schema["maxItems"]]


@pytest.fixture
def digest(provider):
    provider.respond = chooser(lambda schema: [])

    def run(topic=None, files=None, **options):
        folder = Path("documents") if files else SAMPLE
        for name, text in (files or {}).items():
            folder.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return copydesk.run(topic=topic, knowledge=folder, quotes_only=True, **options).report

    return run


def quotes(report):
    return [sentence.text for section in report.sections for sentence in section.sentences]


def opening(report):
    return " ".join(sentence.text for sentence in report.sections[0].sentences)


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_every_word_is_the_documents_own_and_both_parts_are_answered(digest, provider, process):
    report = digest(process=process)
    documents = " ".join(" ".join(path.read_text(encoding="utf-8").split()) for path in SAMPLE.iterdir())
    assert report.digest and provider.requests
    assert "48.6 billion" in opening(report) and "no new shops" in opening(report)
    assert len(set(quotes(report))) == len(quotes(report)) > 12
    assert all(section.heading in documents for section in report.sections)
    assert all(" ".join(c.quote.split()) in documents for c in report.citations if c.file.endswith(".md"))
    assert {sentence.state for section in report.sections for sentence in section.sentences} == {"quoted"}


def test_the_model_chooses_but_cannot_lose_the_best_line(digest, provider):
    by_rank = digest()
    provider.respond = chooser(last_ones)
    by_model = digest()
    assert set(quotes(by_model)) != set(quotes(by_rank))
    assert quotes(by_model)[0] == quotes(by_rank)[0]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Why did profit drop?", "costs grew faster than sales"),
        ("What was the most common complaint?", "Slow service"),
        ("What was revenue in the fourth quarter?", "48.6"),
        ("Doanh thu bị mất do lũ là bao nhiêu?", "1,3 tỷ"),
        ("tai sao nhan vien nghi viec", "ca làm bị chia nhỏ"),
    ],
)
def test_the_opening_answers(digest, question, answer):
    assert answer in opening(digest(question))


@pytest.mark.parametrize("question", ["How do volcanoes form?", "Who is the CEO of Mây Coffee?", "Cách nấu phở bò?"])
def test_an_uncovered_question_gets_no_quotes_and_costs_nothing(digest, provider, question):
    assert digest(question).sections == []
    assert provider.requests == []


def test_a_question_with_no_subject_gets_the_opening_of_each_document(digest):
    files = {
        f"{name}.md": f"The {name} opened in spring with ten staff. Doors close at six." for name in ("mill", "inn")
    }
    found = quotes(digest("Summarise the documents", files))
    assert {f"The {name} opened in spring with ten staff." for name in ("mill", "inn")} <= set(found)


def test_an_uncovered_part_is_named_in_the_users_words(digest):
    report = digest("What was revenue in Can Tho, and who won the World Cup?")
    assert "Cần Thơ" in opening(report)
    assert report.not_found == ["Who won the World Cup?"]


def test_both_subjects_of_a_comparison_are_quoted(digest):
    found = " ".join(quotes(digest("Compare the leases and the loyalty app")))
    assert "more rent" in found and "58,000 members" in found


def test_words_sets_the_length(digest):
    short, long = (len(" ".join(quotes(digest(words=words))).split()) for words in (150, 450))
    assert 100 < short < 220 < long < 560


def test_no_repeats_or_fragments(digest):
    files = {
        "a.md": "# Ferry\n\nThe ferry sails from the north pier every morning at dawn.\n\nFerry times:\n",
        "b.md": "# Notes\n\nEvery morning at dawn the ferry sails from the north pier.\n\nThe ferry.\n\n"
        "Storms stopped the ferry for a week in spring.\n",
    }
    found = quotes(digest("Tell me about the ferry", files))
    assert len(found) == 2
    assert "Storms stopped the ferry for a week in spring." in found


def test_a_sentence_that_refers_back_is_quoted_with_the_one_before_it(digest):
    both = "The old mill was sold in the spring of last year. That left the company with no flour of its own."
    assert quotes(digest("Does the company have flour?", {"mill.md": both})) == [both]


def test_a_denial_is_no_repeat(digest):
    files = {
        "a.md": "The ferry does sail on Sundays in winter.",
        "b.md": "The ferry does not sail on Sundays in winter.",
    }
    assert len(quotes(digest("When does the ferry sail?", files))) == 2


def test_a_heading_names_the_subject_without_a_number(digest):
    ends = ["cost more in the autumn", "were scarce in the highlands", "sold early at most farms", "rotted in stores"]
    text = " ".join(f"Robusta beans {end} that year." for end in ends)
    report = digest("Robusta beans", {"a.md": f"# Bean prices\n\n## 2.1 Supply\n\n{text}"})
    assert report.sections[-1].heading == "Supply"
