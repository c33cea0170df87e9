"""Commands for what the owner allows: the policy file, apps, and the faster but less safe resident path."""

import json
from importlib.resources import files
from typing import Annotated, Literal

from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group
from phonewright.cli.output import progress
from phonewright.devices.android.resident import rpc, server
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.discovery import installed_packages, open_device
from phonewright.errors import DeviceUnavailable, PhonewrightError, Refused, Unsupported, UsageError
from phonewright.gate import owner_setup
from phonewright.policy.file import policy_path

app = Group("policy")
apps = Group("apps")
resident = Group("resident")

Package = Annotated[str, Argument(metavar="PACKAGE")]
_ACCESS = {"allowed": "allowed", "blocked": "blocked", "excluded": "not in only_apps", "unasked": "asks first"}

_WARNING = (
    "While an agent uses the phone, uiautomator2's server listens on its port {} with no authentication.\n"
    "Any app on the phone, and anyone on its network, can then read the screen, tap, and run shell commands,\n"
    "with no policy and no approval. Use it on a network that you trust, and not on a phone with your bank's app."
)


@app.default()
def show(call: Call) -> None:
    """Check the owner's policy file, and show what is in force."""
    path = policy_path(call.settings.home)
    in_force = call.home.policy(call.device or "")
    policy = in_force.model_dump(mode="json")
    warnings = owner_setup.unknown_packages(call.home, lambda: installed_packages(call.settings))
    risk = {f"risk.{name}": phrases for name, phrases in policy["risk"].items() if phrases}
    values = {name: value for name, value in policy.items() if name != "risk" and value is not None} | risk
    source = f"# {path}"
    if not path.exists():
        source += " does not exist, so these are the defaults. `phonewright policy init` writes it."
    lines = [source, *(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())]
    if also := [app for app in in_force.blocked if app not in in_force.blocked_apps]:
        lines.append(f"# Also blocked, until allowed by name: {', '.join(also)}")
    lines += [f"# warning: {each}" for each in warnings]
    policy["blocked_apps"] = in_force.blocked
    call.output.show({"path": str(path), "policy": policy, "warnings": warnings}, "\n".join(lines))


@app.command()
def init(
    call: Call,
    preset: Annotated[
        Literal["care"] | None, Option(case_sensitive=False, help="Allow device care, and nothing else.")
    ] = None,
) -> None:
    """Owner: write a policy file that explains each setting."""
    path = policy_path(call.owner.home.settings.home)
    if path.exists():
        edit = f'Add the line preset = "{preset}" at its top' if preset else "Edit it"
        raise UsageError(f"{path} exists already.", f"{edit}, or move it away first.")
    template = (files("phonewright.policy") / "policy_template.toml").read_bytes()
    path.write_bytes(template.replace(b"# preset = ", b"preset = ") if preset else template)
    call.output.done(f"Wrote {path}. An edit holds from the next action.", path=str(path))


@app.command()
def refill(call: Call) -> None:
    """Owner: start the budgets of actions and minutes afresh."""
    call.granting_owner.refill_budgets()
    call.output.done("The budgets are full again.")


@apps.default(DEVICE)
@apps.command(DEVICE, name="list")
def list_apps(call: Call) -> None:
    """List the apps on a phone, and what the owner allows for each."""
    serial = ""
    try:
        device = call.open_device()
        serial = device.serial
        installed = device.apps(named=True)
    except DeviceUnavailable as error:
        if call.device:
            raise
        installed = []
        progress(f"{error.message} Only the apps that the owner has allowed are listed.")
    listed = owner_setup.app_listing(call.home, serial, installed)
    rows = [
        (a["package"], a["name"], _ACCESS[str(a["access"])] + (", blind taps" if a["blind_taps"] else ""))
        for a in listed
    ]
    call.output.table(listed, ("PACKAGE", "NAME", "ACCESS"), rows, "None.")


@apps.command()
def allow(
    call: Call,
    package: Package,
    blind_taps: Annotated[bool, "Also taps where the app has no tree, as in a game."] = False,
) -> None:
    """Owner: let agents use an app without asking."""
    call.output.done(owner_setup.allow_app(call.granting_owner, package, blind_taps=blind_taps))


@apps.command()
def revoke(call: Call, package: Package) -> None:
    """Owner: take that back."""
    call.output.done(owner_setup.revoke_app(call.owner, package))


@resident.default()
def show_resident(call: Call) -> None:
    """List the phones that use the faster, resident path."""
    serials = list(call.home.store.resident_phones.all())
    said = f"It is on for {', '.join(serials)}." if serials else "It is off. `phonewright resident on` turns it on."
    call.output.show({"devices": serials}, said)


@resident.command(DEVICE)
def on(call: Call, yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Owner: make an Android phone faster, with a server on it whose port has no authentication."""
    owner = call.owner
    device = call.open_device()
    owner.check_reaches(device.serial)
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


@resident.command(DEVICE)
def off(call: Call) -> None:
    """Owner: go back to the stock path, on one phone or on all, and take the server off."""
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
