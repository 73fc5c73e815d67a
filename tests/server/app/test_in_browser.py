"""The app from end to end in Chromium, on the fake provider."""

import re
import threading
from pathlib import Path

from playwright.sync_api import expect
from support.fake_follow_up import asker, editor, play, rewording_writer
from support.fake_provider import Failure
from support.fake_roles import cast, context, reviewer
from support.files import folder_of, pdf

expect.set_options(timeout=60_000)

MARKUP = "<img src=x onerror=alert(1)>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def drop(page, path):
    session, data = page.context.new_cdp_session(page), {"items": [], "files": [str(path.resolve())]}
    for type in ("dragEnter", "dragOver", "drop"):
        event = {"type": type, "x": 300, "y": 300, "data": data | {"dragOperationsMask": 1}}
        session.send("Input.dispatchDragEvent", event)


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab never reached {selector}")


def test_documents_are_added_read_replaced_only_when_asked_and_removed(visit):
    folder_of(Path("mine"), {"a/notes.txt": f"Old {MARKUP}.", ".hidden": "x", "logo.xyz": "x"})
    folder_of(Path("again/mine"), {"a/notes.txt": f"New {MARKUP}.", ".git/config": "x"})
    page, stored = visit("/documents"), Path("knowledge/mine/a/notes.txt")
    page.locator("[webkitdirectory]").set_input_files("mine")
    expect(page.locator("#summary")).to_contain_text("6 documents are ready. 1 could not be read.")
    expect(page.locator("#list li", has_text="logo.xyz")).to_contain_text("unsupported type; save it as")
    expect(page.locator("#refused")).to_be_hidden()

    for answer, kept in (("Keep the old", "Old"), ("Replace", "New")):
        drop(page, Path("again/mine"))
        expect(page.locator("#overwrite li")).to_have_text(["mine/a/notes.txt"])
        with page.expect_response(lambda each, sent=kept == "New": each.status == (204 if sent else 200)):
            button(page, answer).click()
        expect(page.locator("#adding")).to_be_hidden()
        assert stored.read_text().startswith(kept)

    page.get_by_role("link", name="mine/a/notes.txt").click()
    expect(page.locator(".document")).to_have_text(f"New {MARKUP}.")
    page.go_back()
    button(page, "Remove mine/a/notes.txt").click()
    assert stored.exists()
    button(page, "Remove").click()
    expect(page.locator("#summary")).to_contain_text("5 documents are ready.")
    assert not stored.exists()


def test_a_plan_is_edited_and_sections_appear_only_once_checked_across_a_stop(visit, provider):
    may_go_on = threading.Event()

    def slow_reviewer(received):
        if not "".join(context(received, "plan")).startswith("Floods"):
            may_go_on.wait(60)
        return reviewer(received)

    provider.respond = cast(reviewer=slow_reviewer)
    page = visit()
    page.get_by_role("textbox").fill("What happened in the fourth quarter?")
    page.reload()  # the question is kept
    page.get_by_label("Show me the plan first").check()
    button(page, "Write the report").click()
    button(page, "Remove this section").nth(1).click()
    button(page, "+ Add a section").click()
    page.keyboard.type("Floods")
    button(page, "Move this section up").last.click()
    page.reload()  # and so is the plan, as it was edited
    button(page, "Approve and write").click()

    expect(page.locator(".prose h2.heading")).to_have_text(["Floods"])
    expect(page.locator(".stages li", has_text="Results")).to_contain_text("Checking")
    expect(page.locator(".progress")).to_contain_text("Cost so far: $0.0")
    expect(page.locator(".prose .answer")).to_have_count(0)
    button(page, "Stop").click()
    button(page, "Go on").wait_for()
    may_go_on.set()
    button(page, "Go on").click()
    expect(page.locator(".prose h2.heading")).to_have_text(["Results", "Floods", "Next quarter"])
    with page.expect_download() as download:
        page.locator(".follow-up").wait_for()
        page.get_by_role("link", name="Markdown").click()
    assert "## Floods" in download.value.path().read_text()


