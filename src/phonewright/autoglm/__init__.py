"""Open-AutoGLM's Python API, on our gate. A script written for `phone_agent` moves over by changing its imports."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from phonewright.agent.console import ConsoleReporter, Listener
from phonewright.agent.loop import Setup
from phonewright.agent.model import DEFAULT_NAME, DEFAULT_URL, NO_KEY, Model
from phonewright.agent.task import Task
from phonewright.autoglm.adb import ADBConnection, ConnectionType, DeviceInfo, list_devices, quick_connect
from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.errors import Denied, ModelError
from phonewright.gate import Gate, Home, Owner, Result, WaitOptions
from phonewright.screen import printable
from phonewright.store import Request

__all__ = [
    "ADBConnection",
    "AgentConfig",
    "ConnectionType",
    "DeviceInfo",
    "ModelConfig",
    "PhoneAgent",
    "StepResult",
    "list_devices",
    "quick_connect",
]

_SAMPLING = ("max_tokens", "temperature", "top_p", "frequency_penalty")


@dataclass
class ModelConfig:
    """The model's address, name and sampling settings."""

    base_url: str = DEFAULT_URL
    api_key: str = field(default=NO_KEY, repr=False)
    model_name: str = DEFAULT_NAME
    max_tokens: int = 3000
    temperature: float = 0.0
    top_p: float = 0.85
    frequency_penalty: float = 0.2
    extra_body: dict[str, Any] = field(default_factory=dict)
    lang: str = "cn"


@dataclass
class AgentConfig:
    """The phone, the prompt and the most steps for a task."""

    max_steps: int = 100
    device_id: str | None = None
    lang: str = "cn"
    system_prompt: str | None = None
    verbose: bool = True


@dataclass
class StepResult:
    """What one step did, and whether the task is over."""

    success: bool
    finished: bool
    action: dict[str, Any] | None
    thinking: str
    message: str | None = None


class PhoneAgent:
    """Runs tasks on a phone. The callbacks answer for the owner, unless the owner has set a passphrase."""

    def __init__(
        self,
        model_config: ModelConfig | None = None,
        agent_config: AgentConfig | None = None,
        confirmation_callback: Callable[[str], bool] | None = None,
        takeover_callback: Callable[[str], None] | None = None,
    ) -> None:
        self.model_config = model_config or ModelConfig()
        self.agent_config = agent_config or AgentConfig()
        self._confirm = confirmation_callback
        self._take_over = takeover_callback
        self._task: Task | None = None
        self._gate: Gate | None = None
        self._callback_error: Exception | None = None
        #: How the last task ended, with its `status`. The text that `run` returns has none.
        self.result: Result | None = None

    def run(self, task: str) -> str:
        self.reset()
        work = self._begin(task)
        try:
            result = work.run()
        finally:
            self._close()
        return self._ended(result)

    def step(self, task: str | None = None) -> StepResult:
        if self._gate is None:
            if not task:
                raise ValueError("Task is required for the first step")
            # Whoever steps through a task wants to see each of the model's moves.
            self._begin(task, replays=False)
        assert self._task and self._gate
        try:
            self.result = self._task.step()
        finally:
            self._gate.close()
        loop = self._task.loop
        move = loop and loop.move
        action = move.parsed if move else None
        thinking = move.thinking if move else ""
        if self.result is None:
            assert loop
            return StepResult(loop.went_well, False, action, thinking, "\n".join(loop.progress.told) or None)
        self._close()
        return StepResult(self.result.status == "done", True, action, thinking, self._ended(self.result))

    def reset(self) -> None:
        self._close()
        self._task = None
        self.result = None

    @property
    def context(self) -> list[dict[str, Any]]:
        return self._task.loop.messages() if self._task and self._task.loop else []

    @property
    def step_count(self) -> int:
        return self._task.loop.progress.calls if self._task and self._task.loop else 0

    def _begin(self, task: str, *, replays: bool = True) -> Task:
        given = self.model_config
        config = self.agent_config
        settings = load_settings()
        model = Model.chosen(
            settings,
            base_url=given.base_url,
            name=given.model_name,
            api_key=given.api_key or NO_KEY,
            dialect="autoglm",
            lang=config.lang,
            system_prompt=config.system_prompt,
            options={name: getattr(given, name) for name in _SAMPLING} | (given.extra_body or {}),
        )
        setup = Setup(model, config.max_steps, ConsoleReporter() if config.verbose else Listener())
        gate = Gate(Home(settings), open_device(settings, config.device_id), WaitOptions(on_request=self._ask_owner))
        self._task = Task(gate, task, setup, replays=replays)
        self._gate = gate
        self._callback_error = None
        return self._task

    def _ended(self, result: Result) -> str:
        self.result = result
        if error := self._callback_error:
            raise error
        return _final_message(result)

    def _close(self) -> None:
        if self._task and self._task.loop:
            self._task.loop.close()
        if gate := self._gate:
            self._gate = None
            gate.close()
            gate.home.store.close()

    def _ask_owner(self, request: Request) -> None:
        """A request that gets no answer here stays open for the owner."""
        assert self._gate
        if self._gate.home.passphrase.is_set:
            return
        said = "\n".join([request.title, *request.lines()])
        try:
            yes = self._hand_over(said) if request.kind == "handoff" else self._agrees(said)
        except Exception as error:  # the script's own, which it must get back
            self._callback_error = error
            return
        if yes is not None:
            Owner(self._gate.home, str).answer(request.id, yes=yes)

    def _agrees(self, said: str) -> bool | None:
        if self._confirm:
            return bool(self._confirm(said))
        return input(f"{printable(said)}\nApprove? [y/N] ").strip().lower() in ("y", "yes") if _at_terminal() else None

    def _hand_over(self, said: str) -> bool | None:
        if self._take_over:
            self._take_over(said)
        elif _at_terminal():
            input(f"{printable(said)}\nPress Enter when you have finished. ")
        else:
            return None
        return True


def _at_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _final_message(result: Result) -> str:
    """Scripts compare it with the texts that Open-AutoGLM gives."""
    error = result.error
    if error is None:
        return result.message
    if isinstance(error, Denied):
        return "User cancelled sensitive operation"
    if isinstance(error, ModelError):
        return f"Model error: {error.message} {error.remedy}"
    return "Max steps reached" if "max_steps" in error.details else f"Task {result.status}: {error}"
