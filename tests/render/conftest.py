"""A real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and afterwards insists that it loaded nothing else and that the browser had no complaint."""
    path, requests, complaints = tmp_path / "report.html", set(), []

    def open_page(text, width=1280, **options):
        path.write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 720}, offline=True, **options)
        page.on("request", lambda request: request.url.startswith("data:") or requests.add(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert (requests, complaints) == ({path.as_uri()}, [])
