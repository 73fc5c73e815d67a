"""A report that has every part, for the tests of the renderers."""

from copydesk.documents.locator import Locator
from copydesk.report.content import Citation, CitedLine, Removed, Report, Section, Sentence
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
        "crew": {"process": "sequential", "inputs": {"topic": text}},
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
