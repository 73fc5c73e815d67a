"""A real browser."""

import pytest
from support.browser import browser  # noqa: F401


@pytest.fixture
def visit(browser, tmp_path):  # noqa: F811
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
