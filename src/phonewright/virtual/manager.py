"""Takes work on virtual phones through the gate."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NoReturn

from pydantic import Field

from phonewright.devices.inputs import Input, Key
from phonewright.devices.protocol import Capability, Device, Focus, lacking
from phonewright.devices.sdk.programs import Watch
from phonewright.errors import AppNotAllowed, Interrupted, OutcomeUnknown, PhonewrightError, SdkError
from phonewright.gate import Action, ActionContext, Gate, Home, Result, WaitOptions
from phonewright.gate.hooks import Cancellable
from phonewright.policy.restrictions import Restrictions
from phonewright.screen import Screen
from phonewright.virtual.machine import VirtualPhone, machines
from phonewright.virtual.operation import Operation, OwnGate


class _Host(Device):
    """Stands where a phone would: the gate's device is this computer, which has no screen and takes no input."""

    serial = "virtual"
    capabilities = frozenset[Capability]()
    keys = frozenset[Key]()

    def is_virtual(self) -> bool:
        return True

    def observe(self) -> Screen:
        raise lacking(Capability.TREE)

    def focus(self) -> Focus:
        raise lacking(Capability.TREE)

    def system_surfaces(self) -> frozenset[str]:
        return frozenset()

    def prepare(self, what: Input) -> NoReturn:
        raise lacking(Capability.INPUT)


class _HostAction(Action):
    work: Callable[[ActionContext], str] = Field(exclude=True)

    holds_phone = False
    is_resumable = True

    def run(self, ctx: ActionContext) -> str:
        if any(restriction.apps is not None for restriction in ctx.enforcer.rules.restrictions):
            raise AppNotAllowed("This work is limited to certain apps, and a whole phone is more than those.")
        try:
            return self.work(ctx)
        except PhonewrightError as cause:
            error = cause
        except OSError as cause:
            said = f"A file of the SDK or of the virtual phone cannot be used: {cause.strerror}."
            where = cause.filename or "its folder"
            error = SdkError(said, f"Check the free disk space, and the permissions of {where}.")
        except KeyboardInterrupt:
            error = _CtrlC("Interrupted.")
        if ctx.entry.touched:
            remedy = f"It may be partly done, so look before asking again. {error.remedy}".strip()
            raise OutcomeUnknown(error.message, remedy, cause=error.code)
        raise error


class _CtrlC(Interrupted):
    """Carries a `KeyboardInterrupt` through the gate, so that it is journalled."""


@dataclass
class EmulatorManager:
    """Starts, stops and deletes emulators for one caller, under the owner's policy."""

    home: Home
    restrictions: Restrictions = field(default_factory=Restrictions)
    wait_options: WaitOptions = field(default_factory=WaitOptions)
    watch: Watch = field(default_factory=Watch)
    #: An agent also asks before it takes gigabytes of the owner's disk.
    is_agent: bool = False
    own_gate: OwnGate = lambda serial: nullcontext()

    def check_preset(self) -> None:
        """Raises unless this caller may so much as list virtual phones."""
        self.restrictions.over(self.home.policy()).check_preset(None)

    def phones(self) -> list[VirtualPhone]:
        self.check_preset()
        return [machine.describe() for machine in machines(self.home)]

    def perform(self, verb: str, work: Callable[[Operation], str]) -> Result:
        """Anything but `done` is raised, with its result in the error."""
        action = _HostAction(action=f"virtual_{verb}", work=lambda ctx: work(Operation(ctx, self.watch, self.own_gate)))
        gate = Gate(self.home, _Host(), self.wait_options, restrictions=self.restrictions)
        with gate.hooked(Cancellable(self.watch.pulse)):
            result = gate.perform(action)
        if isinstance(result.error, _CtrlC):
            raise KeyboardInterrupt
        if result.error:
            result.error.result = result
            raise result.error
        return result
