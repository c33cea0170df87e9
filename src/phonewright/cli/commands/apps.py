"""`apps ...`"""

from typing import Annotated

import typer

from phonewright.cli.call import DEVICE, Call, command, group
from phonewright.cli.output import progress
from phonewright.errors import DeviceUnavailable

app = group(name="apps")

Package = Annotated[str, typer.Argument(metavar="PACKAGE")]
_ACCESS = {"allowed": "allowed", "blocked": "blocked", "excluded": "not in only_apps", "unasked": "asks first"}


@command(app, DEVICE, default=True)
@command(app, DEVICE)
def list_(call: Call) -> None:
    """List the apps on a phone, and what the owner allows for each."""
    from phonewright.devices.discovery import open_device
    from phonewright.gate.owner_setup import app_listing

    try:
        installed = open_device(call.settings, call.device).apps(named=True)
    except DeviceUnavailable as error:
        if call.device:
            raise
        installed = []
        progress(f"{error.message} Only the apps that the owner has allowed are listed.")
    listed = app_listing(call.home, installed)
    rows = [
        (a["package"], a["name"], _ACCESS[str(a["access"])] + ", blind taps" * bool(a["blind_taps"])) for a in listed
    ]
    call.output.table(listed, ("PACKAGE", "NAME", "ACCESS"), rows, "None.")


@command(app)
def allow(
    call: Call,
    package: Package,
    blind_taps: Annotated[
        bool, typer.Option("--blind-taps", help="Also taps where the app has no tree, as in a game.")
    ] = False,
) -> None:
    """Owner: let agents use an app without asking."""
    from phonewright.gate import owner_setup

    call.output.done(owner_setup.allow_app(call.owner, package, blind_taps=blind_taps))


@command(app)
def revoke(call: Call, package: Package) -> None:
    """Owner: take that back."""
    from phonewright.gate import owner_setup

    call.output.done(owner_setup.revoke_app(call.owner, package))
