"""What a provider's failure means, and what to tell the user about it."""

import base64
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import Literal
from urllib.parse import quote, unquote

from copydesk.config.addresses import secrets_in
from copydesk.llm.catalog import ModelInfo

FaultKind = Literal[
    "unusable",  # no request to this model can succeed
    "refused",  # this request cannot
    "invalid",  # it may, in another form
    "overflow",
    "throttled",
    "down",
    "unreachable",
    "stalled",
    "bad_response",  # something other than the provider answered
    "garbled",  # the model wrote nothing of use, this time
]

AFFORDABLE = r"can only afford (\d{3,})"
DAILY_QUOTA = r"sPerDay|models-per-day"
NO_CREDIT = r"insufficient[_ ](quota|balance|credits|funds)|credit[_ ]balance|spend[_ ]limit|billing_hard_limit"
BAD_KEY = r"api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ](x-)?api[_ -]key"
NO_ROUTE = r"no endpoints found that (support|can handle)"
NO_MODEL = r"model_(not_found|decommissioned)|model\b.{0,80}(not exist|not found)|(invalid|unknown|not a valid) model"
OVERFLOW = r"context[_ ](length|window|size)|prompt is too long|exceeds the maximum number of tokens"
WINDOW = (
    r"(?:n_ctx|context (?:length|size|window))(?: is| of| only|\W){1,4}(\d{3,})"
    r"|> (\d{3,}) maximum|tokens allowed \((\d{3,})"
)
PER_MINUTE = r"\bLimit:? (\d{3,}), Requested:? ~?(\d+)"
TIMED_OUT_BEHIND = (504, 524)  # a gateway gave up on the model, which may have gone on
UNREADABLE = (json.JSONDecodeError, AttributeError, KeyError)  # how LiteLLM fails on a body that is no reply
LONGEST_QUOTE = 400


@dataclass(eq=False)
class ProviderFault(Exception):
    """A provider's failure. The gateway retries it, falls back, or raises a ProviderError in its words."""

    kind: FaultKind
    problem: str
    fix: str = ""
    wait: float | None = None
    said: str = ""  # the provider's own words, whole
    window: int | None = None  # the most tokens that it says a request may have, prompt and output together
    may_be_billed: bool = False  # the model may have worked on the request, though no reply came

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}".strip()

    def __reduce__(self) -> tuple[object, ...]:
        return ProviderFault, (self.kind, self.problem), vars(self)


def classify(error: Exception, model: ModelInfo) -> ProviderFault:
    """What an error means, by the HTTP response under it: LiteLLM changes statuses, and differs by provider."""
    import httpx

    causes = list(_causes(error))
    response = next((cause.response for cause in causes if isinstance(cause, httpx.HTTPStatusError)), None)
    transport = next((cause for cause in causes if isinstance(cause, httpx.TransportError)), None)
    status = getattr(error, "status_code", 0) if response is None else response.status_code
    if response is None and any(isinstance(cause, UNREADABLE) for cause in causes):
        status = 200
    text = without_keys(str(error) if response is None else response.text, model)[:20_000]
    said = without_keys(_extract_message(text), model)  # JSON's escapes may have hidden one
    if transport:
        never_sent = httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | httpx.UnsupportedProtocol
        problem = f"'{model.name}' cannot be reached{_quote(said)}"
        fix = "Check the network, the base URL and the server."
        return ProviderFault("unreachable", problem, fix, may_be_billed=not isinstance(transport, never_sent))
    fault = _interpret(status, text, _quote(said), model, None if response is None else response.headers)
    may_be_billed = fault.kind in ("bad_response", "garbled") or status in TIMED_OUT_BEHIND
    return replace(fault, said=said, may_be_billed=may_be_billed)


