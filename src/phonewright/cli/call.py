"""How a command is declared, the options that commands share, and `Call`, which each command works with."""

import inspect
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args, get_origin

import typer
from pydantic import ValidationError

from phonewright.cli import prompts
from phonewright.cli.app import keep_options
from phonewright.cli.commands import TOP_LEVEL, new_tree
from phonewright.cli.output import Output, progress
from phonewright.config import Settings, load_settings
from phonewright.devices.backends import tidy
from phonewright.devices.protocol import Device
from phonewright.errors import (
    InternalError,
    OutcomeUnknown,
    PhonewrightError,
    StoreError,
    UsageError,
    WrongPassphrase,
    explain,
)
from phonewright.gate import Gate, Home, Hooks, Owner, Result, WaitOptions
from phonewright.gate.owner import ONLY_THERE
from phonewright.policy.rules import Restriction
from phonewright.screen.select import Selector
from phonewright.store import Request
from phonewright.textfile import check_no_key_twice

#: What a command returns: a result to show, or its exit code. None is 0.
Outcome = Result | int | None
Command = TypeVar("Command", bound=Callable[..., Outcome])
Options = Sequence[inspect.Parameter]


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
WAIT = [option("wait", float | None, "Wait this long for the owner's answer.", metavar="SECONDS", min=0)]
KEY = [option("idempotency_key", str | None, "A repeat with this key returns the first result.", metavar="KEY")]
GATE = [*DEVICE, *WAIT, *KEY, *RESTRICTIONS]
MODEL = [
    option("base_url", str | None, "An OpenAI-compatible endpoint.", metavar="URL"),
    option("model", str | None, "The model's name there.", metavar="NAME"),
    option(
        "apikey", str | None, "Its key. PHONEWRIGHT_API_KEY keeps it off the command line.", "--api-key", metavar="KEY"
    ),
    option("dialect", str | None, "autoglm or tools. By default, as the model's name suggests.", metavar="NAME"),
    option("lang", str | None, "The prompt's language: cn or en. By default, the task's.", metavar="LANG"),
    option("system_prompt", Path | None, "Use this file in place of our prompt.", metavar="FILE"),
    option(
        "context_tokens", int | None, "The tokens that the model can hold: 25000 by default.", metavar="N", min=1000
    ),
    option("max_steps", int | None, "The most model calls.", metavar="N", min=1, envvar="PHONE_AGENT_MAX_STEPS"),
    option("quiet", bool, "Show only the outcome.", "-q"),
]


def _selector_options() -> Iterator[inspect.Parameter]:
    for name, field in Selector.model_fields.items():
        kinds = {field.annotation, *get_args(field.annotation)}
        if field.description and int in kinds:
            yield option(name, int | None, f"{field.description}.", metavar="N")
        elif field.description:
            yield option(name, bool if bool in kinds else str | None, f"{field.description}.")


SELECTOR = [
    *_selector_options(),
    option("unchecked", bool, "Only if off."),
    option("disabled", bool, "Only if not usable."),
]
TARGET = [
    *SELECTOR,
    option("ref", str | None, "A ref from the screen last shown, such as e3.", metavar="REF"),
    option("at", str | None, "A point, in pixels.", metavar="X,Y"),
]


class Group:
    """Commands under one name. With `help`, the name alone is an error that lists them."""

    def __init__(self, name: str | None = None, help: str | None = None, *, parent: Self | None = None) -> None:
        self.tree = new_tree(name)
        if parent:
            parent.tree.add_typer(self.tree)
        elif name:
            TOP_LEVEL[name] = self.tree
        self._path: str = f"{parent._path} {name}" if parent else f"phonewright {name}"

        def alone(call: Call) -> None:
            names = ", ".join(each.name or "" for each in self.tree.registered_commands)
            raise UsageError(f"Give one of these commands: {names}.", f"See `{self._path} --help`.")

        if help:
            alone.__doc__ = help
            self.default()(alone)

    def command(self, *shared: Options, name: str = "", takes_negatives: bool = False) -> Callable[[Command], Command]:
        return command(*shared, name=name, takes_negatives=takes_negatives, tree=self.tree)

    def default(self, *shared: Options) -> Callable[[Command], Command]:
        """Registers what runs when the group's name is given alone."""

        def register(function: Command) -> Command:
            self.tree.callback(invoke_without_command=True, short_help=_summary(function))(_callback(function, shared))
            return function

        return register


def command(
    *shared: Options, name: str = "", takes_negatives: bool = False, tree: typer.Typer | None = None
) -> Callable[[Command], Command]:
    """Registers a function whose first argument is a `Call`, which carries the `shared` options.

    The rest are Typer's parameters, except that `Annotated[kind, "Help."]` is enough for a plain option or flag.
    """

    def register(function: Command) -> Command:
        word = name or function.__name__.rstrip("_").replace("_", "-")
        if tree is None:
            TOP_LEVEL[word] = new_tree()
        settings = {"ignore_unknown_options": takes_negatives}
        add = (tree or TOP_LEVEL[word]).command(word, short_help=_summary(function), context_settings=settings)
        add(_callback(function, shared))
        return function

    return register


def _summary(function: Callable[..., object]) -> str:
    return re.split(r"(?<=\.)\s", function.__doc__ or "")[0]


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    match get_args(parameter.annotation):
        case (kind, str(help)) if get_origin(parameter.annotation) is Annotated:
            described = typer.Option(f"--{parameter.name.replace('_', '-')}", help=help)
            return parameter.replace(annotation=Annotated[kind, described])
    return parameter


