"""Every line carries its context, wherever a passage or a page ends."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.documents.chunking import LONGEST, chunk
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Metadata, Table, TableRow
from copydesk.documents.passage import Passage


def text(words, kind="paragraph", level=0, page=1, **place):
    return Block(words, Locator(page=page, **place), kind, level)


def heading(words, level=1, **place):
    return text(words, "heading", level, **place)


def item(words, level=0, **place):
    return text(words, "item", level, **place)


def table(*labels, page=1, columns=("Item", "2026"), group=(), sheet="", **more):
    rows = [TableRow([label, "5"], Locator(page=page, sheet=sheet), group) for label in labels]
    return Table(list(columns), rows, **more)


def contexts(*parts):
    """Each line's context, by its text. A string is a paragraph."""
    passages = chunk("a.pdf", [text(part) if isinstance(part, str) else part for part in parts])
    return {line.text: list(line.context) for passage in passages for line in passage.lines()}


def test_the_readers_title_and_date_hold_until_an_attachment_starts_afresh():
    found = contexts(
        Metadata("Price rise", "3 March 2026"),
        heading("Terms"),
        "Do not send:",
        Metadata(),
        text("Price list", attachment="list.txt"),
        item("Beans cost $4.", attachment="list.txt"),
        Metadata("Notice"),
        text("We move in May.", attachment="notice.txt"),
    )
    assert found["Do not send:"] == ["Price rise", "Terms", "3 March 2026"]
    assert found["Beans cost $4."] == ["Price list"]
    assert found["We move in May."] == ["Notice"]


MOTTO = ["CÔNG TY MINH PHÁT", "CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM", "Độc lập - Tự do - Hạnh phúc", "Số: 12/QĐ"]


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        (["Heater manual", "Revised 3 March 2026"], ["Heater manual", "Revised 3 March 2026"]),
        ([*MOTTO, "Huế, ngày 5 tháng 3 năm 2026", "QUYẾT ĐỊNH"], ["QUYẾT ĐỊNH", "Huế, ngày 5 tháng 3 năm 2026"]),
        (["2026-03-05", "Dear Lan,"], ["2026-03-05"]),
        (["This lease is dated March 5, 2026 and binds both parties."], ["dated March 5, 2026"]),
        (["Ref 12. Date: 05/03/2026."], ["Date: 05/03/2026"]),
        (["The lease ends on 7 July 2027."], []),
        (["HUẾ, March 5, 2026 -- Beans rose."], ["HUẾ, March 5, 2026"]),
        (["Acme", item("☑ ACCOUNTS for the year ended 30 June 2026")], ["Acme", "for the year ended 30 June 2026"]),
        (["Acme", item("☐ ACCOUNTS for the year ended 30 June 2026")], ["Acme"]),
        (["Acme", "Sales fell for the year ended 30 June 2026."], ["Acme"]),
        ([heading("Results"), heading("June 2026 quarter:", 2), heading("Year", 2)], ["Results", "Year"]),
        (["1 May 2026", "It rained.", "2 May 2026"], []),  # a diary
        ([heading("Lease"), heading("Parties"), "Two sign.", heading("Rent")], ["Lease", "Rent"]),
        ([heading("LEASE"), "Two sign.", heading("Rent")], ["LEASE", "Rent"]),
        ([heading("Report"), heading("To 30 June 2026", 3), heading("Rent", 2)], ["Report", "Rent", "To 30 June 2026"]),
        ([heading("Report"), heading("June 2026", 2), "It rained.", heading("Rent", 2)], ["Report", "Rent"]),
        ([heading("Myths"), "Heaters are safe.", heading("Facts")], ["Facts"]),
        ([heading("North", sheet="North"), heading("South", sheet="South")], ["South"]),
    ],
)
def test_title_and_date_fall_back_on_the_opening(opening, expected):
    assert contexts(*opening, "The rent is $5.")["The rent is $5."] == expected


