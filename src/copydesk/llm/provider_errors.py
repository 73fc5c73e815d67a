"""What a provider's failure means, and what to tell the user about it."""

import os
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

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
    "bad_response",
]

NO_CREDIT = r"insufficient[_ ](quota|balance|credits|funds)|credit[_ ]balance|spend[_ ]limit|billing_hard_limit|sPerDay"
BAD_KEY = r"api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ](x-)?api[_ -]key"
NO_MODEL = r"model_not_found|model\b.{0,80}(not exist|not found)|(invalid|unknown|not a valid) model"
OVERFLOW = r"context[_ ](length|window|size)|prompt is too long|exceeds the maximum number of tokens"


class ProviderFault(Exception):
    """A provider's failure. The gateway retries it, falls back, or raises a ProviderError in its words."""

    def __init__(self, kind: FaultKind, problem: str, fix: str = "", wait: float | None = None) -> None:
        super().__init__(f"{problem} {fix}".strip())
        self.kind = kind
        self.problem = problem
        self.fix = fix
        self.wait = wait

    def __reduce__(self) -> tuple[object, ...]:
        return ProviderFault, (self.kind, self.problem, self.fix, self.wait)


def classify(error: Exception, model: ModelInfo) -> ProviderFault:
    """What an error means, by its status and the provider's words: LiteLLM's classes differ by provider."""
    status = getattr(error, "status_code", 0)
    evidence = f"{error} {getattr(error, 'body', '')}"
    words = _extract_message(str(error), model)
    name, said = f"'{model.name}'", f" ({words})." if words else "."

    def mentions(pattern: str) -> bool:
        return bool(re.search(pattern, evidence, re.IGNORECASE))

    if status == 402 or mentions(NO_CREDIT):
        return ProviderFault(
            "unusable", f"The account for {name} is out of credit or quota{said}", "Top it up, or change model."
        )
    if status in (401, 403) or mentions(BAD_KEY):
        where = " or ".join(model.key_names()) or "the key, and name its variable as `api_key_env` in crew.yaml"
        return ProviderFault("unusable", f"The provider of {name} rejected the key{said}", f"Check {where}.")
    if mentions("LLM Provider NOT provided"):
        fix = "Write PROVIDER/MODEL, such as anthropic/claude-sonnet-4-5, or openai/MODEL for any compatible server."
        return ProviderFault("unusable", f"{name} does not start with a provider that LiteLLM knows.", fix)
    if status == 404 or (status < 500 and mentions(NO_MODEL)):
        fix = "Check its name (PROVIDER/MODEL) and the base URL."
        return ProviderFault("unusable", f"The provider does not know the model {name}{said}", fix)
    if status == 413 or (status != 429 and mentions(OVERFLOW)):
        return ProviderFault("overflow", f"The prompt is too long for {name}{said}")
    headers = getattr(error, "litellm_response_headers", None) or {}
    wait = _parse_retry_after(headers, evidence)
    if status == 429:
        return ProviderFault(
            "throttled", f"{name} is rate-limited{said}", "Set its `max_rpm`, or lower --concurrency.", wait
        )
    error_with_status_200 = status == 422 and not headers
    if error_with_status_200 or mentions("invalid response|Unable to get json"):
        return ProviderFault(
            "bad_response", f"{name} sent something that is not a reply{said}", "Check the base URL and any proxy."
        )
    if mentions("content[_ ]?(policy|filter|management)"):
        return ProviderFault("refused", f"The content filter of {name} refused the request{said}", "Try another model.")
    if 400 <= status < 500 and status not in (408, 409):
        return ProviderFault("invalid", f"{name} refused the request{said}")
    if mentions("connect") and not headers:
        return ProviderFault(
            "unreachable", f"{name} cannot be reached{said}", "Check the network, the base URL and the server."
        )
    return ProviderFault(
        "down", f"{name} failed with status {status}{said}", "Try again later, or add a fallback.", wait
    )


def without_keys(text: str, model: ModelInfo) -> str:
    """The text with every key hidden. Providers quote the key that they reject, whole or with its middle starred."""
    text = text.replace(model.key, "[key]") if model.key and len(model.key) >= 6 else text
    for name, value in os.environ.items():
        if name.endswith(("_KEY", "_TOKEN", "_SECRET")) and len(value.strip()) >= 6:
            text = text.replace(value.strip(), "[key]")
    return re.sub(r"\bsk-[\w*.-]{6,}|(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[\w-]+", "[key]", text)


def _extract_message(text: str, model: ModelInfo) -> str:
    """The provider's own message, on one line, without LiteLLM's prefixes."""
    text = without_keys(text, model)[:5000]
    if inner := re.search(r'"(?:message|error)":\s*"((?:[^"\\]|\\.)+)"', text):
        text = inner[1]
    text = re.sub(r"^(\s*[\w.]*(Error|Exception)\w*\s*[:-])+", "", text)
    return " ".join(text.partition("Traceback")[0].split())[:300].rstrip(".")


def _parse_retry_after(headers: Mapping[str, str], evidence: str) -> float | None:
    number = r"\d+(\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, after := headers.get("retry-after", "")):
        return float(after)
    if date := parsedate_tz(after):
        return max(mktime_tz(date) - time.time(), 0)
    in_body = re.search(rf"retryDelay\W+({number})s", evidence)  # Gemini's way
    return float(in_body[1]) if in_body else None
