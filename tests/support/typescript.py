"""MCP's official TypeScript client, started from a settings file."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from support import AGENT_DEVICE, MCP_SDK, need


@contextmanager
def typescript_client(settings_file, generation=1, cwd=None):
    node = AGENT_DEVICE / "bin" / "node"
    need(node.exists() and MCP_SDK.is_dir(), "MCP's TypeScript client is not installed; .ci/run installs it")
    command = [node, Path(__file__).with_name("typescript_client.mjs"), MCP_SDK, str(generation), settings_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", cwd=cwd) as process:
        answers = []

        def call(name, /, **arguments):
            print(json.dumps([name, arguments]), file=process.stdin, flush=True)
            answers.append(answer := json.loads(process.stdout.readline()))
            return SimpleNamespace(text=answer["content"][0]["text"], facts=answer["_meta"]["phonewright/result"])

        yield SimpleNamespace(tools=json.loads(process.stdout.readline())["tools"], call=call, answers=answers)
    assert process.returncode == 0
