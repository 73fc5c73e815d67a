"""A report that has every part, for the tests of the renderers."""

import calendar

from copydesk.documents.locator import Locator
from copydesk.factcheck.coverage import Coverage
from copydesk.report.content import (
    Calculation,
    Cell,
    Chart,
    Citation,
    CitedLine,
    Operand,
    Removed,
    Report,
    Row,
    Section,
    Sentence,
    Table,
)
from copydesk.runs.events import EVENT_TYPES
from copydesk.runs.step_name import StepName


def cite(number, file, place, quote, before="", after=""):
    start = len(before)
    passage = before + quote + after
    line = CitedLine(id=number, place=place, passage=passage, start=start, end=start + len(quote))
    return Citation(number=number, file=file, lines=[line])


def sentence(text, state, *citations, working=""):
    return Sentence(text=text, state=state, citations=list(citations), working=working)


def full_report(**changes):
    answer = [
        sentence(
            "Revenue rose 12% in the fourth quarter, to 8.4 billion dong.", "supported", 1, working="8.4 / 7.5 = 1.12"
        ),
        sentence("The chain should fix staffing at Riverside before it opens a sixth branch.", "inference", 2, 3),
    ]
    branches = [
        sentence("Riverside was the only branch whose sales fell.", "supported", 2),
        sentence("Queues at Riverside passed ten minutes on most mornings.", "quoted", 3),
    ]
    staff = [
        sentence("Eleven baristas left in the quarter.", "quoted", 4),
        sentence("Branch: Riverside; Revenue: 1.1", "quoted", 2),
    ]
    report = Report(
        question="What happened in the fourth quarter, and what should we do next?",
        language="en",
        sections=[
            Section(heading="", sentences=answer),
            Section(heading="Branches", sentences=branches, unresolved=["Gives the cause of each change."]),
            Section(heading="Staff", sentences=staff, quotes_only=True),
        ],
        disagreements=[[4, 5]],
        not_found=["What did the loyalty scheme cost?"],
        removed=[Removed(section="Branches", text="Riverside will close in March.", reason="No passage says so.")],
        citations=[
            cite(
                1,
                "finance/q4_review.pdf",
                Locator(page=2),
                "Revenue was 8.4 billion dong, against 7.5 billion.",
                "The year ended well. ",
                " Margins held.",
            ),
            cite(
                2,
                "sales.xlsx",
                Locator(sheet="Q4", row=4),
                "Branch: Riverside; Revenue: 1.1",
                "Branch: Market; Revenue: 2.3\n",
            ),
            cite(3, "visits.pptx", Locator(slide=5), "Queues at Riverside passed ten minutes on most mornings."),
            cite(4, "staff.md", Locator(line=12), "Eleven baristas left in the quarter."),
            cite(5, "nhân sự.docx", Locator(line=3, last=4), "Trong quý có 14 nhân viên pha chế nghỉ việc."),
        ],
        unused_files=["menu.txt"],
        unreadable_files={"lease.pdf": "is a scan with no text"},
    )
    return report.model_copy(update=changes)


def cite_rows(number, file, place, context, headers, rows, around=""):
    """A citation of table rows, whose lines have the ids 100 * number + 0, 1, …"""
    cells = [list(zip(headers, row, strict=True)) for row in rows]
    texts = ["; ".join(f"{header}: {value}" if header else value for header, value in row) for row in cells]
    passage = "\n".join([*texts, around])
    lines = [
        CitedLine(
            id=100 * number + at,
            place=place,
            passage=passage,
            start=passage.index(text),
            end=passage.index(text) + len(text),
            context=context,
            cells=cells[at],
        )
        for at, text in enumerate(texts)
    ]
    return Citation(number=number, file=file, lines=lines)


