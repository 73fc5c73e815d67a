"""A batch's file of rows, as people and spreadsheets save it."""

import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import folder_of
from support.grids import make_sheet

from copydesk.batch.rows import read_sheet
from copydesk.batch.table import read_tables
from copydesk.config.options import Options


def table(name, text=None):
    if text is not None:
        Path(name).write_bytes(text.encode())
    (found,) = read_tables(Path(name), lambda header: header == "topic")
    return found.header, [(row.number, *row.cells) for row in found.rows]


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("Rents,,\nBy,Lan,\n\ntopic,Rent,Staff\nA,4,2\n", ["topic", "Rent", "Staff"], [(5, "A", "4", "2")]),
        (",topic , Rent,\n,A,4,\n,B\n", ["topic", "Rent"], [(2, "A", "4"), (3, "B", "")]),
        ("topic,Rent,\n,Q3,Q4\nA,4,5\n", ["topic", "Rent Q3", "Rent Q4"], [(3, "A", "4", "5")]),
        ("topic,100\nA,4\n", ["topic", "100"], [(2, "A", "4")]),
        ("topic,city\nA,B,C\nD,E\n", ["topic", "city", ""], [(2, "A", "B", "C"), (3, "D", "E", "")]),
        ("topic,city\nA,B,C,D,E\nF,G\n", ["topic", "city", "", "", ""], [(2, *"ABCDE"), (3, "F", "G", "", "", "")]),
        ('topic\n"Why, and\nhow?"\nCosts\n', ["topic"], [(2, "Why, and\nhow?"), (3, "Costs")]),
        ("topic\nWhy, and how?\nWho, and when?\n", ["topic"], [(2, "Why, and how?"), (3, "Who, and when?")]),
        ("topic\nWhy?\n\nCosts\nRent\n", ["topic"], [(2, "Why?"), (4, "Costs"), (5, "Rent")]),
        ("topic\n\nCosts\nRent\n", ["topic"], [(3, "Costs"), (4, "Rent")]),
        ("Questions for the board\n\ntopic\nCosts\n", ["topic"], [(4, "Costs")]),
        ("```csv\ntopic\nCosts\n```\n", ["topic"], [(3, "Costs")]),
    ],
)
def test_saved_forms(text, header, rows):
    assert table("a.csv", text) == (header, rows)


def test_hidden_rows_are_not_run():
    sheet = make_sheet(["topic"], ["Costs"], ["Layoffs"], ["Rent"])
    sheet.row_dimensions[3].hidden = True
    sheet.parent.save("a.xlsx")
    assert table("a.xlsx") == (["topic"], [(2, "Costs"), (4, "Rent")])


VALUES = ["Hà Nội", "4,2", "1,500.5", "7", "a; b", 'say "hi"', "two\nlines", "Why, and how?", "x|y", "2026-01-02"]
ROWS = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(st.sampled_from(VALUES), min_size=width, max_size=width), min_size=1, max_size=6)
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(ROWS, st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, separator):
    header = ["topic", "Revenue, VND", "Chi nhánh", "notes"][: len(rows[0])]
    with Path("b.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    assert table("b.csv") == (header, [(number, *row) for number, row in enumerate(rows, 2)])


def test_the_author_is_told_what_of_the_sheet_is_not_run():
    sheet = make_sheet(["topic", "Budget"], ["Costs", 5], ["Layoffs", 6], [], ["Item", "Price"], ["Tea", 7])
    sheet.row_dimensions[3].hidden = True
    sheet.parent.save("a.xlsx")
    folder_of(Path("knowledge"), {"costs.md": "Costs rose."})
    notes = read_sheet(Path("a.xlsx"), Options(), {"today": {}}, None).notes
    assert "Left out of the batch: hidden rows, the table from row 5." in notes
