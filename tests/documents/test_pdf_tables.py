"""A row of a PDF's table has the headers that the page gives it, and no others."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pdfs import centred, document, grid, lines, prose, rule, table, text, texts

THREE, FIVE = (72, 380, 460), (72, 300, 370, 440, 510)
YEARS = table(130, THREE, ["", "2026", "2025"], font="bold")


def test_a_statement_has_its_years_its_unit_and_its_groups():
    page = centred(306, 90, "Statement of Cash Flows") + centred(306, 104, "(In millions)", "plain") + YEARS
    page += text(72, 146, "Investing activities:") + text(330, 160, "$") + text(410, 160, "$")
    page += table(160, (82, 380, 460), ["Equipment", "(1,577)", "(1,373)"], ["Land", "", "45"])
    page += table(188, THREE, ["Net change in cash", "210", "—"])
    found = lines(page)[-3:]
    assert [line.text for line in found] == [
        "Equipment; 2026: $(1,577); 2025: $(1,373)",
        "Land; 2025: 45",
        "Net change in cash; 2026: 210; 2025: —",
    ]
    assert all({"Statement of Cash Flows", "(In millions)"} <= set(line.context) for line in found)
    assert ["Investing activities" in line.context for line in found] == [True, True, False]


def test_dot_leaders_and_ranges_of_years():
    page = table(
        130, THREE, ["", "2024-25", "2025-26"], ["Rent " + "." * 70, "41", "44"], ["Power" + " ." * 30, "7", "9"]
    )
    assert texts(page) == ["Rent; 2024-25: 41; 2025-26: 44", "Power; 2024-25: 7; 2025-26: 9"]


def test_a_header_of_three_rows_that_span_columns():
    page = centred(394, 100, "Group") + centred(324, 114, "Three months") + centred(464, 114, "Six months")
    page += table(128, FIVE, ["", "2026", "2025", "2026", "2025"], font="bold")
    page += table(144, FIVE, ["Sales", "510", "420", "930", "840"], ["Costs", "110", "120", "230", "240"])
    assert texts(page)[0] == (
        "Sales; Group Three months 2026: 510; Group Three months 2025: 420; "
        "Group Six months 2026: 930; Group Six months 2025: 840"
    )


@pytest.mark.parametrize("blanks", [[], [""]])
def test_a_table_keeps_its_header_and_its_unit_over_a_page(blanks):
    first = text(72, 680, "(In thousands)") + table(700, THREE, ["", "2026", "2025"], ["Rent", "41", "44"])
    last = lines(document(first, *blanks, table(72, THREE, ["Power", "7", "9"], ["Water", "2", "3"])))[-1]
    assert last.text == "Water; 2026: 2; 2025: 3" and "(In thousands)" in last.context


def test_a_table_after_other_text_does_not_take_the_last_header():
    first = YEARS + table(146, THREE, ["Rent", "41", "44"]) + prose(200, "Our shops differ in size and staff.")
    assert texts(document(first, table(72, THREE, ["Quay", "7", "9"], ["Hill", "2", "3"])))[-1] == "Hill; 2; 3"


def test_a_row_with_no_figures_is_no_header():
    rows = [["Shop", "Sales", "Staff"], ["Quay", "140", "4"], ["Hill", "n.a.", "n.a."], ["Mill", "161", "6"]]
    assert texts(table(100, THREE, *rows))[1:] == [
        "Shop: Hill; Sales: n.a.; Staff: n.a.",
        "Shop: Mill; Sales: 161; Staff: 6",
    ]


def test_a_cell_that_wraps_stays_in_its_row():
    page = prose(100, "Branch", "Hue", "", "Vinh") + prose(100, "Revenue", "4.2", "", "1,500", x=222)
    page += prose(100, "Note", "Closed for", "repairs", x=372)
    assert texts(page) == ["Branch: Hue; Revenue: 4.2; Note: Closed for repairs", "Branch: Vinh; Revenue: 1,500"]


def test_labels_and_values_have_no_header_even_if_they_are_drawn_by_column():
    page = prose(100, "Country", "Site", "Workers") + prose(100, "Portugal", "Quay roastery", "186", x=250)
    assert texts(page) == ["Country: Portugal", "Site: Quay roastery", "Workers: 186"]


def test_two_lists_of_facts_side_by_side_are_not_one_table():
    page = text(72, 100, "Customer", font="bold") + text(330, 100, "Vehicle", font="bold")
    page += prose(116, "Name", "Policy #", "Phone") + prose(116, "Lan Pham", "POL-555", "555-0100", x=150)
    page += prose(116, "Year", "Make", "Colour", x=330) + prose(116, "2022", "Jeep", "White", x=400)
    found = {line.text: line.context for line in lines(page)}
    assert list(found)[1:5] == ["Policy #: POL-555", "Phone: 555-0100", "Year: 2022", "Make: Jeep"]
    assert "Vehicle" in found["Make: Jeep"] and "Customer" not in found["Make: Jeep"]


def test_tables_side_by_side_keep_their_own_rows():
    page = table(100, (72, 220), ["Shop", "Sales"], ["Quay", "140"], ["Hill", "151"])
    page += table(100, (340, 490), ["Item", "Cost"], ["Rent", "17"], ["Power", "4"])
    assert texts(page) == [
        "Shop: Quay; Sales: 140",
        "Shop: Hill; Sales: 151",
        "Item: Rent; Cost: 17",
        "Item: Power; Cost: 4",
    ]


def test_a_ruled_table_of_words_whose_cells_wrap():
    rows = [["Risk", "Risk\nowner", "Action"], ["Flood in the\nstore", "Facilities\nlead", "Raise the\nshelves"]]
    assert texts(grid(100, (72, 200, 330, 460), *rows, ["Theft", "Manager", "Lock up"])) == [
        "Risk: Flood in the store; Risk owner: Facilities lead; Action: Raise the shelves",
        "Risk: Theft; Risk owner: Manager; Action: Lock up",
    ]


def test_a_ruled_header_has_its_merged_cells():
    rows = [["", "Actual", None, "Budget", None], ["", "Q1", "Q2", "Q1", "Q2"], ["Sales", "100", "120", "110", "150"]]
    assert texts(grid(100, (72, 160, 240, 320, 400, 480), *rows)) == [
        "Sales; Actual Q1: 100; Actual Q2: 120; Budget Q1: 110; Budget Q2: 150"
    ]


def test_a_ruled_table_of_labels_and_values():
    rows = [["Tenant", "Lan Pham"], ["Rent", "$4,100"], ["Ends", "March 2028"]]
    assert texts(grid(100, (72, 200, 400), *rows)) == ["Tenant: Lan Pham", "Rent: $4,100", "Ends: March 2028"]


def test_a_header_that_does_not_fit_the_columns_is_context_and_is_paired_with_nothing():
    page = centred(400, 114, "Sales by region and year") + rule(270, 118, 510, 118)
    page += table(132, FIVE, ["Beans", "510", "420", "930", "840"], ["Cups", "110", "120", "230", "240"])
    last = lines(page)[-1]
    assert last.text == "Cups; 110; 120; 230; 240" and "Sales by region and year" in last.context


def test_a_grid_may_be_drawn_around_the_header_alone():
    page = grid(100, (72, 240, 320, 400, 480), ["", "Urban", None, "Total"], ["Year", "Men", "Women", "All"], height=16)
    page += table(146, (76, 315, 395, 475), ["2025", "1,204", "1,310", "4,400"], ["2026", "1,250", "1,355", "4,610"])
    assert texts(page)[-1] == "Year: 2026; Urban Men: 1,250; Urban Women: 1,355; Total All: 4,610"


def test_a_header_over_the_middle_of_three_columns_spans_them():
    page = centred(238, 100, "Imports") + centred(448, 100, "Exports")
    edges = (72, 180, 250, 320, 390, 460, 530)
    page += table(114, edges, ["", *["Cars", "Fuel", "Food"] * 2], ["Peru", "1.1", "1.2", "1.3", "2.1", "2.2", "2.3"])
    page += table(142, edges, ["Chile", "3.1", "3.2", "3.3", "4.1", "4.2", "4.3"])
    assert texts(page)[0] == (
        "Peru; Imports Cars: 1.1; Imports Fuel: 1.2; Imports Food: 1.3; "
        "Exports Cars: 2.1; Exports Fuel: 2.2; Exports Food: 2.3"
    )


def test_headers_that_nearly_touch_are_told_apart_by_their_columns():
    page = table(100, (72, 300, 334), ["Shop", "Sales", "Bonus"], font="bold")
    page += table(114, (72, 300, 334), ["Quay", "140", "12"], ["Hill", "151", "9"])
    assert texts(page)[-1] == "Shop: Hill; Sales: 151; Bonus: 9"


def test_a_unit_under_the_title_holds_below_a_heading():
    page = centred(306, 60, "Balance Sheet") + centred(306, 74, "(in millions)", "plain")
    page += text(72, 112, "ASSETS", font="bold") + table(150, THREE, ["", "2026", "2025"], ["Cash", "41", "44"])
    assert "(in millions)" in lines(page)[-1].context


def test_labels_with_no_rows_under_them_are_not_lost():
    page = YEARS + table(146, THREE, ["Stock", "9", "9"]) + table(188, THREE, ["Reserves", "41", "44"])
    page += table(160, [90], ["Shares in 2026: 594"], ["Shares in 2025: 596"])
    assert texts(page)[1:3] == ["Shares in 2026: 594", "Shares in 2025: 596"]


def test_a_heading_that_is_centred_over_rows_is_their_group():
    page = table(100, FIVE, ["Shop", "Beans", "Cups", "Tea", "Cake"], font="bold") + rule(72, 104, 510, 104)
    page += centred(291, 118, "Number", "plain") + table(134, FIVE, ["Quay", "510", "420", "930", "840"])
    page += centred(291, 152, "Percent", "plain") + table(168, FIVE, ["Quay", "18.9", "15.6", "34.4", "31.1"])
    assert [(line.context[-1], line.text[:23]) for line in lines(page)] == [
        ("Number", "Shop: Quay; Beans: 510;"),
        ("Percent", "Shop: Quay; Beans: 18.9"),
    ]


def test_a_group_in_the_corner_of_the_header_does_not_hold_for_the_next_group():
    rows = [["ASSETS", "2026", "2025"], ["Cash", "41", "44"], ["LIABILITIES"], ["Loans", "7", "9"]]
    assert [(line.context, line.text) for line in lines(table(100, THREE, *rows))] == [
        (("ASSETS",), "Cash; 2026: 41; 2025: 44"),
        (("LIABILITIES",), "Loans; 2026: 7; 2025: 9"),
    ]


def test_the_first_row_of_a_form_is_no_header():
    rows = [["Customer", "Larkspur", "Order", "A-17"], ["Date", "3 March 2026", "Terms", "Net 30"]]
    assert texts(grid(100, (72, 150, 320, 400, 520), *rows)) == ["; ".join(row) for row in rows]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["", "{}.5", "Word{}", "word{}"]), max_size=5), min_size=1, max_size=8))
def test_no_cell_is_lost_however_a_table_is_filled(shapes):
    rows = [[shape.format(f"{y + 1}0{x}") for x, shape in enumerate(row)] for y, row in enumerate(shapes)]
    found = lines(text(72, 90, "Our shops are listed.") + table(130, FIVE, *rows))
    shown = " ".join(piece for line in found for piece in (line.text, *line.context))
    assert [cell for row in rows for cell in row if cell not in shown] == []


def test_a_first_row_whose_amounts_are_in_words_is_no_header():
    rows = {
        "Net sales": "$10.95 billion to $11.05 billion",
        "Share repurchases": "approximately $900 million",
        "Comparable sales": "4% to 5%",
        "Operating margin": "14.7% to 15.0%",
    }
    page = centred(400, 130, "FY23 Outlook")
    for at, (label, value) in enumerate(rows.items(), 1):
        page += text(72, 130 + 14 * at, label) + centred(400, 130 + 14 * at, value, "plain")
    assert texts(page) == [f"{label}; FY23 Outlook: {value}" for label, value in rows.items()]


def test_a_header_that_opens_two_pages_is_no_running_head():
    def page(years, *rows):
        return centred(410, 60, "Three Months Ended") + table(74, THREE, years, font="bold") + table(88, THREE, *rows)

    first = page(["", "2026", "2025"], ["Sales", "410", "380"], ["Costs", "300", "290"])
    second = page(["", "2024", "2023"], ["Rent", "41", "38"], ["Wages", "30", "29"])
    found = texts(document(first + prose(200, "Sales rose."), second))
    assert found[-1] == "Wages; Three Months Ended 2024: 30; Three Months Ended 2023: 29"
