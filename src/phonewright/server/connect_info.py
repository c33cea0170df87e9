"""What to paste into each kind of client."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from phonewright.server.clients.table import CLIENTS

KINDS = (*CLIENTS, "hermes", "hosted")
#: A client starts it in a project's folder, and without -P that project's modules would be imported in place of ours.
PROGRAM = (sys.executable, "-P", "-m", "phonewright")
#: The variables that a client must pass on to `phonewright mcp`.
VARIABLES = (
    "PHONEWRIGHT_HOME ANDROID_SERIAL ANDROID_ADB_SERVER_HOST ANDROID_ADB_SERVER_PORT PHONEWRIGHT_ADB "
    "PHONEWRIGHT_WDA_URL PHONEWRIGHT_XCRUN PHONEWRIGHT_HDC OHOS_HDC_SERVER_PORT"
).split()


def variables(home: Path, device: str | None) -> dict[str, str]:
    given = dict(os.environ) | {"PHONEWRIGHT_HOME": str(home), "ANDROID_SERIAL": device or ""}
    return {name: given[name] for name in VARIABLES if given.get(name)}


def command_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def connections(url: str, token: str, environment: Mapping[str, str]) -> dict[str, Any]:
    """The program is named in full, and its settings are spelt out, since clients pass on neither PATH nor these."""
    return {
        "stdio": {"command": PROGRAM[0], "args": [*PROGRAM[1:], "mcp"], "env": dict(environment)},
        "http": {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {token}"}},
        "rest": {"url": f"{url}/v1/", "guide": f"{url}/agent.md", "openapi": f"{url}/openapi.json", "token": token},
    }


def instructions(client: str, ways: dict[str, Any], *, over_http: bool) -> str:
    server = ways["http" if over_http else "stdio"]
    rest = ways["rest"]
    match client:
        case "claude":
            return f"# Claude Code: run this\nclaude mcp add {command_line(_claude_arguments(server))}"
        case _ if known := CLIENTS.get(client):
            entry = known.format.put("", (known.section, "phone"), known.entry(server) | dict(known.defaults))
            return f"# {known.title}: add to {known.settings_file()}\n{entry.rstrip()}"
        case "hermes":
            # JSON is YAML.
            lines = [f"    {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in server.items()]
            return "\n".join(["# Hermes: add to ~/.hermes/config.yaml", "mcp_servers:", "  phone:", *lines])
    return (
        f"# A hosted agent: add {ways['http']['url']} as an MCP server with this bearer token, or tell it:\n"
        f"Read {rest['guide']} to learn how to use my phone. TOKEN={rest['token']}"
    )


def _claude_arguments(server: dict[str, Any]) -> list[str]:
    if "url" in server:
        header = f"Authorization: {server['headers']['Authorization']}"
        return ["--transport", "http", "phone", server["url"], "--header", header]
    settings = [word for name, value in server["env"].items() for word in ("--env", f"{name}={value}")]
    return ["phone", *settings, "--", server["command"], *server["args"]]
