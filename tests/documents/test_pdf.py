"""A PDF is read as its page shows it."""

import pytest
from support.pdfs import FONTS, box, document, lines, mapped_font, omissions, prose, rule, text, texts, width, write

from copydesk.documents.readers import Unreadable, read_file

SHOWN = text(72, 100, "The rent is paid monthly.")
SECRET = "The deposit is 7,500."


def test_lines_are_joined_across_hyphens_and_pages_and_running_heads_are_read_once():
    def page(number, content):
        return text(72, 32, "Acme confidential", 9) + content + text(300, 762, f"Page {number}", 9)

    first = text(72, 92, "Results", 18) + prose(
        122,
        "Revenue rose in every region that the chain serves, and the re-",
        "venue of the north rose most of all, as we reported in June to",
        "Acme. Costs were higher than we had planned, above all in the",
    )
    found = lines(document(page(1, first), page(2, prose(92, "south.", "", "Rents fell."))))
    assert [(line.locator, line.text) for line in found if line.text != "Acme confidential"] == [
        (
            "page 1",
            "Revenue rose in every region that the chain serves, and the revenue of the north rose most of all, "
            "as we reported in June to Acme.",
        ),
        ("page 1", "Costs were higher than we had planned, above all in the south."),
        ("page 2", "Rents fell."),
    ]
    assert len(found) == 4 and all("Results" in line.context for line in found if line.text == "Rents fell.")


def test_a_heading_may_be_only_bold():
    page = text(72, 100, "Myths", font="bold") + text(72, 120, "Coffee stunts growth.")
    page += text(72, 150, "Facts", font="bold") + text(72, 170, "Coffee has caffeine.")
    assert [(line.context, line.text) for line in lines(page)] == [
        (("Myths",), "Coffee stunts growth."),
        (("Facts",), "Coffee has caffeine."),
    ]


def test_an_item_has_the_lead_in_of_its_list():
    page = text(72, 100, "The warranty does not cover:")
    page += prose(118, "•", "•", x=80) + prose(118, "the element", "the lid", x=94)
    assert [(line.context, line.text) for line in lines(page)][-1] == (("The warranty does not cover:",), "the lid")


def test_columns_are_read_one_after_the_other_however_they_are_drawn():
    left = ["The northern shops sold more beans in", "the spring than they had in any of the", "three years before."]
    right = ["The southern shops were closed for a", "month while their roofs were mended", "after the storm."]
    page = "".join(prose(100 + 13 * at, left[at]) + prose(100 + 13 * at, right[at], x=320) for at in range(3))
    assert texts(page) == [" ".join(left), " ".join(right)]


def test_large_figures_keep_their_own_labels():
    page = prose(100, "The figures below are for the year that ended in March, and all of them are audited.")
    for y, label, figure in [(150, "REVENUE", "$71 million"), (220, "NET PROFIT", "$6 million")]:
        page += text(72, y, label, 9) + text(72, y + 26, figure, 24)
    assert texts(page)[1:] == ["REVENUE: $71 million", "NET PROFIT: $6 million"]


@pytest.mark.parametrize(
    ("base", "raised", "expected"), [("10", "6", "10⁶"), ("412", "3", "412³"), ("10", "-3", "10⁻³")]
)
def test_a_superscript_stays_apart_from_its_figure(base, raised, expected):
    end = 72 + width(base)
    page = text(72, 100, base) + text(end, 96, raised, 7) + text(end + width(raised, 7), 100, " cells were counted.")
    assert texts(page) == [f"{expected} cells were counted."]


def test_a_minus_that_its_font_does_not_name_is_told_by_its_shape():
    page = text(72, 100, "–", font="mapped") + text(77.6, 100, "4.2 points were lost.")
    assert texts(document(page, **mapped_font({"\x96": "\x03"}))) == ["−4.2 points were lost."]


def test_a_space_that_its_font_calls_a_line_break_parts_words():
    file = document(text(72, 100, "We paid the rent.", font="mapped"), **mapped_font({" ": "\n"}))
    assert texts(file) == ["We paid the rent."]


def test_two_italic_fs_that_overlap_are_both_read():
    fonts = {"italic": FONTS["plain"].replace("Helvetica", "Times-Italic")}
    pieces = [(72, "Storms can a"), (124.2, "f"), (127, "f"), (129.8, "ect sales of"), (177, "tea.")]
    page = "".join(text(x, 100, piece, font="italic") for x, piece in pieces)
    assert texts(document(page, fonts=fonts)) == ["Storms can affect sales of tea."]


@pytest.mark.parametrize(
    ("name", "meaning", "shown"),
    [("Wingdings-Regular", "\uf0fe", "☑"), ("Wingdings2", "\uf0a3", "☐"), ("SymbolMT", "\uf0b3", "≥")],
)
def test_a_symbol_font_gives_its_signs(name, meaning, shown):
    font = mapped_font({"x": meaning})
    font["fonts"]["mapped"] = font["fonts"]["mapped"].replace("Helvetica", name)
    page = text(72, 100, "x", font="mapped") + text(86, 100, "Five keys")
    assert texts(document(page, **font)) == [f"{shown} Five keys"]


