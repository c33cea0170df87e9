"""One `phonewright mcp` for each conversation, so that refs, narrowings and the hold on a phone are its own."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import host
from .program import PluginError
from .rpc_process import RpcProcess

_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "hermes", "version": "1"}}
_RELEASE_SECONDS = 5
_SWITCH = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(
    ["false", "no", "off", "0", "none", ""], False
)


@dataclass
class Reply:
    """A tool's result."""

    text: str
    facts: dict[str, Any]
    #: As data URLs.
    images: list[str]


class Session:
    """One conversation's MCP server, restricted by the plugin's settings."""

    def __init__(self, ask_unless: list[str] | None) -> None:
        # The emulator's tools read and write in the working folder, and Hermes's own may hold its keys and its code.
        self.process = RpcProcess("mcp", folder=host.data_folder("files"))
        self.ask_unless = ask_unless
        self.may_hold_phone = False
        try:
            self.process.ask("initialize", _HELLO, host.is_interrupted)
            self.process.tell("notifications/initialized")
            if ask_unless is not None:
                self._narrow(ask_unless)
        except PluginError:
            self.process.close()
            raise

    def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        self.may_hold_phone = True
        said = self.process.ask("tools/call", {"name": tool, "arguments": arguments}, host.is_interrupted)
        parts = said["content"]
        return Reply(
            "\n".join(each["text"] for each in parts if each["type"] == "text"),
            said["_meta"]["phonewright/result"],
            [f"data:{each['mimeType']};base64,{each['data']}" for each in parts if each["type"] == "image"],
        )

    def release(self) -> None:
        if self.may_hold_phone and self.process.is_open:
            deadline = time.monotonic() + _RELEASE_SECONDS
            try:
                self.process.ask("tools/call", {"name": "phone_release"}, lambda: time.monotonic() > deadline)
            except PluginError:
                # An interrupted call may be holding it up. The phone is free once the program has ended.
                self.process.close()
        self.may_hold_phone = False

    def _narrow(self, ask_unless: list[str]) -> None:
        if (facts := self.call("phone_narrow", {"ask_unless": ask_unless}).facts)["status"] != "done":
            said = re.sub(r"^narrow: ask_unless[.\d]*", "The plugin's setting allowed_apps", facts["message"])
            raise PluginError(said, "settings")


class Sessions:
    """The open session of each conversation, started on first use."""

    def __init__(self, setting: Callable[[str], Any]) -> None:
        self._setting = setting
        self._lock = threading.Lock()
        self._open: dict[str, Session] = {}

    def of(self, conversation: str) -> Session:
        ask_unless = self._ask_unless()
        with self._lock:
            if (session := self._open.get(conversation)) and session.ask_unless != ask_unless:
                session.release()
                session.process.close()
            self._open = {name: each for name, each in self._open.items() if each.process.is_open}
            if conversation not in self._open:
                self._open[conversation] = Session(ask_unless)
            return self._open[conversation]

    def release(self, **about: Any) -> None:
        """Free the phone at the end of a turn, so that a quiet chat keeps nobody else off it."""
        if session := self._open.get(conversation_of(about)):
            session.release()

    def close(self, **about: Any) -> None:
        if session := self._open.get(conversation_of(about)):
            session.process.close()

    def _ask_unless(self) -> list[str] | None:
        asks = self._setting("ask_before_apps")
        allowed = self._setting("allowed_apps") or []
        if (is_on := _SWITCH.get(str(asks).strip().lower())) is None:
            raise PluginError(
                f"The plugin's setting ask_before_apps is {asks!r}. It must be true or false.", "settings"
            )
        listed = " ".join(map(str, allowed)) if isinstance(allowed, list) else str(allowed)
        return re.findall(r"""[^\s,;"'\[\]]+""", listed) if is_on else None


def conversation_of(about: dict[str, Any]) -> str:
    """A conversation's id. The task's is preferred, since Hermes's session id changes on compression."""
    return str(about.get("task_id") or about.get("session_id") or "")
