"""Slides read as they are shown, in every format."""

import gzip
from datetime import date
from pathlib import Path

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from support.lines import contexts, left_out, quotes, texts, unread, write
from support.office import add_box, add_cover, add_slide, covers, review, save

SAMPLES = Path(__file__).parent / "samples"
DECKS = {
    "pptx": review,
    "odp": (SAMPLES / "review.odp").read_bytes,
    "ppt": lambda: gzip.decompress((SAMPLES / "review.ppt.gz").read_bytes()),
}


@pytest.fixture
def deck():
    return Presentation()


@pytest.mark.parametrize("kind", DECKS)
def test_every_format_gives_the_same_lines(kind):
    sample = write(f"a.{kind}", DECKS[kind]())
    is_old = kind == "ppt"  # which has no striking out, and no chart's figures
    assert quotes(sample) == [
        ("slide 1", "For the board"),
        ("slide 2", "Never do these:"),
        ("slide 2", "Raise prices"),
        ("slide 2", "Sell 10⁶ cups twice" if is_old else "Sell 10⁶ cups"),
        ("slide 2, notes", "Mention rent."),
        ("slide 4", "Margin: 12%"),
        ("slide 4", "Staff turnover: 31%"),
        ("slide 4", "Lợi nhuận tăng."),
        ("slide 5", "Shop: Quay; Rent: 44; Staff: 7"),
        ("slide 5", "Shop: Hill; Rent: 52; Staff: 9"),
        *([("slide 6", "Trend")] if is_old else [("slide 6", "Q3; Revenue: 45"), ("slide 6", "Q4; Revenue: 48.6")]),
    ]
    assert contexts(sample)["Raise prices"] == ("Annual review", "Plans", "Never do these:")
    assert left_out(sample) - {"struck-out text"} == {"hidden slides", "shapes off the slide"}
    assert [place for place, _ in unread(sample)] == (["slide 6"] if is_old else [])


@pytest.mark.parametrize(
    ("step", "offset"),
    [
        ((170, 0), (0, 45)),
        ((170, 0), (0, -45)),
        ((0, 50), (160, 0)),
        ((0, 50), (-160, 0)),
        ((0, 90), (0, 45)),
        ((0, 90), (0, -45)),
    ],
    ids=["below", "above", "right", "left", "stacked below", "stacked above"],
)
def test_a_figure_gets_its_own_label_on_whichever_side_it_is(deck, step, offset):
    slide, cards = add_slide(deck, "Figures"), {"Margin": "12%", "Revenue": "$71 million", "Lợi nhuận": "3,5 tỷ"}
    for at, (label, figure) in enumerate(cards.items()):
        left, top = 180 + at * step[0], 180 + at * step[1]
        add_box(slide, figure, left, top)
        add_box(slide, label, left + offset[0], top + offset[1])
    assert texts("a.pptx", save(deck)) == [f"{label}: {figure}" for label, figure in cards.items()]


def test_columns_are_read_down_and_keep_their_headers(deck):
    slide = add_slide(deck, "Rules")
    for left, header, body in [(40, "Do", "Wear gloves."), (380, "Don't", "Open the oven.\nRun.")]:
        add_box(slide, header, left, 150, 300, bold=True)
        add_box(slide, body, left, 195, 300, 200)
    found = contexts("a.pptx", save(deck))
    assert list(found) == ["Do", "Wear gloves.", "Don't", "Open the oven.", "Run."]
    assert (found["Wear gloves."], found["Run."]) == (("Rules", "Do"), ("Rules", "Don't"))


def test_a_table_made_of_boxes(deck):
    slide = add_slide(deck, "Costs")
    for down, row in enumerate([["Shop", "Rent", "Staff"], ["Quay", "44", "7"], ["Hill", "52", "9"]]):
        for across, text in enumerate(row):
            add_box(slide, text, 50 + 160 * across, 150 + 45 * down)
    assert texts("a.pptx", save(deck)) == ["Shop: Quay; Rent: 44; Staff: 7", "Shop: Hill; Rent: 52; Staff: 9"]