def test_a_heading_with_nothing_under_it_is_a_line():
    found = contexts(heading("Deck"), heading("Sales rose 12%", 2), heading("Costs", 2), "They fell.", heading("End"))
    assert found == {"Sales rose 12%": ["Deck"], "They fell.": ["Deck", "Costs"], "End": []}


def test_a_list_of_names_has_no_title():
    assert contexts("North 1200", "South 900") == {"North 1200": [], "South 900": []}


def test_an_item_has_its_lead_in_and_its_parents():
    found = contexts(
        "Read this. The warranty does not cover:",
        item("Damage from"),
        item("water", 1),
        item("salt water. Or brine.", 2),
        "That includes steam.",
        item("frost", 1),
        item("The element."),
        "We do cover these.",
        item("The switch."),
        heading("Care"),
        item("Dust it."),
    )
    lead_in = "The warranty does not cover:"
    assert found["The element."] == [lead_in]
    assert found["salt water."] == found["Or brine."] == [lead_in, "Damage from", "water"]
    assert found["frost"] == [lead_in, "Damage from", "That includes steam."]
    assert (found["We do cover these."], found["The switch."]) == ([], ["We do cover these."])
    assert found["Dust it."] == ["Care"]


@pytest.mark.parametrize(
    "between",
    [[], [text("Page 1 of 2")], [text("¹ See the annex.")], [heading("Care", page=2)], [text("(continued)", page=2)]],
)
def test_a_lead_in_outlasts_passages_and_pages(between):
    items = [item(f"Cover it with towel number {number}.") for number in range(100)]
    found = contexts(heading("Care"), "Never do these:", *items, *between, item("Wet it.", page=2))
    assert found["Cover it with towel number 99."] == found["Wet it."] == ["Care", "Never do these:"]


def test_a_new_list_on_a_new_page_or_slide_has_no_part_in_the_last():
    assert contexts("Never:", item("Wet it."), text("Always", page=2), item("Dust it.", page=2))["Dust it."] == [
        "Always"
    ]
    assert contexts(text("Never:", slide=1), item("Wet it.", slide=1), item("Dust it.", slide=2))["Dust it."] == []


def test_a_quotation_has_its_introduction_and_attribution():
    found = contexts(
        "We were surprised. A blog made this claim, which we deny.",
        text("It caused fires.", "quotation"),
        text("It is still sold.", "quotation"),
        "— The Daily Spark",
        text("It is safe.", "quotation"),
        "So says the inspector.",
        "Our lawyer wrote:",
        text("We will sue.", "quotation"),
        "The blog replied:",
        text("Go on.", "quotation"),
    )
    frame = ["A blog made this claim, which we deny.", "— The Daily Spark"]
    assert found["It caused fires."] == found["It is still sold."] == frame
    assert found["It is safe."] == ["So says the inspector."]
    assert (found["We will sue."], found["Go on."]) == (["Our lawyer wrote:"], ["The blog replied:"])


@pytest.mark.parametrize("marks", ['""', "“”", "«»", "‘’", "''", "„“"])
def test_a_sentence_inside_quotation_marks_has_the_sentence_that_opened_them(marks):
    opening = f"A blog wrongly said {marks[0]}It isn't safe."
    found = contexts(f'The 5" model sells. {opening} It caused fires. Ban it{marks[1]} last May. We deny it.')
    assert found["It caused fires."][0] == opening
    assert found["We deny it."] == found['The 5" model sells.'] == []


def test_quotation_marks_hold_over_paragraphs_only_if_they_are_closed():
    found = contexts("A blog lied. “It is unsafe.", "“It caused fires.", "Ban it,” wrote Bob. We deny it.")
    assert found["“It is unsafe."] == found["“It caused fires."] == ["A blog lied.", "Ban it,” wrote Bob."]
    assert found["We deny it."] == []
    assert contexts("A stray “mark stands here.", "The “X200” sells.")["The “X200” sells."] == []


