"""Recording, saving, reading and running routines. Only the owner approves one."""

import time
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from phonewright.actions import snaps
from phonewright.errors import PhonewrightError, RoutineError
from phonewright.gate import Result
from phonewright.routines import overview, params, saving
from phonewright.routines.approval import request_approval
from phonewright.routines.heal import fixing
from phonewright.routines.library import Library
from phonewright.routines.record.recorder import end_recording, start_recording, stop_recording
from phonewright.routines.replay.reports import report_lines
from phonewright.routines.replay.resuming import StoppedStep
from phonewright.routines.replay.start import DEFAULT_SECONDS, resume_routine, run_routine
from phonewright.routines.routine import Routine, image_name
from phonewright.textfile import as_saved
from phonewright.tools.routine_tools import docstring_of
from phonewright.tools.tool import Arguments, ToolContext, tool


class Named(Arguments):
    name: Annotated[str, Field(max_length=200)]


class Stop(Arguments):
    discard: bool = False
    params: dict[str, str] | None = Field(default=None, description="Names for values typed or tapped")
    incomplete: bool = False


class Save(Named):
    code: Annotated[str, Field(max_length=200_000)]
    images: dict[str, str] | None = Field(default=None, max_length=50, description="Names for phone_snap values")


class Show(Named):
    version: Annotated[int, Field(ge=1)] | None = None


class Run(Show):
    params: dict[str, Any] | None = None
    heal: bool = True
    timeout: float = DEFAULT_SECONDS


class Resume(Show):
    stopped_step: StoppedStep | None = Field(None, description="If that step may have happened: look first.")


class Fix(Named):
    finished: bool = False


@tool("routines", only_reads=True)
def routine_list(context: ToolContext, _: Arguments) -> Result:
    """The saved tasks. Run one that does the job."""
    library = Library(context.home)
    listed = []
    said = []
    for name in library.names():
        try:
            code = library.current(name).code
            facts = overview.listing(context.home, name)
            facts |= {"params": params.defaults(code) or {}, "about": docstring_of(code)}
        except PhonewrightError as error:
            said.append(f"{name}: cannot be read. {error.message}")
            continue
        ran = f"last run {facts['last_run']['status']}" if facts["last_run"] else "never run"
        state = "approved" if facts["approved"] else "not approved"
        said.append(f"{name}: {state}, {ran}, params {facts['params']}. {facts['about']}".removesuffix(". "))
        listed.append(facts)
    return Result("done", "routine_list", "\n".join(said) or "There are no routines yet.", value=listed)


@tool("routines", sends_input=True)
def routine_run(context: ToolContext, asked: Run) -> Result:
    """Replay a routine."""
    library = Library(context.home)
    routine = library.get(asked.name, asked.version) if asked.version else library.current(asked.name)
    with context.gate() as gate:
        if paused := context.paused_run:
            return resume_routine(gate, asked.name, seconds=asked.timeout, heals=asked.heal, run_id=paused)
        return run_routine(
            gate, routine, asked.params, seconds=asked.timeout, heals=asked.heal, idempotency_key=context.key
        )


@tool("routines", sends_input=True)
def routine_resume(context: ToolContext, asked: Resume) -> Result:
    """Go on where the last run stopped."""
    with context.gate() as gate:
        return resume_routine(
            gate,
            asked.name,
            version=asked.version,
            stopped_step=asked.stopped_step,
            run_id=context.paused_run,
            idempotency_key=context.key,
        )


@tool("routines", sends_input=True)
def routine_fix(context: ToolContext, asked: Fix) -> Result:
    """Mend a broken routine: do only the step it names, then call with finished=true."""

    def work(_earlier: Result | None) -> Result:
        if asked.finished:
            if (broken := fixing.last_failure(gate, asked.name)) is None:
                remedy = "Call phone_routine_fix without finished."
                raise RoutineError(f"{asked.name} is not waiting to be mended.", remedy)
            return fixing.as_fixed(fixing.go_on(gate, broken))
        found = fixing.find_failure(gate, asked.name, {})
        if isinstance(found, Result):
            return fixing.as_fixed(found)
        told = f"{found.brief}\nTo finish, call phone_routine_fix again with finished=true."
        has_run = found.run.at >= started
        return gate.present(Result("done", "routine_fix", told, has_run, line=found.line), whole=True)

    with context.gate() as gate:
        started = time.time()
        return gate.once("routine", context.key, ["fix", asked.name, asked.finished], work, writes=True)


@tool("routines", only_reads=True)
def routine_show(context: ToolContext, asked: Show) -> Result:
    """A routine's code and last run's times."""
    routine = Library(context.home).get(asked.name, asked.version)
    facts = overview.review(context.home, routine)
    ran = overview.last_run(context.home, routine.name)
    said = [overview.review_text(facts)]
    if ran:
        # What was on the screen then may be outside what this caller may see.
        timing = ran.get("run", {}).get("time")
        ran = {key: ran[key] for key in ("id", "version", "at", "status", "message")} | {"time": timing}
        said += [f"Last run (version {ran['version']}): {ran['status']}. {ran['message']}"]
        said += report_lines(ran["time"]) if ran["time"] else []
    return Result("done", "routine_show", "\n".join(said).rstrip(), value=facts | {"last_run": ran})


@tool("routines")
def routine_record(context: ToolContext, asked: Named) -> Result:
    """Record your next actions as a routine."""
    with context.gate() as gate:
        # Holding the phone keeps this caller from recording another agent's work, or the owner's.
        gate.hold()
        start_recording(context.home, gate.serial, asked.name)
    return Result("done", "routine_record", "Recording. Open the app, do the task, then call phone_routine_stop.")


@tool("routines")
def routine_stop(context: ToolContext, asked: Stop) -> Result:
    """End the recording, and save it for approval."""
    with context.gate() as gate:
        gate.hold()
        if not asked.discard:
            routine, warnings = stop_recording(context.home, gate.serial, asked.params, incomplete=asked.incomplete)
            return replace(_saved(context, "routine_stop", routine), notes=warnings)
        if context.home.recordings.on(gate.serial) is None:
            raise RoutineError(f"{gate.serial} is not recording.")
        end_recording(context.home, gate.serial)
    return Result("done", "routine_stop", "The recording was dropped.")


@tool("routines")
def routine_save(context: ToolContext, asked: Save) -> Result:
    """Save Python for approval.

    Actions are functions: tap("Claim"), type_text(PARAMS["code"], label="Promo"), checkpoint("done", text="Claimed").
    """
    home = context.home
    images = {image_name(name): snaps.as_image(home, snap).to_png() for name, snap in (asked.images or {}).items()}
    return _saved(context, "routine_save", saving.save(Library(home), asked.name, as_saved(asked.code), images))


def _saved(context: ToolContext, verb: str, routine: Routine) -> Result:
    request = request_approval(context.home, routine)
    state = f"It can run once the owner has approved it (approval_id {request})." if request else "It is approved."
    facts = overview.standing(context.home, routine) | {"approval_id": request, "code": routine.code}
    message = f"Saved version {routine.version} of {routine.name}. {state}\n{routine.code.rstrip()}"
    return Result("done", verb, message, value=facts)
