"""The options that commands share, and what one call of a command works with."""

from __future__ import annotations

import inspect
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, cached_property
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args

import typer

from phonewright.cli import prompts
from phonewright.cli.output import Output, progress
from phonewright.errors import (
    InternalError,
    OutcomeUnknown,
    PhonewrightError,
    StoreError,
    UsageError,
    WrongPassphrase,
    explain,
)

if TYPE_CHECKING:
    from phonewright.config import Settings
    from phonewright.gate import Gate, Home, Hooks, Owner, WaitOptions
    from phonewright.policy.rules import Restriction
    from phonewright.store.requests import Request

Command = TypeVar("Command", bound=Callable[..., int | None])


def option(name: str, kind: Any, help: str, *flags: str, **more: Any) -> inspect.Parameter:
    if kind == str | None:
        more.setdefault("metavar", "TEXT")
    described = typer.Option(f"--{name.replace('_', '-')}", *flags, help=help, show_default=False, **more)
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, described]
    )


JSON = [option("json", bool, "Print one JSON value.")]
DEVICE = [option("device", str | None, 'The phone\'s serial, or "sim".', "-d", metavar="SERIAL")]
DEVICES = [option("device", list[str] | None, "A phone. For several, repeat it or use commas.", "-d", metavar="SERIAL")]
#: Taken by the commands that need no phone, so that a caller can add the same options to every call.
_UNUSED_DEVICE = [option("device", str | None, "", "-d", hidden=True)]
RESTRICTIONS = [
    option(
        "only_app", list[str] | None, "Narrow the policy to this app.", metavar="PACKAGE", envvar="PHONEWRIGHT_ONLY_APP"
    ),
    option("mode", str | None, "Narrow the policy to this mode.", metavar="MODE", envvar="PHONEWRIGHT_MODE"),
    option("preset", str | None, "Narrow the policy to care.", metavar="NAME", envvar="PHONEWRIGHT_PRESET"),
]
GATE = [
    *DEVICE,
    option("wait", float | None, "Wait this long for the owner's answer.", metavar="SECONDS", min=0),
    option("idempotency_key", str | None, "A repeat with this key returns the first result.", metavar="KEY"),
    *RESTRICTIONS,
]
#: A command's options, or a function that gives them when that command is built.
Options = Sequence[inspect.Parameter] | Callable[[], Sequence[inspect.Parameter]]


@cache
def selector_options() -> list[inspect.Parameter]:
    """One for each described field of `Selector`, whose import is too slow for every command to pay."""
    from phonewright.screen.select import Selector

    options = []
    for name, field in Selector.model_fields.items():
        kinds = {field.annotation, *get_args(field.annotation)}
        if field.description and int in kinds:
            options.append(option(name, int | None, f"{field.description}.", metavar="N"))
        elif field.description:
            options.append(option(name, bool if bool in kinds else str | None, f"{field.description}."))
    return [*options, option("unchecked", bool, "Only if off.")]


def target_options() -> list[inspect.Parameter]:
    return [
        *selector_options(),
        option("ref", str | None, "A ref from the screen last shown, such as e3.", metavar="REF"),
        option("at", str | None, "A point, in pixels.", metavar="X,Y"),
    ]


def group(help: str | None = None, **options: Any) -> typer.Typer:
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings=settings,
        **options,
    )
    if help:

        def alone(call: Call) -> None:
            names = ", ".join(each.name or "" for each in app.registered_commands)
            raise UsageError(f"Give one of these commands: {names}.", f"See `phonewright {app.info.name} --help`.")

        alone.__doc__ = help
        command(app, default=True)(alone)
    return app