def _callback(function: Callable[..., Outcome], shared: Sequence[Options]) -> Any:
    """What Typer calls. Its signature has the function's own parameters and the shared options."""
    own = [_for_typer(each) for each in inspect.signature(function).parameters.values()][1:]
    extras = [each for options in (*shared, JSON) for each in options]
    if all(each.name != "device" for each in extras):
        extras += _UNUSED_DEVICE

    def invoke(context: typer.Context, **given: Any) -> int | None:
        values = {each.name: given.pop(each.name) for each in extras}
        keep_options(context, values, has_own=any(given[each.name] not in (each.default, []) for each in own))
        if context.invoked_subcommand:
            return None
        with ExitStack() as stack:
            call = Call(context.obj, stack)
            outcome = function(call, **given)
            return call.output.result(outcome) if isinstance(outcome, Result) else outcome

    parameters = [inspect.signature(invoke).parameters["context"], *own, *extras]
    callback: Any = update_wrapper(invoke, function)
    callback.__signature__ = inspect.Signature(parameters)
    callback.__annotations__ = {each.name: each.annotation for each in parameters}
    return callback


def point(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"[@(\s]*(-?\d+)\s*[, ]\s*(-?\d+)[)\s]*", text)
    if found is None:
        raise UsageError(f"{text!r} is not a point.", "Give whole pixels as X,Y, such as 540,1260.")
    return int(found[1]), int(found[2])


class Call:
    """One call of a command: its shared options, its output, and the home folder and phone, opened on first use."""

    def __init__(self, options: dict[str, Any], stack: ExitStack) -> None:
        self.options = options
        self._stack = stack
        self.output = Output(bool(options.get("json")))
        self.key: str | None = options.get("idempotency_key")
        #: What `act` adds to the gate.
        self.hooks: Callable[[Gate], Hooks] | None = None

    @cached_property
    def settings(self) -> Settings:
        return load_settings()

    @property
    def device(self) -> str | None:
        return self.options.get("device") or self.settings.serial

    @cached_property
    def home(self) -> Home:
        return self._stack.enter_context(Home(self.settings))

    @cached_property
    def owner(self) -> Owner:
        return Owner(
            self.home, prompts.passphrase, is_present=prompts.is_person_present(), means_simulator=self._means_simulator
        )

    @cached_property
    def granting_owner(self) -> Owner:
        """For a command that widens what agents may do on every phone, or that reveals a code or a token."""
        if self.owner.is_on_simulator:
            progress(ONLY_THERE)
        else:
            self.owner.check_reaches()
        return self.owner

    def _means_simulator(self) -> bool:
        from phonewright.devices.discovery import means_simulator

        return means_simulator(self.settings, self.device)

    def serials(self) -> list[str]:
        """For a command that takes `DEVICES`: each phone that was named, once."""
        given = self.options.get("device", [])
        parts = [given] if isinstance(given, str) else given
        named = [tidy(each.strip()) for part in parts for each in part.split(",")]
        if "" in named:
            raise UsageError("--device is empty, or has an empty place.", "Give a serial, or leave it out.")
        return list(dict.fromkeys(named))

    def open_device(self) -> Device:
        # The drivers and the verbs are slow to import, and most of the owner's commands need neither.
        from phonewright.devices.discovery import open_device

        return open_device(self.settings, self.device)

    def serial(self) -> str:
        return self.home.recognise(self.open_device())

    def selector(self, text: str | None = None) -> dict[str, Any]:
        """`text` is the same as --text, for commands that take it as an argument."""
        parts = {each.name: self.options[each.name] for each in SELECTOR if each.name in self.options}
        if text is not None and "text" in parts:
            raise UsageError("The text is given twice: as an argument and with --text.")
        for state, opposite in (("checked", "unchecked"), ("enabled", "disabled")):
            if parts.pop(opposite, False):
                if state in parts:
                    raise UsageError(f"Give --{state} or --{opposite}, not both.")
                parts[state] = False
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
        if not self.options.keys() & {"only_app", "mode", "preset"}:
            return None
        try:
            given = self.options.get
            return Restriction(mode=given("mode"), apps=given("only_app"), preset=given("preset"))
        except ValidationError as error:
            raise UsageError("--" + re.sub(r"^apps[.\d]*", "only-app", explain(error)) + ".") from None

    def wait_options(self) -> WaitOptions:
        asks = prompts.at_terminal() and not self.output.as_json
        return WaitOptions(self.options.get("wait", 0), self._ask if asks else self._say_waiting)

    @contextmanager
    def gate(self) -> Iterator[Gate]:
        wait_options = self.wait_options()
        restriction = self.restriction()
        gate = Gate(self.home, self.open_device(), wait_options)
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
        return self.output.result(self.perform(action, **arguments))

    def perform(self, action: str, **arguments: Any) -> Result:
        from phonewright.actions import parse_action

        arguments |= {"action": action, "idempotency_key": self.key}
        parsed = parse_action({name: value for name, value in arguments.items() if value is not None})
        with self.gate() as gate, gate.hooked(self.hooks(gate)) if self.hooks else nullcontext():
            return gate.perform(parsed)

    def _ask(self, request: Request) -> None:
        if (yes := prompts.ask_about(request)) is not None:
            try:
                self.owner.answer(request.id, yes=yes)
            except WrongPassphrase as error:
                progress(error.message)

    def _say_waiting(self, request: Request) -> None:
        if self.options.get("wait") or request.kind == "app":
            progress(f"Asked the owner, as request {request.id}: {request.title}.")


def parse_json(text: str, source: str) -> Any:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is not valid JSON: {error}.") from None
    check_no_key_twice(text, source)
    return parsed