def test_a_colon_or_a_label_frames_what_it_introduces_and_no_more():
    found = contexts(
        "The old rule said:",
        "Returns take 90 days. No receipt is needed.",
        "That has changed.",
        "Tenants may not:",
        "keep pets;",
        "Sublet the flat.",
        "Myth: It is safe. It never overheats. Fact: It gets hot. Switch it off.",
    )
    assert found["Returns take 90 days."] == found["No receipt is needed."] == ["The old rule said:"]
    assert found["That has changed."] == found["Fact: It gets hot."] == []
    assert found["Sublet the flat."] == ["Tenants may not:"]
    assert (found["It never overheats."], found["Switch it off."]) == (["Myth: It is safe."], ["Fact: It gets hot."])


def test_a_row_has_its_caption_and_group_in_every_passage_and_on_every_page():
    labels = [f"Shop {number}" for number in range(200)]
    found = contexts(
        "It was a good year.",
        table(*labels, caption=("Sales", "(in millions)"), group=("North",)),
        text("7"),
        table("Huế", page=2),
        table("Vinh", page=3, columns=("", ""), continued=True),
        table("Staff", page=3, columns=("Item", "Count")),
    )
    assert found["Item: Shop 199; 2026: 5"] == ["Sales", "(in millions)", "North"]
    assert found["Item: Huế; 2026: 5"] == found["Item: Vinh; 2026: 5"] == ["Sales", "(in millions)"]
    assert found["Item: Staff; Count: 5"] == []


LONG = "The year went well in every region. " * 8


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ([LONG, "Sales by shop", "Amounts in euros."], ["Sales by shop", "Amounts in euros."]),
        ([f"{LONG}The table shows sales, in millions."], ["The table shows sales, in millions."]),
        ([LONG], []),
        (["In millions.", heading("Staff")], ["Staff"]),
        ([LONG, heading("Cash flows"), heading("(Millions)")], ["(Millions)", "Cash flows"]),
        ([text("In millions.", sheet="Other")], []),
        ([table("Old", caption=("2025, in euros",)), "2026, in dollars"], ["2026, in dollars"]),
    ],
)
def test_a_table_with_no_caption_takes_what_stands_directly_above_it(above, expected):
    assert contexts(*above, table("Rent"))["Item: Rent; 2026: 5"] == expected


def test_a_long_lead_in_keeps_both_its_ends():
    (lead_in,) = contexts(f"The seller, {'and its agents, ' * 600}shall not:", item("Pay."))["Pay."]
    assert lead_in.startswith("The seller") and lead_in.endswith("shall not:") and len(lead_in) <= 300


WORDS = st.sampled_from(
    ["Rent", "rose.", "Say:", "“It", "is.”", '"', "'A", "—", "3 May 2026", "7", "x" * 400, " ", "."]
)
TEXTS = st.builds(
    lambda words, times: " ".join(words * times), st.lists(WORDS, max_size=6), st.sampled_from([1, 1, 40])
)
PLACES = st.builds(Locator, page=st.integers(1, 2), line=st.integers(1, 3), box=st.none())
KINDS = st.sampled_from(["heading", "paragraph", "item", "quotation", "continuation"])
BLOCKS = st.builds(Block, TEXTS, PLACES, KINDS, st.integers(0, 12), st.tuples(TEXTS))
TABLES = st.builds(lambda caption, group: table("§", caption=caption, group=(group,)), st.tuples(TEXTS, TEXTS), TEXTS)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(BLOCKS | BLOCKS | TABLES | st.builds(Metadata, TEXTS, TEXTS), max_size=25))
def test_no_text_is_lost_and_everything_is_bounded(parts):
    passages = list(chunk("a.pdf", parts))
    written = "".join(part.text for part in parts if isinstance(part, Block))
    read = "".join(passage.text.replace("Item: §; 2026: 5", "") for passage in passages)
    assert "".join(read.split()) == "".join(written.split())
    assert [passage.position for passage in passages] == [(number,) for number in range(len(passages))]
    for passage in passages:
        assert len(passage.text) - passage.body <= LONGEST + 2
        assert Passage.from_json(json.loads(json.dumps(passage.to_json()))) == passage
        assert all(len(entry) <= 300 for line in passage.lines() for entry in line.context)
        assert all(len("".join(line.context)) < 4500 for line in passage.lines())