class _Callback:
    """What Typer calls for a command. Its signature, with the shared options, is made only if Typer asks for it."""

    def __init__(self, function: Callable[..., int | None], shared: Sequence[Options], *, is_default: bool) -> None:
        self._function = function
        self._shared = shared
        self._is_default = is_default
        self._own = list(inspect.signature(function).parameters.values())[1:]
        self.__doc__ = function.__doc__
        self.__name__ = function.__name__

    @cached_property
    def _extras(self) -> list[inspect.Parameter]:
        extras = [each for options in self._shared for each in (options() if callable(options) else options)]
        return extras if any(each.name == "device" for each in extras) else extras + _UNUSED_DEVICE

    def __getattr__(self, name: str) -> Any:
        if name not in ("__signature__", "__annotations__"):
            raise AttributeError(name)
        first = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
        parameters = [first, *self._own, *self._extras]
        if name == "__signature__":
            return inspect.Signature(parameters)
        return {parameter.name: parameter.annotation for parameter in parameters}

    def __call__(self, context: typer.Context, **given: Any) -> int | None:
        values = {each.name: given.pop(each.name) for each in self._extras}
        # An option may also stand before the command's name.
        options = (context.obj or {}) | {key: v for key, v in values.items() if v is not False and v not in (None, [])}
        if options.get("device") == "":
            # As from an unset variable in a script, which must not fall to whichever phone is attached.
            raise UsageError("--device is empty.", "Give a serial, or leave it out.")
        if self._is_default and context.invoked_subcommand:
            if any(given[each.name] not in (each.default, []) for each in self._own):
                raise UsageError(f"Those options are not for `{context.invoked_subcommand}`.", "Leave them out.")
            context.obj = options
            return None
        with ExitStack() as stack:
            return self._function(Call(options, stack), **given)


def command(
    app: typer.Typer,
    *shared: Options,
    name: str | None = None,
    default: bool = False,
    takes_negatives: bool = False,
) -> Callable[[Command], Command]:
    """Registers a function whose first argument is a `Call`. A `default` one runs when its group is given alone."""

    def register(function: Command) -> Command:
        invoke = _Callback(function, (*shared, JSON), is_default=default)
        # The list of commands would cut a longer sentence short.
        summary = re.split(r"(?<=\.)\s", function.__doc__ or "")[0]
        if default:
            app.info.help = function.__doc__
            app.info.short_help = summary
            app.callback(invoke_without_command=True)(invoke)
        else:
            word = name or function.__name__.rstrip("_").replace("_", "-")
            app.command(word, short_help=summary, context_settings={"ignore_unknown_options": takes_negatives})(invoke)
        return function

    return register


def point(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"[@(\s]*(-?\d+)\s*[, ]\s*(-?\d+)[)\s]*", text)
    if found is None:
        raise UsageError(f"{text!r} is not a point.", "Give whole pixels as X,Y, such as 540,1260.")
    return int(found[1]), int(found[2])


