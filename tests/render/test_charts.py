"""Charts, read back from the SVG."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree
from PIL import Image

from copydesk.render.charts import draw_chart
from copydesk.report.content import Cell, Chart, Row, Table


def charted(rows, names=("Sales",), kind="bar", unit=""):
    def cell(value):
        return None if value is None else Cell(text=str(value), state="supported", citations=[1], value=value)

    return Table(
        caption="Sales",
        headers=["Period", *names],
        rows=[Row(label=label, cells=[cell(value) for value in values]) for label, *values in rows],
        after=0,
        chart=Chart(kind=kind, columns=list(range(len(names))), unit=unit),
    )


def texts(table, language="en"):
    """Each text of the chart, with how far from the left it stands."""
    svg = etree.fromstring(draw_chart(table, language, "svg"))
    return {each.text: float(each.get("x", 0)) for each in svg.iter("{*}text")}


@pytest.mark.parametrize(
    ("given", "drawn"),
    [
        ("FY2023|FY2021 (restated)|FY2022", "FY2021 (restated)|FY2022|FY2023"),
        ("Quý I/2024|Quý IV/2023|Quý II/2024", "Quý IV/2023|Quý I/2024|Quý II/2024"),
        ("Tháng 10/2023|Tháng 9/2023|Tháng 1/2024", "Tháng 9/2023|Tháng 10/2023|Tháng 1/2024"),
        ("Feb 2024|December 2023|Jan 2024", "December 2023|Jan 2024|Feb 2024"),
        ("01/02/2024|02/01/2024|31/12/2023", "31/12/2023|02/01/2024|01/02/2024"),
        ("Q3|Q2|Q1", "Q1|Q2|Q3"),
        ("Q4|Q1|Q2", "Q4|Q1|Q2"),
        ("Target 2023|Costco 2022", "Target 2023|Costco 2022"),
        ("Store 3|Store 2|Store 1", "Store 3|Store 2|Store 1"),
    ],
)
def test_periods_run_in_times_order_and_other_labels_in_the_tables(given, drawn):
    places = texts(charted([(label, 5) for label in given.split("|")]), "vi")
    assert sorted(given.split("|"), key=places.get) == drawn.split("|")


def test_a_line_leaves_room_for_missing_years_and_takes_its_periods_from_the_headers():
    places = texts(charted([("A", 7, 5, 1), ("B", 9, 8, 2)], ["2023", "2022", "2019"], "line"))
    assert places["2022"] - places["2019"] == pytest.approx(3 * (places["2023"] - places["2022"]))


@pytest.mark.parametrize("kind", ["bar", "line"])
def test_the_axis_holds_zero_and_the_unit_and_figures_are_in_the_languages_format(kind):
    shown = texts(charted([("2022", 1234.5), ("2023", 1240)], ["Doanh thu"], kind, "tỷ đồng"), "vi")
    assert {"0", "1.000", "1.234,5", "1.240,0", "Doanh thu (tỷ đồng)"} <= set(shown)


def test_a_missing_figure_is_not_a_zero_and_a_loss_has_its_sign():
    assert {"–", "−3.5", "0.0"} <= set(texts(charted([("A", None), ("B", -3.5), ("C", 0)])))


def test_labels_stay_text():
    names = ["_hidden", r"$\frac{a$ & <b>"]
    assert {*names, "$5 to $9"} <= set(texts(charted([("$5 to $9", 1, 2), ("More", 3, 4)], names)))


def test_threads_draw_the_same_bytes_and_say_nothing(capfd, recwarn):
    table = charted([("Hà Nội", 1), ("北京 \U00013000", 2)])
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda format: draw_chart(table, "xx", format), ["svg", "png"] * 2))) == 2
    assert capfd.readouterr() == ("", "") and not recwarn.list


def test_a_narrow_chart_keeps_its_type_size_and_its_figures():
    table = charted([(f"FY{year}", 611_289_000, 242_290_000) for year in (2022, 2023)], ["A", "B"])
    svg = etree.fromstring(draw_chart(table, "en", "svg", width=250))
    assert svg.get("width") == "250pt" and [each.text for each in svg.iter("{*}text")].count("611,289,000") == 2


def test_many_long_labels_fit_on_a_page():
    table = charted([(f"Branch {number} " + "of the north " * 9, number) for number in range(70)])
    width, height = Image.open(io.BytesIO(draw_chart(table, "en", "png"))).size
    assert height < 1.3 * width
    assert sum(text.startswith("Branch") for text in texts(table)) == 70
