"""What tests share: stand-ins, fixtures, and short ways to drive the program and to ask the phone."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED_DATA = Path(os.environ.get("PHONEWRIGHT_TEST_DATA") or ROOT.parent / "shared" / "data")
#: Node 22 and agent-device's npm package, as .ci/run fetches them.
AGENT_DEVICE = Path(os.environ.get("PHONEWRIGHT_TEST_AGENT_DEVICE") or ROOT / ".venv" / "agent-device")
#: MCP's TypeScript clients, which run on that Node.
MCP_SDK = ROOT / ".venv" / "mcp-sdk"
#: Short waits. Tests also change the phone behind a session's back, faster than any owner could, so no read is reused.
QUICK = {f"PHONEWRIGHT_{name}_TIMEOUT": "0.3" for name in ("SETTLE", "FIND", "BUSY")}
QUICK |= {"PHONEWRIGHT_REUSE_READ_SECONDS": "0", "PHONEWRIGHT_OCR": "false"}


def need(present, reason):
    """Skip for want of a prerequisite, except in CI, where it must be there."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