def _interpret(status: int, text: str, said: str, model: ModelInfo, headers: Mapping[str, str] | None) -> ProviderFault:
    """The fault in an error's status and text. Without `headers`, the provider sent no HTTP error."""
    name = f"'{model.name}'"

    def mentions(pattern: str) -> re.Match[str] | None:
        return re.search(pattern, text, re.IGNORECASE)

    if mentions("json_validate_failed|tool_use_failed|output_parse_failed"):  # first, since it quotes the model
        return ProviderFault("garbled", f"{name} wrote a reply that its provider rejected{said}", "Try another model.")
    if mentions(AFFORDABLE):
        return ProviderFault("invalid", f"The account for {name} is low on credit{said}", "Top it up, or change model.")
    if mentions(DAILY_QUOTA):
        fix = "Resume tomorrow, move to a paid plan, or change model."
        return ProviderFault("unusable", f"The daily quota for {name} is used up{said}", fix)
    if status == 402 or mentions(NO_CREDIT):
        fix = "Top it up, or change model."
        return ProviderFault("unusable", f"The account for {name} is out of credit or quota{said}", fix)
    if status in (401, 403) or mentions(BAD_KEY):
        where = " or ".join(model.key_names()) or "the key, and name its variable as `api_key_env` in crew.yaml"
        return ProviderFault("unusable", f"The provider of {name} rejected the key{said}", f"Check {where}.")
    if mentions("LLM Provider NOT provided"):
        fix = "Write PROVIDER/MODEL, such as anthropic/claude-sonnet-5-5, or openai/MODEL for any compatible server."
        return ProviderFault("unusable", f"{name} does not start with a provider that LiteLLM knows.", fix)
    if not mentions(NO_ROUTE) and (status == 404 or (status < 500 and mentions(NO_MODEL))):
        fix = f"Its end date is {model.retires}, by LiteLLM's table. " if model.retires else ""
        fix += "Check its name (PROVIDER/MODEL) and the base URL."
        return ProviderFault("unusable", f"The provider does not know the model {name}{said}", fix)
    # A request that is larger than a whole minute's allowance will never pass, however long it waits.
    if (sizes := mentions(PER_MINUTE)) and int(sizes[2]) > int(sizes[1]):
        return ProviderFault("overflow", f"The request is too large for the plan of {name}{said}", window=int(sizes[1]))
    if status == 413 or (status != 429 and mentions(OVERFLOW)):
        window = int(found[found.lastindex or 0]) if (found := mentions(WINDOW)) else None
        return ProviderFault("overflow", f"The prompt is too long for {name}{said}", window=window)
    wait = _parse_retry_after(headers or {}, text)
    if status == 429:
        fix = "Set its `max_rpm`, or lower --concurrency."
        return ProviderFault("throttled", f"{name} is rate-limited{said}", fix, wait)
    if headers is None and (status in (200, 422) or mentions("invalid response|Unable to get json")):
        fix = "Check the base URL and any proxy."
        return ProviderFault("bad_response", f"{name} sent something that is not a reply{said}", fix)
    if mentions("content[_ ]?(policy|filter|management)"):
        return ProviderFault("refused", f"The content filter of {name} refused the request{said}", "Try another model.")
    if 400 <= status < 500 and status not in (408, 409):
        return ProviderFault("invalid", f"{name} refused the request{said}")
    return ProviderFault(
        "down", f"{name} failed with status {status}{said}", "Try again later, or add a fallback.", wait
    )


def without_keys(text: str, model: ModelInfo) -> str:
    """The text with every key hidden. Providers quote the key that they reject, whole or with its middle starred."""
    keys = [value.strip() for name, value in os.environ.items() if name.endswith(("_KEY", "_TOKEN", "_SECRET"))]
    keys = [key for key in [model.key or "", *keys] if len(key) >= 6]
    for secret in secrets_in(model.address or ""):
        plain = unquote(secret)
        keys += [secret, plain, quote(plain), base64.b64encode(plain.encode()).decode()] if len(plain) >= 4 else []
    for key in keys:
        text = text.replace(key, "[key]")
    return re.sub(r"\bsk-[\w*.-]{6,}|(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[\w-]+", "[key]", text)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    while error and error not in seen:
        seen.append(error)
        yield error
        error = error.__cause__ or error.__context__


def _extract_message(text: str) -> str:
    """The provider's own message, on one line. A reseller passes on the one that it got in `raw`."""
    messages: list[str] = []
    for name, quoted in re.findall(r'"(message|error|raw)":\s*("(?:[^"\\]|\\.)+")', text):
        with suppress(ValueError):
            message = json.loads(quoted, strict=False)
            messages += [_extract_message(message)] if name == "raw" or not messages else []
    text = ": ".join(messages) or re.sub(r"^(\s*[\w.]*(Error|Exception)\w*\s*[:-])+", "", text)
    return " ".join(text.partition("Traceback")[0].split()).rstrip(".")


def _quote(said: str) -> str:
    """The end of a sentence that quotes the provider. A long message keeps its end, where the figures are."""
    if len(said) > LONGEST_QUOTE:
        said = f"{said[: LONGEST_QUOTE // 2]} ... {said[-LONGEST_QUOTE // 2 :]}"
    return f" ({said})." if said else "."


def _parse_retry_after(headers: Mapping[str, str], text: str) -> float | None:
    number = r"\d+(\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, after := headers.get("retry-after", "")):
        return float(after)
    if date := parsedate_tz(after):
        return max(mktime_tz(date) - time.time(), 0)
    in_body = re.search(rf"retryDelay\W+({number})s", text)  # Gemini's way, which rounds down
    return max(float(in_body[1]), 1) if in_body else None
