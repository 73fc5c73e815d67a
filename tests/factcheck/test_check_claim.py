"""`copydesk.check_claim`, and the doubts that the same check hands to a reviewer."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fake_provider import in_turn

from copydesk import check_claim
from copydesk.factcheck.figures.cited import CitedText
from copydesk.factcheck.text_check import check_text

MILLIONS = "(In millions, except per share amounts)"
SALES = "Item: Net sales; 2022: 34,229; 2021: 35,355; 2020: 32,184"
CAPEX = "Item: Purchases of equipment; 2022: (1,749); 2021: (1,603); 2020: (1,501)"
STATEMENT = [MILLIONS, SALES, CAPEX, "Item: Earnings per share; 2022: $10.18; 2021: $10.12"]
CONTRACT = ["Hợp đồng có hiệu lực từ ngày 14 tháng 12 năm 2025.", "Thời hạn thuê là 36 (ba mươi sáu) tháng."]


def check(sentence, evidence, working="", question=""):
    return check_text(
        sentence, [CitedText(text, (MILLIONS,) if MILLIONS in evidence else ()) for text in evidence], working, question
    )


@pytest.mark.parametrize(
    ("figure", "working"),
    [
        ("$1,126 million", "$35,355 million - $34,229 million"),
        ("$1.1 billion", "35,355 (FY2021) - 34,229 (FY2022)"),
        ("$1.13 billion", "(35355-34229)/1000"),
        ("3.2%", "change = 34229 - 35355 = -1126; change / 35355 x 100 = -3.2%"),
        ("3.2%", "34229-35355=-1126, then -1126/35355"),
        ("3.2%", "(2022 sales 34,229 - 2021 sales 35,355) / 2021 sales 35,355"),
        ("3.2%", "Growth = (new - old) / old = (34,229 - 35,355) / 35,355 ≈ -0.032"),
        ("$33,923 million", "average(34229, 35355, 32184)"),
        ("$33,922.67 million", "Average of 34,229, 35,355 and 32,184"),
        ("19.89", "average = (34229 + 35355) / 2\nratio = average / 1749"),
        ("19.89", "Average sales: (34229+35355)/2 = 34792. Ratio: 34792/1749 = 19.89"),
        ("4.8%", "(1749/34229 + 1603/35355 + 1501/32184) / 3 * 100"),
        ("4.8%", "2022: 1749/34229 = 5.1%; 2021: 1603/35355 = 4.5%; 2020: 1501/32184 = 4.7%; (5.1+4.5+4.7)/3"),
        ("4.82%", "FY22 share = 1749/34229; FY21 share = 1603/35355; (FY22 share + FY21 share)/2"),
        ("58 basis points", "(1749/34229 - 1603/35355) * 10000"),
        ("0.6 percentage points", "1749/34229*100 - 1603/35355*100"),
        ("3.1%", "[(34229/32184)^(1/2) - 1] × 100"),
        ("3.13%", "(34229/32184)**0.5-1"),
        ("3.1%", "sqrt(34229/32184)-1"),
        ("18.65 days", "round(365 * 1749 / 34229, 2)"),
        ("$2.85 billion a month", "34229/12"),
        ("$32,480 million", "34,229 + (1,749)"),
        ("0.1", "1749/34229"),
        ("3.2%", "|34229 - 35355| / 35355"),
        ("$40.72 a share", "10.18 x 4 quarters = 40.72"),
        ("94.9%", "1 - 1749/34229"),
    ],
)
def test_working_as_people_write_it_gives_its_result_and_no_other(figure, working):
    assert check_claim(f"It comes to {figure}.", STATEMENT, working) == ""
    assert "The working gives" in check_claim("It comes to 77.7%.", STATEMENT, working)
    printed = "; ".join(check(f"It comes to {figure}.", STATEMENT, working).steps)
    assert printed and check_claim(f"It comes to {figure}.", STATEMENT, printed) == ""


@pytest.mark.parametrize(
    ("sentence", "evidence"),
    [
        ("Sales were $34.2 billion in 2022, and earnings $10.18 a share.", STATEMENT),
        ("Sales were $4.5 million.", ["$000", "Item: Sales; 2025: 4,500"]),
        ("Cash was $9 billion.", ["($ in billions)", "Item: Cash; 2025: 9.0"]),
        ("The dividend is 55 cents.", ["The dividend is $0.55."]),
        ("Lương là 12,5 triệu.", ["Lương 12tr5 một tháng."]),
        ("The fee is $85,000.", ["Firm: A; Sales (USD million): 12; Fee: 85,000"]),
        ("The fee is $85,000.", ["Contract HD-000", "Firm: A; Fee: 85,000"]),
        ("Sales were £4.5m.", ["Item: Sales; 2025 £'000: 4,500"]),
        ("Sales were $2,019 million.", [MILLIONS, "Item: Sales; 2025: 2019"]),
        ("Sales fell 5.2%.", ["Item: Sales; Change: (5.2)%"]),
        ("Sales were $310 million.", ["Amounts in millions of U.S. dollars", "Item: Sales; 2025: 310"]),
        ("Doanh thu đạt 1,25 tỷ đồng.", ["ĐVT: triệu đồng", "Chỉ tiêu: Doanh thu; Năm 2025: 1.250"]),
        ("Doanh thu đạt 125 triệu đồng.", ["Đơn vị tính: 1.000 đồng", "Chỉ tiêu: Doanh thu; Số tiền: 125.000"]),
        ("200000000; 2028-12-13", ["Giá trị 200.000.000 đồng.", "It ends on 13 December 2028."]),
        ("2028-12-13", ["Hợp đồng hết hạn ngày 13 tháng 12 năm 2028."]),
        ("Tiền cọc là 200 triệu đồng.", ["Tiền cọc: 200.000.000đ"]),
        ("Cuộc họp bắt đầu lúc 2 giờ chiều.", ["Bắt đầu: 14h00"]),
        ("Sales were 1.2 billion kronor on 3 May 2025.", ["Den 3 maj 2025 var omsättningen 1,2 miljarder kronor."]),
        ("Sales were 3 billion in the second quarter.", ["Im 2. Quartal lag der Umsatz bei 3 Mrd. Euro."]),
        ("Sales were 2.5 billion.", ["Las ventas fueron de 2,5 mil millones."]),
        ("Sales were 1.2 billion yen.", ["(単位:百万円)", "項目: 売上高; 金額: 1,200"]),
        ("Sales were Rs 1.25 million.", ["Sales were Rs 12,50,000."]),
    ],
)
def test_a_figure_is_found_in_any_form(sentence, evidence):
    assert check_claim(sentence, evidence) == ""


@pytest.mark.parametrize(
    ("sentence", "evidence", "doubt"),
    [
        ("3M's 10-K for FY2023 gives sales.", STATEMENT, "10-K"),
        ("Sales in Q2", STATEMENT, "Q2"),
        ("Sales rose over a three-year period.", STATEMENT, "period"),
        ("In 2020 sales were $34,229 million.", STATEMENT, "column “2022”"),
        ("Sales were $32,184 million in 2022 and $34,229 million in 2020.", STATEMENT, "column “2020”"),
        ("Sales were 34,229.", STATEMENT, "34,229 million"),
        ("Equipment brought in $1,749 million.", STATEMENT, "negative"),
        ("Sales were $34,229 million.", [SALES], "no unit"),
        ("Sales were €12 million.", ["Sales were $12 million."], "$"),
        ("The lease ends on 13 December 2028.", CONTRACT, "2025-12-14 + 36 months"),
        ("Hợp đồng kéo dài 3 năm.", CONTRACT, "converted"),
        ("The route is 16 km.", ["The route is 10 miles long."], "converted"),
        ("Pay by 15 January 2026.", ["Dated 2026-01-01.", "Pay within 10 business days."], "10 working days"),
        ("The ratio of 0.62 is below 1.0x.", ["The ratio is 0.62."], "for the whole"),
        ("Two branches closed.", ["Hue closed.", "Vinh closed."], "counts"),
        ("It has 3 branches.", ["Die Firma hat drei Filialen und ist klein."], "spelled out"),
    ],
)
def test_what_code_cannot_settle_is_pointed_out(sentence, evidence, doubt):
    found = check(sentence, evidence)
    assert found.faults == [] and doubt in " ".join(found.doubts)


def test_a_factor_may_stand_for_a_cited_percentage():
    evidence = ["We invest $1,000 at 5% for 3 years."]
    assert check_claim("It grows to $1,157.63.", evidence, "1000*1.05^3") == ""
    assert "uses 1.06" in check_claim("It grows to $1,191.02.", evidence, "1000*1.06^3")


def test_a_figure_of_the_question_is_no_invention():
    sentence = "Sales were short of the $40 billion mark, by $5,771 million."
    assert check(sentence, STATEMENT, "40000-34229").faults
    found = check(sentence, STATEMENT, "40000-34229", question="Did sales pass $40 billion?")
    assert found.faults == [] and "from the question" in found.doubts[0]


@pytest.mark.parametrize(
    ("sentence", "evidence", "working", "advice"),
    [
        ("Sales were $32,184 million in 2022.", STATEMENT, "", "column “2020”, not 2022"),
        ("Sales were $34,229.", STATEMENT, "", "Write $34,229 million"),
        ("Sales were $34,229 billion.", STATEMENT, "", "keep the scale"),
        ("Sales were $36,000 million.", STATEMENT, "", "cite the line that has it"),
        ("Sales were $77M.", STATEMENT, "", "has no 77M"),
        ("Es waren 7,5 Milliarden.", ["Es waren 7,5 Millionen."], "", "It has 7,5 Millionen"),
        ("Sales fell $1,603 million.", STATEMENT, "35355-34229", "35355-34229 = 1,126"),
        ("Sales fell 3.5%.", STATEMENT, "35355-34229=1250; 1250/35355", "uses 1250"),
        ("Sales fell $32,184 million.", [SALES], "35355-34229", "35355-34229 = 1,126"),
        ("It comes to 84.", STATEMENT, "12*7", "not cited"),
        ("It comes to 84.", STATEMENT, "see the table", "cannot redo"),
        ("The lease ends on 13 June 2028.", CONTRACT, "14/12/2025 + 36 months", "13 June"),
        ("Seven branches closed.", ["Hue closed.", "Vinh closed."], "", "Seven"),
        ("The warranty lasts five years.", ["The warranty lasts 24 months."], "", "five"),
        ("She said “we will close”.", ["She said we will not close."], "", "Copy it exactly"),
        ("Sales rose.", [], "", "no evidence"),
    ],
)
def test_a_fault_says_what_to_change(sentence, evidence, working, advice):
    assert advice in check_claim(sentence, evidence, working)


def test_evidence_must_be_a_list():
    with pytest.raises(TypeError, match="list of strings"):
        check_claim("Sales rose 5%.", "Sales rose 5%.")


PIECES = [*"()[]+-*/^=;,.%: \n", "34229", "1,749", "2", "100", "0", "9" * 70, "a", "a = ", "round(", "mean(", " months"]
PIECES += ["2025-12-14", "million", "14:00", "März", "億", "٣", "İ", "$", "{0}", "\0"]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(SCRAPS, SCRAPS, st.sampled_from([1, 1, 1, 500]))
def test_no_text_or_working_crashes_the_check_or_excuses_an_invention(text, working, times):
    assert "987,654.321" in check_claim("It is $987,654.321.", [*STATEMENT, text], working * times)
    assert isinstance(check_claim(text, [*STATEMENT, *CONTRACT, working], working), str)


def test_it_loads_no_crew_and_the_command_line_loads_no_locales():
    def modules(code):
        command = [sys.executable, "-c", f"import sys, copydesk; {code}; print(*sys.modules)"]
        return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())

    assert not {"crewai", "litellm", "pydantic"} & modules("copydesk.check_claim('It is 5.', ['It is 5.'])")
    assert "babel" not in modules("from copydesk.cli import main; main(['check', '--model', 'openai/gpt-4.1'])")


def test_it_guards_a_task_of_an_ordinary_crew(provider):
    from crewai import LLM, Agent, Crew, Task

    def guardrail(output):
        fault = check_claim(output.raw, STATEMENT)
        return (False, fault) if fault else (True, output.raw)

    provider.respond = in_turn("Sales were $34,229 billion.", "Sales were $34,229 million.")
    analyst = Agent(role="Analyst", goal="Report", backstory="Brief", llm=LLM(model="openai/gpt-4.1"))
    task = Task(description="Give the sales.", expected_output="A sentence.", agent=analyst, guardrail=guardrail)
    assert Crew(agents=[analyst], tasks=[task]).kickoff().raw == "Sales were $34,229 million."
    assert "has no 34,229 billion" in provider.requests[1].text


@pytest.mark.parametrize(
    ("text", "calculation", "passes"),
    [
        ("The margin fell 1.7 points.", "", True),
        ("The margin fell 1.9 points.", "", False),
        ("The margin was 5.4%, on earnings of $368,109 thousand.", "(305826+62283)/6779511*100", True),
        ("The margin was 5.4%, on earnings of $368,190 thousand.", "(305826+62283)/6779511*100", False),
        ("The margin was 368,109%.", "(305826+62283)/6779511*100", False),
    ],
)
def test_a_change_in_points_and_a_subtotal_of_the_working(text, calculation, passes):
    evidence = ["Margin; Change: (1.7)%", "(in thousands) Income: 305,826; Depreciation: 62,283; Revenue: $6,779,511"]
    assert (check_claim(text, evidence, calculation) == "") == passes


@pytest.mark.parametrize(
    ("sentence", "doubted"),
    [
        ("Cash flow was negative $1,749 million.", None),
        ("It had a negative cash flow of $1,749 million.", None),
        ("Dòng tiền âm 1.749 triệu USD.", None),
        ("Revenue fell 10.6%.", None),
        ("Revenue rose 10.6%.", "10.6%"),
        ("Growth fell to 10.6%.", "10.6%"),
        ("Flows were negative $1,749 million and then $1,603 million.", "1,603 million"),
        ("It took in $1,749 million and $1,603 million.", "Each of 1,749 million, 1,603 million"),
    ],
)
def test_figures_that_lost_their_sign_have_one_doubt_unless_words_give_it(sentence, doubted):
    found = check(sentence, [*STATEMENT, "Revenue change; 2022: (10.6)%; 2021: 9.5%"])
    assert found.faults == []
    assert [doubt.partition(" is cited as a negative")[0] for doubt in found.doubts] == ([doubted] if doubted else [])


def test_a_number_that_picks_from_what_was_named_is_no_figure():
    assert check_claim("Sales were high in all three years and highest in the last two.", [SALES]) == ""
    assert "twelve" in check_claim("The first twelve buyers get a gift.", ["The first ten buyers get a gift."])
