"""`resident ...`"""

from typing import Annotated

import typer

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, command, group
from phonewright.cli.output import progress
from phonewright.errors import PhonewrightError, Refused, Unsupported, UsageError

app = group(name="resident")

_WARNING = (
    "While an agent uses the phone, uiautomator2's server listens on its port {} with no authentication.\n"
    "Any app on the phone, and anyone on its network, can then read the screen, tap, and run shell commands,\n"
    "with no policy and no approval. Use it on a network that you trust, and not on a phone with your bank's app."
)


@command(app, default=True)
def show(call: Call) -> None:
    """List the phones that use the faster, resident path."""

    serials = list(call.home.store.resident_phones.all())
    said = f"It is on for {', '.join(serials)}." if serials else "It is off. `phonewright resident on` turns it on."
    call.output.show({"devices": serials}, said)


@command(app, DEVICE)
def on(call: Call, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Owner: make an Android phone faster, with a server on it whose port has no authentication."""
    from phonewright.devices.android.resident import rpc, server
    from phonewright.devices.android.resident.device import ResidentDevice
    from phonewright.devices.discovery import open_device

    owner = call.owner
    device = open_device(call.settings, call.device)
    if not isinstance(device, ResidentDevice):
        raise Unsupported(f"The resident path is only for Android phones, and {device.serial} is not one.")
    server.local_jar()
    warning = _WARNING.format(rpc.PORT)
    progress(warning)
    if not (yes or prompts.at_terminal()):
        raise UsageError("There is no terminal to ask at.", "If you accept that, run it again with --yes.")
    if not (yes or prompts.agrees(f"Turn it on for {device.serial}? [y]es or [n]o:")):
        raise Refused("Nothing was changed.")
    owner.home.store.resident_phones.set(device.serial, True)
    said = f"The resident path is on for {device.serial}. Its server runs only while the phone is in use."
    call.output.done(said, device=device.serial, warning=warning.replace("\n", " "))


@command(app, DEVICE)
def off(call: Call) -> None:
    """Owner: go back to the stock path, on one phone or on all, and take the server off."""

    from phonewright.devices.android.resident.device import ResidentDevice
    from phonewright.devices.discovery import open_device

    owner = call.owner
    on_now = list(call.home.store.resident_phones.all())
    # A default phone from the environment must not leave it on for the others.
    named = call.options.get("device")
    if named and named not in on_now and on_now:
        raise UsageError(f"It is not on for {named}.", f"It is on for {', '.join(on_now)}.")
    serials = [named] if named in on_now else on_now
    for serial in serials:
        # It is off even if the phone then cannot be reached to be tidied.
        owner.home.store.resident_phones.set(serial, None)
        try:
            if isinstance(device := open_device(call.settings, serial), ResidentDevice):
                device.uninstall()
        except PhonewrightError as error:
            progress(f"{error.message} A server that is left on it is ended when it is next read.")
    call.output.done(f"The resident path is off for {', '.join(serials) or 'every phone'}.", devices=serials)
