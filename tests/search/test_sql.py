import shutil
import unicodedata
from pathlib import Path

import openpyxl
import pytest
import yaml
from support import ROOT
from support.fake_provider import calls
from support.fake_roles import cast, lines, role
from support.fake_strategies import observed
from support.grids import make_sheet

import copydesk
from copydesk import Library
from copydesk.errors import ConfigError
from copydesk.search import sql

SALES = "Branch,Week,Revenue,Target\nĐà Nẵng,51,0.1,4\nĐà Nẵng,52,0.2,4\nHuế,52,3,4\n"


@pytest.fixture
def database(tmp_path):
    def load(text=SALES, name="sales.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return sql.TableDatabase(Library(tmp_path))

    return load


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT * FROM sales WHERE week = '51'", ["Branch: Đà Nẵng; Week: 51; Revenue: 0.1; Target: 4"]),
        (
            "SELECT branch, SUM(revenue) FROM sales GROUP BY 1",
            ["Branch: Huế; SUM(Revenue): 3", "Branch: Đà Nẵng; SUM(Revenue): 0.3"],
        ),
        ("SELECT revenue / target FROM sales WHERE branch = 'Huế';", ["Revenue / Target: 0.75"]),
        ("SELECT ROUND(AVG(s.revenue), 1), COUNT(*) FROM sales s", ["ROUND(AVG(Revenue), 1): 1.1; COUNT(*): 3"]),
        (unicodedata.normalize("NFD", "SELECT week FROM sales WHERE branch = 'Huế'"), ["Week: 52"]),
        ("SELECT branch FROM sales WHERE revenue = (SELECT MAX(revenue) FROM sales)", ["Branch: Huế"]),
    ],
)
def test_rows_from_a_table_can_be_quoted(database, query, rows):
    (passage,) = database().query(query)
    assert [quote.text for quote in passage.lines()] == rows
    assert passage.file == "sales.csv" and "FROM sales" in passage.locator


def test_a_name_that_the_model_chose_is_not_evidence(database):
    (passage,) = database().query(
        'SELECT revenue AS "profit 999" /* fraud */ FROM sales ORDER BY "profit 999" DESC LIMIT 1'
    )
    assert (passage.text, passage.locator) == ("Revenue: 3", "SELECT revenue FROM sales ORDER BY revenue DESC LIMIT 1")


def test_a_filtered_total_says_which_rows_it_covers_in_the_tables_own_words(database):
    (passage,) = database().query("SELECT SUM(revenue) FROM sales s WHERE s.branch LIKE 'Đà%' AND week < 999")
    assert passage.heading == "only some rows (Branch: Đà Nẵng; Week: 51 to 52)"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 999 AS revenue",
        "SELECT branch, 'closed' FROM sales",
        "SELECT revenue * 0 + 999 FROM sales",
        "SELECT ROUND(revenue, 999) FROM sales",
        "SELECT REPLACE(branch, 'Huế', 'Paris') FROM sales",
        "SELECT CASE WHEN revenue THEN week END FROM sales",
        "SELECT revenue FROM (SELECT 999 AS revenue FROM sales)",
        "WITH sales AS (SELECT 999 AS revenue) SELECT revenue FROM sales",
        "SELECT revenue FROM sales UNION SELECT 999",
        "SELECT a.branch, b.revenue FROM sales a, sales b",
        "SELECT branch, SUM(revenue) FROM sales",
        "SELECT *, SUM(revenue) FROM sales GROUP BY week",
        "SELECT branch, SUM(revenue) FROM sales GROUP BY week",
        "SELECT SUM(revenue) FROM sales GROUP BY week",
        "SELECT branch, SUM(revenue) OVER () FROM sales",
        "SELECT branch, MAX(revenue, target), SUM(week) FROM sales GROUP BY branch",
    ],
)
def test_what_the_model_could_have_made_up_is_answered_but_is_not_evidence(database, query):
    assert "cannot be cited" in database().query(query)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM sales", "read-only"),
        ("SELECT 1; DROP TABLE sales", "read-only|one statement"),
        ("ATTACH 'other.db' AS other", "read-only"),
        ("SELECT * FROM pragma_database_list", "not authorized|vtable"),
        ('SELECT SUM("Revenu") FROM sales', "no such column: Revenu"),
        ("SELECT SUM(branch) FROM sales", "branch is text"),
        ("SELECT FROM WHERE", "cannot be read"),
        ("SELECT zeroblob(1e9)", "too big"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n", "took over"),
    ],
)
def test_refusals_leave_the_tables_as_they_were(database, monkeypatch, query, cause):
    monkeypatch.setattr(sql, "MAX_SECONDS", 0.2)
    tables = database()
    with pytest.raises(ValueError, match=cause):
        tables.query(query)
    assert tables.query("SELECT COUNT(*) FROM sales")[0].text == "COUNT(*): 3"


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["1,500.5", "2"], "1502.5"),
        (["1.500,5", "2"], "1502.5"),
        (["1.500.000", "2.500"], "1502500"),
        (["1,500", "2,500", "n/a"], "4000"),
        (["1.500 ₫", "2.500 ₫"], "4000 ₫"),
        (["$1,200", "($200)", "-"], "1000 $"),
        (["1\u00a0500,25", "−0,25"], "1500"),
        (["3.5 kg", "2 kg"], "5.5 kg"),
        (["CHF 700", "-CHF 200"], "500 CHF"),
        (["R$500", "R$1"], "501 R$"),
    ],
)
def test_figures_as_people_write_them(database, cells, total):
    text = "Sales in 2026\n\nShop;Amount\n" + "".join(f"S{n};{cell}\n" for n, cell in enumerate(cells)) + "Total;9\n"
    (passage,) = database(text, "2026 Sales.CSV", "utf-16").query("SELECT SUM(amount) FROM t_2026_sales")
    assert passage.text == f"SUM(Amount): {total}" and passage.heading == "Sales in 2026"


