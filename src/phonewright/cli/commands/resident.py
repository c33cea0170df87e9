"""Commands for the resident path: the two helper apps that read an Android phone faster and type any language."""

from pathlib import Path
from typing import Annotated

from typer import Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group
from phonewright.cli.output import progress
from phonewright.devices.android.resident import helpers, release, switch
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.discovery import open_device
from phonewright.errors import PhonewrightError, Refused, Unsupported, UsageError

app = Group("resident")

Files = Annotated[
    list[Path] | None,
    Option("--from", metavar="FILE", help="Fetch nothing: use the npm package's tarball, or each of its two APKs."),
]

_WARNING = (
    f"This installs two small apps from the npm package {helpers.RELEASE} (MIT) on the phone: one reads the screen,\n"
    "and one is a keyboard that is selected only while text is typed. They run only when called, and open no port.\n"
    "`phonewright resident off` removes them."
)


@app.default()
@app.command()
def status(call: Call) -> None:
    """List the phones that use the faster, resident path."""
    store = call.home.store
    serials = switch.phones_on(store)
    said = f"It is on for {', '.join(serials)}." if serials else "It is off. `phonewright resident on` turns it on."
    if old := store.old_resident_phones.all():
        said += f"\n{switch.OLD_PATH_GONE}; it was on for {', '.join(old)}. {switch.OLD_PATH_REMEDY}"
    call.output.show({"devices": serials}, said)


@app.command(DEVICE)
def on(
    call: Call, files: Files = None, yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False
) -> None:
    """Owner: install two helper apps on an Android phone, to read it faster and type any language."""
    store = call.owner.home.store
    device = call.open_device()
    call.owner.check_reaches(device.serial)
    if not isinstance(device, ResidentDevice):
        raise Unsupported(f"The resident path is only for Android phones, and {device.serial} is not one.")
    given = release.read(files) if files else None
    progress(_WARNING)
    if not (yes or prompts.at_terminal()):
        raise UsageError("There is no terminal to ask at.", "If you accept that, run it again with --yes.")
    if not (yes or prompts.agrees(f"Install them on {device.serial}? [y]es or [n]o:")):
        raise Refused("Nothing was changed.")
    if given is None:
        progress(f"Fetching {helpers.RELEASE} with npm ...")
    apks = given or release.fetch()
    progress("Installing. If the phone asks, allow it.")
    refusals = switch.turn_on(store, device.shell, apks)
    if refusal := refusals.get(helpers.SNAPSHOT):
        rest = "" if helpers.KEYBOARD in refusals else ", and the keyboard helper types"
        raise Unsupported(f"{refusal.message} The stock dump goes on reading the screen{rest}.", refusal.remedy)
    said = f"The resident path is on for {device.serial}."
    if refusal := refusals.get(helpers.KEYBOARD):
        said += f"\n{refusal.message} Only ADB Keyboard can then type more than ASCII. {refusal.remedy}"
    call.output.done(said, device=device.serial, warning=_WARNING.replace("\n", " "))


@app.command(DEVICE)
def off(call: Call) -> None:
    """Owner: go back to the stock path, on one phone or on all, and remove the helper apps."""
    store = call.owner.home.store
    on_now = sorted({*switch.phones_on(store), *store.old_resident_phones.all()})
    # A default phone from the environment must not leave it on for the others.
    named = call.options.get("device")
    if named and on_now and not store.names_of(named) & {*on_now} and not _is_attached(call, named):
        raise UsageError(f"It is not on for {named}.", f"It is on for {', '.join(on_now)}.")
    serials = [named] if named else on_now
    for serial in serials:
        # It is off even if the phone then cannot be reached to be tidied.
        switch.forget(store, serial)
        try:
            if isinstance(device := open_device(call.settings, serial), ResidentDevice):
                switch.uninstall(device.shell)
        except PhonewrightError as error:
            progress(f"{error.message} To remove the apps later, run `phonewright resident off --device {serial}`.")
    call.output.done(f"The resident path is off for {', '.join(serials) or 'every phone'}.", devices=serials)


def _is_attached(call: Call, serial: str) -> bool:
    try:
        open_device(call.settings, serial)
    except PhonewrightError:
        return False
    return True
