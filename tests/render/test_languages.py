"""A report and its run.html in another language than English."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from support.sample_report import board_report

import copydesk
from copydesk.config.paths import shipped
from copydesk.language import wordings
from copydesk.render.html import to_run_html
from copydesk.render.sources import join_context
from copydesk.render.translation import CATALOGUE, translate
from copydesk.report.content import Removed
from copydesk.runs.events import EVENT_TYPES
from copydesk.runs.step_name import StepName
from copydesk.runs.usage import usage

SOURCE = Path(copydesk.__file__).parent


def fields(table, prefix=""):
    """Each key of a language's words, with the fields that its text has."""
    found = {}
    for key, value in table.items():
        found |= (
            fields(value, f"{key}.") if isinstance(value, dict) else {prefix + key: set(re.findall("{.*?}", value))}
        )
    return found


def nodes(folder):
    return (node for path in folder.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes())))


@pytest.mark.parametrize("language", ["vi", "fr"])
def test_a_language_has_every_fixed_word(language):
    english, own = fields(wordings()["en"]), fields(wordings()[language])
    only_punctuation = {"quotation", "label", "named"}
    assert [key for key in english if own.get(key) != english[key] and key not in only_punctuation] == []


def test_every_translated_message_is_still_in_the_code():
    prompts = [*shipped("config").glob("*.yaml"), *SOURCE.rglob("*.yaml")]
    constants = (node.value for node in nodes(SOURCE) if isinstance(node, ast.Constant))
    code = " ".join([*map(str, constants), *(path.read_text() for path in prompts)])
    tables = [table for each in tomllib.loads(CATALOGUE.read_text()).values() for table in each.values()]
    joints = r"\$?{[#@*]?}|[,;.:] |, and|\.$|'|^The run "
    clauses = {part.strip() for table in tables for message in table for part in re.split(joints, message)}
    missing = (each for each in clauses if each.removeprefix("and ") not in code)
    # Where code puts a clause together, its words are still there.
    assert [each for each in missing if len(each.split()) > 7 or not all(word in code for word in each.split())] == []


def test_every_cause_of_an_unreadable_file_has_a_translation():
    causes = set()
    for call in (node for node in nodes(SOURCE / "documents") if isinstance(node, ast.Call) and node.args):
        if re.search("Unreadable$|UnreadPart$|OverLimit$", ast.unparse(call.func)):
            parts = getattr(call.args[0], "values", [call.args[0]])
            causes.add("".join(each.value if isinstance(each, ast.Constant) else "7" for each in parts))
    causes = {cause for cause in causes if "; " in cause}
    assert len(causes) > 20
    assert [cause for cause in causes if "hãy" not in translate(cause, "vi")] == []


def test_a_quoted_sentence_is_not_translated():
    finding = "“It has hidden rows.” It is too long to check as one sentence. Split it."
    assert translate(finding, "vi") == "“It has hidden rows.” Câu này quá dài để kiểm tra."


def test_a_vietnamese_run_page_has_no_english_and_vietnamese_numbers(visit):
    report = board_report(
        "vi",
        unreadable_files={"thuê.pdf (page 2, page 5 and 3 more)": "is damaged; open it and save it again"},
        omitted={"lương.xlsx": ["hidden columns (sheet Lương)"]},
        removed=[Removed(section="", text="Lãi 9 tỷ.", reason="The cited text has no 9.", cause="figure", detail="9")],
    )
    report.sections[1].unresolved = ["It answers every part of the user's question as far as the evidence allows."]
    about = {"task": "write", "agent": "writer"}
    fault = "“Lãi tăng.” It cites no evidence. Cite the lines that say it."
    steps = [
        ("start", about),
        ("call", {**about, "model": "m", "prompt_tokens": 12_000, "cost_usd": 0.0125, "seconds": 1.5}),
        ("review", {"round": 1, "approved": False, "findings": [fault]}),
        ("done", about),
    ]
    events = [EVENT_TYPES[kind](at=n + 0.5, step=StepName("write[1]"), **data) for n, (kind, data) in enumerate(steps)]
    summary = {"status": "done", "usage": usage(events), "unresolved": {"write[1]": [fault]}, "changes": []}
    page = visit(to_run_html(report, "", summary, events))
    text = page.evaluate("""() => {
        document.querySelectorAll("script").forEach(each => each.remove());
        const labels = [...document.querySelectorAll("[aria-label], [alt]")].map(each => each.ariaLabel ?? each.alt);
        const nodes = [...document.querySelectorAll("body *")].flatMap(each => [...each.childNodes]);
        return [document.title, ...nodes.map(node => node.nodeValue), ...labels].join(" ");
    }""")
    unaccented = set(re.findall(r"(?<![\w.])[a-z]{2,}\b", text.lower()))
    no_syllable = {word for word in unaccented if re.search("[fjwz]|[bdklqrsvx]$|[aeiouy][^aeiouy]+[aeiouy]", word)}
    assert no_syllable == {"token", "usd"} and not unaccented & {"the", "and", "it", "not"}
    for words in ("14 tháng 3, 2025", "12.000", "0,0125 USD", "3,5 giây", "(trang 2, trang 5 và 3 chỗ khác)", "= 16,2"):
        assert words in text


def test_a_mails_heading_is_in_the_reports_language():
    context = ["Phụ cấp", "From: an@firm.example", "To: all@firm.example", "23 November 2026"]
    assert join_context(context, "vi") == "Phụ cấp › Từ: an@firm.example › Đến: all@firm.example › 23 tháng 11, 2026"
