"""`secret ...`"""

from typing import Annotated

import typer

from phonewright.cli import prompts
from phonewright.cli.call import Call, command, group
from phonewright.errors import UsageError

app = group("Passwords, PINs and TOTP keys, which agents use by name and never see.", name="secret")


@command(app)
def set_(
    call: Call,
    name: str,
    value: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    apps: Annotated[
        list[str] | None, typer.Option("--app", metavar="PACKAGE", help="Only ever type it into this app.")
    ] = None,
    totp: Annotated[
        bool, typer.Option("--totp", help="The value is an authenticator key; its current code is typed.")
    ] = False,
) -> None:
    """Owner: store a secret. Its value comes from a prompt or from standard input."""
    from phonewright.gate.owner_setup import checked_package
    from phonewright.policy.secrets.vault import checked_name

    if value:
        raise UsageError(
            "A secret is never taken as an argument, where other programs can read it.", "Leave it out to be asked."
        )
    name = checked_name(name)
    asked = [checked_package(each) for each in apps or ()]
    vault = call.owner.home.vault
    vault.set(name, given := prompts.hidden(f"Value of {name}"), apps=asked, totp=totp)
    bound = vault.get(name).apps
    where = f"only into {', '.join(bound)}" if bound else "into any app; --app would bind it to one"
    # On Windows, `echo 1234 | ...` sends the space before the bar.
    caution = " It starts or ends with a space, which will be typed too." * (given != given.strip() and not totp)
    call.output.done(f"Stored {name}. It can be typed {where}.{caution}", name=name, apps=bound)


@command(app)
def list_(call: Call) -> None:
    """List the names, never the values."""
    secrets = call.home.vault.all()
    listed = [{"name": each.name, "kind": each.kind, "apps": each.apps} for each in secrets]
    rows = [(each.name, each.kind, ", ".join(each.apps) or "any") for each in secrets]
    call.output.table(listed, ("NAME", "KIND", "APPS"), rows, "None. Add one with `phonewright secret set NAME`.")


@command(app)
def remove(call: Call, name: str) -> None:
    """Owner: forget a secret."""
    call.owner.home.vault.remove(name)
    call.output.done(f"Removed {name}.")
