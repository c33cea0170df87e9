"""Tools for virtual phones. None can accept a licence, or answer for the owner."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from time import monotonic
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from phonewright.devices.sdk.programs import Watch
from phonewright.errors import DeviceUnavailable, Interrupted, PhonewrightError, SdkError, UsageError, WaitTimedOut
from phonewright.gate import Gate, Home, Result
from phonewright.tools.tool import Arguments, Tool, ToolContext, description_of
from phonewright.virtual import snapshots, starting, stopping
from phonewright.virtual.machine import machine_named, machines
from phonewright.virtual.manager import EmulatorManager

_POLL_SECONDS = 0.2
_Word = Annotated[str, Field(max_length=120)]
_Version = Annotated[_Word, BeforeValidator(lambda given: str(given) if type(given) in (int, float) else given)]


class Which(Arguments):
    name: _Word | None = None


class Up(Which):
    name: _Word | None = Field(default=None, description="Not needed with one phone")
    android: _Version | None = Field(default=None, description="Such as 14")
    image: _Word | None = Field(default=None, description="google, play or plain")
    cold: bool = False
    #: The default is short of the minute after which many clients give up.
    timeout: Annotated[float, Field(ge=0, le=600)] = 45


class Snapshot(Which):
    snapshot: _Word


@dataclass
class _Start:
    """An `up` in a thread of its own, since a download outlasts any client's patience."""

    outcome: Future[Result] = field(default_factory=Future)
    latest: str = "It is booting."

    def run(self, manager: EmulatorManager, name: str, spec: starting.EmulatorSpec) -> None:
        def pulse() -> None:
            if not threading.main_thread().is_alive():
                raise Interrupted("The server stopped.")

        try:
            # Its own connection, since the server's may be closed first.
            with Home(manager.home.settings) as home:
                watch = Watch(partial(setattr, self, "latest"), pulse)
                own = EmulatorManager(home, manager.restrictions, watch=watch, is_agent=True)
                self.outcome.set_result(starting.up(own, name, spec))
        except Exception as error:
            self.outcome.set_exception(error)


_starts: dict[tuple[object, ...], _Start] = {}
_starts_lock = threading.Lock()


class _Manager(EmulatorManager):
    """The manager for one call of a tool."""

    def __init__(self, context: ToolContext) -> None:
        watch = Watch(pulse=context.check_wanted)
        super().__init__(context.home, context.caller.restrictions, watch=watch, is_agent=True)
        self.context = context

    @contextmanager
    def own_gate(self, serial: str) -> Iterator[Gate | None]:
        caller = self.context.caller
        with ExitStack() as stack:
            gate = None
            # The caller has another phone, or this one has not booted.
            with suppress(UsageError, DeviceUnavailable):
                gate = stack.enter_context(caller.gate(serial)) if caller.keeps_phone else None
            try:
                yield gate
            finally:
                if gate and all(machine.serial != serial for machine in machines(self.home)):
                    caller.release()


def _list(manager: _Manager) -> Result:
    """List the virtual phones that Phonewright has made."""
    phones = manager.phones()
    said = [" ".join(filter(None, [each.name, each.state, each.serial, f"Android {each.android}"])) for each in phones]
    message = "\n".join(said) or "There is no virtual phone. virtual_up makes one."
    return Result("done", "virtual_list", message, value=list(map(asdict, phones)))


def _up(manager: _Manager, name: str | None, timeout: float, **wanted: Any) -> Result:
    """Start a virtual phone, making it if need be, and give its serial. If the wait times out, call it again."""
    context = manager.context
    name = starting.name_for_up(manager, name)
    spec = starting.EmulatorSpec(**wanted)
    key = (context.home.settings.home, context.caller, name, spec)
    deadline = monotonic() + timeout
    with _starts_lock:
        # What ended while nobody was waiting may no longer be true, and `up` is safe to repeat.
        for ended in [each for each, start in _starts.items() if start.outcome.done()]:
            del _starts[ended]
        fresh = _Start()
        if (start := _starts.setdefault(key, fresh)) is fresh:
            threading.Thread(target=start.run, args=(manager, name, spec), daemon=False).start()
    while not wait([start.outcome], _POLL_SECONDS).done:
        context.check_wanted()
        context.caller.keep_hold()
        if monotonic() >= deadline:
            said = f"{name} is not ready yet, and work on it goes on. {start.latest}"
            raise WaitTimedOut(said, "Make the same call again, to go on waiting.")
    return start.outcome.result()


def _wipe(manager: _Manager, name: str | None) -> Result:
    """Delete a virtual phone's data and snapshots. It waits for the owner. Afterwards, call virtual_up."""
    return stopping.wipe(manager, name, waits=False)


def _snapshots(manager: _Manager, name: str | None) -> Result:
    """List a running virtual phone's snapshots."""
    kept = snapshots.snapshots(manager, name)
    return Result("done", "virtual_snapshots", "\n".join(kept) or "It has no snapshot.", value=kept)


def _tool(verb: str, arguments: type[Arguments], work: Callable[..., Result]) -> Tool:
    """`work` takes the arguments by name, and its docstring is the description."""

    def run(context: ToolContext, asked: Arguments) -> Result:
        given = dict(asked)
        try:
            # A device that is not ours must not fall to the only phone that is.
            if isinstance(asked, Which) and asked.name is None and context.device:
                given["name"] = machine_named(context.home, context.device).name
            return work(_Manager(context), **given)
        except PhonewrightError as error:
            # It is raised, because the dispatcher would keep a result that is pending under its idempotency key.
            if isinstance(error, SdkError) or error.details.get("cause") == SdkError.code:
                error.remedy = "Tell the user. At the owner's terminal, the same command says more."
            raise

    only_reads = work in (_list, _snapshots)
    return Tool(f"virtual_{verb}", "virtual", description_of(work), arguments, run, only_reads=only_reads)


TOOLS = [
    _tool("list", Arguments, _list),
    _tool("up", Up, _up),
    _tool("down", Which, stopping.down),
    _tool("wipe", Which, _wipe),
    _tool("destroy", Which, stopping.destroy),
    _tool("snapshots", Which, _snapshots),
    _tool("snapshot_save", Snapshot, snapshots.save),
    _tool("snapshot_load", Snapshot, snapshots.load),
    _tool("snapshot_delete", Snapshot, snapshots.delete),
]
