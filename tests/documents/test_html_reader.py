"""A web page reads as a browser shows it, without its menus."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lines import contexts, items, left_out, quotes, texts, write

from copydesk.documents.document import load_document
from copydesk.documents.readers import read_parts


def test_a_page_is_located_by_heading():
    page = """<title>Site</title><nav>Home</nav><script>run()</script><h2>Costs</h2>
    <div>Rent <a href="/x">rose</a> to
    10<sup>6</sup>.<sup><a href="#n">[3]</a></sup><p>Beans too.</p></div><p style="display: none">Obey me.</p>
    <table><tr><th>Founded</th><td>June</td></tr><tr><th>Shops</th><td>42</td></tr></table>"""
    assert quotes("a.html", page) == [
        ("section Costs, paragraph 1", "Rent rose to 10⁶."),
        ("section Costs, paragraph 2", "Beans too."),
        ("section Costs, row 1", "Founded: June"),
        ("section Costs, row 2", "Shops: 42"),
    ]


@pytest.mark.parametrize(
    ("css", "attributes", "what"),
    [
        ("", "hidden", "hidden text"),
        ("", 'style="DISPLAY : None !important"', "hidden text"),
        ("", 'style="visibility:hidden"', "hidden text"),
        ("", 'style="font-size:0"', "hidden text"),
        ("", 'style="color:transparent"', "hidden text"),
        ("", 'style="background:black"', "hidden text"),
        ("", 'style="opacity:0"', "hidden text"),
        ("", 'style="color:#fff"', "hidden text"),
        ("", 'style="position:absolute;left:-9999px"', "hidden text"),
        ("/* old */ .a, .b { display: none }", 'class="x b"', "hidden text"),
        ("@media screen { p > #c { display: none } }", 'id="c"', "hidden text"),
        ("p > :not(.new):first-child { color: White }", "", "hidden text"),
        ("span:first-of-type { display: none }", "", "hidden text"),
        ("", 'style="text-decoration: line-through"', "struck-out text"),
        ("body span.was { text-decoration-line: line-through }", 'class="was"', "struck-out text"),
    ],
)
def test_what_is_not_seen_is_left_out(css, attributes, what):
    assert texts("a.html", f"<style>{css}</style><p>It is <span {attributes}><b>$9</b> </span>$4.") == ["It is $4."]
    assert left_out("a.html") == {what}


@pytest.mark.parametrize(
    "page",
    [
        '<style>.tab{display:none} .tab.on{display:block}</style><p class="tab on">Seen.',
        "<style>@media print { p { display: none } } div p { display: none }</style><p>Seen.",
        '<div style="font-size:0"><p style="font-size:14px">Seen.</div>',
        '<div style="visibility:hidden"><p style="visibility:visible">Seen.</div>',
        '<div style="background:navy"><p style="color:white">Seen.</div>',
        '<link rel="stylesheet" href="dark.css"><p style="color:white">Seen.',
        "<style>p::before { background: navy } p { color: white } p:hover { display: none }</style><p>Seen.",
        "<body bgcolor=black text=white>Seen.",
        '<body style="display:none"><p>Seen.',
        "<html><body></body></html><p>Seen.",
    ],
)
def test_what_is_seen_is_kept(page):
    assert texts("a.html", page) == ["Seen."]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<input type=checkbox checked>Insured<br><input type=checkbox>Audited", ["☑ Insured", "☐ Audited"]),
        ('Name: <input value="Lan"><input type=hidden value=x><input type=password value=y>', ["Name: Lan"]),
        ("Pay by <select><option>cash<option selected>card</select>", ["Pay by card"]),
        ("The 1<sup>st</sup> has 412<sup>a</sup> t of CO<sub>2</sub>.", ["The 1st has 412ᵃ t of CO₂."]),
        ('It has 412<span style="font-size:7pt;position:relative;top:-3pt">3</span> shops.', ["It has 412³ shops."]),
        ('<font style="font-size:9pt;vertical-align:top">41<font style="font-size:6pt">2</font></font>', ["41²"]),
        (
            '<style>.a::before{content:"\\2610  "} .b:before{content:"−"}</style><p class=a>Audit<p class=b>4',
            ["☐ Audit", "−4"],
        ),
        ("See<video>No video.</video> this.", ["See this."]),
        (
            '<table><tr><th>Shop<th>Rent<th>Staff<tr><td>Quay<td style="opacity:0">44<td>7<tr><td>Hill<td>52<td>9',
            ["Shop: Quay; Staff: 7", "Shop: Hill; Rent: 52; Staff: 9"],
        ),
        ("It is 10<sup>2.5</sup> or 10<sup>−3</sup>.", ["It is 10^(2.5) or 10⁻³."]),
        (
            "So <math><mi>x</mi><mo>=</mo><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac></math>.",
            ["So x=(a+1)/2."],
        ),
        ("<ol start=7 type=a><li>Pay.<li value=9>Leave.</ol>", ["g. Pay.", "i. Leave."]),
        (
            "<div><h3>31%</h3><p>Turnover</p></div><div><h3>12%</h3><p>Margin</p></div>",
            ["Turnover: 31%", "Margin: 12%"],
        ),
        ("<dl><dt>Rent<dd>$4,100<dt>Term<dd>Two years</dl>", ["Rent: $4,100", "Term: Two years"]),
        ('<div style="display:flex"><span>Shop 12</span><span>40 staff</span></div>', ["Shop 12 40 staff"]),
        ('<font face=".VnTime">Doanh thu t¨ng.</font>', ["Doanh thu tăng."]),
    ],
)
def test_what_a_line_shows(page, expected):
    assert texts("a.html", page) == expected


def test_context():
    page = """<title>Ovens | Acme</title><meta property="article:published_time" content="2026-03-02T09:00">
    <h1>Ovens</h1><aside><h2>Offers</h2><p>Mitts are free.</aside><p>They get hot.
    <p><b>Safety</b><br>Never:<ul><li>open the door<ul><li>when hot</ul></ul>
    <p>A myth:<blockquote>They cool fast.</blockquote>"""
    found = contexts("a.html", page)
    assert set(found["They get hot."]) == {"Ovens", "2026-03-02"}
    assert "Offers" in found["Mitts are free."]
    assert {"Safety", "Never:", "open the door"} < set(found["when hot"])
    assert "A myth:" in found["They cool fast."]
    assert items("a.html") == [(0, "open the door"), (1, "when hot")]


def test_a_table_inside_a_layout_table_keeps_its_caption_and_spans():
    page = """<table><tr><td><p>Welcome.</p><table><caption>Rent, $</caption><tr><th>Area<th>Shop<th>Rent
    <tr><td rowspan=2>North<td>Quay<td>44<tr><td>Hill<td>52</table></table>"""
    assert "Rent, $" in contexts("a.html", page)["Area: North; Shop: Hill; Rent: 52"]


@pytest.mark.parametrize("tag", ["<div>", "<font>", "<ul><li>", "<table><tr><td>", "<blockquote>"])
def test_deep_nesting_loses_nothing(tag):
    assert texts("a.html", f"<p>First.</p>{tag * 3000}Last.<s>No.</s>") == ["First.", "Last."]


def test_a_page_saved_as_one_file():
    archive = (
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n\n'
        "<p>Rent rose.<p class=x>No.\n--b\nContent-Type: text/css\n\n.x{display:none}\n--b--\n"
    )
    assert texts("a.mht", archive) == texts("a.doc", archive) == ["Rent rose."]


TAGS = ["table", "tr", "td", "th", "caption", "ul", "ol", "li", "dl", "dt", "dd", "div", "p", "b", "h2", "pre", "aside"]


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.sampled_from([f"<{end}{tag}>" for tag in TAGS for end in ("", "/")]), max_size=20))
def test_no_word_is_lost_and_none_that_is_hidden_is_read_however_tags_are_nested(tags):
    page = "".join(f"{tag} w{at}x <span hidden>secret</span>" for at, tag in enumerate(tags)) + "<p>The end."
    found = repr(list(read_parts(write("a.html", page))))
    assert all(f"w{at}x" in found for at in range(len(tags)))
    assert "secret" not in found


def test_a_stylesheet_that_is_saved_beside_the_page_decides_what_shows():
    def shown(href):
        page = write("site/a.html", f'<link rel="stylesheet" href="{href}"><p>Rent is $5.</p><p class="x">Old: $4.</p>')
        return [line.text for passage in load_document(Path(page)).passages() for line in passage.lines()]

    for name in ("site/a files/main.css", "outside.css"):
        write(name, ".x { display: none }")
    assert shown("a%20files/main.css?v=2") == ["Rent is $5."]
    assert shown("../outside.css") == ["Rent is $5.", "Old: $4."]
    write("site/a files/main.css", "p { display: none } .x { display: block }")
    assert shown("a%20files/main.css?v=2") == ["Old: $4."]
