"""What to paste into each kind of client."""

import json
import shlex
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

CLIENTS = ("claude", "cursor", "hermes", "hosted")


def connections(url: str, token: str, environment: Mapping[str, str]) -> dict[str, Any]:
    """The program is named in full, and its settings are spelt out, since clients pass on neither PATH nor these."""
    return {
        "stdio": {"command": sys.executable, "args": ["-m", "phonewright", "mcp"], "env": dict(environment)},
        "http": {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {token}"}},
        "rest": {"url": f"{url}/v1/", "guide": f"{url}/agent.md", "openapi": f"{url}/openapi.json", "token": token},
    }


def instructions(client: str, ways: dict[str, Any], *, over_http: bool) -> str:
    server = ways["http" if over_http else "stdio"]
    rest = ways["rest"]
    match client:
        case "claude":
            join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
            return f"# Claude Code: run this\nclaude mcp add {join(_claude_arguments(server))}"
        case "cursor":
            return f"# Cursor: add to ~/.cursor/mcp.json\n{json.dumps({'mcpServers': {'phone': server}}, indent=2)}"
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
