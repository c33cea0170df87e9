"""What a provider's error means. Its status and codes decide, and its words only where it gives no code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Self

import openai


class Cause(Enum):
    BAD_CALL = auto()
    NO_CREDIT = auto()
    BAD_KEY = auto()
    FORBIDDEN = auto()
    TOO_LONG = auto()
    RATE_LIMIT = auto()
    NO_MODEL = auto()
    NO_PICTURES = auto()
    NO_TOOLS = auto()
    OTHER = auto()


_BY_CODE = {
    "tool_use_failed": Cause.BAD_CALL,
    "output_parse_failed": Cause.BAD_CALL,
    "insufficient_quota": Cause.NO_CREDIT,
    "billing_error": Cause.NO_CREDIT,
    "invalid_api_key": Cause.BAD_KEY,
    "API_KEY_INVALID": Cause.BAD_KEY,
    "context_length_exceeded": Cause.TOO_LONG,
    "exceed_context_size_error": Cause.TOO_LONG,
    "model_not_found": Cause.NO_MODEL,
    "model_decommissioned": Cause.NO_MODEL,
    "invalid_model": Cause.NO_MODEL,
}
_BY_STATUS = {401: Cause.BAD_KEY, 402: Cause.NO_CREDIT, 403: Cause.FORBIDDEN, 413: Cause.TOO_LONG}
_NO_CREDIT = re.compile(r"insufficient[ _](quota|balance|credit)|credit balance|余额不足|欠费", re.I)
#: More than a minute's allowance of tokens, so waiting would not help.
_OVER_THE_RATE = re.compile(r"request too large", re.I)
_BY_WORDS = {
    Cause.BAD_CALL: r"error parsing tool call|failed to parse (input|tool call)",
    Cause.BAD_KEY: r"valid api key|api key (not valid|expired)",
    Cause.TOO_LONG: r"context.{0,12}(length|size|window)|maximum (model )?length|too (long|many tokens)"
    r"|exceeds the maximum number of tokens|超长",
    Cause.NO_PICTURES: r"image|vision|multi-?modal|mmproj|must be a (valid )?string",
    Cause.NO_TOOLS: r"(not|n't) support\w* (tool|function)|(tool|function)[\w` ]{0,20} not (supported|enabled)"
    r"|enable-auto-tool-choice|--jinja|support tool use",
    Cause.NO_MODEL: r"model.{0,80}not (exist|found)",
}
_SECONDS = re.compile(r"(\d{1,9}(?:\.\d+)?)s?")


@dataclass(frozen=True)
class Failure:
    """An error from a provider, whichever of their shapes it came in."""

    #: None for one that came in the middle of a stream.
    status: int | None
    said: str
    codes: tuple[str, ...] = ()
    #: The field of the request that it names.
    param: str = ""
    retry_after: float | None = None

    @classmethod
    def of(cls, error: openai.APIError) -> Self:
        body = _innermost(error.body)
        fields = body if isinstance(body, Mapping) else {}
        details = [each for each in _listed(fields.get("details")) if isinstance(each, Mapping)]
        codes = [fields.get("code"), fields.get("type"), *(each.get("reason") for each in details)]
        response = error.response if isinstance(error, openai.APIStatusError) else None
        delays = [response and response.headers.get("retry-after"), *(each.get("retryDelay") for each in details)]
        delay = next(filter(None, (_SECONDS.fullmatch(str(each)) for each in delays)), None)
        return cls(
            response.status_code if response else None,
            " ".join(_words(body or error.message).split()),
            tuple(each for each in codes if isinstance(each, str)),
            str(fields.get("param") or ""),
            float(delay[1]) if delay else None,
        )

    @property
    def is_about_the_request(self) -> bool:
        return self.status in (400, 404, 415, 422)

    def names(self, field: str) -> bool:
        return self.param == field or bool(re.search(rf"(?<!\w){re.escape(field)}(?!\w)", self.said))

    def cause(self, *, has_picture: bool) -> Cause:
        if known := next((_BY_CODE[code] for code in self.codes if code in _BY_CODE), None):
            return known
        if self.status in _BY_STATUS:
            return _BY_STATUS[self.status]
        if _NO_CREDIT.search(self.said):
            return Cause.NO_CREDIT
        if self.status == 429:
            return Cause.TOO_LONG if _OVER_THE_RATE.search(self.said) else Cause.RATE_LIMIT
        for cause, words in _BY_WORDS.items():
            if re.search(words, self.said, re.I) and (has_picture or cause is not Cause.NO_PICTURES):
                return cause
        return Cause.NO_MODEL if self.status == 404 else Cause.OTHER


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _innermost(body: object) -> object:
    """Gemini puts its error in a list."""
    while True:
        if isinstance(body, list) and len(body) == 1:
            body = body[0]
        elif isinstance(body, Mapping) and isinstance(body.get("error"), Mapping):
            body = body["error"]
        else:
            return body


def _words(said: object) -> str:
    """Mistral and vLLM list the fields that are wrong, with their values, which may be a whole screen."""
    if isinstance(said, list):
        return "; ".join(map(_words, said))
    if not isinstance(said, Mapping):
        return str(said)
    if "msg" in said:
        return f"{'.'.join(map(str, _listed(said.get('loc'))))}: {said['msg']}".removeprefix(": ")
    inner = said.get("message") or said.get("error") or said.get("detail")
    return _words(inner) if inner else str(said)
