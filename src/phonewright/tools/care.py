"""Device care."""

import json
from typing import Any

from phonewright.care import report
from phonewright.care.data_policy import BackgroundData
from phonewright.care.doctor import Doctor
from phonewright.care.force_stop import ForceStop
from phonewright.care.scan import Scan
from phonewright.care.trim import TrimCaches
from phonewright.gate import Action, Result
from phonewright.tools.tool import Tool, ToolContext

_MOST_APPS_SHOWN = 25
_ASKS = "Each call waits for the owner."


def _perform(context: ToolContext, action: Action) -> Result:
    with context.gate() as gate:
        result = gate.perform(action.model_copy(update={"idempotency_key": context.key}))
    if result.status == "done" and isinstance(action, Scan):
        result.message += "\n" + report.scan_text(result.value, _as_call, most_apps=_MOST_APPS_SHOWN, bars=False)
    elif result.status == "done" and isinstance(action, Doctor):
        result.message += "\n" + report.findings_text(result.value["findings"])
    return result


def _as_call(advice: dict[str, Any]) -> str:
    return f"{advice['tool']} {json.dumps(advice['arguments'])}"


def _tool(kind: type[Action], description: str, /, **hints: str) -> Tool:
    verb = kind.model_fields["action"].default
    return Tool(verb, "care", description, kind, _perform, kind.writes, not kind.writes, hints)


TOOLS = [
    _tool(Doctor, "Check adb, the phone, its Android version, and whether it can trim caches."),
    _tool(
        Scan,
        "Storage, battery, and third-party apps by network use, with recommendations. Start here. It changes nothing. "
        "What is unavailable is not zero.",
        days="Of traffic, up to 90",
    ),
    _tool(ForceStop, f"Stop one third-party app. Its data is kept. {_ASKS}"),
    _tool(BackgroundData, f"Keep one third-party app off metered data in the background, or undo that. {_ASKS}"),
    _tool(
        TrimCaches,
        f"Have Android delete apps' caches until some space is free. No app's data is removed. {_ASKS}",
        free="The free space to reach, such as 12G, and not an amount to delete",
    ),
]
