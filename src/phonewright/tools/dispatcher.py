"""Where a call of a tool, from any transport, becomes a result."""

import logging
import math
import os
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from pydantic import BaseModel

from phonewright.actions import Verb, parse_action
from phonewright.advice import Advice, edited
from phonewright.devices.discovery import open_device
from phonewright.errors import (
    DeviceUnavailable,
    InProgress,
    InternalError,
    KeyReused,
    NoSession,
    OutcomeUnknown,
    PhonewrightError,
    RoutineError,
    UsageError,
)
from phonewright.gate import Action, Home, Result
from phonewright.gate.idempotency import KeyedCall, stored_under
from phonewright.gate.redaction import scrub_result
from phonewright.gate.results import noting_store_errors
from phonewright.policy.rules import Restrictions
from phonewright.routines.library import EVERY_PHONE
from phonewright.tools.json_strings import unquoted
from phonewright.tools.long_calls import Check, LongCalls
from phonewright.tools.reply import in_tool_terms
from phonewright.tools.routine_tools import RoutineTool, routine_tools
from phonewright.tools.sessions import Sessions
from phonewright.tools.table import ALWAYS_ALLOWED, TOOLS, tool_named
from phonewright.tools.tool import PREFIX, ROUTINE_PREFIX, Common, Tool, ToolContext, checked
from phonewright.tools.waiting import wait_for_approval

_log = logging.getLogger(__name__)
_MAY_BE_PAUSED = "A request to use an app is open, and the call may be waiting for it. Ask the owner to answer."