def test_the_letters_of_an_arabic_ligature_keep_their_order():
    font = mapped_font({"a": "ء", "b": "لا", "c": "م", "d": "ع", "e": "ل", "f": "ا"})
    assert texts(document(text(72, 100, "abcdef", font="mapped"), **font)) == ["العملاء"]


def test_a_legacy_vietnamese_font_is_converted():
    fonts = {"old": FONTS["plain"].replace("Helvetica", ".VnTime")}
    page = text(72, 100, "Doanh thu n¨m nay t¨ng 12 tû ®ång.", font="old")
    assert texts(document(page, fonts=fonts)) == ["Doanh thu năm nay tăng 12 tỷ đồng."]


def test_letters_drawn_later_in_another_font_go_back_into_their_words():
    page = r"BT /plain 12 Tf 72 700 Td [(Le caf) -834 (est ferm) -556 (.)] TJ "
    page += r"32.7 0 Td (\351) Tj 53.3 0 Td (\351) Tj ET"  # as LibreOffice does
    assert texts(page) == ["Le café est fermé."]


def test_a_page_has_the_label_that_the_file_gives_it():
    file = document(SHOWN, text(72, 100, "The roof leaks."), catalog="/PageLabels<</Nums[0<</S/D/St 40>>]>>")
    assert [line.locator for line in lines(file)] == ["page 1 (printed 40)", "page 2 (printed 41)"]


def test_a_page_has_the_number_that_is_printed_on_it():
    file = document(SHOWN + text(300, 760, "7"), text(72, 100, "The roof leaks.") + text(300, 760, "8"))
    assert [line.locator for line in lines(file)] == ["page 1 (printed 7)", "page 2 (printed 8)"]


def test_a_page_that_lies_on_its_side_is_read_upright():
    page = "0 1 -1 0 800 0 cm " + prose(300, "The yard was paved.", "", "The roof was mended.")
    assert texts(page) == ["The yard was paved.", "The roof was mended."]


UNSEEN = {
    "slanted": ("q 0.7 0.7 -0.7 0.7 200 300 cm BT 0.8 g /plain 60 Tf (DRAFT) Tj ET Q", "watermarks"),
    "level and pale": (text(100, 400, "DRAFT", 90, state="0.85 g"), "watermarks"),
    "off the page": (text(700, 200, SECRET), "text outside the page"),
    "white": (text(72, 200, SECRET, state="1 g"), "hidden text"),
    "unpainted": (text(72, 200, SECRET, state="3 Tr"), "hidden text"),
    "tiny": (text(72, 200, SECRET, 0.5), "hidden text"),
    "under a white box": (text(72, 200, SECRET) + box(70, 188, 200, 205, grey=1), "hidden text"),
    "clipped": (f"q 0 0 9 9 re W n {text(72, 200, SECRET)} Q", "hidden text"),
    "struck": (text(72, 200, SECRET) + rule(72, 197, 168, 197), "struck-out text"),
}


@pytest.mark.parametrize(("drawn", "what"), UNSEEN.values(), ids=UNSEEN)
def test_what_a_person_would_not_read_is_left_out_and_named(drawn, what):
    assert (texts(SHOWN + drawn), omissions(SHOWN + drawn)) == (["The rent is paid monthly."], [what])


@pytest.mark.parametrize("is_box_first", [False, True])
def test_a_black_box_shows_in_the_place_of_what_it_covers(is_box_first):
    drawn = [text(72, 100, "We paid") + text(112, 100, "7,500") + text(141, 100, "in May."), box(110, 90, 139, 104)]
    page = "".join(drawn[::-1] if is_box_first else drawn)
    assert (texts(page), omissions(page)) == (["We paid ███ in May."], ["blacked-out text"])


def test_a_figure_that_an_edge_cuts_is_not_quoted_as_a_smaller_one():
    assert texts(f"0 0 120 792 re W n {text(72, 100, 'We paid 75,000.')}") == ["We paid 75\ufffd"]


def test_text_that_is_covered_and_drawn_again_is_read():
    assert texts(SHOWN + box(70, 88, 200, 105, grey=1) + SHOWN) == ["The rent is paid monthly."]


def test_underlined_text_and_white_text_on_a_dark_ground_are_read():
    page = SHOWN + rule(72, 102, 185, 102) + box(70, 188, 200, 205) + text(72, 200, SECRET, state="1 g")
    assert (texts(page), omissions(page)) == (["The rent is paid monthly.", SECRET], [])


