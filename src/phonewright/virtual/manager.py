"""The gate's rules, for work on a phone that may not be running, and so cannot have a gate."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from phonewright.devices.sdk.programs import Watch
from phonewright.errors import (
    InternalError,
    Interrupted,
    OutcomeUnknown,
    Pending,
    PhonewrightError,
    SdkError,
)
from phonewright.gate.gate import Gate
from phonewright.gate.home import Home
from phonewright.gate.results import Result
from phonewright.gate.waiting import WaitOptions, await_owner
from phonewright.policy.restrictions import Restrictions
from phonewright.policy.rules import Rules
from phonewright.virtual.machine import VirtualPhone, machines
from phonewright.virtual.operation import Operation


@dataclass
class EmulatorManager:
    """One caller's."""

    home: Home
    restrictions: Restrictions = field(default_factory=Restrictions)
    wait_options: WaitOptions = field(default_factory=WaitOptions)
    watch: Watch = field(default_factory=Watch)
    #: An agent also asks before it takes gigabytes of the owner's disk.
    is_agent: bool = False
    #: The gate by which this caller itself drives a serial, if it does.
    own_gate: Callable[[str], AbstractContextManager[Gate | None]] = lambda serial: nullcontext()

    def rules(self) -> Rules:
        """Raises unless this caller may so much as list virtual phones."""
        rules = self.restrictions.over(self.home.policy())
        rules.check_preset(None)
        return rules

    def phones(self) -> list[VirtualPhone]:
        self.rules()
        return [machine.describe() for machine in machines(self.home)]

    def perform(self, verb: str, work: Callable[[Operation], str]) -> Result:
        """Anything but `done` is raised, with its result in the error."""
        operation = Operation(self, f"virtual_{verb}")
        try:
            return operation.finish(
                Result("done", operation.action, self._persist(operation, work), operation.entry.touched)
            )
        except KeyboardInterrupt:
            if not operation.entry.touched:
                operation.finish(Result.of_error(operation.action, Interrupted("Interrupted.")))
                raise
            error: PhonewrightError = Interrupted("Interrupted.")
        except Exception as cause:
            error = _explained(cause)
        if operation.entry.touched:
            remedy = f"It may be partly done, so look before asking again. {error.remedy}".strip()
            error = OutcomeUnknown(error.message, remedy, cause=error.code)
        error.result = operation.finish(Result.of_error(operation.action, error, touched=operation.entry.touched))
        raise error

    def _persist(self, operation: Operation, work: Callable[[Operation], str]) -> str:
        """Nothing is held while the owner makes up their mind, and all is looked at again afterwards."""
        while True:
            operation.check_policy()
            try:
                return work(operation)
            except Pending as pending:
                operation.entry.decisions.append(f"asked: {pending.details['approval_id']}")
                started = time.monotonic()
                if not await_owner(
                    self.home, pending, self.wait_options, in_sequence=False, heartbeat=self.watch.pulse
                ):
                    raise
                operation.budget.excuse(self.home.policy(), time.monotonic() - started)


def _explained(cause: Exception) -> PhonewrightError:
    if isinstance(cause, PhonewrightError):
        return cause
    if isinstance(cause, OSError):
        said = f"A file of the SDK or of the virtual phone cannot be used: {cause.strerror}."
        return SdkError(said, f"Check the free disk space, and the permissions of {cause.filename or 'its folder'}.")
    error = InternalError.of(cause)
    error.__cause__ = cause
    return error
