"""Commands that check and tidy a phone's storage, battery and use of the network."""

import shlex
from dataclasses import asdict
from typing import Annotated, Any, Literal

from typer import Argument, Option

from phonewright.actions.android import build
from phonewright.care.changes import BackgroundData, ForceStop, TrimCaches
from phonewright.care.report import findings_text, scan_text
from phonewright.care.scan import Doctor, Scan
from phonewright.cli.call import GATE, Call, Group
from phonewright.devices.android.backend import adb_server
from phonewright.devices.backends import backend_names, tidy
from phonewright.devices.protocol import Finding
from phonewright.errors import DeviceUnavailable
from phonewright.gate import Action, Result

app = Group("care", "Look after a phone: its storage, its battery, and its apps' use of the network.")

Package = Annotated[str, Argument(help="A third-party app's package, as `care scan` lists it.")]
_APPS_SHOWN = 20


def _perform(call: Call, kind: type[Action], **given: Any) -> Result:
    action = build(kind, **given, idempotency_key=call.key)
    with call.gate() as gate:
        return gate.perform(action)


def _adb_is_missing(call: Call) -> bool:
    """Whether the phone is one that adb would reach, and adb does not answer."""
    if tidy(call.device or "").partition(":")[0] in backend_names():
        return False
    try:
        adb_server(call.settings, call.device).query("host:version")
    except DeviceUnavailable:
        return True
    return False


@app.command(GATE)
def doctor(call: Call) -> int:
    """Check adb, the phone, its Android version, and whether it can trim caches."""
    try:
        result = _perform(call, Doctor)
    except DeviceUnavailable as error:
        result = Result.of_error("care_doctor", error)
        subject = "adb" if _adb_is_missing(call) else "phone"
        result.value = {"findings": [asdict(Finding("problem", subject, error.message, error.remedy))]}
    if call.output.as_json or not result.value:
        return call.output.result(result)
    call.output.text(findings_text(result.value["findings"]))
    return result.exit_code


@app.command(GATE)
def scan(
    call: Call,
    days: Annotated[int | None, Option(metavar="N", help="Count this many days of traffic; 30 by default.")] = None,
    everything: Annotated[bool, Option("--all", help=f"List every app, not the first {_APPS_SHOWN}.")] = False,
) -> int:
    """Show storage, battery, and apps' sizes and network use, with recommendations. It changes nothing."""

    def as_command(advice: dict[str, Any]) -> str:
        verb = advice["tool"].removeprefix("care_").replace("_", "-")
        device = ["--device", call.options["device"]] if "device" in call.options else []
        return shlex.join(["phonewright", *device, "care", verb, *advice["arguments"].values()])

    result = _perform(call, Scan, days=days)
    if result.status == "done" and not call.output.as_json:
        result.message = scan_text(result.value, as_command, most_apps=None if everything else _APPS_SHOWN, bars=True)
    return call.output.result(result)


@app.command(GATE)
def force_stop(call: Call, package: Package) -> Result:
    """Stop one third-party app, with the owner's approval. Its data is kept."""
    return _perform(call, ForceStop, package=package)


@app.command(GATE)
def background_data(
    call: Call, package: Package, change: Annotated[Literal["restrict", "restore"], Argument(case_sensitive=False)]
) -> Result:
    """Keep an app off metered data in the background, or undo that, with the owner's approval."""
    return _perform(call, BackgroundData, package=package, change=change)


@app.command(GATE)
def trim_caches(
    call: Call, free: Annotated[str, Argument(help="The free space to reach, such as 12G or 500M.")]
) -> Result:
    """Have Android delete caches until this much is free, with the owner's approval."""
    return _perform(call, TrimCaches, free=free)
