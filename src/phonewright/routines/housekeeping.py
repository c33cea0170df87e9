"""Renaming and deleting a routine, and going back to an earlier version.

Files and the store cannot change as one. So a rename copies the files, moves the records, and only then removes the
old files: wherever it stops, one name has the whole routine, the other has nothing approved, and a repeat finishes it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from phonewright.advice import Advice
from phonewright.errors import RequestError, RoutineError, UsageError
from phonewright.gate import Home, Owner
from phonewright.gate.lease import Lease
from phonewright.routines import saving
from phonewright.routines.approval import request_approval
from phonewright.routines.calls import called_by, called_in, with_call_renamed
from phonewright.routines.library import EVERY_PHONE, Library
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.resuming import risky_input
from phonewright.routines.routine import Content, Routine, checked_name
from phonewright.routines.schedules.scheduler import schedule_lock
from phonewright.store.routine_approvals import Consents
from phonewright.store.routine_records import RoutineRecords
from phonewright.store.schedules import Schedule, ScheduleStore

#: A scheduler holds a schedule for a moment at each tick.
_LOCK_SECONDS = 5


def rename(owner: Owner, old: str, new: str) -> list[str]:
    """Returns the routines that call it. Each gets a version that differs only in that name, approved as before."""
    home = owner.home
    library = Library(home)
    records = RoutineRecords(home.store)
    old, new = library.get(old).name, checked_name(new)
    if old == new:
        raise UsageError(f"It is called {new} already.")
    with _nothing_running(home, old):
        _check_is_free(home, old, new)
        callers = _callers(home, old)
        for name in (old, new, *callers):
            _check_reaches(owner, name)
        for name in callers:
            if _is_waiting(home, name) or unfinished_risky_runs(home, name):
                raise RoutineError(
                    f"{name} calls {old}, and has a run that has not finished, which could then not go on.",
                    f"Let it finish, or use `phonewright routine resume {name}`.",
                )
        edits = [(each, with_call_renamed(each.code, old, new)) for versions in callers.values() for each in versions]
        asked = [each for each in home.requests.open() if each.kind == "routine" and each.subject in (old, *callers)]
        if not library.versions(new):
            # What a routine of that name left behind must not pass to this one.
            with home.store.transaction(durable=True):
                records.drop(new)
            library.copy(old, new)
        rewritten = [
            (each, library.add(each.name, Content(code, each.memory_text, each.images))) for each, code in edits
        ]
        with home.store.transaction(durable=True):
            _check_not_running(home, old)
            records.move(old, new)
            for before, after in rewritten:
                _carry_over(home, before, after)
        library.remove(old)
    for request in asked:
        is_its_own = request.subject == old
        with suppress(RoutineError):
            routine = library.get(new, request.details["version"]) if is_its_own else library.current(request.subject)
            request_approval(home, routine)
    return list(callers)


def check_may_delete(owner: Owner, name: str) -> None:
    home = owner.home
    _check_reaches(owner, name)
    obstacles = [f"schedule {each.id} runs it" for each in _schedules(home, name)]
    obstacles += [f"{caller} calls it" for caller in _callers(home, name)]
    if obstacles:
        raise RoutineError(
            f"{name} is in use: {', '.join(obstacles)}.",
            "First remove each schedule, and change or delete each caller.",
        )


def delete(owner: Owner, name: str) -> None:
    """A run that sent something risky and did not finish is kept, or importing the routine again would lift its bar."""
    home = owner.home
    with _nothing_running(home, name):
        with home.store.transaction(durable=True):
            check_may_delete(owner, name)
            RoutineRecords(home.store).drop(name, keeps_runs_on=frozenset(unfinished_risky_runs(home, name)))
        Library(home).remove(name)


def earlier_version(home: Home, name: str, version: int | None) -> Routine:
    """The one that is named, or else the latest approved one that differs from the version in use."""
    library = Library(home)
    if version is not None:
        return library.get(name, version)
    current = library.current(name)
    earlier = (library.get(name, each) for each in library.versions(name)[::-1] if each < current.version)
    if found := next((each for each in earlier if each.digest != current.digest and library.is_approved(each)), None):
        return found
    raise RoutineError(
        f"{current.name} has no approved version before {current.version}.",
        f"Name a version. It has {', '.join(map(str, library.versions(name)))}.",
    )


def revert(owner: Owner, earlier: Routine) -> Routine:
    """It becomes the newest version. Approvals go by content, so it has its own again, and nothing is deleted."""
    library = Library(owner.home)
    _check_reaches(owner, earlier.name)
    saving.check(earlier)
    called_by(earlier.name, earlier.code, library.current)
    restored = library.add(earlier.name, earlier)
    # It may have been declined or a repair on offer, which `current` passes over.
    owner.home.store.declined_versions.set(f"{restored.name}/{restored.digest}", None)
    owner.home.store.offered_repairs.set(f"{restored.name}/{restored.version}", None)
    if library.is_approved(restored):
        owner.home.requests.withdraw("routine", None, restored.name)
    return restored


def unfinished_risky_runs(home: Home, name: str) -> dict[str, str]:
    """By phone, the risky input of a last run that did not finish."""
    runs = Runs(home)
    phones = sorted(RoutineRecords(home.store).phones_that_ran(name))
    return {serial: sent for serial in phones if (sent := risky_input(home, *runs.unfinished(name, serial)))}


def _check_reaches(owner: Owner, name: str) -> None:
    """With no proof, only a routine that has had nothing to do with a real phone."""
    records = RoutineRecords(owner.home.store)
    if records.is_approved_everywhere(name):
        owner.check_reaches()
    for serial in records.phones_that_ran(name) | {each.serial for each in _schedules(owner.home, name)}:
        owner.check_reaches(serial)


def _check_is_free(home: Home, old: str, new: str) -> None:
    """An exact copy, where only one of the two has any records, is what a rename that was stopped leaves."""
    library = Library(home)
    records = RoutineRecords(home.store)

    def digests(name: str) -> dict[int, str]:
        return {version: library.get(name, version).digest for version in library.versions(name)}

    if library.versions(new):
        if digests(old) != digests(new) or (records.exist(old) and records.exist(new)):
            raise RoutineError(f"There is a routine {new} already.", "Choose another name, or delete that one.")
    elif left := _schedules(home, new):
        raise RoutineError(
            f"Schedule {left[0].id} is for a routine {new} that is gone, and would run this one.",
            f"Remove it with `phonewright schedule remove {left[0].id}`.",
        )
    elif unfinished_risky_runs(home, new):
        raise RoutineError(
            f"A deleted routine {new} sent something risky and did not finish, and that run is still kept.",
            "Choose another name.",
        )


def _callers(home: Home, name: str) -> dict[str, list[Routine]]:
    """Each routine that calls this one, with its versions that are in use, the oldest first."""
    library = Library(home)
    callers = {}
    for other in (each for each in library.names() if each != name):
        in_use = [Library(home, EVERY_PHONE).latest_approved(other), library.latest_approved(other)]
        versions = {each.version: each for each in [*in_use, library.current(other)] if each}
        # One that cannot be parsed cannot run, so it calls nothing.
        with suppress(RoutineError, UsageError):
            if any(name in called_in(each.code) for each in versions.values()):
                callers[other] = [versions[each] for each in sorted(versions)]
    return callers


def _carry_over(home: Home, before: Routine, after: Routine) -> None:
    approvals = home.routine_approvals
    if approvals.holds(before.name, before.digest, everywhere=False):
        approvals.grant(
            after.name, after.digest, everywhere=approvals.holds(before.name, before.digest, everywhere=True)
        )
    consents = Consents(home.store)
    for consent in consents.of(before.name, before.digest):
        consents.give(replace(consent, digest=after.digest))
    Library(home).learn(after, Library(home).learnt(before))


def _schedules(home: Home, name: str) -> list[Schedule]:
    return [each for each in ScheduleStore(home.store).all() if each.routine == name]


@contextmanager
def _nothing_running(home: Home, name: str) -> Iterator[None]:
    """Keeps other housekeeping, and the routine's schedules, from starting."""
    with ExitStack() as stack:
        stack.enter_context(FileLock(home.store.folder("locks") / "housekeeping"))
        _check_not_running(home, name)
        for schedule in _schedules(home, name):
            try:
                stack.enter_context(schedule_lock(home, schedule, _LOCK_SECONDS))
            except Timeout:
                raise RoutineError(
                    f"Schedule {schedule.id} is running {name}.", "Try again when it has ended."
                ) from None
        yield


def _check_not_running(home: Home, name: str) -> None:
    if any(each.name == name for each in home.recordings.all()):
        raise RoutineError(f"{name} is being recorded.", Advice.END_RECORDING())
    # A routine that it is called by has read it already, and would keep what it learns under this name.
    for each in (name, *_callers(home, name)):
        if _is_running(home, each):
            raise RoutineError(f"{each} is running.", "Try again when it has ended.")


def _is_running(home: Home, name: str) -> bool:
    latest = (Runs(home).latest(name, serial) for serial in RoutineRecords(home.store).phones_that_ran(name))
    return any(
        run and (run.result is None or run.origin.rows) and Lease(home.store, run.serial).is_held() for run in latest
    )


def _is_waiting(home: Home, name: str) -> bool:
    """Whether a run of it waits for an answer that can still come, or has come."""
    latest = (Runs(home).latest(name, serial) for serial in RoutineRecords(home.store).phones_that_ran(name))
    for result in (run.result for run in latest if run and run.result and run.status == "pending"):
        with suppress(RequestError):
            if home.requests.get(result.approval_id or result.handoff_id or "").state in ("open", "approved"):
                return True
    return False