@pytest.mark.parametrize(
    "cells", [["1.500", "2.250"], ["12", "about 5"], ["$5", "€5"], ["12", "5 million"], ["10⁶", "7"]]
)
def test_a_column_that_is_not_clearly_numbers_is_not_summed_or_ranked(database, cells):
    tables = database("Shop;Amount\n" + "".join(f"S{n};{cell}\n" for n, cell in enumerate(cells)))
    for query in (
        "SELECT SUM(amount) FROM sales",
        "SELECT shop FROM sales WHERE amount > 3",
        "SELECT MAX(amount) FROM sales",
        "SELECT shop FROM sales ORDER BY amount",
    ):
        with pytest.raises(ValueError, match="not one clear number"):
            tables.query(query)


def test_codes_dates_and_units_keep_their_meaning(database):
    tables = database("Code,Day,Growth\n007,2026-01-02,12.5%\n010,2026-01-03,3%\n")
    assert (
        tables.query("SELECT * FROM sales ORDER BY day DESC LIMIT 1")[0].text
        == "Code: 010; Day: 2026-01-03; Growth: 3%"
    )
    assert tables.query("SELECT MAX(growth) FROM sales")[0].text == "MAX(Growth): 12.5%"
    assert tables.query("SELECT SUM(growth) FROM sales WHERE code = 'x'") == "No rows match."


@pytest.mark.parametrize("days", [("15/01/2026", "3/2/2026"), ("1/15/26", "2/3/26"), ("15 Jan 2026", "3 Feb 2026")])
def test_dates_sort_however_they_are_written(database, days):
    tables = database("Day,Sold\n" + "".join(f"{day},1\n" for day in days))
    assert tables.query("SELECT MAX(day) FROM sales")[0].text == "MAX(Day): 2026-02-03"


def test_dates_that_read_two_ways_are_not_ranked(database):
    with pytest.raises(ValueError, match="day and month cannot be told apart"):
        database("Day,Sold\n01/02/2026,1\n02/01/2026,2\n").query("SELECT MAX(day) FROM sales")


