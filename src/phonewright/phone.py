"""The Python API."""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ValidationError

from phonewright.actions import Screenshot, Verb
from phonewright.actions.batch import parse_steps, run_batch
from phonewright.actions.verbs import Verbs
from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.errors import UsageError, explain
from phonewright.gate import Gate, Home, Result, WaitOptions
from phonewright.policy.rules import Restriction

if TYPE_CHECKING:
    from phonewright.care.verbs import Care
    from phonewright.emu.verbs import Toolbox

#: So that pytest shows a failure at the test's own line.
__tracebackhide__ = True


def connect(
    device: str | None = None, *, wait_for_owner: float = 0, check: bool = True, home: str | PathLike[str] | None = None
) -> Phone:
    """Open the only phone attached, the one with this serial, or the simulated one, "sim".

    An action that needs approval waits up to `wait_for_owner` seconds for it. Anything that does not end as
    `done` raises a `PhonewrightError`, whose `result` has the details; with `check=False` it is returned instead.
    """
    settings = load_settings(**({"home": home} if home else {}))
    found = open_device(settings, device)
    return Phone(Gate(Home(settings), found, WaitOptions(wait_for_owner)), check=check)


class Phone(Verbs):
    """Made by `connect`. From its first input until it is closed, no other process drives this phone."""

    def __init__(self, gate: Gate, *, check: bool = True) -> None:
        self._open_gate: Gate | None = gate
        self._serial = gate.serial
        self._check = check

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if gate := self._open_gate:
            self._open_gate = None
            gate.close()
            gate.home.store.close()

    @property
    def _gate(self) -> Gate:
        if self._open_gate is None:
            raise UsageError("This Phone has been closed.", "Call phonewright.connect() again.")
        return self._open_gate

    @property
    def serial(self) -> str:
        return self._serial

    @property
    def care(self) -> Care:
        """Device care: `phone.care.scan()`."""
        from phonewright.care.verbs import Care

        return Care(lambda action: self._checked(self._gate.perform(action)))

    @property
    def emu(self) -> Toolbox:
        """The emulator toolbox: `phone.emu.install("app.apk")`."""
        from phonewright.emu.verbs import Toolbox

        return Toolbox(lambda: self._gate, self._checked)

    def screenshot(self, path: str | PathLike[str] | None = None, *, idempotency_key: str | None = None) -> Result:
        """A PNG, whose path is the result's `screenshot`. It is also copied to `path`, where it replaces only a PNG."""
        result = self._do(Screenshot(idempotency_key=idempotency_key))
        if path and result.screenshot:
            try:
                if _holds_other_than_png(Path(path)):
                    raise UsageError(f"{path} is not a PNG, and is not replaced.", "Give another name.")
                shutil.copyfile(result.screenshot, path)
            except OSError as error:
                raise UsageError(
                    f"{path} cannot be written: {error.strerror}.", f"It is kept as {result.screenshot}."
                ) from None
        return result

    def batch(self, steps: Sequence[Mapping[str, Any]], *, idempotency_key: str | None = None) -> Result:
        """Carry out steps such as `{"action": "tap", "text": "OK"}` in order, halting at the first that is not done."""
        return self._checked(run_batch(self._gate, parse_steps(steps), idempotency_key))

    def narrow(
        self,
        *,
        mode: str | None = None,
        apps: Sequence[str] | None = None,
        max_actions: int | None = None,
        max_minutes: float | None = None,
        preset: str | None = None,
    ) -> None:
        """Hold this session to less than the owner's policy allows. It cannot be undone."""
        asked = {"mode": mode, "apps": apps, "max_actions": max_actions, "max_minutes": max_minutes, "preset": preset}
        try:
            self._gate.narrow(Restriction.model_validate(asked))
        except ValidationError as error:
            raise UsageError(f"{explain(error)}.") from None

    def start_recording(self, name: str) -> None:
        """What is done on this phone from now on, from any front end, will become the routine `name`."""
        from phonewright.routines.record.recorder import start_recording

        start_recording(self._gate.home, self.serial, name)

    def stop_recording(self, params: Mapping[str, str] | None = None, *, incomplete: bool = False) -> str:
        """Save the recording as a version that awaits the owner's approval, and return its code.

        `params` makes parameters of values that were typed, set or tapped, as in `{"payee": "Ann"}`. One that lacks a
        step is saved only as `incomplete`. Warnings are comments in the code.
        """
        from phonewright.routines.approval import request_approval
        from phonewright.routines.record.recorder import stop_recording

        routine, _ = stop_recording(self._gate.home, self.serial, params, incomplete=incomplete)
        request_approval(self._gate.home, routine)
        return routine.code

    def run_routine(
        self,
        name: str,
        params: Mapping[str, Any] | None = None,
        *,
        each: Sequence[Mapping[str, Any]] | None = None,
        version: int | None = None,
        timeout: float = 300,
        heal: bool = True,
        restart: bool = False,
        idempotency_key: str | None = None,
    ) -> Result:
        """Replay a routine, if the owner has approved it. Without `heal`, it stops at the first target that changed.

        With `each`, it runs once for each of those sets of parameters.
        `restart` begins at the top even if the last run waits for the owner, or sent something risky and stopped.
        """
        from phonewright.routines.library import Library
        from phonewright.routines.replay.start import run_routine

        library = Library(self._gate.home, self._gate.serial)
        routine = library.current(name) if version is None else library.get(name, version)
        run = partial(run_routine, self._gate, routine, params, seconds=timeout, heals=heal, from_the_top=restart)
        return self._checked(run(each=each, idempotency_key=idempotency_key))

    def resume_routine(
        self,
        name: str,
        *,
        version: int | None = None,
        stopped_step: Literal["retry", "skip"] | None = None,
        timeout: float = 300,
    ) -> Result:
        """Go on from where the last run stopped. If that step may have happened, `stopped_step` must say what to do."""
        from phonewright.routines.replay.start import resume_routine

        if stopped_step not in (None, "retry", "skip"):
            raise UsageError('stopped_step is "retry" or "skip".')
        return self._checked(
            resume_routine(self._gate, name, version=version, stopped_step=stopped_step, seconds=timeout)
        )

    def do(
        self,
        task: str,
        *,
        base_url: str | None = None,
        model: str | None = None,
        api_key: str | None = None,
        dialect: str | None = None,
        max_steps: int = 100,
        learn: bool = True,
        restart: bool = False,
        idempotency_key: str | None = None,
    ) -> Result:
        """Carry out a task in plain language: by the approved routine that answers it, or else with a model."""
        from phonewright.agent.loop import Setup
        from phonewright.agent.model import Model
        from phonewright.agent.task import Task

        chosen = Model.chosen(self._gate.home.settings, base_url=base_url, name=model, api_key=api_key, dialect=dialect)
        work = Task(self._gate, task, Setup(chosen, max_steps), learns=learn, restart=restart)
        return self._checked(work.run(idempotency_key))

    def _do(self, action: Verb) -> Result:
        # A bare value has no way to say that it failed.
        result = self._checked(self._gate.perform(action), always=bool(action.returns))
        if result.cut_short:
            warnings.warn(result.message, stacklevel=3)
        return result

    def _checked(self, result: Result, *, always: bool = False) -> Result:
        if result.error and (self._check or always):
            result.error.result = result
            raise result.error
        return result


def _holds_other_than_png(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        # An empty file, as mktemp makes, has nothing to lose.
        return file.read(8) not in (b"", b"\x89PNG\r\n\x1a\n")
