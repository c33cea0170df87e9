"""Between the dashboard's frame and the panel. Hermes has admitted whoever gets here; a passphrase is asked on top."""

import html
import secrets
import threading
from pathlib import Path
from string import Template
from typing import Any

from .program import PluginError
from .rpc_process import RpcProcess

_PASSED_ON = ("method", "path", "accept", "body", "opens", "kept")
_LOCKED = "Enter the owner's passphrase. This page keeps you signed in until it is reloaded."


class Pane:
    """Relays the dashboard's requests to a panel process, one for each browser that has signed in."""

    def __init__(self) -> None:
        #: Each by the key that its browser was given. The empty key's works only while there is no passphrase.
        self._panels: dict[str, RpcProcess] = {}
        self._lock = threading.Lock()

    def relay(self, asked: dict[str, Any]) -> dict[str, Any]:
        """The panel's answer, and the `key` to send from now on if that has changed."""
        phrase = " ".join(str(asked.get("passphrase") or "").splitlines())
        key = str(asked.get("key") or "")
        params = {name: asked[name] for name in _PASSED_ON if asked.get(name) is not None}
        try:
            if phrase:
                key = secrets.token_urlsafe(32)
            elif key not in self._panels:
                key = ""
            answer = self._ask(key, phrase, params)
            if answer["status"] == 401 and params.get("opens"):
                answer = self._ask(key := "", "", params)
        except PluginError as error:
            return _error_answer(error, params, was_tried=bool(phrase))
        return answer | {"key": key}

    def _ask(self, key: str, phrase: str, params: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            self._panels = {each: panel for each, panel in self._panels.items() if panel.is_open}
            if key not in self._panels:
                self._panels[key] = RpcProcess("hermes", "panel", first_line=phrase)
            panel = self._panels[key]
        if (answer := panel.ask("panel", params))["status"] == 401:
            panel.close()
        return answer


def _error_answer(error: PluginError, params: dict[str, Any], *, was_tried: bool) -> dict[str, Any]:
    is_locked = error.code == "passphrase"
    # With no status, the panel's page says that a form may or may not have gone through.
    answer: dict[str, Any] = {"status": 401} if is_locked else {}
    answer["message"] = _LOCKED if is_locked and not was_tried else str(error)
    if params.get("opens"):
        page = Template((Path(__file__).parent / "notice.html").read_text(encoding="utf-8"))
        answer["page"] = page.substitute(
            message=html.escape(answer["message"]),
            path=html.escape(str(params.get("path", ""))),
            field="required autofocus" if is_locked else "hidden",
            button="Unlock" if is_locked else "Try again",
        )
    return answer
