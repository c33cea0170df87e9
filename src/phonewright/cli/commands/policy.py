"""`policy ...`"""

import json
from typing import Annotated, Literal

import typer

from phonewright.cli.call import Call, command, group
from phonewright.errors import UsageError

app = group(name="policy")


@command(app, default=True)
def show(call: Call) -> None:
    """Check the owner's policy file, and show what is in force."""
    from phonewright.policy.file import policy_path

    path = policy_path(call.settings.home)
    policy = call.home.policy().model_dump(mode="json")
    risk = {f"risk.{name}": phrases for name, phrases in policy["risk"].items() if phrases}
    values = {name: value for name, value in policy.items() if name != "risk" and value is not None} | risk
    source = f"# {path}" + " does not exist, so these are the defaults. `phonewright policy init` writes it." * (
        not path.exists()
    )
    lines = [source, *(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())]
    call.output.show({"path": str(path), "policy": policy}, "\n".join(lines))


@command(app)
def init(
    call: Call,
    preset: Annotated[
        Literal["care"] | None, typer.Option(case_sensitive=False, help="Allow device care, and nothing else.")
    ] = None,
) -> None:
    """Owner: write a policy file that explains each setting."""
    from importlib.resources import files

    from phonewright.policy.file import policy_path

    path = policy_path(call.owner.home.settings.home)
    if path.exists():
        edit = f'Add the line preset = "{preset}" at its top' if preset else "Edit it"
        raise UsageError(f"{path} exists already.", f"{edit}, or move it away first.")
    template = (files("phonewright.policy") / "policy_template.toml").read_bytes()
    path.write_bytes(template.replace(b"# preset = ", b"preset = ") if preset else template)
    call.output.done(f"Wrote {path}. An edit holds from the next action.", path=str(path))


@command(app)
def refill(call: Call) -> None:
    """Owner: start the budgets of actions and minutes afresh."""
    from phonewright.policy import budget

    budget.refill(call.owner.home.store)
    call.output.done("The budgets are full again.")
