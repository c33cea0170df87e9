"""Commands that run the simulated phone, look inside it, and change it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from phonewright.cli.call import DEVICE, Call, Group
from phonewright.devices import simulated
from phonewright.devices.android.backend import list_devices
from phonewright.devices.backends import tidy
from phonewright.devices.simulated import ensure_server, running_server, stop_server
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.sim.core.faults import FAULTS
from phonewright.sim.core.state import Build
from phonewright.sim.remote import Remote, SimError

app = Group("sim")

Changes = Annotated[list[str] | None, Argument(metavar="KEY=VALUE", help="Such as shop_version=2 or latency=stock.")]


@app.default()
def serve(
    call: Call,
    port: Annotated[int, Option(min=0, max=65535, help="For adb clients; any free one by default.")] = 0,
    device_port: Annotated[int, Option(min=0, max=65000, help="For `adb connect`; any free one by default.")] = 0,
    phones: Annotated[int, Option(min=1, max=256)] = 1,
    playback: Annotated[Path | None, Option(metavar="FOLDER", help="Play back captured screens.")] = None,
    changes: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="As for `sim set`.")] = None,
) -> None:
    """Run the simulated phone until Ctrl+C. `--device sim` starts one by itself, which the commands below steer."""
    # The simulator itself is slow to import, and the other commands only talk to it.
    from phonewright.sim import process
    from phonewright.sim.control import changed_build

    if simulated.running_server(call.settings):
        raise UsageError("A simulator is running for this home folder already.", "End it with `phonewright sim stop`.")

    def on_ready(address: dict[str, Any]) -> None:
        lines = [
            "The simulated phone is running. Reach it in any of these ways:",
            "  phonewright --device sim observe",
            f"  adb -P {address['port']} devices    (or ANDROID_ADB_SERVER_PORT={address['port']})",
            *(f"  adb connect 127.0.0.1:{device}" for device in address["devices"].values()),
            "The same apps run on an iPhone and on a HarmonyOS phone, each with a state of its own:",
            f"  phonewright --device ios:sim observe    (WebDriverAgent is at http://127.0.0.1:{address['wda']})",
            f"  phonewright --device hdc:sim observe    (OHOS_HDC_SERVER_PORT={address['hdc']})",
        ]
        call.output.show(address, "\n".join(lines))

    try:
        build = changed_build(Build(), _pairs([*(changes or ()), *([f"playback={playback}"] if playback else [])]))
        options = process.Options(simulated.address_file(call.home.settings), build, phones, port, device_port)
        with suppress(KeyboardInterrupt):
            process.serve(options, on_ready)
    except (ValueError, KeyError, OSError) as error:
        raise UsageError(f"The simulator cannot start: {error}.") from None


def _pairs(changes: list[str] | None) -> dict[str, str]:
    if bare := [change for change in changes or () if "=" not in change]:
        raise UsageError(f"{bare[0]} has no value.", "Write it as KEY=VALUE; `phonewright sim set` lists them.")
    pairs = {
        key.lower().replace("-", "_"): value for change in changes or () for key, _, value in [change.partition("=")]
    }
    return pairs | ({"playback": str(Path(pairs["playback"]).resolve())} if pairs.get("playback") else {})


@contextmanager
def _remote(call: Call) -> Iterator[Remote]:
    server = ensure_server(call.home.settings)
    serial = tidy(call.options.get("device", ""))
    if serial and serial not in (serials := [*(row.serial for row in list_devices(server)), "ios:sim", "hdc:sim"]):
        raise UsageError(f"The simulator has no phone {serial!r}.", f"It has: {', '.join(serials)}.")
    try:
        yield Remote(server.port, serial)
    except SimError as error:
        raise UsageError(f"The simulator says: {error}.") from None


@app.command(DEVICE)
def state(call: Call) -> None:
    """Show what has happened inside the apps."""
    with _remote(call) as remote:
        call.output.show(facts := remote.state(), json.dumps(facts, indent=2, ensure_ascii=False))


@app.command(DEVICE)
def inputs(call: Call) -> None:
    """List every input that the phone received, and what it landed on."""
    with _remote(call) as remote:
        call.output.show(
            log := remote.inputs(), "\n".join(json.dumps(entry, ensure_ascii=False) for entry in log) or "None."
        )


@app.command(DEVICE)
def next_day(call: Call) -> None:
    """Move on a day, so that the shop has a new reward."""
    with _remote(call) as remote:
        remote.next_day()
    call.output.done("It is the next day.")


@app.command(DEVICE)
def set_(call: Call, changes: Changes = None) -> None:
    """Change what kind of phone it is, keeping its state."""
    with _remote(call) as remote:
        remote.configure(**_pairs(changes))
        build = remote.state()["build"]
    call.output.show(build, "\n".join(f"{key}={value}" for key, value in build.items()))


@app.command(DEVICE)
def reset(call: Call, changes: Changes = None) -> None:
    """Make it a new phone again."""
    with _remote(call) as remote:
        remote.reset(**_pairs(changes))
    call.output.done("The phone is as new.")


@app.command(DEVICE)
def fault(
    call: Call,
    name: Annotated[str | None, Argument(help="With none, they are listed.")] = None,
    value: Annotated[str, Argument()] = "",
    times: Annotated[int | None, Option(min=1, help="Until cleared, by default.")] = None,
    clear: Annotated[bool, "End every fault."] = False,
) -> None:
    """Make something go wrong."""
    if name and clear:
        raise UsageError("--clear ends every fault, so it takes no name.")
    if not (name or clear):
        return call.output.table(FAULTS, ("FAULT", "WHAT HAPPENS"), FAULTS.items(), "")
    with _remote(call) as remote:
        if not name:
            remote.clear_faults()
            return call.output.done("No fault is armed.")
        remote.fault(name, value, times)
    when = f"The next {'time' if times == 1 else f'{times} times'}" if times else "From now on"
    return call.output.done(f"{when}, {FAULTS[name].replace('VALUE', value or 'VALUE')}.")


@app.command(DEVICE)
def sms(call: Call, sender: str, text: str) -> None:
    """Deliver a text message."""
    with _remote(call) as remote:
        remote.sms(sender, text)
    call.output.done("Delivered.")


@app.command()
def stop(call: Call) -> None:
    """End the simulator. Its state goes with it."""
    if running_server(call.settings) is None:
        raise DeviceUnavailable("No simulator is running for this home folder.")
    stop_server(call.settings)
    call.output.done("The simulator has stopped.")
