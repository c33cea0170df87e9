"""The `routine` commands that record, save, approve and show routines. Those that run them are in `runs`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from phonewright.advice import Advice
from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group
from phonewright.cli.commands import housekeeping, runs, trying
from phonewright.cli.commands.runs import Version
from phonewright.cli.output import minute, progress
from phonewright.errors import RoutineError, UsageError
from phonewright.routines import saving
from phonewright.routines.approval import describe_changes, request_approval
from phonewright.routines.library import Library
from phonewright.routines.overview import last_run, listing, review, review_text, standing
from phonewright.routines.record.recorder import end_recording, start_recording, stop_recording
from phonewright.routines.routine import Routine, image_name
from phonewright.routines.saving import image_from, import_folder
from phonewright.routines.schedules.fit import schedules_broken_by
from phonewright.routines.summary import missing_secrets
from phonewright.screen import Box
from phonewright.store.routine_approvals import Consents
from phonewright.textfile import read_text

app = Group("routine", "Record a task, approve it, and replay it with no model.")
app.tree.add_typer(trying.app.tree)
app.tree.add_typer(runs.app.tree)
app.tree.add_typer(housekeeping.app.tree)


def _facts(call: Call, routine: Routine) -> dict[str, Any]:
    return standing(call.home, routine) | {"path": str(routine.folder)}


def _report_saved(call: Call, routine: Routine, notes: Sequence[str] = ()) -> None:
    request_id = request_approval(call.home, routine)
    notes = [
        *notes,
        *(f"It cannot run until the owner stores the secret {name}." for name in missing_secrets(call.home, routine)),
        *(f"This version breaks {each}." for each in schedules_broken_by(call.home, routine)),
    ]
    how = f"phonewright routine approve {routine.name}" if prompts.at_terminal() else "ask the owner."
    state = f"It awaits approval: {how}" if request_id else "It is approved already."
    message = f"Saved version {routine.version} of {routine.name}. {state}"
    facts = {
        "status": "done",
        "message": message,
        **_facts(call, routine),
        "approval_id": request_id,
        "code": routine.code,
    }
    lines = [routine.code, *(f"note: {note}" for note in notes), message]
    call.output.show(facts | ({"notes": notes} if notes else {}), "\n".join(lines))


def _review(call: Call, routine: Routine) -> tuple[dict[str, Any], str]:
    facts = _facts(call, routine) | review(call.home, routine)
    return facts, review_text(facts)


def _image(given: str) -> tuple[str, bytes]:
    name, equals, rest = given.partition("=")
    found = re.fullmatch(r"(.+)@([-\d,. ]+)", rest)
    edges = re.fullmatch(r"(\d+),(\d+),(\d+),(\d+)", found[2].replace(" ", "")) if found else None
    if not (equals and rest) or (found and not edges):
        raise UsageError(
            f"--image {given} is not in the right form.",
            "Write NAME=SCREENSHOT@LEFT,TOP,RIGHT,BOTTOM, in whole pixels.",
        )
    box = Box(*map(int, edges.groups())) if edges else None
    return image_name(name), image_from(Path(found[1] if found else rest).expanduser(), box)


@app.command(DEVICE)
def record(call: Call, name: str) -> None:
    """Start recording what is done on a phone, from any front end."""
    start_recording(call.home, serial := call.serial(), name)
    call.output.done(
        f"Recording {name} on {serial}. Do the task, then run `phonewright routine stop`.", name=name, device=serial
    )


@app.command(DEVICE)
def stop(
    call: Call,
    param: Annotated[
        list[str] | None,
        Option("--param", "-p", metavar="NAME=VALUE", help="Make a parameter of what was typed, set or tapped."),
    ] = None,
    incomplete: Annotated[bool, "Save it though a step is missing. Each run leaves that to the owner."] = False,
    discard: Annotated[bool, "Keep nothing."] = False,
) -> None:
    """End the recording, and save it as a version that awaits approval."""
    serials = [each.serial for each in call.home.recordings.all() if call.device in (None, each.serial)]
    if not serials:
        raise RoutineError("Nothing is being recorded.", Advice.START_RECORDING())
    if len(serials) > 1:
        raise UsageError(f"Several phones are recording: {', '.join(serials)}.", "Pick one with --device.")
    if discard:
        end_recording(call.home, serials[0])
        call.output.done("The recording was dropped.")
    else:
        _report_saved(call, *stop_recording(call.home, serials[0], runs.parse_params(param), incomplete=incomplete))


@app.command()
def save(
    call: Call,
    name: str,
    file: Annotated[Path, Argument(help="Python source, or - for standard input.")],
    image: Annotated[
        list[str] | None,
        Option(metavar="NAME=PNG@L,T,R,B", help="Cut an image from a screenshot. With no box, the whole file."),
    ] = None,
) -> None:
    """Check a routine that you wrote or edited, and save it as a new version."""
    code = prompts.standard_input() + "\n" if str(file) == "-" else read_text(file)
    _report_saved(call, saving.save(Library(call.home), name, code, dict(map(_image, image or ()))))


@app.command()
def approve(
    call: Call,
    name: str,
    version: Version = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
) -> int:
    """Owner: read a version, and allow exactly that to run."""
    routine = Library(call.home).get(name, version)
    saving.check(routine)
    owner = call.granting_owner
    progress(_review(call, routine)[1])
    if not yes and not prompts.at_terminal():
        raise UsageError("There is no terminal to ask at.", "The owner can pass --yes.")
    if not yes and not prompts.agrees("Approve it? [y/N]"):
        call.output.show({"status": "refused", **_facts(call, routine)}, "Nothing was approved.")
        return 4
    owner.approve_routine(routine.name, routine.digest)
    call.output.done(f"Approved version {routine.version} of {routine.name}.", **_facts(call, routine))
    return 0


@app.command()
def revoke(call: Call, name: str, consents: Annotated[bool, "Only those."] = False) -> None:
    """Owner: take back the approval of every version, and the standing consents."""
    routine = Library(call.home).get(name)
    Consents(call.owner.home.store).take_back_all(routine.name)
    if consents:
        call.output.done(f"Every risky step of {routine.name} will ask again.")
        return
    call.home.routine_approvals.revoke(routine.name)
    call.output.done(f"No version of {routine.name} is approved now.")


@app.command()
def list_(call: Call) -> None:
    """List the routines, with each one's version and last run."""
    stored = Library(call.home)
    listed = []
    rows = []
    for name in stored.names():
        listed.append(facts := _facts(call, stored.current(name)) | listing(call.home, name))
        ran = facts["last_run"]
        offered = facts["repair_on_offer"]
        when = f"{ran['status']}, {minute(ran['at'])}" if ran else "never"
        version = f"{facts['version']}{f' (repair {offered} is on offer)' if offered else ''}"
        approved = "on the simulator" if "only_on_simulator" in facts else "yes" if facts["approved"] else "no"
        rows.append((name, version, approved, when))
    empty = "There are no routines yet. Start one with `phonewright routine record NAME`."
    call.output.table(listed, ("NAME", "VERSION", "APPROVED", "LAST RUN"), rows, empty)


