import pytest
from support.browser import browser  # noqa: F401


@pytest.fixture
def visit(browser, api):  # noqa: F811
    """Opens the app, and afterwards insists that no script failed, nothing was blocked and nothing else was loaded."""
    faults = []

    def open_app(path="/", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 740}, base_url=api.access.local, **options)
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda each: each.url.startswith((api.access.local, "data:")) or faults.append(each.url))
        page.on(
            "response",
            lambda each: each.status == 401 and each.request.resource_type != "document" and faults.append(each.url),
        )
        page.goto(f"{path}?token={api.access.token}")
        return page

    yield open_app
    for context in browser.contexts:
        context.close()
    assert faults == []
