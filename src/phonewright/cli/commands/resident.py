"""`resident ...`"""

from typing import Annotated

import typer

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, command, group
from phonewright.cli.output import progress
from phonewright.errors import PhonewrightError, Refused, UsageError

app = group(name="resident")


@command(app, default=True)
def show(call: Call) -> None:
    """List the phones that use the faster, resident path."""
    from phonewright.gate.residence import phones_with_it

    serials = phones_with_it(call.home.store)
    said = f"It is on for {', '.join(serials)}." if serials else "It is off. `phonewright resident on` turns it on."
    call.output.show({"devices": serials}, said)


@command(app, DEVICE)
def on(call: Call, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Owner: make an Android phone faster, with a server on it whose port has no authentication."""
    from phonewright.devices.discovery import open_device
    from phonewright.gate import residence

    owner, device = call.owner, residence.checked(open_device(call.settings, call.device))
    progress(residence.WARNING)
    if not (yes or prompts.at_terminal()):
        raise UsageError("There is no terminal to ask at.", "If you accept that, run it again with --yes.")
    if not (yes or prompts.agrees(f"Turn it on for {device.serial}? [y]es or [n]o:")):
        raise Refused("Nothing was changed.")
    residence.turn_on(owner, device)
    said = f"The resident path is on for {device.serial}. Its server runs only while the phone is in use."
    call.output.done(said, device=device.serial, warning=residence.WARNING.replace("\n", " "))


@command(app, DEVICE)
def off(call: Call) -> None:
    """Owner: go back to the stock path, on one phone or on all, and take the server off."""
    from functools import partial

    from phonewright.devices.discovery import open_device
    from phonewright.gate import residence

    owner, on_now = call.owner, residence.phones_with_it(call.home.store)
    # A default phone from the environment must not leave it on for the others.
    named = call.options.get("device")
    if named and named not in on_now and on_now:
        raise UsageError(f"It is not on for {named}.", f"It is on for {', '.join(on_now)}.")
    serials = [named] if named in on_now else on_now
    for serial in serials:
        try:
            residence.turn_off(owner, serial, partial(open_device, call.settings, serial))
        except PhonewrightError as error:
            progress(f"{error.message} A server that is left on it is ended when it is next read.")
    call.output.done(f"The resident path is off for {', '.join(serials) or 'every phone'}.", devices=serials)