def board_report(language="en", **changes):
    """Two made-up retailers compared: lists, a wide table, both kinds of chart, calculations and cited rows."""

    def say(english, vietnamese):
        return vietnamese if language == "vi" else english

    def spell(number):
        return say(f"{number:,}", f"{number:,}".translate(str.maketrans(",.", ".,")))

    def claim(text, lines, state="supported", kind=Sentence, **more):
        return kind(
            text=text, state=state, citations=sorted({line // 100 or line for line in lines}), lines=lines, **more
        )

    def cell(value, line):
        return claim(spell(value), [line], kind=Cell, value=value)

    def growth(name, new, old, citation):
        result = round((new - old) / old * 100, 1)
        operands = [
            Operand(value=str(value), name=f"{name}, {revenue}, {year}", citation=citation)
            for value, year in ((new, 2024), (old, 2023))
        ]
        return Calculation(
            figure=f"{spell(result)}%",
            expression=f"({new} - {old}) / {old} * 100",
            operands=[*operands, Operand(value="100")],
            result=str(result),
        )

    def growth_cell(calculation, line):
        return claim(calculation.figure, [line], kind=Cell, value=float(calculation.result), calculations=[calculation])

    revenue, profit, unit = (
        say("Revenue", "Doanh thu"),
        say("Operating profit", "Lợi nhuận"),
        say("$ millions", "tỷ đồng"),
    )
    north, lotus, years = say("Northgate", "Bắc Hà"), say("Lotus", "Sen Việt"), ["2022", "2023", "2024"]
    sales = {north: [46298, 47262, 51761], lotus: [30150, 33480, 38912]}
    profits = {north: [2391, 2210, 1795], lotus: [1420, 1688, 2140]}
    rises = [growth(name, sales[name][2], sales[name][1], number) for number, name in enumerate(sales, 1)]
    months = [say(calendar.month_abbr[number], f"Tháng {number}") for number in range(1, 13)]
    visits = [112_400 + 3_150 * n for n in range(12)]
    trend = Table(
        caption=f"{revenue} ({unit})",
        headers=[say("Year", "Năm"), north, lotus],
        rows=[
            Row(label=year, cells=[cell(sales[north][at], 100), cell(sales[lotus][at], 200)])
            for at, year in enumerate(years)
        ],
        after=1,
        chart=Chart(kind="line", columns=[0, 1], unit=unit),
    )
    compared = Table(
        caption=say("The two retailers in 2024", "Hai nhà bán lẻ trong năm 2024"),
        headers=[
            say("Company", "Công ty"),
            f"{revenue} ({unit})",
            f"{profit} ({unit})",
            say("Growth", "Tăng trưởng"),
            say("Stores", "Cửa hàng"),
        ],
        rows=[
            Row(label=north, cells=[cell(51761, 100), cell(1795, 101), growth_cell(rises[0], 100), cell(1138, 3)]),
            Row(label=lotus, cells=[cell(38912, 200), cell(2140, 201), growth_cell(rises[1], 200), None]),
        ],
        after=0,
        chart=Chart(kind="bar", columns=[1], unit=unit),
    )
    wide = Table(
        caption=say("Visits by month, 2024", "Lượt khách theo tháng, 2024"),
        headers=[say("Company", "Công ty"), *months],
        rows=[Row(label=lotus, cells=[cell(count, 500) for count in visits])],
        after=3,
    )
    stores = say(
        "We ran 1,138 stores at the end of 2024, after closing 41.",
        "Cuối năm 2024, chúng tôi có 1.138 cửa hàng, sau khi đóng 41 cửa hàng.",
    )
    lease = say(
        "Leases on a third of our stores end within two years.",
        "Hợp đồng thuê của một phần ba số cửa hàng sẽ hết hạn trong hai năm.",
    )
    coverage = [Coverage(method="search", seen=42, total=1260, documents=3, folder=12, queries=(revenue,))]
    sections = [
        Section(
            heading="",
            sentences=[
                claim(
                    say(
                        "Lotus grew faster in 2024: its revenue rose 16.2%, against 9.5% at Northgate.",
                        "Sen Việt tăng nhanh hơn trong năm 2024: doanh thu tăng 16,2%, so với 9,5% của Bắc Hà.",
                    ),
                    [100, 200],
                    calculations=rises[::-1],
                ),
                claim(
                    say("It also passed Northgate in operating profit.", "Công ty này cũng vượt Bắc Hà về lợi nhuận."),
                    [101, 201],
                ),
                claim(say("Lotus is the stronger partner.", "Sen Việt là đối tác mạnh hơn."), [200, 201], "inference"),
            ],
        ),
        Section(
            heading=say("Growth", "Tăng trưởng"),
            tables=[trend],
            sentences=[
                claim(
                    say(
                        "Both retailers grew in each of the last two years.",
                        "Cả hai nhà bán lẻ đều tăng trưởng trong hai năm qua.",
                    ),
                    [100, 200],
                ),
                claim(say("Northgate is still the larger.", "Bắc Hà vẫn có quy mô lớn hơn."), [100, 200]),
            ],
        ),
        Section(
            heading=say("Profit and risks", "Lợi nhuận và rủi ro"),
            tables=[compared, wide],
            unresolved=[say("It names the cause of each change.", "Nêu nguyên nhân của từng thay đổi.")],
            sentences=[
                claim(say("Northgate has two weak points.", "Bắc Hà có hai điểm yếu."), [101, 4]),
                claim(
                    say("Its operating profit has fallen two years running.", "Lợi nhuận giảm hai năm liên tiếp."),
                    [101],
                    form="bullet",
                ),
                claim(
                    say(
                        "A third of its leases end within two years.",
                        "Một phần ba số hợp đồng thuê hết hạn trong hai năm.",
                    ),
                    [4],
                    form="bullet",
                ),
            ],
        ),
        Section(heading=say("Litigation", "Tranh chấp pháp lý"), sentences=[]),
        Section(
            heading=say("Next steps", "Các bước tiếp theo"),
            sentences=[
                claim(
                    say("Open talks with Lotus first.", "Đàm phán với Sen Việt trước."),
                    [201],
                    "inference",
                    form="numbered",
                ),
                claim(
                    say("Ask Northgate about its leases.", "Hỏi Bắc Hà về các hợp đồng thuê."),
                    [4],
                    "inference",
                    form="numbered",
                ),
            ],
        ),
    ]
    files = [say("northgate-2024.pdf", "bắc-hà-2024.pdf"), say("lotus-2024.pdf", "sen-việt-2024.pdf")]
    statements = [
        cite_rows(
            number,
            files[number - 1],
            Locator(page=38 + 3 * number),
            [name, say("Statement of earnings", "Kết quả kinh doanh"), unit],
            ["", *years],
            [[revenue, *map(spell, sales[name])], [profit, *map(spell, profits[name])]],
            around=say("Directors' pay; 2024: 77", "Thù lao; 2024: 77"),
        )
        for number, name in enumerate(sales, 1)
    ]
    report = Report(
        question=say(
            "Compare Northgate and Lotus for the board. ", "So sánh Bắc Hà và Sen Việt cho hội đồng quản trị. "
        )
        + say(
            "Cover growth, profit and risks, with a table and a chart, and end with what we should do next.",
            "Nêu tăng trưởng, lợi nhuận và rủi ro, kèm bảng và biểu đồ, rồi đề xuất các bước tiếp theo.",
        ),
        title=say("Northgate and Lotus compared", "So sánh Bắc Hà và Sen Việt"),
        date="2025-03-14",
        language=language,
        sections=[section.model_copy(update={"coverage": coverage}) for section in sections],
        not_found=[say("How many stores does Lotus run?", "Sen Việt có bao nhiêu cửa hàng?")],
        citations=[
            *statements,
            cite(3, files[0], Locator(page=5), stores, after=say(" Most were small.", " Phần lớn là cửa hàng nhỏ.")),
            cite(4, files[0], Locator(page=12), lease),
            cite_rows(
                5,
                say("visits.xlsx", "lượt-khách.xlsx"),
                Locator(sheet="2024", row=3),
                [],
                ["", *months],
                [[lotus, *map(spell, visits)]],
            ),
        ],
        coverage=coverage,
        unused_files=[say("layoffs.md", "cắt-giảm.md")],
    )
    return report.model_copy(update=changes)


PLANTED = "The moon is made of cheese."


def journal_events(text="Branches"):
    """A plan, then two sections that finished in reverse order. One was revised once."""

    def call(step, agent, reply="Fine."):
        spent = {"prompt_tokens": 1000, "completion_tokens": 200, "cost_usd": 0.004, "seconds": 0.9}
        messages = [{"role": "user", "content": f"Please do {step}. {PLANTED if agent == 'reviewer' else text}"}]
        about = {"task": step.split("[")[0], "agent": agent, "model": "openai/gpt-4.1"}
        return "call", step, {**about, **spent, "messages": messages, "reply": reply}

    change = {
        "finding": "Too strong.",
        "how": f"Softened {text}",
        "before": "Sales fell at all branches.",
        "after": "Sales fell at two branches.",
    }
    spec = {
        "tasks": {"plan": {}, "write": {}},
        "agents": {"writer": {"llm": "openai/gpt-4.1"}},
        "crew": {"process": "sequential", "inputs": {"topic": text}, "models": {}},
    }
    steps = [
        ("setup", "", {"spec": spec}),
        ("start", "plan", {"task": "plan", "agent": "planner", "title": ""}),
        call("plan", "planner"),
        ("thought", "plan/idea 1", {"text": f"Start from {text}"}),
        ("done", "plan", {"task": "plan", "agent": "planner", "text": "Two sections.", "unresolved": []}),
        ("start", "write[10]", {"task": "write", "agent": "writer", "title": "Staff"}),
        ("start", "write[2]", {"task": "write", "agent": "writer", "title": text}),
        ("ask", "write[2]", {"agent": "writer", "context": [{"name": "plan", "characters": 13}]}),
        ("wait", "write[2]", {"reason": "rate limit", "seconds": 1}),
        call("write[2]", "writer", text),
        call("write[2]/review 1", "reviewer", PLANTED),
        ("thought", "write[2]/review 1/vote 1", {"text": PLANTED}),
        ("review", "write[2]/review 1", {"round": 1, "approved": False, "findings": [f"Too strong: {text}"]}),
        ("revision", "write[2]/revision 1", {"round": 1, "changes": [change]}),
        ("review", "write[2]/review 2", {"round": 2, "approved": True, "findings": []}),
        ("done", "write[2]", {"task": "write", "agent": "writer", "text": text, "unresolved": ["Names the cause."]}),
    ]
    return [
        EVENT_TYPES[kind](id=n, at=1000.0 + n, step=StepName(step), **data)
        for n, (kind, step, data) in enumerate(steps, 1)
    ]
