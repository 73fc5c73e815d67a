"""What a line is said to stand under: a table's header, a PDF's headings, and whose document it is."""

import pytest
from support import pdfs
from support.lines import contexts
from support.office import table, word
from support.pdfs import centred, document, grid, prose, text

ROWS = [["Lan", "Barista", "Hue"], ["Minh", "Roaster", "Vinh"], ["Hoa", "Driver", "Hanoi"]]
UNSTYLED = {
    "docx": lambda rows: word(table(*rows)),
    "html": lambda rows: "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows),
    "pdf": lambda rows: document(grid(100, [72, 200, 330, 540], *rows)),
}
BODY = "This paragraph is long enough to tell the reader what size the text has."


@pytest.mark.parametrize("kind", UNSTYLED)
def test_an_unstyled_table_of_words_has_a_header_only_if_its_first_row_reads_as_one(kind):
    assert list(contexts(f"a.{kind}", UNSTYLED[kind](ROWS))) == ["; ".join(row) for row in ROWS]
    named = contexts(f"b.{kind}", UNSTYLED[kind]([["Name", "Craft", "Town"], *ROWS]))
    assert next(iter(named)) == "Name: Lan; Craft: Barista; Town: Hue"


def under(*pages):
    return {line.text: line.context for line in pdfs.lines(document(*pages))}


def sections(*headings):
    """A page with a sentence under each heading, which is its words and their size."""
    return "".join(
        text(72, 80 + 70 * at, words, size, "bold") + prose(104 + 70 * at, BODY, f"Sentence {at} is here.")
        for at, (words, size) in enumerate(headings)
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("Item 1. Business", 14), ("Item 2. Properties", 10)),
        (("5.2 Costs", 14), ("6.1 Plans", 10)),
        (("COVID-19", 10), ("Liquidity", 10)),
        (("Table 3: Rents", 14), ("Outlook", 10)),
    ],
)
def test_a_pdf_line_is_not_under_a_heading_that_has_ended(first, second):
    assert under(sections(("Review", 20), first, second))["Sentence 2 is here."] == ("Review", second[0])


def test_a_numbered_part_stays_under_its_whole():
    found = under(sections(("Review", 20), ("5.2 Costs", 14), ("5.2.1 Rent", 10)))
    assert found["Sentence 2 is here."] == ("Review", "5.2 Costs", "5.2.1 Rent")


def test_headings_that_each_begin_a_page_of_their_own_are_of_one_rank():
    first = "".join(prose(80 + 60 * at, BODY) for at in range(10)), prose(80, BODY, "It ends early.")
    found = under(*first, sections(("REPORT OF THE AUDITOR", 10)), sections(("Balance Sheet", 10)))
    assert found["Sentence 0 is here."][-1:] == ("Balance Sheet",) and "AUDITOR" not in str(
        found["Sentence 0 is here."]
    )


def test_the_company_on_a_cover_holds_for_the_whole_pdf_unless_it_has_two():
    def context(*names):
        cover = text(250, 90, "FORM 10-K", 18, "bold") + prose(120, BODY)
        cover += "".join(centred(306, 200 + 40 * at, name, "plain") for at, name in enumerate(names))
        return under(cover, sections(("Risks", 14)))["Sentence 0 is here."]

    assert context("Harbour Ferries, Inc.") == ("Harbour Ferries, Inc.", "FORM 10-K", "Risks")
    assert context("Harbour Ferries, Inc.", "Quay Cranes Ltd") == ("FORM 10-K", "Risks")
