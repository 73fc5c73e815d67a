"""The server lets in nobody else."""

import re
from pathlib import Path

import httpx
import pytest
from support.serving import serving

from copydesk.server import guards

DOCUMENT = "/api/originals/q1-2027-plan.md"


@pytest.fixture
def stranger(api):
    with httpx.Client(base_url=api.access.local) as client:
        yield client


def test_no_route_answers_without_the_token(api, stranger):
    paths = api.get("/openapi.json").json()["paths"]
    asked = [(method, re.sub(r"\{\w+\}", "x", path)) for path, methods in paths.items() for method in methods]
    for method, path in [*asked, ("get", "/"), ("get", "/openapi.json"), ("get", "/?token="), ("get", "/?token=é")]:
        for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": f"Bearer {api.access.token[:-1]}"}):
            response = stranger.request(method, path, headers={name: text.strip() for name, text in headers.items()})
            assert (response.status_code, response.json()["code"]) == (401, "no_token"), path


def test_the_printed_address_becomes_a_cookie_that_is_not_the_token_nor_good_on_another_port(api, stranger):
    response = stranger.get(api.access.address)
    assert (response.status_code, response.headers["location"]) == (303, f"{api.access.root}/")
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and api.access.token not in cookie
    assert stranger.get(api.access.root + DOCUMENT).status_code == 200
    assert api.get(DOCUMENT, headers={"Authorization": f"Bearer {api.access.cookie}"}).status_code == 401
    with serving() as second:
        documents = [each.access.local + each.access.root + DOCUMENT for each in (api, second)]
        assert stranger.get(documents[1], headers={"Cookie": cookie.partition(";")[0]}).status_code == 401
        stranger.get(second.access.address)
        assert [stranger.get(each).status_code for each in documents] == [200, 200]


def test_the_address_given_to_the_browser_works_once(api, stranger):
    address = api.access.make_single_use_address()
    assert stranger.get(address).status_code == 303
    assert httpx.get(address).status_code == 401


def test_the_redirect_stays_on_this_server(api, stranger):
    for path in ("//other.example/", "/%5Cother.example/", "/%2Fother.example"):
        location = stranger.get(f"{api.access.local}{path}?token={api.access.token}").headers["location"]
        assert re.match(r"/[^/\\]", location)


def test_another_site_or_port_in_the_same_browser_is_refused(api, stranger, provider):
    stranger.get(api.access.address)
    port = api.base_url.port
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": f"http://localhost:{port}"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": f"other.example:{port}"},
        {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}", "X-Forwarded-Host": "127.0.0.1"},
    ):
        for client in (stranger, api):
            assert client.get(api.access.root + DOCUMENT, headers=headers).status_code == 403, headers
            assert client.post("/api/runs", json={"question": "Why?"}, headers=headers).status_code == 403
    own = {"Origin": api.access.local, "Sec-Fetch-Site": "same-origin"}
    assert stranger.delete(f"{api.access.root}/api/documents/q1-2027-plan.md", headers=own).status_code == 204
    assert not provider.requests


@pytest.mark.parametrize("passed_on", [{"Host": "desk.example.com"}, {"X-Forwarded-Proto": "https"}])
def test_behind_a_proxy_that_keeps_the_host_or_replaces_it(project, passed_on):
    with serving(url="https://Desk.example.com:443/") as api:
        assert api.access.address.startswith("https://desk.example.com/?token=")
        response = api.get(f"/?token={api.access.token}", headers=passed_on)
        assert response.headers["location"] == f"{api.access.root}/" and "Secure" in response.headers["set-cookie"]
        for origin, status in (("https://desk.example.com", 200), ("http://desk.example.com", 403)):
            assert api.get("/api/runs", headers=passed_on | {"Origin": origin}).status_code == status


def test_an_uploaded_page_is_never_shown_as_one(api):
    script = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"
    names = ["page.html", "page.xhtml", "image.svg", "data.xml", "code.js", "page.md", "page.png", "page.pdf"]
    api.upload(dict.fromkeys(names, script))
    for name in names:
        response = api.get(f"/api/originals/{name}")
        assert response.content == script and response.headers["x-content-type-options"] == "nosniff"
        assert not re.search("html|xml|script", response.headers["content-type"])
        assert name == "page.pdf" or "sandbox" in response.headers["content-security-policy"]


def test_a_long_body_is_refused_whether_or_not_it_says_its_length(api, monkeypatch):
    monkeypatch.setattr(guards, "MAX_UPLOAD_MB", 0)
    json, form = {"Content-Type": "application/json"}, {"Content-Type": "multipart/form-data; boundary=b"}
    start = b'--b\r\nContent-Disposition: form-data; name="files"; filename="big.md"\r\n\r\n'
    for path, headers in (("/api/runs", json), ("/api/documents", form)):
        for content in (start + b" " * 1_100_000, iter([start, b" " * 1_100_000])):
            response = api.post(path, content=content, headers=headers)
            assert (response.status_code, response.json()["code"]) == (413, "too_large")
    assert not Path("knowledge/big.md").exists()
