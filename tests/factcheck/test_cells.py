"""Code's check of a table's cells, each under its label, header and caption."""

import random

import pytest

from copydesk.documents.locator import Locator
from copydesk.documents.passage import Passage
from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, TableHead
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.tables import check_table
from copydesk.factcheck.tables.cell_check import check_cell
from copydesk.factcheck.tables.frames import Frame

MILLIONS = ("($ in millions, except per share amounts)",)
SOURCES = {
    "sales": ("Revenue; 2022: $51,761; 2021: $47,262", MILLIONS),
    "loss": ("Other income; 2022: (1,204); 2021: 37", MILLIONS),
    "share": ("Earnings per share; 2022: $9.84; 2021: $6.84", MILLIONS),
    "margin": ("Margin; 2022: 22.5%; 2021: 22.4%", MILLIONS),
    "dated": ("Cash; December 31, 2022: 2,936; December 31, 2021: 5,494", MILLIONS),
    "fiscal": ("Cash; January 29, 2022: 804; January 30, 2021: 1,680", MILLIONS),
    "lagging": ("Sales; 2021: $8,958; 2020: $7,548", (*MILLIONS, "For the fiscal year ended January 29, 2022")),
    "quarters": ("Orders; Q3: 310; Q4: 355", ()),
    "plan": ("Rent; Budget: 120; Actual: 135", ()),
    "stores": ("At the end of 2022 we had 1,144 stores and a fund of $500.", ()),
    "vi": ("Doanh thu quý 4 đạt 48,6 tỷ đồng, chi phí 1.250 triệu đồng, lãi suất 1,125%.", ()),
    "growth": ("Revenue % change; 2023: (10.6)%; 2022: 9.5%", ()),
    "capex": ("Capital expenditures; 2022: (285); 2021: (209); 2020: (159)", MILLIONS),
    "rate": ("The rate of the notes is 1.125% for the first year.", ()),
}


def checker(language="en"):
    passages = {id: Passage("a.pdf", Locator(page=1), text, context=context) for id, (text, context) in SOURCES.items()}
    return Checker({id: EvidenceLine(id, each, each.lines()[0]) for id, each in passages.items()}, language=language)


def check(text, source, header, caption="", label="Item", working="", language="en", others=()):
    frame = Frame(TableHead(caption, ("", header, *others)), label, 0)
    return check_cell(Claim(text, [source], "cell", working), frame, checker(language))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (("51,761", "sales", "2022", "Results ($ million)"), 51_761e6),
        (("$51.8", "sales", "FY2022 (billions)"), 51.8e9),
        (("$51.8 billion", "sales", "Revenue", "Results in 2022"), 51.8e9),
        (("51,761,000,000", "sales", "Revenue ($)"), 51_761e6),
        (("(1,204)", "loss", "2022", "In $ millions"), -1204e6),
        (("−1,204", "loss", "2022", "In $ millions"), -1204e6),
        (("$9.84", "share", "2022", "In $ millions", "Earnings per share"), 9.84),
        (("22.5", "margin", "2022", "In $ millions", "Margin (%)"), 0.225),
        (("804", "fiscal", "Fiscal 2021", "In $ millions"), 804e6),
        (("7,548", "lagging", "Year to January 2021", "In $ millions"), 7548e6),
        (("9.5", "sales", "Growth per year (%)", "", "Revenue", "(51761-47262)/47262*100"), 0.095),
        (("1,144", "stores", "2022", "In $ millions", "Stores"), 1144),
        (("4,499", "sales", "Change", "In $ millions", "Revenue", "51761-47262"), 4499e6),
        (("9.5", "sales", "Change (%)", "In $ millions", "Revenue", "(51761-47262)/47262*100"), 0.095),
        (("1.10", "sales", "Ratio", "In $ millions", "Revenue", "51761/47262"), 1.1),
        (("48,6", "vi", "Quý 4", "Doanh thu (tỷ đồng)", "Tổng", "", "vi"), 48.6e9),
        (("1.250", "vi", "Chi phí (triệu đồng)", "", "Quý 4", "", "vi"), 1250e6),
        (("1,125%", "vi", "Lãi suất", "", "Quý 4", "", "vi"), 0.01125),
    ],
)
def test_a_true_cell_passes_and_has_its_value(cell, value):
    checked = check(*cell)
    assert not checked.claim.fault
    assert float(checked.amount.number * checked.amount.scale) == pytest.approx(value)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (("47,262", "sales", "2022", "In $ millions"), "column"),
        (("47,262", "sales", "Revenue", "In $ millions", "FY2022"), "column"),
        (("$47.3 billion", "sales", "Revenue", "Results in 2022"), "column"),
        (("up to $47,262 million", "sales", "2022"), "column"),
        (("5,494", "dated", "2022", "In $ millions"), "column"),
        (("1,680", "fiscal", "January 29, 2022", "In $ millions"), "column"),
        (("8,958", "lagging", "Year to January 2021", "In $ millions"), "column"),
        (("51,761", "sales", "Revenue per year ($ billion)"), "figure"),
        (("310", "quarters", "Q4"), "column"),
        (("51,761", "sales", "2022", "In $ billions"), "scale"),
        (("51,761", "sales", "2022 ($ thousand)"), "figure"),
        (("51,761", "sales", "2022"), "scale"),
        (("51.8", "sales", "2022", "In $ millions"), "figure"),
        (("51.761", "sales", "2022", "In $ millions"), "figure"),
        (("4,499", "sales", "Change", "In $ billions", "Revenue", "51761-47262"), "scale"),
        (("12%", "sales", "Change", "", "Revenue", "(51761-47262)/47262*100"), "figure"),
        (("500", "stores", "Fund ($ million)"), "figure"),
        (("48,6", "vi", "Doanh thu (triệu đồng)", "", "Quý 4", "", "vi"), "figure"),
        (("48,6", "vi", "Doanh thu", "", "Quý 4", "", "vi"), "figure"),
        (("7", "nowhere", "2022"), "unknown_id"),
    ],
)
def test_a_false_cell_fails(cell, cause):
    claim = check(*cell).claim
    assert claim.fault and claim.cause == cause


