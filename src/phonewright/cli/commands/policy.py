"""Commands for what the owner allows: the policy file and apps."""

import json
from importlib.resources import files
from typing import Annotated, Literal

from typer import Argument, Option

from phonewright.cli.call import DEVICE, Call, Group
from phonewright.cli.output import progress
from phonewright.devices.discovery import installed_packages
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.gate import owner_setup
from phonewright.policy.file import policy_path

app = Group("policy")
apps = Group("apps")

Package = Annotated[str, Argument(metavar="PACKAGE")]
_ACCESS = {"allowed": "allowed", "blocked": "blocked", "excluded": "not in only_apps", "unasked": "asks first"}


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
