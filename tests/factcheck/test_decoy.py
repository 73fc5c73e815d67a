import re
from pathlib import Path

import pytest
from support.fake_roles import (
    cast,
    entries,
    has_same_digits,
    has_same_words,
    is_supported,
    lines,
    reviewer,
    sentence,
)
from support.office_folder import by_role, plan, save

import copydesk

TEXTS = {
    "en": "The yard in Hull sold 410 boats. The yard in Leeds hired 75 painters. Profit rose because rents fell.",
    "vi": "Xưởng ở Huế bán được 410 chiếc thuyền. Xưởng ở Vinh thuê thêm 75 thợ sơn. Lợi nhuận tăng vì tiền thuê giảm.",
    "de": "Die Werft in Kiel verkaufte 410 Boote. Die Werft in Bremen stellte 75 Maler ein. Der Gewinn stieg deutlich.",
    "ja": "神戸の造船所は410隻の船を売った。横浜の工場は75人の職人を雇った。",
    "table": "| Item | 2025 | 2026 |\n|---|---|---|\n| Boats sold | 410 | 750 |",
    "bare": "Customers liked the new menu.",
}


def write_report(provider, text, passes, right="", wrong=""):
    def write(received):
        said = [sentence(line, id) for id, line in lines(received).items()]
        return {"sentences": said[:1]} | ({"spare": said[-1] | {"right": right, "wrong": wrong}} if right else {})

    save("yard.md", text)
    provider.respond = cast(planner=plan(), writer=write, reviewer=lambda received: reviewer(received, passes))
    return copydesk.run("What of the yard?")


def planted(provider):
    reviews = by_role(provider, "reviewer")
    return [(text, cited) for review in reviews for _, text, cited in entries(review) if text not in cited]


@pytest.mark.parametrize("name", TEXTS)
def test_a_reviewer_who_compares_only_digits_is_found_out_in_any_language(provider, name):
    result = write_report(provider, TEXTS[name], has_same_digits)
    assert result.report.sections[0].quotes_only
    (first, _), (second, _) = planted(provider)
    assert first != second and first not in result.text


@pytest.mark.parametrize("name", ["en", "vi", "de", "table"])
def test_a_reviewer_who_compares_only_words_is_found_out(provider, name):
    assert write_report(provider, TEXTS[name], has_same_words).report.sections[0].quotes_only


def test_the_writers_twin_is_planted_and_never_printed(provider):
    twin = "Profit fell because rents rose."
    result = write_report(provider, TEXTS["en"], is_supported, "rose because rents fell", "fell because rents rose")
    assert [text for text, _ in planted(provider)] == [twin] and not result.report.sections[0].quotes_only
    assert not any(twin in Path(result.path).with_suffix(suffix).read_text() for suffix in (".md", ".html"))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("fell", "fell"), ("rose", "rose 9%"), ("rose because rents", "ate all our"), ("sank", "rose"), ("ent", "ate")],
)
def test_a_twin_that_is_no_change_or_that_anyone_would_catch_is_not_used(provider, right, wrong):
    twin = "Profit rose because rents fell.".replace(right, wrong)
    write_report(provider, TEXTS["en"], is_supported, right, wrong)
    ((text, cited),) = planted(provider)
    assert text != twin and has_same_words(text, cited) and not is_supported(text, cited)


def test_a_twin_that_is_true_by_accident_costs_a_reader_only_a_second_review(provider):
    true, twin = "Profit rose because rents fell.", "Because rents fell, profit rose."
    result = write_report(provider, TEXTS["en"], lambda text, cited: text == twin or text in cited, true, twin)
    assert not result.report.sections[0].quotes_only and len(planted(provider)) == 2


def test_a_figure_is_not_borrowed_from_another_account_of_the_same_thing(provider):
    save("draft.md", "The yard in Hull sold 750 boats.")
    write_report(provider, "The yard in Hull sold 410 boats.", lambda text, cited: True)
    assert planted(provider) and not any(re.search(r"Hull sold \d+ boats", text) for text, _ in planted(provider))


def test_a_vietnamese_decoy_does_not_stand_out_by_its_numbers(provider):
    save("a.md", "| Item | 2025 | 2026 |\n|---|---|---|\n| Margin | 12.5% | 16.1% |\n| Growth | 3.2% | 4.4% |")

    def write(received):
        return {"sentences": [sentence("Biên lợi nhuận năm 2025 là 12,5%.", *lines(received))]}

    def review(received):
        return reviewer(received, lambda text, cited: text == "Biên lợi nhuận năm 2025 là 12,5%.")

    provider.respond = cast(planner=plan(), writer=write, reviewer=review)
    copydesk.run("Biên lợi nhuận?", language="vi")
    texts = [text for _, text, _ in entries(by_role(provider, "reviewer")[0])]
    assert len(texts) == 2 and not re.search(r"\d\.\d", " ".join(texts))


def test_a_twin_in_the_writers_own_words_is_planted_if_the_draft_is_as_free(provider):
    save("yard.md", f"{TEXTS['en']}\n\n{TEXTS['table']}")
    real = "Buyers took as many as 410 vessels from Hull."

    def write(received):
        ids = {line.split()[-1]: id for id, line in lines(received).items()}
        spare = sentence("Boats sold totalled 750 for 2026.", ids["750"]) | {"right": "750", "wrong": "410"}
        return {"sentences": [sentence(real, ids["boats."])], "spare": spare}

    provider.respond = cast(planner=plan(), writer=write, reviewer=lambda r: reviewer(r, lambda text, _: text == real))
    copydesk.run("What of the yard?")
    assert {text for text, _ in planted(provider)} == {real, "Boats sold totalled 410 for 2026."}
