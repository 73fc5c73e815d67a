"""Headers, captions and row groups, in grids saved as CSV."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lines import lines, texts


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (
            ",Plan,,Actual,\nItem,2025,2026,2025,2026\nRent,1,2,3,4",
            "Item: Rent; Plan 2025: 1; Plan 2026: 2; Actual 2025: 3; Actual 2026: 4",
        ),
        (",,2026,,2025\n,Tea,Rice,Tea,Rice\nHue,1,2,3,4", "Hue; 2026 Tea: 1; 2026 Rice: 2; 2025 Tea: 3; 2025 Rice: 4"),
        (",Hue,,,\n,H1,,H2,\nItem,In,Out,In,Out\nTea,1,2,3,4", "Item: Tea; H1 In: 1; H1 Out: 2; H2 In: 3; H2 Out: 4"),
        (
            "Shop,Fire,,Aid,\n,Drill,Alarm,Kit,Nurse\nHue,No,Yes,Yes,No",
            "Shop: Hue; Fire Drill: No; Fire Alarm: Yes; Aid Kit: Yes; Aid Nurse: No",
        ),
        ("Shop,Rent\n,($)\nA,4", "Shop: A; Rent ($): 4"),
        ("Shop,Staff,Rent\n,-,$\nA,2,4", "Shop: A; Staff: 2; Rent $: 4"),
        (",2026,2025\n,£000,£000\nFees,9,8", "Fees; 2026 £000: 9; 2025 £000: 8"),
        ("Who,Rent,Rent\nShop,Q3,Q4\nA,4,5", "Who Shop: A; Rent Q3: 4; Rent Q4: 5"),
        ("Shop,2024-2025,2025/26\nHue,5,6", "Shop: Hue; 2024-2025: 5; 2025/26: 6"),
        ("Size,10,20,50\nSmall,1.5,2.5,4.0\nLarge,2.5,3.5,6.0", "Size: Large; 10: 2.5; 20: 3.5; 50: 6.0"),
        ("STT,Mục,Năm nay,Năm trước\nA,B,1,2\n1,Lương,50,40", "STT: 1; Mục: Lương; Năm nay: 50; Năm trước: 40"),
        (',2026,,,2025,,\nCash,$,120,,$,90,\nDeficit,,"(3,300",),,(210,)', "Deficit; 2026: (3,300); 2025: (210)"),
        ("Region,Shop,Sales\nNorth,A,5\n,B,6\nSouth,C,7\n,D,8", "Region: South; Shop: D; Sales: 8"),
        # A row of data is no header.
        ("Shop,Sales,Cost\nHue,n.a.,n.a.\nVinh,16,2", "Shop: Vinh; Sales: 16; Cost: 2"),
        ("Shop,Sales,Cost\nHue,5,1\nVinh,Closed,Unknown\nSapa,16,2", "Shop: Sapa; Sales: 16; Cost: 2"),
        ("Name,Amount\nLan,12\nMinh,pending\nHoa,7", "Name: Hoa; Amount: 7"),
        ("Code,Score\nA-1,5\nA-2,\nA-3,Absent\nA-4,7\nA-5,8", "Code: A-5; Score: 8"),
        # No header at all.
        ("Lan,Sales,450\nMinh,Legal,520", "Minh; Legal; 520"),
        ("2026-01-02,North,12\n2026-01-03,South,15", "2026-01-03; South; 15"),
        ("Lan,Sales,Hue\nMinh,Legal,Vinh\nHoa,Sales,Sapa", "Hoa; Sales; Sapa"),
        # Labels and their values.
        ("Revenue,1200\nCosts,800", "Costs: 800"),
        ("Name,Acme\nFounded,1999\nStaff,45\nCity,Hue", "City: Hue"),
        ("Claim,CL-7731\nPhone,(024) 555-0100", "Phone: (024) 555-0100"),
        ("Tenant,Acme Ltd\nLandlord,Oak Estates", "Landlord: Oak Estates"),
        # A cover block above the table.
        (
            "Buyer,Oak Ltd,Order,B-4\nDate,2 May 2026,Terms,Net 60\nPart,Finish,Count,Cost\nBolt,Zinc,7,3",
            "Part: Bolt; Finish: Zinc; Count: 7; Cost: 3",
        ),
        (
            "Buyer,Oak Ltd,Clerk,Lan\nCity,Hue,State,Paid\nPart,Finish,Count,Cost\nBolt,Zinc,7,3",
            "Part: Bolt; Finish: Zinc; Count: 7; Cost: 3",
        ),
        (
            "Project,Atlas\nLead,Lan\nTask,Owner,State\nPlan,Minh,Done\nBuild,Hoa,Open",
            "Task: Build; Owner: Hoa; State: Open",
        ),
        # One table above another, or beside it.
        ("Shop,Sales,Cost\nHue,12,3\n\nShop,Staff,Leavers\nHue,45,2", "Shop: Hue; Staff: 45; Leavers: 2"),
        (
            "Shop,FY 2026,FY 2025\nHue,12,3\nGrowth,FY 2026 (%),FY 2025 (%)\nTea,4,5",
            "Growth: Tea; FY 2026 (%): 4; FY 2025 (%): 5",
        ),
        ("Shop,Sales,,Clerk,Age\nHue,5,,Lan,30\nVinh,6,,Minh,41", "Clerk: Minh; Age: 41"),
    ],
)
def test_a_row_has_its_own_headers(text, last):
    assert texts("a.csv", text)[-1] == last


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("Income\n(in thousands)\n\nItem,2026,2025\nSales,4,3", {"Income", "(in thousands)"}),
        ("£m,2026,2025\nSales,4,3", {"£m"}),
        ("Sales in 2025\nShop,Tea,Rice\nHue,1,2\n\nItem,Staff,Cars\nHue,3,4", {"Item, Staff, Cars"}),
        (',,"Year ended June 30,",\n,2026,2025,2024\nSales,4,3,2', {"Year ended June 30,"}),
        ("Item,2026,2025\nNorth,,\nSales,4,3\nSouth,,\nSales,9,8", {"South"}),
        ("ASSETS,2026,2025\nCash,4,3\nLIABILITIES,,\nLoans,9,8", {"LIABILITIES"}),
        ("Item,2026,2025\nCosts:,,\nRent,4,3\nTotal costs,4,3\nProfit,9,8", set()),
        ("Name,Mail,Age\nLan,lan@example.com,30\nMinh,,\nHoa,hoa@example.com,41", set()),
        ("Day,Note\n2026-01-02,\n2026-01-03,Late\n2026-01-04,\n2026-01-05,Shut", set()),
        ("Sales in 2025\nShop,Tea,Rice\nHue,1,2\n\nSales in 2026\nShop,Tea,Rice\nHue,3,4", {"Sales in 2026"}),
    ],
)
def test_a_row_has_its_caption_and_its_group_and_no_other(text, context):
    assert set(lines("a.csv", text)[-1].context) == context


def test_an_empty_row_in_a_table_with_many_gaps_heads_no_group():
    rows = [("", 2026, 2025), ("Austria", 4, ""), ("Greece", "", ""), ("Ireland", 7, ""), ("Italy", 8, 3)]
    page = "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows) + "</table>"
    assert not any("Greece" in line.context for line in lines("a.html", page))


def test_the_last_row_of_a_long_table_still_has_its_header_and_unit():
    last = lines("a.csv", "(in millions)\nShop,Sales\n" + "".join(f"S{n},{n}\n" for n in range(4100)))[-1]
    assert (last.locator, last.text, last.context) == ("row 4102", "Shop: S4099; Sales: 4099", ("(in millions)",))


def test_a_long_row_is_cut_and_each_part_says_whose_it_is():
    found = lines("a.csv", "Id,Comment\n7," + "The coffee was cold. " * 300)
    assert all(line.locator == "row 2" and line.text.startswith("Id: 7; Comment: The") for line in found)
    assert len(found) > 1 and sum(line.text.count("cold.") for line in found) == 300


VALUES = {
    "Chi nhánh": ["Hà Nội", "Huế", "Đà Nẵng", "Cần Thơ"],
    "Revenue, VND": ["4,2", "1,500.5", "7", "-3", "1200", "n/a", ""],
    "Day": ["2026-01-02", "2026-03-04", "15/01/2026", ""],
    "Year": ["2024", "2025", "2026"],
    "Notes": ["a; b", 'say "hi"', "Why, and how?", "x|y", "Late", ""],
    "State": ["Open", "Done"],
    "Code": ["A-17", "B-4", "007"],
}


@st.composite
def plain_tables(draw):
    first = draw(st.sampled_from(["Chi nhánh", "Code", "Year"]))
    others = st.sampled_from([name for name in VALUES if name != first])
    header = [first, *draw(st.lists(others, min_size=2, max_size=5, unique=True))]
    row = st.tuples(*(st.sampled_from(VALUES[name]) for name in header)).filter(lambda cells: any(cells[1:]))
    return header, draw(st.lists(row, min_size=1, max_size=8))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(plain_tables(), st.sampled_from(",;\t"))
def test_a_plain_table_is_read_as_it_was_written(table, separator):
    header, rows = table
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([header, *rows])
    expected = ["; ".join(f"{name}: {cell}" for name, cell in zip(header, row, strict=True) if cell) for row in rows]
    assert texts("a.csv", saved.getvalue()) == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(["", "", "Hue", "TOTAL", "2026", "$", "(in millions)", "n", "#"]), max_size=6))
)
def test_no_figure_of_any_grid_is_lost(grid):
    rows = [[cell.replace("#", f"7{r}.{c}5") for c, cell in enumerate(row)] for r, row in enumerate(grid)]
    found = lines("a.csv", "sep=,\n" + "\n".join(",".join(row) for row in [*rows, ["End", *"12345"]]))
    shown = " ".join(text for line in found for text in (line.text, *line.context))
    assert all(cell in shown for row in rows for cell in row if cell.startswith("7"))
