"""Who is let in, how much they may send, and what a browser may do with the answer.

Every request passes here, so no route has to remember any of it.
"""

import hashlib
import hmac
import re
import secrets
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from copydesk.errors import ConfigError
from copydesk.server.core.errors import Refused
from copydesk.server.core.uploads import MAX_UPLOAD_MB, TOO_LARGE
from copydesk.server.problems import respond_to_error

LOOPBACK = "127.0.0.1"
COOKIE = "copydesk"
MAX_BODY_MB = 1  # of anything but an upload

# A response keeps any of these that it sets for itself.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


class Access:
    """The server's addresses and secrets. `url` is where a proxy offers it."""

    def __init__(self, port: int, token: str | None = None, url: str | None = None) -> None:
        if token is not None and not re.fullmatch(r"[\w-]{20,}", token, re.ASCII):
            raise ConfigError("COPYDESK_TOKEN needs 20 or more letters, digits, - and _. Lengthen it, or leave it out.")
        self.token = token or secrets.token_urlsafe(32)
        self.local = _parse_origin(f"http://{LOOPBACK}:{port}")
        self.public = _parse_origin(url) if url else self.local
        own = (_parse_origin(f"http://localhost:{port}"), self.local, self.public)
        self.origins = {urlsplit(origin).netloc: origin for origin in own}  # by what the Host header says
        # A browser sends a host's cookies to all its ports, but only under their path. So the app has a secret one.
        self.root = "/" + self._derive(f"root {port}")[:24]
        self.cookie = self._derive(f"cookie {port}")
        self._single_use: set[str] = set()

    @property
    def address(self) -> str:
        return f"{self.public}/?token={self.token}"

    def make_single_use_address(self) -> str:
        """For a browser's command line, which other users of the machine can read."""
        self._single_use.add(token := secrets.token_urlsafe(32))
        return f"{self.public}/?token={token}"

    def redeem(self, token: str) -> bool:
        if token in self._single_use:
            self._single_use.remove(token)
            return True
        return _is_same(token, self.token)

    def _derive(self, purpose: str) -> str:
        """A secret that lasts as long as the token, and does not reveal it."""
        return hmac.new(self.token.encode(), purpose.encode(), hashlib.sha256).hexdigest()


class Guards:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        self._enter_root(scope)
        request, app = Request(scope), self._app
        try:
            app = self._admit(request) or app
            receive = _limit_body(request, receive)
        except Refused as refusal:
            app = respond_to_error(request, refusal)
        await app(scope, receive, send_with_headers)

    def _enter_root(self, scope: Scope) -> None:
        """Moves the secret path, if the request is under it, to `request.state.root`. The routes are the same there."""
        first, _, rest = scope["path"][1:].partition("/")
        scope["state"] = {"root": ""}
        if _is_same(f"/{first}", self._access.root):
            scope.update(path=f"/{rest}", state={"root": self._access.root})

    def _admit(self, request: Request) -> Response | None:
        """Raises Refused. For the printed address, returns the response that turns its token into a cookie."""
        access, headers = self._access, request.headers
        host = headers.get("host", "").lower()
        if host not in access.origins:  # or a site could point its own name at this machine
            fix = "Use the address that `copydesk serve` printed, or give it a proxy's address with --url."
            raise Refused("other_site", f"This server does not answer to the name in the Host header. {fix}")
        is_own = headers.get("origin", "").lower() in ("", access.public, access.origins[host])
        # A page on another port of this host is "same-site", and its requests carry the cookie.
        if not is_own or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            fix = "Paste the address that `copydesk serve` printed into the browser's address bar."
            raise Refused("other_site", f"This request came from another site. {fix}")
        if request.method == "GET" and access.redeem(request.query_params.get("token", "")):
            return self._hand_out_cookie(request)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            is_known = _is_same(token.strip(), access.token)
        else:  # a proxy may have asked for a password of its own
            is_known = _is_same(request.cookies.get(COOKIE, ""), access.cookie)
        if not is_known:
            fix = "Open the address that `copydesk serve` printed, or send its token as `Authorization: Bearer TOKEN`."
            raise Refused("no_token", f"The token is missing or wrong. {fix}")
        return None

    def _hand_out_cookie(self, request: Request) -> Response:
        access = self._access
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        response = RedirectResponse(f"{access.root}{quote(request.scope['path'])}?{rest}".removesuffix("?"), 303)
        is_proxied = (
            access.origins[request.headers["host"].lower()] == access.public or "x-forwarded-proto" in request.headers
        )
        is_secure = is_proxied and access.public.startswith("https:")
        response.set_cookie(COOKIE, access.cookie, path=access.root, httponly=True, samesite="strict", secure=is_secure)
        return response


def _limit_body(request: Request, receive: Receive) -> Receive:
    """Refuses a body that says it is too long at once, and one that does not say so as soon as it is."""
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        limit, message = (MAX_UPLOAD_MB + MAX_BODY_MB) * 1e6, TOO_LARGE
    else:
        limit, message = MAX_BODY_MB * 1e6, f"A request may have {MAX_BODY_MB} MB, unless it is an upload. Send less."
    if (length := request.headers.get("content-length", "")).isdecimal() and float(length) > limit:
        raise Refused("too_large", message)
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        received = await receive()
        size += len(received.get("body", b""))
        if size > limit:
            raise HTTPException(413, message)  # FastAPI turns any other error into "could not parse"
        return received

    return receive_within_limit


def _parse_origin(url: str) -> str:
    """As a browser writes it in `Origin`."""
    if not (found := _ORIGIN.fullmatch(url.strip().lower())):
        raise ConfigError(f"--url takes an address with no path, such as https://desk.example.com, not {url!r}.")
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" + (f":{port}" if port and port != _USUAL_PORTS[scheme] else "")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