def test_hidden_shapes_are_left_out_and_a_group_is_where_it_is_drawn(deck):
    slide = add_slide(deck, "Plans")
    add_box(slide, "Hidden.", 50, 150).element.find(".//{*}cNvPr").set("hidden", "1")
    slide.shapes.add_group_shape([add_box(slide, "Moved in.", 2000, 150)]).left = 0
    slide.shapes.add_group_shape([add_box(slide, "Moved out.", 50, 300)]).left = deck.slide_width * 2
    assert texts("a.pptx", save(deck)) == ["Moved in."]
    assert left_out("a.pptx") == {"hidden shapes", "shapes off the slide"}


def test_white_text_is_read_only_where_it_may_lie_on_something(deck):
    blank, dark = add_slide(deck, "Blank"), add_slide(deck, "Dark")
    dark.background.fill.solid()
    dark.background.fill.fore_color.rgb = RGBColor(0, 0, 128)
    for slide, text in [(blank, "Unseen."), (dark, "Seen.")]:
        add_box(slide, text, 50, 150).text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    assert texts("a.pptx", save(deck)) == ["Blank", "Seen."]
    assert left_out("a.pptx") == {"hidden text"}


@pytest.mark.parametrize("kind", DECKS)
def test_text_under_a_shape_and_white_text_beside_one_are_left_out(kind):
    stored = {
        "odp": (SAMPLES / "covers.odp").read_bytes(),
        "ppt": gzip.decompress((SAMPLES / "covers.ppt.gz").read_bytes()),
    }
    sample = write(f"a.{kind}", stored.get(kind) or covers())
    seen = ["on a card", "through glass", "beside", "first", "third", "fourth"]
    assert texts(sample) == [f"Seen {words}." for words in seen]
    assert left_out(sample) == {"hidden text", "text under a shape"}


def test_a_shape_that_comes_or_goes_in_the_show_hides_nothing(deck):
    slide = add_slide(deck, "Quiz")
    add_box(slide, "The answer is 42.", 50, 150)
    cover, name = add_cover(slide, 40, 140, 200, 60), slide.element.tag.removesuffix("sld")
    slide.element.append(timing := slide.element.makeelement(f"{name}timing"))
    timing.append(timing.makeelement(f"{name}spTgt", spid=str(cover.shape_id)))
    assert texts("a.pptx", save(deck)) == ["The answer is 42."]


def test_a_title_holds_for_its_own_slide_only(deck):
    add_box(add_slide(deck, "North"), "Sales rose.", 50, 150)
    add_box(deck.slides.add_slide(deck.slide_layouts[6]), "Sales fell.", 50, 150)
    assert "North" not in contexts("a.pptx", save(deck))["Sales fell."]


def test_a_chart_shows_its_units_and_dates(deck):
    data = CategoryChartData(number_format="0%")
    data.categories = [date(2026, 1, 31), date(2026, 2, 28)]
    data.add_series("Margin", (0.12, 0.31))
    add_slide(deck, "A").shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    assert texts("a.pptx", save(deck)) == ["2026-01-31; Margin: 12%", "2026-02-28; Margin: 31%"]


def test_a_chart_keeps_gaps_in_their_places_and_a_scatter_chart_its_pairs(deck):
    bars, points = CategoryChartData(), XyChartData()
    bars.categories = ["Quay", "Mill", "Hill"]
    bars.add_series("Sales", (44, None, 52))
    points.add_series("Cups").add_data_point(1.5, 20)
    chart = add_slide(deck, "A").shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 9, 9, bars).chart
    chart.value_axis.axis_title.text_frame.text = "$ million"
    add_slide(deck, "B").shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, 9, 9, points)
    found = contexts("a.pptx", save(deck))
    assert list(found) == ["Quay; Sales: 44", "Hill; Sales: 52", "1.5; Cups: 20"]
    assert "$ million" in found["Hill; Sales: 52"]