class Call:
    def __init__(self, options: dict[str, Any], stack: ExitStack) -> None:
        self.options = options
        self._stack = stack
        self.output = Output(bool(options.get("json")))
        #: What `act` adds to the gate.
        self.hooks: Callable[[Gate], Hooks] | None = None

    @cached_property
    def settings(self) -> Settings:
        from phonewright.config import load_settings

        return load_settings()

    @property
    def device(self) -> str | None:
        return self.options.get("device") or self.settings.serial

    @cached_property
    def home(self) -> Home:
        from phonewright.gate import Home

        return self._stack.enter_context(Home(self.settings))

    @cached_property
    def owner(self) -> Owner:
        from phonewright.gate import Owner

        return Owner(self.home, prompts.passphrase)

    def serials(self) -> list[str]:
        """For a command that takes `DEVICES`: each phone that was named, once."""
        from phonewright.devices.backends import tidy

        given = self.options.get("device", [])
        parts = [given] if isinstance(given, str) else given
        named = [tidy(each.strip()) for part in parts for each in part.split(",")]
        if "" in named:
            raise UsageError("--device is empty, or has an empty place.", "Give a serial, or leave it out.")
        return list(dict.fromkeys(named))

    def serial(self) -> str:
        from phonewright.devices.discovery import open_device

        return open_device(self.home.settings, self.device).serial

    def selector(self, text: str | None = None) -> dict[str, Any]:
        """`text` is the same as --text, for commands that take it as an argument."""
        parts = {each.name: self.options[each.name] for each in selector_options() if each.name in self.options}
        if text is not None and "text" in parts:
            raise UsageError("The text is given twice: as an argument and with --text.")
        if parts.pop("unchecked", False):
            if "checked" in parts:
                raise UsageError("Give --checked or --unchecked, not both.")
            parts["checked"] = False
        for name in parts.keys() & {"inside", "right_of", "below"}:
            if parts[name].startswith('{"'):
                parts[name] = parse_json(parts[name], f"--{name.replace('_', '-')}")
        return parts if text is None else parts | {"text": text}

    def target(self, text: str | None = None) -> dict[str, Any]:
        ref = self.options.get("ref")
        at = self.options.get("at")
        if ref is not None and not re.fullmatch(r"\s*e\d+\s*", ref, re.I):
            raise UsageError(f"{ref!r} is not a ref.", "Give the first word of a line of the screen, such as e3.")
        return {"selector": self.selector(text) or None, "ref": ref, "at": None if at is None else point(at)}

    def restriction(self) -> Restriction | None:
        from pydantic import ValidationError

        from phonewright.policy.rules import Restriction

        if not self.options.keys() & {"only_app", "mode", "preset"}:
            return None
        try:
            given = self.options.get
            return Restriction(mode=given("mode"), apps=given("only_app"), preset=given("preset"))
        except ValidationError as error:
            raise UsageError("--" + re.sub(r"^apps[.\d]*", "only-app", explain(error)) + ".") from None

    def wait_options(self) -> WaitOptions:
        from phonewright.gate import WaitOptions

        asks = prompts.at_terminal() and not self.output.as_json
        return WaitOptions(self.options.get("wait", 0), self._ask if asks else self._say_waiting)

    @contextmanager
    def gate(self) -> Iterator[Gate]:
        from phonewright.devices.discovery import open_device
        from phonewright.gate import Gate

        wait_options = self.wait_options()
        restriction = self.restriction()
        gate = Gate(self.home, open_device(self.settings, self.device), wait_options)
        started = time.time()
        try:
            if restriction:
                gate.narrow(restriction)
            yield gate
        except (Exception, KeyboardInterrupt) as error:
            # Neither a bug nor Ctrl+C may pass for `failed`, which promises that nothing was sent.
            if isinstance(error, PhonewrightError) or not self._may_have_sent(gate.serial, started):
                raise
            cause = InternalError.of(error).message if isinstance(error, Exception) else "Interrupted."
            raise OutcomeUnknown(
                cause, "Input was sent; `phonewright trace` shows what. Look at the screen before acting again."
            ) from error
        finally:
            gate.close()

    def _may_have_sent(self, serial: str, since: float) -> bool:
        try:
            last = self.home.trace.last_input(serial)
        except StoreError:
            return True
        return last is not None and last.at >= since

    def act(self, action: str, **arguments: Any) -> int:
        from phonewright.actions.base import parse_action

        arguments |= {"action": action, "idempotency_key": self.options.get("idempotency_key")}
        parsed = parse_action({name: value for name, value in arguments.items() if value is not None})
        with self.gate() as gate, gate.hooked(self.hooks(gate)) if self.hooks else nullcontext():
            return self.output.result(gate.perform(parsed))

    def _ask(self, request: Request) -> None:
        if (yes := prompts.put(request)) is not None:
            try:
                self.owner.answer(request.id, yes=yes)
            except WrongPassphrase as error:
                progress(error.message)

    def _say_waiting(self, request: Request) -> None:
        if self.options.get("wait") or request.kind == "app":
            progress(f"Asked the owner: {request.title}. They answer with `phonewright approve {request.id}`.")


def parse_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is not valid JSON: {error}.") from None
