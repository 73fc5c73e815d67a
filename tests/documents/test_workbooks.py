"""XLSX, XLS and ODS, as their sheets show them."""

import datetime
import zipfile

import pytest
import xlsxwriter
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font, PatternFill
from support.grids import gaps_of, make_sheet
from support.lines import lines, texts

from copydesk.documents.readers import Unreadable


def test_merged_headers_and_a_second_table():
    sheet = make_sheet(
        ["Sales in 2026"],
        ["Branch", "Revenue", None, "Opened"],
        [None, "Q3", "Growth"],
        ["Huế", 0.1 + 0.2, 0.125, datetime.date(2021, 3, 4)],
        [],
        ["Item", "Cost"],
        ["Rent", 7],
        merged=("A1:D1", "A2:A3", "B2:C2", "D2:D3"),
    )
    sheet["C4"].number_format = "0.0%"
    sheet.parent.save("a.xlsx")
    first, second = lines("a.xlsx")
    assert first.text == "Branch: Huế; Revenue Q3: 0.3; Revenue Growth: 12.5%; Opened: 2021-03-04"
    assert first.context == ("Sales", "Sales in 2026")
    assert (second.locator, second.text) == ("sheet Sales, row 7", "Item: Rent; Cost: 7")


def test_bold_and_indented_rows_nest():
    sheet = make_sheet(["Item", 2026, 2025], ["Assets"], ["Current"], ["Cash", 4, 3], ["Fixed"], ["Land", 9, 8])
    sheet["A2"].font = Font(bold=True)
    for row, indent in enumerate([1, 2, 1, 2], 3):
        sheet.cell(row, 1).alignment = Alignment(indent=indent)
    sheet.parent.save("a.xlsx")
    assert [line.context[1:] for line in lines("a.xlsx")] == [("Assets", "Current"), ("Assets", "Fixed")]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (-5.5, '"$"#,##0.00', "-$5.5"),
        (1200, "#,##0\\ [$₫-42A]", "1200 ₫"),
        (1200, "[$€-407]#,##0", "€1200"),
        (1200, "#,##0 [$VND]", "1200 VND"),
        (1200, "[$-409]#,##0\\ _€", "1200"),
        (500, "[$R$-416] #,##0.00", "R$500"),
        (700, "[$CHF] #,##0", "CHF 700"),
        (12.5, '0.0"%"', "12.5%"),
        (4.2, "0.0\\%", "4.2%"),
        (-0.07, "0%;(0%)", "-7%"),
        (3.5, '0.0" m"', "3.5 m"),
        (1_250_000, '#,##0,"k"', "1250k"),
        (1_250_000, '[>=1000000]0.0,,"M";0.0,"K"', "1250000"),
        (-120, "#,##0_);[Red](#,##0)", "-120"),
        (-120, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "-$120"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$0"),
        (1, '"Yes";;"No"', "Yes"),
        (7, "000", "007"),
        (5550100, "000-0000", "555-0100"),
        (12, '"PO-"0000', "PO-0012"),
        (1.5, "# ?/?", "1.5"),
        (1.5625, "[h]:mm", "37:30:00"),
        (datetime.date(2026, 3, 1), "mmm-yy", "2026-03"),
        (datetime.date(2026, 3, 1), "dd/mm/yyyy", "2026-03-01"),
    ],
)
def test_a_number_keeps_its_digits_and_the_unit_of_its_format(value, code, shown):
    sheet = make_sheet(["Item", "Value", "Note"], ["Tea", value])
    sheet["B2"].number_format = code
    sheet.parent.save("a.xlsx")
    assert texts("a.xlsx") == [f"Item: Tea; Value: {shown}"]


def test_what_the_sheet_does_not_show_is_left_out_and_named():
    sheet = make_sheet(
        ["Name", "Salary", "Bonus", "Sales", "Note"],
        ["Lan", 91, 9, 10, CellRichText(TextBlock(InlineFont(strike=True), "30 "), "60 days")],
        ["Minh", 72, 7, 20],
        ["Hoa", 65, 6, 30, "White"],
        ["Nam", 50, 5, 40, 99],
        ["Gone", 50, 5, 50],
        ["Mai", 50, 5, CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6")), "On blue"],
    )
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions[3].hidden = True
    sheet["E4"].font = sheet["E7"].font = Font(color="FFFFFF")
    sheet["E7"].fill = PatternFill("solid", fgColor="0000FF")
    sheet["E5"].number_format = ";;;"
    for cell in sheet[6]:
        cell.font = Font(strike=True)
    secret = sheet.parent.create_sheet("Layoffs")
    secret["A1"], secret.sheet_state = "Secret", "hidden"
    sheet.parent.save("a.xlsx")
    assert texts("a.xlsx") == [
        "Name: Lan; Sales: 10; Note: 60 days",
        "Name: Hoa; Sales: 30",
        "Name: Nam; Sales: 40",
        "Name: Mai; Sales: 10⁶; Note: On blue",
    ]
    assert gaps_of("a.xlsx") == {"hidden columns", "hidden rows", "hidden sheets", "hidden text", "struck-out text"}


def test_formulas_with_no_saved_values_are_named():
    make_sheet(["Shop", "Sales", "Tax"], ["Hue", 12, "=B2*0.2"]).parent.save("empty.xlsx")
    for name, result in [("zero.xlsx", 0), ("saved.xlsx", 2.4)]:
        with xlsxwriter.Workbook(name) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["Shop", "Sales", "Tax"])
            sheet.write_row(1, 0, ["Hue", 12])
            sheet.write_formula(1, 2, "=B2*0.2", value=result)
    for name in ("empty.xlsx", "zero.xlsx"):
        (cause,) = gaps_of(name)
        assert texts(name) == ["Shop: Hue; Sales: 12"] and "formulas with no saved values" in cause
    assert (texts("saved.xlsx"), gaps_of("saved.xlsx")) == (["Shop: Hue; Sales: 12; Tax: 2.4"], set())


