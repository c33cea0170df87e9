"""Where each client keeps its user's MCP servers and skills, and how it wants a server described."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from phonewright.server.clients.json_text import JsonText
from phonewright.server.clients.toml_text import TomlText


class Format(Protocol):
    """Edits a file's text, and leaves the rest of it as it is. A `path` is the keys that lead to a value."""

    def parse(self, text: str) -> dict[str, Any]:
        """Raises `ValueError` for what the client could not read either."""

    def put(self, text: str, path: tuple[str, ...], value: Any) -> str: ...

    def drop(self, text: str, path: tuple[str, ...]) -> str: ...


@dataclass(frozen=True)
class Client:
    """One coding agent."""

    title: str
    settings_file: Callable[[], Path]
    skills_folder: Callable[[], Path]
    format: Format
    #: The key under which its servers are.
    section: str = "mcpServers"
    #: Whether an entry says "stdio" or "http".
    names_type: bool = True
    headers_key: str = "headers"
    #: What a new entry starts with, and the user may change.
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def entry(self, server: Mapping[str, Any]) -> dict[str, Any]:
        kind = {"type": "http" if "url" in server else "stdio"} if self.names_type else {}
        return kind | {self.headers_key if key == "headers" else key: value for key, value in server.items()}


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _claude_folder() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def _claude_file() -> Path:
    # Where its older file is still there, Claude Code reads only that.
    older = _claude_folder() / ".config.json"
    if older.is_file() and older.stat().st_size:
        return older
    return _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def _gemini_home() -> Path:
    return _folder("GEMINI_CLI_HOME", Path.home())


def _vscode_file() -> Path:
    if portable := os.environ.get("VSCODE_PORTABLE"):
        return Path(portable, "user-data", "User", "mcp.json")
    return _folder("VSCODE_APPDATA", _application_data()) / "Code" / "User" / "mcp.json"


def _application_data() -> Path:
    if sys.platform == "win32":
        return _folder("APPDATA", Path.home() / "AppData" / "Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


CLIENTS = {
    "claude": Client(
        "Claude Code",
        _claude_file,
        lambda: _claude_folder() / "skills",
        JsonText(takes_comments=False, takes_trailing_commas=False),
    ),
    "cursor": Client(
        "Cursor",
        lambda: Path.home() / ".cursor" / "mcp.json",
        lambda: Path.home() / ".cursor" / "skills",
        JsonText(),
        names_type=False,
    ),
    "codex": Client(
        "Codex",
        lambda: _folder("CODEX_HOME", Path.home() / ".codex") / "config.toml",
        lambda: Path.home() / ".agents" / "skills",
        TomlText(),
        section="mcp_servers",
        names_type=False,
        headers_key="http_headers",
        # The first start compiles every module, which can outlast Codex's own limit.
        defaults={"startup_timeout_sec": 60},
    ),
    "gemini": Client(
        "Gemini CLI",
        lambda: _gemini_home() / ".gemini" / "settings.json",
        # It reads Codex's folder as well as its own, and warns of a skill that is in both.
        lambda: _gemini_home() / ".agents" / "skills",
        JsonText(takes_trailing_commas=False),
    ),
    "vscode": Client(
        "VS Code", _vscode_file, lambda: Path.home() / ".copilot" / "skills", JsonText(), section="servers"
    ),
}