def test_by_keyboard_citations_open_their_originals_and_the_conversation_goes_on(visit, provider):
    page = visit()
    page.keyboard.type("What happened in the fourth quarter?\n")
    page.locator(".follow-up").wait_for()
    tab_to(page, ".cite")
    page.keyboard.press("Enter")
    marked = page.locator("#passage .document .marked")
    expect(marked.first).to_be_in_viewport()
    assert marked.first.inner_text().rstrip(".") in " ".join(page.locator(".chosen").all_inner_texts())
    assert page.locator("#passage").bounding_box()["x"] >= page.locator("main").evaluate("e => e.offsetWidth")
    tab_to(page, "#passage .open a")
    page.keyboard.press("Escape")
    expect(page.locator(".cite").first).to_be_focused()

    play(provider, asker=asker("How did Đà Nẵng do?", "Region: Đà Nẵng"))
    page.locator("[name=request]").fill("And Đà Nẵng?")
    tab_to(page, ".follow-up .primary")
    page.keyboard.press("Enter")
    page.locator(".turn").nth(1).locator(".cite").click()  # its number is one of the report's too
    expect(marked).to_have_text(["Đà Nẵng", "7", "7.2", "6.2", "7.7"])
    expect(page.locator("#passage .document tbody tr")).to_have_count(5)

    play(provider, editor=editor({"Results": {"action": "rewrite", "words": 20}}), writer=rewording_writer)
    page.locator("[name=request]").fill("Shorten the results")
    button(page, "Change the report").click()
    expect(page.locator(".turn").nth(2)).to_contain_text("What changed")
    expect(page.locator(".turn").first.locator(".prose").first).to_be_hidden()
    expect(page.locator(".request")).to_contain_text(["fourth quarter?", "And Đà Nẵng?", "Shorten the results"])


def test_on_a_phone_in_vietnamese_a_document_is_checked_against_a_pdf(visit, provider):
    pages = [[(72, 100, 11, text)] for text in ("A cover page.", "The rent of the depot is 900 dollars a month.")]
    Path("knowledge/lease.pdf").write_bytes(pdf(*pages))
    Path("memo.txt").write_text(f"The rent of the depot is 700 dollars a month.\n\nIt says {MARKUP} too.")
    page = visit(width=360, has_touch=True, is_mobile=True, color_scheme="dark")
    button(page, "Tiếng Việt").tap()
    for name in ("Tài liệu", "Lịch sử", "Mô hình", "Kiểm tra"):
        page.get_by_role("navigation").get_by_role("link", name=name).tap()
        expect(page.locator("h1")).to_contain_text(name)
        assert fits(page)
    button(page, "Kiểm tra").tap()
    expect(page.get_by_role("alert")).to_have_text("Hãy chọn tệp cần kiểm tra trước.")
    page.locator("[type=file]").set_input_files("memo.txt")
    button(page, "Kiểm tra").tap()
    expect(page.locator(".reason").first).to_contain_text("không có số liệu 700")
    expect(page.locator(".checked")).to_contain_text(MARKUP)
    page.locator("a.failed").first.tap()
    expect(page.locator("#passage .sheet")).to_have_accessible_name(re.compile("^Trang 2,"))
    expect(page.locator("#passage rect.marked")).to_have_count(1)
    assert fits(page)


def test_a_key_is_saved_and_tried_but_never_shown(visit, provider, monkeypatch):
    for name in ("MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    key = "sk-typed-in-the-app"
    provider.respond = lambda received: Failure(401, f"Incorrect API key provided: {key}.")
    page = visit("/model")
    expect(page.get_by_role("radio", name="Quotations, on this computer")).to_be_checked()
    page.get_by_role("radio", name="A provider’s model").check()
    page.locator("[name=key]").fill(key)
    page.locator("[name=base_url]").fill(provider.url)
    button(page, "Save and try").click()
    expect(page.get_by_role("alert")).to_contain_text("The provider did not accept the key.")
    assert key in Path(".env").read_text() and key not in page.content()
    expect(page.locator("[name=key]")).to_have_value("")

    provider.respond = lambda received: "OK"
    button(page, "Save and try").click()  # with the box empty, the key stays
    expect(page.locator(".success")).to_contain_text("It works")
    assert provider.requests[-1].headers["authorization"] == f"Bearer {key}"


def test_another_port_never_gets_the_cookie_and_the_bare_address_still_opens_the_app(browser, api, provider):
    provider.pages = {"/": "Another program.", "/history": "Its history."}
    page = browser.new_page()
    page.goto(api.access.address)
    expect(page.locator("[name=question]")).to_be_visible()
    for path in provider.pages:
        assert "cookie" not in page.goto(provider.url.removesuffix("/v1") + path).request.all_headers()
    page.goto(f"{api.access.local}/history", wait_until="commit")
    expect(page).to_have_url(f"{api.access.local}{api.access.root}/history")
    expect(page.locator("[aria-current=page]")).to_have_text("History")
    page.close()
