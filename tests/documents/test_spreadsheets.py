"""CSV files as people and spreadsheets save them."""

import csv
import random
from pathlib import Path

import pytest

from copydesk.documents.tables import read_tables


def table(text):
    Path("a.csv").write_bytes(text.encode())
    (found,) = read_tables(Path("a.csv"))
    return found.header, [(row.number, *row.cells) for row in found.rows]


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("Shop;Rent\r\nA;4,2\r\nB;1,5\r\n", ["Shop", "Rent"], [(2, "A", "4,2"), (3, "B", "1,5")]),
        ("sep=;\nShop;Rent\nA;4\n", ["Shop", "Rent"], [(2, "A", "4")]),
        ("Rents, 2026\n\nShop\tRent\nA\t4\n\nB\t5", ["Shop", "Rent"], [(4, "A", "4"), (6, "B", "5")]),
        ("Rents,,\nBy,Lan,\n\nShop,Rent,Staff\nA,4,2\n", ["Shop", "Rent", "Staff"], [(5, "A", "4", "2")]),
        (",Shop , Rent,\n,A,4,\n,B\n", ["Shop", "Rent"], [(2, "A", "4"), (3, "B", "")]),
        ("Shop,Rent\n,($)\nA,4\n", ["Shop", "Rent ($)"], [(3, "A", "4")]),
        ("Shop,Rent,\n,Q3,Q4\nA,4,5\n", ["Shop", "Rent Q3", "Rent Q4"], [(3, "A", "4", "5")]),
        ("Who,Rent,Rent\nShop,Q3,Q4\nA,4,5\n", ["Who Shop", "Rent Q3", "Rent Q4"], [(3, "A", "4", "5")]),
        ("topic,city\nA,B,C\nD,E\n", ["topic", "city", ""], [(2, "A", "B", "C"), (3, "D", "E", "")]),
        ("topic,city\nA,B,C,D,E\nF,G\n", ["topic", "city", "", "", ""], [(2, *"ABCDE"), (3, "F", "G", "", "", "")]),
        ('topic\n"Why, and\nhow?"\nCosts\n', ["topic"], [(2, "Why, and\nhow?"), (3, "Costs")]),
        ("topic\nWhy, and how?\nWho, and when?\n", ["topic"], [(2, "Why, and how?"), (3, "Who, and when?")]),
        ("topic\nWhy?\n\nCosts\nRent\n", ["topic"], [(2, "Why?"), (4, "Costs"), (5, "Rent")]),
        ("topic\n\nCosts\nRent\n", ["topic"], [(3, "Costs"), (4, "Rent")]),
        ("Questions for the board\n\ntopic\nCosts\n", ["topic"], [(4, "Costs")]),
        ("Rent\n4,2\n1,5\n", ["Rent"], [(2, "4,2"), (3, "1,5")]),
        ("```csv\ntopic\nCosts\n```\n", ["topic"], [(3, "Costs")]),
        ("\n", [], []),
    ],
)
def test_saved_forms(text, header, rows):
    assert table(text) == (header, rows)


def test_what_a_spreadsheet_writes_is_read_back():
    values = ["Hà Nội", "4,2", "1,500.5", "7", "a; b", 'say "hi"', "two\nlines", "Why, and how?", "x|y", "2026-01-02"]
    for seed in range(300):
        chance = random.Random(seed)
        header = ["topic", "Revenue, VND", "Chi nhánh", "notes"][: chance.randint(1, 4)]
        rows = [chance.choices(values, k=len(header)) for _ in range(chance.randint(1, 6))]
        with Path("b.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=chance.choice(",;\t")).writerows([header, *rows])
        (found,) = read_tables(Path("b.csv"))
        assert (found.header, [row.cells for row in found.rows]) == (header, rows), seed
