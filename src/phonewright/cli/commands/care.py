"""`care ...`"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from phonewright.cli.call import GATE, Call, command, group
from phonewright.errors import DeviceUnavailable

if TYPE_CHECKING:
    from phonewright.gate import Action, Result

app = group("Look after a phone: its storage, its battery, and its apps' use of the network.", name="care")

Package = Annotated[str, typer.Argument(help="A third-party app's package, as `care scan` lists it.")]
_APPS_SHOWN = 20


def _perform(call: Call, kind: "type[Action]", **given: Any) -> "Result":
    from phonewright.actions.android import build

    action = build(kind, **given, idempotency_key=call.options.get("idempotency_key"))
    with call.gate() as gate:
        return gate.perform(action)


@command(app, GATE)
def doctor(call: Call) -> int:
    """Check adb, the phone, its Android version, and whether it can trim caches."""
    from dataclasses import asdict

    from phonewright.care.doctor import Doctor
    from phonewright.care.report import findings_text
    from phonewright.devices.protocol import Finding
    from phonewright.gate import Result

    try:
        result = _perform(call, Doctor)
    except DeviceUnavailable as error:
        result = Result.of_error("care_doctor", error)
        subject = "adb" if "adb" in error.message else "phone"
        result.value = {"findings": [asdict(Finding("problem", subject, error.message, error.remedy))]}
    if call.output.as_json or not result.value:
        return call.output.result(result)
    call.output.show(None, findings_text(result.value["findings"]))
    return result.exit_code


@command(app, GATE)
def scan(
    call: Call,
    days: Annotated[
        int | None, typer.Option(metavar="N", help="Count this many days of traffic; 30 by default.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help=f"List every app, not the first {_APPS_SHOWN}.")] = False,
) -> int:
    """Show storage, battery, and third-party apps by network use, with recommendations. It changes nothing."""
    import shlex

    from phonewright.care.report import scan_text
    from phonewright.care.scan import Scan

    def as_command(advice: dict[str, Any]) -> str:
        verb = advice["tool"].removeprefix("care_").replace("_", "-")
        device = ["--device", call.options["device"]] if "device" in call.options else []
        return shlex.join(["phonewright", *device, "care", verb, *advice["arguments"].values()])

    result = _perform(call, Scan, days=days)
    if result.status == "done" and not call.output.as_json:
        result.message = scan_text(result.value, as_command, most_apps=None if everything else _APPS_SHOWN, bars=True)
    return call.output.result(result)


@command(app, GATE)
def force_stop(call: Call, package: Package) -> int:
    """Stop one third-party app, with the owner's approval. Its data is kept."""
    from phonewright.care.force_stop import ForceStop

    return call.output.result(_perform(call, ForceStop, package=package))


@command(app, GATE)
def background_data(
    call: Call,
    package: Package,
    change: Annotated[Literal["restrict", "restore"], typer.Argument(case_sensitive=False)],
) -> int:
    """Keep an app off metered data in the background, or undo that, with the owner's approval."""
    from phonewright.care.data_policy import BackgroundData

    return call.output.result(_perform(call, BackgroundData, package=package, change=change))


@command(app, GATE)
def trim_caches(
    call: Call, free: Annotated[str, typer.Argument(help="The free space to reach, such as 12G or 500M.")]
) -> int:
    """Have Android delete caches until this much is free, with the owner's approval."""
    from phonewright.care.trim import TrimCaches

    return call.output.result(_perform(call, TrimCaches, free=free))
