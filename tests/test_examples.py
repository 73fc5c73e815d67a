import email
import email.policy
import re

import pytest
from support import ROOT
from support.fake_provider import calls, in_turn
from support.fake_roles import competent
from support.fake_strategies import kind, observed, of_kind, thinker

EXAMPLES = ROOT / "examples"
REVENUE = """SELECT "Chi nhánh", SUM("Doanh thu") FROM doanh_thu
    WHERE "Chi nhánh" = 'Đà Nẵng' AND Tuần = '2026-W52' GROUP BY 1"""


@pytest.fixture
def example(cli, provider, tmp_path):
    def run(name, *flags, **turns):
        provider.respond = thinker(**turns)
        result = cli("run", "--config", EXAMPLES / name, "--output", "run", *flags)
        assert result.code == 0, result.err
        return (tmp_path / "run/report.md").read_text(encoding="utf-8")

    return run


@pytest.mark.parametrize("folder", sorted(EXAMPLES.glob("*/config")), ids=lambda folder: folder.parent.name)
def test_each_example_passes_the_check_and_has_a_test(cli, provider, folder):
    result = cli("check", "--config", folder.parent)
    assert result.code == 0 and "warning" not in (result.out + result.err).lower().replace("no warning", "")
    assert any(folder.parent.name in name for name in globals())


def test_quarter_revenue(example, provider):
    def step(received):
        if not observed(received):
            return calls(("sql", {"query": "SELECT quarter, SUM(revenue_usd) FROM revenue GROUP BY quarter"}))
        return {"result": observed(received)[0], "achieved": True}

    assert example("quarter_revenue", step=step) == "THE ANSWER\n"
    assert "quarter: 2026-Q4; SUM(revenue_usd): 1121500" in of_kind(provider, "answer")[0].text


@pytest.mark.parametrize(
    ("name", "fact"),
    [("landing_page", "98 did not want"), ("study_plan", "45 minutes"), ("support_reply", "From day 31 to day 365")],
)
def test_landing_page_study_plan_and_support_reply_see_their_documents(example, provider, name, fact):
    assert example(name).startswith("THE ANSWER")
    assert all(fact in received.text for received in provider.requests if kind(received) != "step")


@pytest.mark.parametrize("flags", [[], ["--allow-side-effects"]])
def test_branch_target(example, provider, tmp_path, flags):
    letter = {"to": "mai.tran@example.com", "subject": "Chúc mừng Đà Nẵng", "body": "Chi nhánh đạt 108% chỉ tiêu."}
    rounds = in_turn(
        calls(
            ("sql", {"query": REVENUE}), ("sql", {"query": "SELECT * FROM chi_nhanh WHERE \"Chi nhánh\" = 'Đà Nẵng'"})
        ),
        calls(("calculator", {"expression": "270000000 / 250000000 * 100"}), ("write_email", letter)),
        "Đà Nẵng đạt 108% chỉ tiêu.",
    )
    assert "108%" in example("branch_target", *flags, answer=rounds)

    revenue, target, share, _ = observed(provider.requests[-1])
    assert "270000000" in revenue and "250000000" in target and "mai.tran@example.com" in target and share == "108"
    sent = [
        email.message_from_bytes(path.read_bytes(), policy=email.policy.default) for path in tmp_path.rglob("*.eml")
    ]
    assert [(each["To"], each["Subject"], each.get_content().strip()) for each in sent] == [(*letter.values(),)] * len(
        flags
    )


def test_firm_template(cli, provider, tmp_path):
    provider.respond = competent
    assert cli("run", "--config", EXAMPLES / "firm_template", "--output", "run").code == 0
    headings = re.findall(r"^## (.*)", (tmp_path / "run/report.md").read_text(encoding="utf-8"), re.MULTILINE)
    wanted = ["About Halden Packaging", "Deliveries", "Risks", "Legal disputes"]
    assert [heading for heading in headings if heading in wanted] == wanted


def test_editorial_team(example, provider):
    criteria = [{"number": number, "met": True, "why": ""} for number in (1, 2)]
    reviews = in_turn(*({"criteria": criteria, "findings": found} for found in (["a"], ["a", "b", "c"], [])))
    revision = {"text": "Revised.", "handled": [{"finding": number, "how": "Mended."} for number in (1, 2, 3)]}

    assert example("editorial_team", review=reviews, revise=lambda _: revision) == "Revised.\n"
    assert [kind(received) for received in provider.requests][2:] == ["review", "review", "revise", "review"]


def test_managed_team(example, provider):
    order = [
        calls(("delegate", {"coworker": name, "instructions": "Go."})) for name in ("researcher", "writer", "editor")
    ]
    work = in_turn(calls(("read_file", {"file": "four-day-week.md"})), "Facts.", "The article.", "No faults.")

    assert (
        example("managed_team", manage=in_turn(*order, calls(("accept", {"result": 2}))), answer=work)
        == "The article.\n"
    )
    assert "Sick days fell" in observed(of_kind(provider, "answer")[1])[0]
