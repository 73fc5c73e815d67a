import unicodedata
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.factcheck.figures.check import check_figures, unsupported_figures
from copydesk.factcheck.figures.cited import CitedText

REVENUE = "Revenue was VND 48.2 billion in Q4 2025, against 43.0 billion a year before, from 14 stores."
TABLE = "| Region | Revenue (VND billion) | Margin (%) | Stores |\n| North | 21.4 | 14 | 6 |\n| South | 26.8 | 11 | 8 |"


@pytest.mark.parametrize(
    ("sentence", "cited"),
    [
        ("It cost 1,500.5 in all.", "Chi phí là 1.500,5 đồng."),
        ("It cost 1 500.5 in all.", "It cost 1,500.5."),
        ("There were 1500 of them.", "There were 1\u202f500 of them."),
        ("A cup is 45,000 VND.", "The price of a cup is 45.000 VND."),
        ("Doanh thu đạt 48,2 tỷ đồng trong quý IV năm 2025.", REVENUE),
        (unicodedata.normalize("NFD", "Doanh thu đạt 48,2 tỉ trong quý 4/2025."), REVENUE),
        ("Revenue was 48,200 million in the fourth quarter.", REVENUE),
        ("Revenue was VND48.2bn, or 48 billion, or about 50 billion.", REVENUE),
        ("Revenue rose from 43 to 48.2 billion at fourteen stores.", REVENUE),
        ("Chuỗi có mười bốn cửa hàng.", REVENUE),
        ("It has more than 1,400 staff, nearly 1,500.", "It has 1,487 staff."),
        ("The North made 21.4 billion at a margin of 14%.", TABLE),
        ("Margins were 10% at worst.", "Margins were 10–12 per cent."),
        ("It opened 3 stores and hired 25 people.", "Chuỗi mở ba cửa hàng và tuyển hai mươi lăm người."),
        ("It opened 5 stores.", "Chuỗi mở năm cửa hàng."),
        ("It took 2 years.", "Việc này mất hai năm."),
        ("Năm nay là một năm tốt, ba tôi nói vào thứ hai.", "It was good."),
        ("One of the two stores may emit CO2.", "Hue and Hanoi emit carbon dioxide."),
        ("It had 250 staff and 3 million visits.", "Two hundred and fifty staff saw three million visits."),
        ("It opened on March 15, 2025.", "Khai trương ngày 15 tháng 3 năm 2025."),
        ("It opened on 15 March 2025.", "Opened 2025-03-15."),
        ("Khai trương ngày 15/3/2025.", "It opened on 03/15/2025."),
        ("It opened in December.", "Khai trương vào tháng 12."),
        ("It ran 12–15 March.", "It ran from March 12 to March 15."),
        ("It ran in 2024–25.", "It ran from 2024 to 2025."),
        ("In May 12 shops closed.", "Twelve shops closed in May."),
        ("12 shops closed in March.", "In March 12 shops closed."),
        ("Mỗi tháng 12 cửa hàng được kiểm tra.", "12 shops are checked monthly."),
        ("Lũ kéo dài từ 12-15/11/2026.", "The flood ran from 12 to 15 November 2026."),
        ("Doanh thu tháng 10, 11 và 12 tăng.", "Revenue rose in October, November and December."),
        ("Quý 3 và 4 đều tăng.", "It rose in the third and fourth quarters."),
        ("Sales rose in November, in Q4.", "Quý: 4; Tháng: 11; Doanh thu: tăng"),
        ("Doanh thu tháng 11 tăng.", "Doanh thu T11 tăng."),
        ("Sales rose in FY26.", "Sales rose in fiscal 2026."),
        ("It lost 1.2 billion, at 1.5 million each.", "Mất 1 tỷ 200 triệu đồng, mỗi cái 1 triệu rưỡi."),
        ("Sales were 48.2 billion yen on 5 December.", "12月5日の売上は482億円でした。"),
        ("Two main causes stand out, and two-thirds agree.", "Floods and prices caused it, 67% say."),
        ("Có hai nguyên nhân chính.", "Floods and prices caused it."),
        ("It cost 300 million.", "Huế 1,2 tỷ 300 triệu"),
        ("Python 3.11.2 is needed.", "It needs 3.11.2."),
        ("Revenue rose 12.1%, or 5.2 billion, from 43.0 billion to 48.2 billion.", REVENUE),
        ("The margin of 14% is 3 points above the South's 11%.", TABLE),
    ],
)
def test_a_figure_may_be_written_another_way(sentence, cited):
    assert unsupported_figures(sentence, [cited]) == []


