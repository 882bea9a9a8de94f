"""What a provider's error means: try again, give up on this input, or stop the run."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from textwrap import shorten
from typing import Any

from langchain_core import exceptions

from deixis.core.errors import DeixisError, NoAnswer, RunError, SetupError, UserError

# Gemini reports a wrong key as 400, and Anthropic an empty account.
_WRONG_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_WHOLE_ACCOUNT = re.compile(r"API usage limits|location is not supported|FAILED_PRECONDITION")
_BLOCKED = re.compile(r"content_policy_violation|content_filter|invalid_prompt")
_TOO_LONG = re.compile(r"context_length_exceeded|maximum context length|available context size")
_NO_TOOLS = re.compile(r"does not support tools|enable-auto-tool-choice|--jinja")


@dataclass
class Fault(Exception):
    """Any SDK's error, cut down to what we act on. It holds no key, and no link to the original."""

    text: str
    """All that the provider said."""
    summary: str
    status: int | None = None
    retry_after: float = 0.0
    transient: bool = False
    too_long: bool = False

    @classmethod
    def of(cls, error: Exception, secrets: Sequence[str]) -> "Fault":
        causes = list(_causes(error))
        status = next((code for cause in causes if (code := _status(cause))), None)
        text = redacted(f"{error} {getattr(error, 'body', '')}", secrets)
        said = redacted(next(filter(None, map(_message, causes)), str(error)), secrets)
        # With no status, the request timed out, the connection broke or the reply was not JSON.
        passing = status is None or status in (408, 409, 429) or status >= 500
        return cls(
            text=text,
            summary=f"{f'HTTP {status}' if status else type(error).__name__}: {brief(said)}",
            status=status,
            retry_after=max(map(_retry_after, causes)),
            transient=passing and not _NO_CREDIT.search(text),
            too_long=isinstance(error, exceptions.ContextOverflowError) or status == 413,
        )

    def rejects(self, words: str) -> bool:
        """Whether the request was turned down because of a parameter that `words` matches."""
        return self.status in (400, 403, 422) and bool(re.search(words, self.text, re.IGNORECASE))

    def verdict(self, model: str, key: str) -> DeixisError:
        """The error to raise once trying again is of no use."""
        if self.status == 401 or _WRONG_KEY.search(self.text):
            return SetupError(f"The key for {model} was rejected: set {key} to a valid one.")
        if self.status == 403:
            return SetupError(f"{model} is not open to the key in {key} ({self.summary}).")
        if self.status == 404:
            return SetupError(f"{model} was not found: check name and base_url ({self.summary}).")
        if self.status == 402 or _NO_CREDIT.search(self.text):
            return RunError(f"The account for {model} has no credit: add some, then run again.")
        if self.status == 400 and _WHOLE_ACCOUNT.search(self.text):
            return RunError(f"{model} is closed to this account for now ({self.summary}).")
        if self.too_long or _TOO_LONG.search(self.text):
            return UserError(f"The prompt is too long for {model}: shorten it ({self.summary}).")
        if _NO_TOOLS.search(self.text):
            return SetupError(f"{model} cannot call tools: set model.tool_calls to false.")
        if self.status == 400 and _BLOCKED.search(self.text):
            return NoAnswer("refused", f"{model} refused ({self.summary}).")
        return NoAnswer("failed", f"{model} failed ({self.summary}).")


def redacted(text: str, secrets: Sequence[str]) -> str:
    for secret in secrets:
        # A placeholder such as "x", given to a server that needs no key, would garble the text.
        text = text.replace(secret, "[key]") if len(secret) > 5 else text
    return text


def brief(text: str) -> str:
    """A provider's or a model's words, cut to fit inside one of our sentences."""
    return shorten(text[:1000], 200, placeholder="...").rstrip(".")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int | None:
    for code in (getattr(error, "status_code", None), getattr(error, "code", None)):
        if isinstance(code, int) and code >= 400:
            return code
    return None


def _message(error: BaseException) -> str:
    """The `message` in the body of an error, wherever its SDK keeps that."""
    body: Any = getattr(error, "body", None) or getattr(error, "details", None)
    body = body.get("error", body) if isinstance(body, dict) else body
    return str(body.get("message") or "") if isinstance(body, dict) else ""


def _retry_after(error: BaseException) -> float:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    asked = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        return float(asked)
    if date := parsedate_tz(asked):
        return max(mktime_tz(date) - time.time(), 0.0)
    # Gemini puts it in the body.
    delay = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", str(getattr(error, "details", "")))
    return float(delay[1]) if delay else 0.0