def test_text_boxes_and_charts():
    with xlsxwriter.Workbook("a.xlsx") as book:
        front, data = book.add_worksheet("Front"), book.add_worksheet("Data")
        data.write_column(0, 0, ["Hue", "Vinh"])
        data.write_column(0, 1, [52, 61])
        data.hide()
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"name": "Staff", "categories": "=Data!$A$1:$A$2", "values": "=Data!$B$1:$B$2"})
        front.insert_chart("A1", chart)
        front.insert_textbox("K1", "The figures are provisional.")
    assert texts("a.xlsx") == ["Hue; Staff: 52", "Vinh; Staff: 61", "The figures are provisional."]


def test_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    sheet.write_merge(0, 1, 0, 0, "Shop")
    sheet.write_merge(0, 0, 1, 3, "Lease")
    for column, name in enumerate(["Rent", "Old rent", "Ends"], 1):
        sheet.write(1, column, name)
    for row, (shop, style) in enumerate([("Huế", ""), ("Vinh", ""), ("Sapa", "font: struck_out on")], 2):
        sheet.write(row, 0, shop, xlwt.easyxf(style))
        sheet.write(row, 1, 35.5, xlwt.easyxf(style, '"$"0'))
        sheet.write(row, 2, 29)
        sheet.write(row, 3, datetime.date(2028, 3, 4), xlwt.easyxf(style, "dd/mm/yy"))
    sheet.col(2).hidden = sheet.row(3).hidden = True
    book.add_sheet("Layoffs").visibility = 1
    book.save("a.xls")
    (line,) = lines("a.xls")
    assert (line.locator, line.text) == ("sheet Sales, row 3", "Shop: Huế; Lease Rent: $35.5; Lease Ends: 2028-03-04")
    assert gaps_of("a.xls") == {"hidden columns", "hidden rows", "hidden sheets", "struck-out text"}


ODS = """<document-content xmlns="urn:x"><automatic-styles>
<style name="off" family="table"><table-properties display="false"/></style>
<style name="struck" family="table-cell"><text-properties text-line-through-style="solid"/></style>
</automatic-styles><body><spreadsheet><table name="Sales">
<table-column number-columns-repeated="2"/><table-column visibility="collapse"/>
<table-row number-rows-repeated="2"><table-cell number-columns-repeated="1024"/></table-row>
<table-row><table-cell><p>Shop</p></table-cell><table-cell><p>Rent</p></table-cell><table-cell><p>Old</p></table-cell>
<table-cell><p>Rise</p></table-cell><table-cell><p>Ends</p></table-cell><table-cell><p>Note</p></table-cell></table-row>
<table-row visibility="filter"><table-cell><p>Vinh</p></table-cell></table-row>
<table-row><table-cell><annotation><p>Too dear</p></annotation><p>Huế</p></table-cell>
<table-cell value-type="currency" value="1200.456"><p>1.200,46 €</p></table-cell><table-cell><p>29</p></table-cell>
<table-cell value-type="percentage" value="-0.125"><p>-13%</p></table-cell>
<table-cell value-type="date" date-value="2028-03-04"><p>04.03.28</p></table-cell>
<table-cell style-name="struck"><p>Shut</p></table-cell></table-row>
<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="1024"/></table-row></table>
<table name="Layoffs" style-name="off"><table-row><table-cell><p>Secret</p></table-cell></table-row></table>
</spreadsheet></body></document-content>"""


def test_ods():
    with zipfile.ZipFile("a.ods", "w") as package:
        package.writestr("content.xml", ODS)
    (line,) = lines("a.ods")
    assert line.locator == "sheet Sales, row 5"
    assert line.text == "Shop: Huế; Rent: 1200.456 €; Rise: -12.5%; Ends: 2028-03-04"
    assert gaps_of("a.ods") == {"comments", "hidden columns", "hidden rows", "hidden sheets", "struck-out text"}


def test_an_export_named_xls_is_read_as_what_it_is():
    make_sheet(["Shop", "Rent"], ["Hue", 4]).parent.save("zipped.xls")
    page = "<html><table><tr><th>Shop<th>Rent<tr><td>Hue<td>4</table></html>"
    for name, content in [("zipped.xls", None), ("page.xls", page), ("text.xls", "Shop\tRent\nHue\t4\n")]:
        assert texts(name, content) == ["Shop: Hue; Rent: 4"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(99), "needs a password"),
        ("a.xlsx", b"PK\3\4 cut sho", "is corrupt"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "is corrupt"),
        ("a.ods", b"Shop,Rent", "is not a .ods file"),
    ],
)
def test_a_bad_workbook_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        lines(name, content)


@pytest.mark.parametrize("yes", ["1", "true"])
def test_a_hidden_text_box_is_left_out(yes):
    with xlsxwriter.Workbook("shown.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Rent rose.")
        sheet.insert_textbox("C3", "The offer is 90.")
    with zipfile.ZipFile("shown.xlsx") as shown, zipfile.ZipFile("a.xlsx", "w") as hidden:
        for name in shown.namelist():
            hidden.writestr(name, shown.read(name).replace(b"<xdr:cNvPr ", f'<xdr:cNvPr hidden="{yes}" '.encode()))
    assert "The offer is 90." in texts("shown.xlsx")
    assert "The offer is 90." not in texts("a.xlsx") and gaps_of("a.xlsx") == {"hidden shapes"}