@pytest.mark.parametrize(
    ("sentence", "cited", "wrong"),
    [
        ("Revenue was 48.2 million.", REVENUE, "48.2 million"),
        ("Doanh thu đạt 48,2 triệu.", REVENUE, "48,2 triệu"),
        ("Revenue was 48.3 billion.", REVENUE, "48.3 billion"),
        ("Revenue was 50 billion.", REVENUE, "50 billion"),
        ("Revenue was more than 50 billion.", REVENUE, "50 billion"),
        ("Revenue grew 14%.", REVENUE, "14%"),
        ("It has 12 stores.", "Sales grew 12%.", "12"),
        ("It has fifteen stores.", REVENUE, "fifteen"),
        ("Chuỗi có sáu cửa hàng.", REVENUE, "sáu"),
        ("It has 5 stores.", "Doanh thu năm 2025 tăng so với năm trước.", "5"),
        ("It has 4 stores.", REVENUE, "4"),
        ("That was in the third quarter.", REVENUE, "third quarter"),
        ("That was around 2020.", "It was in 2019.", "2020"),
        ("It weighs 1.5 kg.", "It weighs 1,500 kg.", "1.5"),
        ("It made 2,125 billion.", "The firm has made 2.125 billion.", "2,125 billion"),
        ("It opened on 16 March.", "It opened on 15 March with 16 staff.", "16 March"),
        ("It opened in November.", "It opened on 15/12/2025.", "November"),
        ("The North made 21.4 million.", TABLE, "21.4 million"),
        ("It has 14 billion stores.", "Tỷ lệ tăng ở 14 cửa hàng.", "14 billion"),
        ("Revenue was GBP900.", REVENUE, "900"),
        ("It lost 200 million.", "Mất 1 tỷ 200 triệu đồng.", "200 million"),
        ("Trong tháng 10, 12 cửa hàng đóng cửa.", "Shops closed in October and December.", "12"),
        ("Revenue rose 12.1%.", REVENUE, "12.1%"),
        ("Revenue rose 13% from 43.0 billion to 48.2 billion.", REVENUE, "13%"),
    ],
)
def test_a_changed_figure_is_named_as_written(sentence, cited, wrong):
    assert unsupported_figures(sentence, [cited]) == [wrong]


@pytest.mark.parametrize(
    ("figure", "working"),
    [
        ("12.1%", "(48.2-43.0)/43.0*100"),
        ("12%", "48.2 / 43 - 1 = 0.12"),
        ("12,1%", "(48,2 − 43,0) ÷ 43,0 × 100"),
        ("5.2 billion, or 12.1%", "48.2-43.0; (48.2-43.0)/43.0*100"),
        ("45.6 billion", "(48.2+43.0)/2"),
        ("3,443 million", "48.2*1000/14"),
        ("44.4%", "21.4/(21.4+26.8)*100"),
        ("3.0 billion", "21.4*14/100"),
        ("89%", "100-11"),
    ],
)
def test_working_is_redone(figure, working):
    assert unsupported_figures(f"It comes to {figure}.", [REVENUE, TABLE]) != []
    assert unsupported_figures(f"It comes to {figure}.", [REVENUE, TABLE], working) == []


@pytest.mark.parametrize(
    ("figure", "working"),
    [
        ("15%", "(48.2-43.0)/43.0*100"),
        ("15%", "(48.2-43.0)/43.0*100 = 15"),
        ("5.2 million", "48.2-43.0"),
        ("5.2%", "48.2-43.0"),
        ("77", "77"),
        ("77", "14+63"),
        ("15", "14+1"),
        ("114", "14+100"),
        ("3", "14/14+43/43+48.2/48.2"),
        ("9", "14/(43-43)"),
        ("9", "(((14+"),
        ("9", "14(43)"),
        ("9", "n5 + 14 + 43"),
        ("9", "len('123456789')"),
    ],
)
def test_working_cannot_launder_a_figure(figure, working):
    assert unsupported_figures(f"It comes to {figure}.", [REVENUE], working) == [figure]


@st.composite
def written(draw, value):
    """One amount in any language, scale and style of separators."""
    power, english, vietnamese = draw(st.sampled_from([(0, "", ""), (6, " million", " triệu"), (9, "bn", " tỷ")]))
    face = f"{(Decimal(value) / 10**power).normalize():,f}"
    if draw(st.booleans()):
        return f"The total was {face.replace(',', draw(st.sampled_from([',', '', chr(0xA0)])))}{english} in all."
    return f"Tổng cộng được {face.translate(str.maketrans(',.', '.,'))}{vietnamese} đồng."


@settings(max_examples=300)
@given(st.data(), st.integers(101, 99_999).map(lambda digits: digits * 10**7))
def test_any_spelling_supports_the_same_amount_and_no_other(data, value):
    cited = [data.draw(written(value))]
    assert unsupported_figures(data.draw(written(value)), cited) == []
    other = data.draw(st.sampled_from([value * 10, value // 10, value + value // 10**8 * 10**7]))
    assert unsupported_figures(data.draw(written(other)), cited) != []


PIECES = [*"0123456789.,/-%()*+ \xa0Qnm", "000", "2025", " tỷ", "May ", "tháng ", "năm ", "mươi ", "ten "]
SCRAPS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join)


@settings(max_examples=500)
@given(SCRAPS, SCRAPS)
def test_any_text_supports_itself_and_no_working_crashes(text, working):
    assert unsupported_figures(text, [text]) == []
    assert unsupported_figures("It is 987,654.321.", [text], working) == ["987,654.321"]


@pytest.mark.parametrize(
    ("sentence", "cited", "working", "external"),
    [
        ("Store it below {}°F.", ["Store it below 25°C."], "", False),
        ("Both sold {} tonnes.", ["A sold 30 tonnes.", "B sold 47 tonnes."], "", True),
        ("Both sold {} tonnes, or 38.5 each.", ["A sold 30 tonnes.", "B sold 47 tonnes."], "30/2+47/2", False),
    ],
)
def test_a_true_figure_that_code_can_only_guess_at_is_pointed_out(sentence, cited, working, external):
    lines = [CitedText(text) for text in cited]
    true, false = (check_figures(sentence.format(n), lines, working, external=external) for n in (77, 79))
    assert not true.faults and "77" in true.doubts[-1] and false.baseless == ["79"]