class Dispatcher:
    """Checks a call's arguments, finds its caller, and runs its tool."""

    def __init__(self, home: Home, device: str | None, ceiling: Restrictions, *, is_shared: bool) -> None:
        self.home = home
        self.sessions = Sessions(home, device, ceiling, is_shared=is_shared)
        self.long_calls = LongCalls()
        self._lock = threading.Lock()
        self._under_way: dict[str, str] = {}
        #: Sessions and their restrictions end with this object, so the results that tell of them must too.
        self._scope = secrets.token_hex(8)

    def call(
        self,
        name: str,
        given: Mapping[str, Any],
        check_wanted: Check = lambda: None,
        deadline: float = math.inf,
        earlier: Result | None = None,
    ) -> Result:
        """Never raises. At the `deadline`, on the monotonic clock, the caller is given an id and the work goes on."""
        verb = name.removeprefix(PREFIX)[:80]

        def work(check: Check) -> Result:
            return _hide_folder(f"{self.home.settings.home}{os.sep}", self._call(name, given, check, deadline, earlier))

        # The wait keeps to the deadline by itself.
        if deadline == math.inf or verb == wait_for_approval.verb:
            return self._noting_pause(work(check_wanted))
        only_reads = name in TOOLS and TOOLS[name].only_reads
        result = self.long_calls.run(
            verb, given, work, check_wanted, deadline, may_touch=not only_reads, may_be_repeat=earlier is None
        )
        return self._noting_pause(result)

    def _noting_pause(self, result: Result) -> Result:
        """A batch or a routine pauses for a new app without ending, so only this tells the user of the question."""
        if isinstance(result.error, InProgress) and _MAY_BE_PAUSED not in result.notes:
            with suppress(PhonewrightError):
                if any(request.kind == "app" for request in self.home.requests.open()):
                    result.notes.append(_MAY_BE_PAUSED)
        return result

    def _call(
        self, name: str, given: Mapping[str, Any], check_wanted: Check, deadline: float, earlier: Result | None
    ) -> Result:
        verb = name.removeprefix(PREFIX)[:80]
        may_have_sent = False
        try:
            common = checked(Common, verb, given)
            with self._unknown_if_sent_before(common.idempotency_key):
                tool = self._routine_tool(verb, common) if verb.startswith(ROUTINE_PREFIX) else tool_named(name)
                arguments = _parsed(tool, given)
                caller = self.sessions.caller(common.session)
                context = ToolContext(
                    self.home,
                    self.sessions,
                    caller,
                    common.device,
                    common.idempotency_key,
                    check_wanted,
                    common.session,
                    self.long_calls,
                    deadline,
                    lambda again: self.call(again.name, again.given, check_wanted, deadline, again.result),
                    earlier,
                )
                may_have_sent = tool.sends_input
                is_wait = tool is wait_for_approval
                if tool.sends_input and not is_wait:
                    caller.pending_calls.drop(common.device)
                result = self._once(tool, context, common, arguments) if context.key else _run(tool, context, arguments)
                if not is_wait:
                    caller.pending_calls.keep(name, given, result)
                return result
        except PhonewrightError as error:
            touched = isinstance(error, OutcomeUnknown) or (may_have_sent and isinstance(error, InProgress))
            return self._scrubbed(Result.of_error(verb, error, touched=touched))
        except Exception as error:  # nobody can say what a bug has sent
            _log.debug("%s failed", name, exc_info=True)
            return self._scrubbed(Result.of_error(verb, InternalError.of(error), touched=may_have_sent))

    def routine_tools(self, common: Common | None = None) -> list[RoutineTool]:
        """The routines that are approved for the caller's phone."""
        common = common or Common()
        device = common.device or self.sessions.device_of(common.session)

        def serial() -> str:
            with suppress(PhonewrightError):
                return open_device(self.home.settings, device).serial
            return EVERY_PHONE

        return routine_tools(self.home, cache(serial))

    def _routine_tool(self, name: str, common: Common) -> Tool:
        if tool := next((each for each in self.routine_tools(common) if each.name == name), None):
            return tool
        raise RoutineError(
            f"There is no tool {name!r}: no such routine is approved for this phone.", Advice.LIST_ROUTINES()
        )

    @contextmanager
    def _unknown_if_sent_before(self, key: str | None) -> Iterator[None]:
        """A repeat that cannot reach the gate must not read as `failed`, which would invite a second input."""
        try:
            yield
        except (DeviceUnavailable, NoSession, RoutineError) as error:
            if key and (earlier := stored_under(self.home, key)) and earlier[1].touched:
                raise OutcomeUnknown(
                    f"An earlier call with this key sent input, and nothing was sent again. {error.message}",
                    f"{in_tool_terms(error.remedy)} Then repeat it with the same key, for its result.",
                ) from None
            raise

    def _once(self, tool: Tool, context: ToolContext, common: Common, arguments: BaseModel) -> Result:
        # The gate keeps the results of the rest.
        is_kept_here = not (tool.sends_input or tool.only_reads or isinstance(arguments, Action))
        # A restriction or a release belongs to one session.
        whose = common.session if is_kept_here else None
        fingerprint = self.home.cipher.digest(tool.name, context.device, whose, arguments.model_dump(mode="json"))
        call = KeyedCall(self.home, f"{self._scope} {context.key}", tool.verb, fingerprint)
        with self._one_call_per_key(context.key or "", fingerprint):
            if earlier := call.stored():
                return earlier
            result = _run(tool, context, arguments)
            if is_kept_here:
                with noting_store_errors(result):
                    return call.finish(result)
            return result

    @contextmanager
    def _one_call_per_key(self, key: str, fingerprint: str) -> Iterator[None]:
        with self._lock:
            if self._under_way.get(key, fingerprint) != fingerprint:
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


def _run(tool: Tool, context: ToolContext, arguments: BaseModel) -> Result:
    # Actions are left to the gate, where a repeat of one that was sent gets its stored result and not a refusal.
    if not (isinstance(arguments, Action) or tool.verb in ALWAYS_ALLOWED):
        context.caller.restrictions.over(context.home.policy()).check_preset(tool.group)
    return tool.run(context, arguments)


def _hide_folder(folder: str, result: Result) -> Result:
    """Keeps from agents the path of the folder that holds the policy and the key."""

    def shortened(text: str) -> str:
        return text.replace(folder, "")

    for each in (result, *result.steps):
        each.message = shortened(each.message)
        each.notes = [edited(note, shortened) for note in each.notes]
        if error := each.error:
            error.message = shortened(error.message)
            error.remedy = edited(error.remedy, shortened)
    return result


def _parsed(tool: Tool, given: Mapping[str, Any]) -> BaseModel:
    # Some models fill every argument that they do not use with null.
    own = {name: value for name, value in given.items() if value is not None and name not in Common.model_fields}
    own = unquoted(own, tool.arguments)
    if not issubclass(tool.arguments, Verb):
        return checked(tool.arguments, tool.verb, own)
    # The toolbox has some actions under names of its own.
    action = tool.arguments.model_fields["action"].default
    if own.setdefault("action", action) != action:
        raise UsageError(f"{tool.verb}: action: not a known name.")
    return parse_action(own)
