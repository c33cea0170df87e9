import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

from phonewright.config import Settings
from phonewright.errors import UsageError

DEFAULT_URL = "http://localhost:8000/v1"
DEFAULT_NAME = "autoglm-phone-9b"
NO_KEY = "EMPTY"
DIALECTS = ("autoglm", "tools")
_LANGUAGES = {"cn": "cn", "zh": "cn", "zh-cn": "cn", "zh_cn": "cn", "chinese": "cn", "en": "en", "english": "en"}


@dataclass(frozen=True)
class Model:
    """A model's address, name and key, and the dialect and language to use with it."""

    base_url: str
    name: str
    api_key: str = field(repr=False)
    dialect: str
    #: "cn" or "en". With none, the task's own.
    lang: str | None = None
    system_prompt: str | None = None
    #: How much a request and its reply may hold together. This is what AutoGLM's servers are set up with.
    context_tokens: int = 25_000
    #: Further fields of each request, such as its temperature.
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def chosen(
        cls,
        settings: Settings,
        *,
        base_url: str | None = None,
        name: str | None = None,
        api_key: str | None = None,
        dialect: str | None = None,
        lang: str | None = None,
        reasoning_effort: str | None = None,
        **more: Any,
    ) -> Self:
        """What is given, or else our own setting, or else Open-AutoGLM's variable, or else its default."""
        own_key = settings.api_key and settings.api_key.get_secret_value()
        url = _first(base_url, settings.base_url, "BASE_URL") or DEFAULT_URL
        name = _first(name, settings.model, "MODEL") or DEFAULT_NAME
        key = _first(api_key, own_key or None, "API_KEY") or NO_KEY
        dialect = (dialect or ("autoglm" if "autoglm" in name.lower() else "tools")).strip().lower()
        lang = _first(lang, None, "LANG").lower()
        if dialect not in DIALECTS:
            raise UsageError(f"There is no dialect {dialect!r}.", "Give autoglm or tools.")
        if lang and lang not in _LANGUAGES:
            raise UsageError(f"There are no prompts in {lang!r}.", "Give cn or en.")
        if not re.fullmatch(r"[!-~]+", key):
            raise UsageError("The API key holds a space or a character that is not ASCII.", "Copy it again.")
        if effort := (reasoning_effort or settings.reasoning_effort or "").strip().lower():
            more["options"] = {"reasoning_effort": effort, **more.get("options", {})}
        return cls(_checked_url(url), name, key, dialect, _LANGUAGES.get(lang), **more)

    def language_for(self, task: str) -> str:
        return self.lang or ("cn" if re.search("[\u4e00-\u9fff]", task) else "en")


def _first(given: str | None, setting: str | None, variable: str) -> str:
    return (given or setting or os.environ.get(f"PHONE_AGENT_{variable}", "")).strip()


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_usable = False
    if not is_usable or " " in url:
        raise UsageError("The model's base URL is not an http or https address.", f"Write it as {DEFAULT_URL}.")
    # Providers' pages show the whole address, and people paste that.
    return url.rstrip("/").removesuffix("/chat/completions")
