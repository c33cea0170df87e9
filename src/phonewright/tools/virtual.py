"""Virtual phones. No tool accepts a licence, or stands in for the owner's yes."""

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
from phonewright.tools.tool import Arguments, Tool, ToolContext
from phonewright.virtual import snapshots, starting, stopping
from phonewright.virtual.machine import machine_named, machines
from phonewright.virtual.manager import EmulatorManager

_POLL_SECONDS = 0.2
_Word = Annotated[str, Field(max_length=120)]


class Which(Arguments):
    name: _Word | None = None


class Up(Which):
    android: Annotated[_Word, BeforeValidator(lambda v: str(v) if type(v) in (int, float) else v)] | None = None
    image: _Word | None = None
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
                self.outcome.set_result(
                    starting.up(EmulatorManager(home, manager.restrictions, watch=watch, is_agent=True), name, spec)
                )
        except Exception as error:
            self.outcome.set_exception(error)


_starts: dict[tuple[object, ...], _Start] = {}
_starts_lock = threading.Lock()


def _up(context: ToolContext, manager: EmulatorManager, asked: Up) -> Result:
    name = starting.name_for_up(manager, asked.name)
    spec = starting.EmulatorSpec(asked.android, asked.image, cold=asked.cold)
    key = (context.home.settings.home, context.caller, name, spec)
    deadline = monotonic() + asked.timeout
    with _starts_lock:
        # What ended while nobody was waiting may no longer be true, and `up` is safe to repeat.
        for ended in [each for each, start in _starts.items() if start.outcome.done()]:
            del _starts[ended]
        if (start := _starts.get(key)) is None:
            start = _starts[key] = _Start()
            threading.Thread(target=start.run, args=(manager, name, spec), daemon=False).start()
    while not wait([start.outcome], _POLL_SECONDS).done:
        context.check_wanted()
        context.caller.keep_hold()
        if monotonic() >= deadline:
            said = f"{name} is not ready yet, and work on it goes on. {start.latest}"
            raise WaitTimedOut(said, "Make the same call again, to go on waiting.")
    return start.outcome.result()


def _list(_: ToolContext, manager: EmulatorManager, __: Which) -> Result:
    phones = manager.phones()
    said = [" ".join(filter(None, [each.name, each.state, each.serial, f"Android {each.android}"])) for each in phones]
    message = "\n".join(said) or "There is no virtual phone. virtual_up makes one."
    return Result("done", "virtual_list", message, value=list(map(asdict, phones)))


def _snapshots(_: ToolContext, manager: EmulatorManager, asked: Which) -> Result:
    kept = snapshots.snapshots(manager, asked.name)
    return Result("done", "virtual_snapshots", "\n".join(kept) or "It has no snapshot.", value=kept)


@contextmanager
def _own_gate(context: ToolContext, serial: str) -> Iterator[Gate | None]:
    """A caller that drives this phone must not be kept waiting by itself."""
    with ExitStack() as stack:
        gate = None
        # It has another phone, or this one has not booted.
        with suppress(UsageError, DeviceUnavailable):
            gate = stack.enter_context(context.caller.gate(serial)) if context.caller.keeps_phone else None
        try:
            yield gate
        finally:
            if gate and all(machine.serial != serial for machine in machines(context.home)):
                context.caller.release()


def _tool(verb: str, says: str, arguments: type[Arguments], work: Callable[..., Result], **more: Any) -> Tool:
    def run(context: ToolContext, asked: Arguments) -> Result:
        manager = EmulatorManager(
            context.home,
            context.caller.restrictions,
            watch=Watch(pulse=context.check_wanted),
            is_agent=True,
            own_gate=partial(_own_gate, context),
        )
        try:
            manager.check_preset()
            # A device that is not ours must not fall to the only phone that is.
            if isinstance(asked, Which) and asked.name is None and context.device:
                asked = asked.model_copy(update={"name": machine_named(context.home, context.device).name})
            result = work(context, manager, asked)
        except PhonewrightError as error:
            # It is raised, because the dispatcher would keep a result that is pending under its idempotency key.
            if isinstance(error, SdkError) or error.details.get("cause") == SdkError.code:
                error.remedy = "Tell the user. At the owner's terminal, the same command says more."
            raise
        return result

    return Tool(f"virtual_{verb}", "virtual", says, arguments, run, **more)


TOOLS = [
    _tool("list", "List the virtual phones that Phonewright has made.", Arguments, _list, only_reads=True),
    _tool(
        "up",
        "Start a virtual phone, making it if need be, and give its serial. If the wait times out, call it again.",
        Up,
        _up,
        hints={"name": "Not needed with one phone", "android": "Such as 14", "image": "google, play or plain"},
    ),
    _tool(
        "down", "Stop a virtual phone. It keeps its data.", Which, lambda _, by, asked: stopping.down(by, asked.name)
    ),
    _tool(
        "wipe",
        "Delete a virtual phone's data and snapshots. It waits for the owner. Afterwards, call virtual_up.",
        Which,
        lambda _, by, asked: stopping.wipe(by, asked.name, waits=False),
    ),
    _tool(
        "destroy",
        "Delete a virtual phone for good. It waits for the owner.",
        Which,
        lambda _, by, asked: stopping.destroy(by, asked.name),
    ),
    _tool("snapshots", "List a running virtual phone's snapshots.", Which, _snapshots, only_reads=True),
    _tool(
        "snapshot_save",
        "Save a running virtual phone's whole state under a new name.",
        Snapshot,
        lambda _, by, asked: snapshots.save(by, asked.name, asked.snapshot),
    ),
    _tool(
        "snapshot_load",
        "Take a virtual phone back to a snapshot. It waits for the owner.",
        Snapshot,
        lambda _, by, asked: snapshots.load(by, asked.name, asked.snapshot),
    ),
    _tool(
        "snapshot_delete",
        "Delete a snapshot. It waits for the owner.",
        Snapshot,
        lambda _, by, asked: snapshots.delete(by, asked.name, asked.snapshot),
    ),
]