@app.command()
def show(call: Call, name: str, version: Version = None) -> None:
    """Show what a routine does, its code, and how its last run ended."""
    routine = Library(call.home).get(name, version)
    facts, text = _review(call, routine)
    ran = last_run(call.home, routine.name)
    lines = [text, f"Files: {routine.folder}"]
    if ran:
        lines.append(f"Last run (version {ran['version']}): {ran['status']}. {ran['message']}")
        if error := ran.get("error"):
            lines += [
                str(RoutineError(error["message"], candidates=error.get("candidates", ()))),
                ran.get("screen", ""),
                f"screenshot: {ran['screenshot']}" if "screenshot" in ran else "",
            ]
    call.output.show(facts | {"last_run": ran}, "\n".join(lines).rstrip())


@app.command()
def diff(
    call: Call,
    name: str,
    old: Annotated[int | None, Argument(min=1, help="By default, the one before NEW.")] = None,
    new: Annotated[int | None, Argument(min=1, help="By default, the latest.")] = None,
) -> None:
    """Show how two versions differ."""
    stored = Library(call.home)
    after = stored.get(name, new)
    earlier = [version for version in stored.versions(name) if version < after.version]
    if old is None and not earlier:
        raise RoutineError(f"{after.name} has no version before {after.version}.")
    before = stored.get(name, old or earlier[-1])
    text = describe_changes(before, after)
    call.output.show(
        {"name": after.name, "old": before.version, "new": after.version, "diff": text}, text or "They are the same."
    )


@app.command()
def export(
    call: Call,
    name: str,
    folder: Annotated[Path | None, Argument(help="./NAME by default.")] = None,
    version: Version = None,
    whole: Annotated[bool, "Keep all that its screens showed, balances and names too, as for a backup."] = False,
) -> None:
    """Write a routine's files to a new folder, to edit, share or keep in git."""
    routine = Library(call.home).get(name, version)
    Library(call.home).export(routine, folder := folder or Path(routine.name), whole=whole)
    call.output.done(f"Wrote version {routine.version} of {routine.name} to {folder}.", path=str(folder))


@app.command()
def import_(call: Call, folder: Path, name: Annotated[str | None, "The folder's name by default."] = None) -> None:
    """Add an exported routine as a new version. An approval never comes with it."""
    _report_saved(call, import_folder(Library(call.home), folder, name or folder.resolve().name))