def test_two_named_columns_cannot_change_places():
    assert check("135", "plan", "Budget", others=["Actual"]).claim.cause == "column"
    assert not check("135", "plan", "Actual", others=["Budget"]).claim.fault


def test_a_year_that_may_have_another_name_is_pointed_out():
    assert "January 29, 2022" in check("804", "fiscal", "Fiscal 2021", "In $ millions").claim.doubts[0]


@pytest.mark.parametrize(
    ("text", "cites", "printed"),
    [
        (
            "Doanh thu là 51,761 triệu USD, tức 51.8 tỷ USD.",
            ["sales"],
            "Doanh thu là 51.761 triệu USD, tức 51,8 tỷ USD.",
        ),
        ("Doanh thu là 51.761 triệu USD, biên 22,5%.", ["sales", "margin"], None),
        ("Lãi suất là 1,125%, chi phí 1.250 triệu đồng.", ["vi"], None),
        ("Lãi suất là 1.125%.", ["rate"], "Lãi suất là 1,125%."),
        ("Họ viết “1,144 stores”.", ["stores"], None),
    ],
)
def test_vietnamese_prose_has_vietnamese_numbers(text, cites, printed):
    claim = checker("vi").check(Claim(text, cites))
    assert (claim.text, claim.fault) == (printed or text, "")


def test_a_vietnamese_cell_gets_its_separators_and_keeps_its_value():
    checked = check("$51,761", "sales", "2022", "Triệu USD", language="vi")
    assert (checked.claim.text, checked.amount.number) == ("$51.761", 51761)
    assert check("$51.761", "sales", "2022", "Triệu USD", language="vi") == checked


def test_no_cell_raises():
    rng = random.Random(3)
    pieces = [
        "51,761",
        "(",
        ")",
        "-",
        "%",
        "$",
        " ",
        "2022",
        ".",
        ",",
        "0",
        "tỷ",
        "m",
        "1e9",
        "one",
        "Q4",
        "/",
        "٣",
        "x",
    ]
    for _ in range(300):
        text, header, working = ("".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(3))
        checked = check(text, rng.choice(list(SOURCES)), header, working=working, language=rng.choice(["en", "vi"]))
        assert not (checked.claim.fault and checked.amount)


def test_a_percentage_in_brackets_is_cited_as_a_negative():
    assert check("-10.6%", "growth", "2023").claim.doubts == ()
    assert "no sign" in check("-9.5%", "growth", "2022").claim.doubts[0]


def test_a_row_of_outflows_has_one_doubt_that_names_them():
    cells = [Claim(figure, ["capex"], "cell") for figure in ("159", "209", "285")]
    [row] = check_table(TableHead("In $ millions", ("", "2020", "2021", "2022")), [("Spending", cells)], checker())
    [doubt] = row.doubts
    assert doubt.startswith("Each of 159 million, 209 million, 285 million is cited as a negative")