def test_an_annotation_can_strike_text_out():
    strike = "/Annots[<</Subtype/StrikeOut/Rect[70 588 200 602]/QuadPoints[70 602 200 602 70 588 200 588]>>]"
    assert texts(document(SHOWN + text(72, 200, SECRET), page=strike)) == ["The rent is paid monthly."]


def test_a_filled_in_form_has_its_values_and_ticks_beside_their_labels():
    fields = [
        "/FT/Tx/T(a)/V(Lan Pham)/Rect[150 688 300 704]",
        "/FT/Btn/T(b)/V/Yes/AS/Yes/Rect[72 650 82 660]",
        "/FT/Btn/T(c)/V/Off/AS/Off/Rect[72 630 82 640]",
    ]
    file = document(
        text(72, 100, "Tenant:") + text(88, 140, "Keys returned") + text(88, 160, "Deposit repaid"),
        objects=[f"<</Type/Annot/Subtype/Widget/F 4{field}>>" for field in fields],
        page="/Annots[3 0 R 4 0 R 5 0 R]",
        catalog="/AcroForm<</Fields[3 0 R 4 0 R 5 0 R]>>",
    )
    assert texts(file) == ["Tenant: Lan Pham", "☑ Keys returned", "☐ Deposit repaid"]


def test_boxes_that_are_drawn_are_ticked_or_not():
    page = "72 650 10 10 re S 72 630 10 10 re S " + text(74, 141, "X", 9)
    page += text(88, 140, "Keys returned") + text(88, 160, "Deposit repaid")
    assert texts(page) == ["☑ Keys returned", "☐ Deposit repaid"]


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (document("612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"), "is a scan"),
        (document(SHOWN, trailer=LOCK), "needs a password"),
        (b"%PDF-1.4 cut sho", "is corrupt"),
        (document(""), "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_has_its_cause(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read_file(write(content))


WRAPPED = "income fell in the year, mainly because of the lower volume of sales on our"


@pytest.mark.parametrize("foot", [500, 750], ids=["where the text ends", "in the margin"])
@pytest.mark.parametrize("leading", [13, 22])
def test_pages_that_end_with_the_same_line_each_keep_it(foot, leading):
    regions = ["North", "South", "East", "West", "Central"]
    pages = [
        text(72, 100, f"{region} Segment", font="bold")
        + text(72, foot - 2 * leading, f"The {region} segment opened no stores, and it closed none of them either.")
        + text(72, foot - leading, f"{region} {WRAPPED}")
        + text(72, foot, "fixed expenses.")
        + text(300, foot + 25, str(number))
        for number, region in enumerate(regions, 1)
    ]
    assert [(line.context, line.text) for line in lines(document(*pages)) if "fixed" in line.text] == [
        ((f"{region} Segment",), f"{region} {WRAPPED} fixed expenses.") for region in regions
    ]


def test_a_short_last_line_that_two_pages_have_is_read_on_both():
    def page(number, heading, above):
        body = text(72, 100, f"Part {'AB'[number - 1]} follows.") + text(72, 480, heading, font=above)
        return body + text(72, 500, "None.") + text(300, 530, str(number))

    found = lines(document(page(1, "Disputes", "bold"), page(2, "Defaults", "bold")))
    assert [line.context for line in found if line.text == "None."] == [("Disputes",), ("Defaults",)]
    found = lines(document(page(1, "Any disputes?", "plain"), page(2, "Any defaults?", "plain")))
    assert [line.locator for line in found if line.text == "None."] == ["page 1", "page 2"]


def test_a_foot_with_the_page_number_is_no_text_wherever_it_stands():
    pages = [
        text(72, 100, f"The {name} store is open.") + text(400, 200 + 90 * at, f"2026 Annual Report Page {at + 7}")
        for at, name in enumerate(["Hue", "Vinh", "Hanoi"])
    ]
    found = lines(document(*pages))
    assert sum("Annual Report" in line.text for line in found) == 1
    assert [line.locator for line in found if "Hanoi" in line.text] == ["page 3 (printed 9)"]


def test_an_italic_heading_that_opens_a_page_does_not_end_the_paragraph_before():
    italic = {"italic": FONTS["plain"].replace("Helvetica", "Helvetica-Oblique")}
    second = text(72, 100, "International Segment", font="italic") + text(72, 125, "Sales rose.")
    found = lines(document(prose(600, f"Our {WRAPPED}"), second, fonts=italic))
    assert (found[-1].context[-1], found[-1].text) == ("International Segment", "Sales rose.")
    assert not any("International" in line.text for line in found)


@pytest.mark.parametrize("opening", ["The lease has these terms:", "The lease was renewed."])
def test_a_sentence_that_opens_two_pages_is_read_on_both(opening):
    pages = [text(72, 60, opening) + text(72, 95, f"The rent is {rent}.") for rent in (500, 700)]
    found = lines(document(text(72, 100, "Two leases follow."), *pages))
    assert [line.locator for line in found if line.text == opening] == ["page 2", "page 3"]