def test_each_sheet_is_a_table_and_a_long_result_says_that_it_was_cut(database, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Chi phí")):
        for row in [("Item", "Cost"), *((f"item {n}", 1.125) for n in range(200))]:
            sheet.append(row)
    book.save(tmp_path / unicodedata.normalize("NFD", "Sổ.xlsx"))
    tables = database()

    assert "sổ_chi_phí (200 rows" in tables.description and "'Đà Nẵng', 'Huế'" in tables.description
    assert tables.query("SELECT SUM(cost) FROM sổ_chi_phí")[0].text == "SUM(Cost): 225"
    assert tables.query("SELECT * FROM sổ_sheet").startswith("Only the first 100 rows")


def test_a_folder_without_tables_is_refused(database):
    with pytest.raises(ConfigError, match="found no table"):
        database("Only words.", "notes.md")


def test_a_researcher_cites_a_total_in_the_report_but_not_a_figure_that_it_made_up(provider, tmp_path):
    shutil.copytree(ROOT / "config", "config")
    agents = yaml.safe_load(Path("config/agents.yaml").read_bytes())
    agents["researcher"]["tools"] = ["sql"]
    Path("config/agents.yaml").write_text(yaml.safe_dump(agents))
    Path("knowledge").mkdir()
    Path("knowledge/sales.csv").write_text(SALES, encoding="utf-8")
    total = "SELECT SUM(revenue) FROM sales WHERE week = 52"

    def researcher(received):
        if not observed(received):
            return calls(("sql", {"query": total}), ("sql", {"query": "SELECT 999 AS revenue FROM sales"}))
        from_tools = [id for id in lines(received) if id.startswith("t")]
        return {"picks": from_tools, "conflicts": [], "missing": []}

    provider.respond = cast(researcher=researcher)
    result = copydesk.run("What was the revenue?")

    assert {(each.file, each.locator, each.quote) for each in result.report.citations} == {
        ("sales.csv", total, "SUM(Revenue): 3.2")
    }
    assert "999" not in result.text
    assert any("only some rows (Week: 52)" in each.text for each in provider.requests if role(each) == "reviewer")


@pytest.mark.parametrize(
    "rest", ["WHERE branch != 'The director stole it'", "AS `The director stole it`", "ORDER BY 'Fraud' || week"]
)
def test_a_query_with_words_of_its_own_cannot_be_cited(database, rest):
    assert "is not in the table" in database().query(f"SELECT revenue FROM sales {rest}")


@pytest.mark.parametrize(("last", "total"), [("All regions,5", 5), ("Toàn chuỗi,5", 5), ("All Saints,7", 12)])
def test_a_last_row_that_adds_up_the_others_is_not_summed_twice(database, last, total):
    (passage,) = database(f"Region,Shops\nNorth,2\nSouth,3\n{last}\n").query("SELECT SUM(shops) FROM sales")
    assert passage.text == f"SUM(Shops): {total}"


def test_sql_sees_the_headers_that_search_sees_and_nothing_hidden(database, tmp_path):
    sheet = make_sheet(["Name", "Sales", None, "Salary"], [None, "Q3", "Q4"], ["Lan", 1, 2, 91], ["Minh", 3, 4, 72])
    sheet.merge_cells("B1:C1")
    sheet.column_dimensions["D"].hidden = sheet.row_dimensions[4].hidden = True
    sheet.parent.save(tmp_path / "team.xlsx")
    tables = database()
    assert tables.query("SELECT * FROM team")[0].text == "Name: Lan; Sales Q3: 1; Sales Q4: 2"
    assert "Salary" not in tables.description


def test_row_groups_are_a_column_and_their_totals_are_left_out(database):
    tables = database(
        "Item,Sold,Left\nNorth,,\nTea,1,0\nRice,2,0\nTotal North,3,0\nSouth,,\nTea,4,0\n\nItem,Staff\nTea,9"
    )
    (passage,) = tables.query("SELECT section, SUM(sold) FROM sales GROUP BY 1")
    assert passage.text == "Section: North; SUM(Sold): 3\nSection: South; SUM(Sold): 4"
    assert tables.query("SELECT staff FROM sales_2")[0].text == "Staff: 9"


def test_a_table_with_no_header_keeps_its_first_row(database):
    (passage,) = database("Hue,12\nVinh,9\n").query("SELECT SUM(`column 2`) FROM sales")
    assert passage.text == "SUM(column 2): 21"


def test_a_long_table_is_one_table(database):
    tables = database("Shop,Sold\n" + "".join(f"S{n},1\n" for n in range(4500)) + "Last,1,late\n")
    assert (
        tables.query("SELECT SUM(sold), COUNT(`column 3`) FROM sales")[0].text == "SUM(Sold): 4501; COUNT(column 3): 1"
    )


def test_a_sum_has_no_error_of_floating_point(database):
    books = database("Entry,In,Out\nA,1000000.1,1000000\nB,0.2,0.3\n", "books.csv")
    (each,) = books.query("SELECT `in` - `out` FROM books")
    (total,) = books.query("SELECT SUM(`in`) - SUM(`out`) FROM books")
    assert [line.text.rpartition(" ")[2] for line in [*each.lines(), *total.lines()]] == ["0.1", "-0.1", "0"]


def test_a_table_of_over_a_thousand_columns_is_queried_by_a_word(database):
    header, cells = ("".join(f",{prefix}{n}" for n in range(1100)) for prefix in ("Day ", ""))
    tables = database(f"Branch{header}\nNorth{cells}\nSouth{cells}\n")
    assert tables.run("SELECT `Day 1099` FROM sales WHERE Branch = 'North'").passage.text == "Day 1099: 1099"
