"""Where a call of a tool, from any transport, becomes a result."""

import dataclasses
import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from phonewright.actions.base import Action, parse_action
from phonewright.actions.device_action import DeviceAction
from phonewright.errors import (
    DeviceUnavailable,
    InProgress,
    InternalError,
    KeyReused,
    NoSession,
    OutcomeUnknown,
    PhonewrightError,
    UsageError,
    explain,
)
from phonewright.gate.home import Home
from phonewright.gate.idempotency import KeyedCall
from phonewright.gate.redaction import scrub_result
from phonewright.gate.results import Result
from phonewright.policy.restrictions import Restrictions
from phonewright.tools.sessions import Sessions
from phonewright.tools.table import tool_named
from phonewright.tools.tool import PREFIX, Tool, ToolContext

_RESULTS_KEPT = 1000
_log = logging.getLogger(__name__)

_Short = Annotated[str, Field(min_length=1, max_length=200)]


class Common(BaseModel):
    """What every tool takes beside its own arguments."""

    session: _Short | None = None
    device: _Short | None = None
    idempotency_key: _Short | None = None


class Dispatcher:
    def __init__(self, home: Home, device: str | None, ceiling: Restrictions, *, is_shared: bool) -> None:
        self.home, self.sessions = home, Sessions(home, device, ceiling, is_shared=is_shared)
        self._lock = threading.Lock()
        self._under_way: dict[str, str] = {}
        #: For the tools that never reach the gate, which keeps the rest: each key's fingerprint and result.
        self._kept: dict[str, tuple[str, Result]] = {}

    def call(self, name: str, given: Mapping[str, Any]) -> Result:
        """Never raises."""
        return _without(f"{self.home.settings.home}{os.sep}", self._call(name, given))

    def _call(self, name: str, given: Mapping[str, Any]) -> Result:
        verb, may_have_sent = name.removeprefix(PREFIX)[:80], False
        try:
            tool = tool_named(name)
            common, arguments = _parsed(tool, given)
            with self._minding_earlier_input(common.idempotency_key):
                caller = self.sessions.caller(common.session)
                context = ToolContext(self.home, self.sessions, caller, common.device, common.idempotency_key)
                may_have_sent = tool.sends_input
                return self._once(tool, context, common, arguments) if context.key else tool.run(context, arguments)
        except PhonewrightError as error:
            touched = isinstance(error, OutcomeUnknown) or (may_have_sent and isinstance(error, InProgress))
            return self._scrubbed(Result.of_error(verb, error, touched=touched))
        except Exception as error:  # nobody can say what a bug has sent
            _log.debug("%s failed", name, exc_info=True)
            return self._scrubbed(Result.of_error(verb, InternalError.of(error), touched=may_have_sent))

    @contextmanager
    def _minding_earlier_input(self, key: str | None) -> Iterator[None]:
        """A repeat that cannot reach the gate must not read as `failed`, which would invite a second input."""
        try:
            yield
        except (DeviceUnavailable, NoSession) as error:
            if key and self._has_sent_input(key):
                raise OutcomeUnknown(
                    f"An earlier call with this key sent input, and nothing was sent again. {error.message}",
                    f"{error.remedy} Then repeat it with the same key, for its result.",
                ) from None
            raise

    def _has_sent_input(self, key: str) -> bool:
        row = self.home.store.row("SELECT fingerprint FROM idempotency WHERE key = ?", self.home.cipher.digest(key))
        earlier = KeyedCall(self.home, key, "", row["fingerprint"]).stored() if row else None
        return bool(earlier and earlier.touched)

    def _once(self, tool: Tool, context: ToolContext, common: Common, arguments: BaseModel) -> Result:
        key, is_kept_here = (
            context.key or "",
            not (tool.sends_input or tool.only_reads or isinstance(arguments, Action)),
        )
        # One session's narrowing or release is not another's.
        whose = common.session if is_kept_here else None
        fingerprint = self.home.cipher.digest(tool.name, context.device, whose, arguments.model_dump(mode="json"))
        with self._alone_with(key, fingerprint):
            if key in self._kept:
                return dataclasses.replace(self._kept[key][1])
            result = tool.run(context, arguments)
            if is_kept_here:
                with self._lock:
                    self._kept = dict([*self._kept.items(), (key, (fingerprint, result))][-_RESULTS_KEPT:])
            return result

    @contextmanager
    def _alone_with(self, key: str, fingerprint: str) -> Iterator[None]:
        with self._lock:
            if (self._under_way.get(key) or self._kept.get(key, (fingerprint,))[0]) != fingerprint:
                raise KeyReused("That idempotency key was used for a different call.", "Give each call its own.")
            if key in self._under_way:
                raise InProgress("The first call with this key is under way.", "Repeat it shortly, for its result.")
            self._under_way[key] = fingerprint
        try:
            yield
        finally:
            with self._lock:
                del self._under_way[key]

    def _scrubbed(self, result: Result) -> Result:
        try:
            scrub_result(result, self.home.scrubber())
        except PhonewrightError as error:
            return Result.of_error(result.action, error, touched=result.touched)
        return result


def _without(folder: str, result: Result) -> Result:
    """Where the owner keeps the policy and the key is no business of an agent's."""
    for each in (result, *result.steps):
        each.message, each.notes = each.message.replace(folder, ""), [note.replace(folder, "") for note in each.notes]
        if error := each.error:
            error.message, error.remedy = error.message.replace(folder, ""), error.remedy.replace(folder, "")
    return result


def _parsed(tool: Tool, given: Mapping[str, Any]) -> tuple[Common, BaseModel]:
    # Some models fill every argument that they do not use with null.
    own = {name: value for name, value in given.items() if value is not None and name not in Common.model_fields}
    try:
        common = Common.model_validate(given)
        if issubclass(tool.arguments, DeviceAction) or not issubclass(tool.arguments, Action):
            return common, tool.arguments.model_validate(own)
    except ValidationError as error:
        raise UsageError(f"{tool.verb}: {explain(error)}.") from None
    # The toolbox has some actions under names of its own.
    action = tool.arguments.model_fields["action"].default
    if own.setdefault("action", action) != action:
        raise UsageError(f"{tool.verb}: action: not a known name.")
    return common, parse_action(own)
