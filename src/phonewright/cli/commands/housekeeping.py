"""The `routine` commands that rename and delete a routine, and go back to an earlier version."""

from typing import Annotated

from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import Call, Group
from phonewright.cli.output import progress
from phonewright.errors import Refused, UsageError
from phonewright.routines import housekeeping
from phonewright.routines.approval import request_approval
from phonewright.routines.library import Library
from phonewright.routines.overview import standing
from phonewright.routines.routine import checked_name
from phonewright.routines.schedules.fit import BROKEN_SCHEDULES, schedules_broken_by
from phonewright.units import counted

app = Group()

Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]


def _confirm(warning: str, question: str, *, yes: bool) -> None:
    if yes:
        return
    if not prompts.at_terminal():
        raise UsageError(f"{warning} There is no terminal to ask at.", "The owner can pass --yes.")
    progress(warning)
    if not prompts.agrees(f"{question} [y/N]"):
        raise Refused("Nothing was changed.")


@app.command()
def rename(call: Call, old: str, new: str) -> None:
    """Owner: give a routine another name. Its approvals, runs, schedules and callers follow."""
    callers = housekeeping.rename(call.owner, old, new)
    old, new = checked_name(old), checked_name(new)
    said = [f"{old} is now called {new}.", *(f"{name} has a new version that calls it so." for name in callers)]
    call.output.done("\n".join(said), name=new, old=old, callers=callers)


@app.command()
def delete(call: Call, name: str, yes: Yes = False) -> None:
    """Owner: delete every version of a routine, with its approvals, its runs and what it remembers."""
    library = Library(call.home)
    # A version that cannot be read must not keep the routine from being deleted.
    name = checked_name(name) if library.versions(name) else library.get(name).name
    housekeeping.check_may_delete(call.owner, name)
    versions = counted(len(library.versions(name)), "version")
    _confirm(f"This deletes {versions} of {name} for good.", "Delete it?", yes=yes)
    kept = [
        f"Its last run on {serial} did not finish, and still bars any routine of that name. It sent this: {sent}"
        for serial, sent in housekeeping.unfinished_risky_runs(call.home, name).items()
    ]
    housekeeping.delete(call.owner, name)
    call.output.done("\n".join([f"Deleted {name}.", *kept]), name=name)


@app.command()
def revert(
    call: Call,
    name: str,
    version: Annotated[int | None, Argument(min=1, help="By default, the approved one before that in use.")] = None,
    yes: Yes = False,
) -> None:
    """Owner: go back to an earlier version, by making it the newest. No version is lost."""
    owner = call.owner
    earlier = housekeeping.earlier_version(call.home, name, version)
    if broken := schedules_broken_by(call.home, earlier, as_newest=True):
        _confirm(f"{BROKEN_SCHEDULES}: {'; '.join(broken)}.", "Go back all the same?", yes=yes)
    restored = housekeeping.revert(owner, earlier)
    request_id = request_approval(call.home, restored)
    said = f"Version {restored.version} of {restored.name} is the newest"
    said += f", and is the same as version {earlier.version}." if restored.version != earlier.version else " already."
    state = f"It awaits approval: phonewright routine approve {restored.name}" if request_id else "It is approved."
    call.output.done(f"{said} {state}", **standing(call.home, restored), approval_id=request_id)
