"""`do`, which gives a task to a model. It also takes the flags of Open-AutoGLM's command."""

import re
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from phonewright.agent.console import ConsoleReporter, Listener
from phonewright.agent.loop import Setup
from phonewright.agent.model import Model
from phonewright.agent.task import Task, checked_task
from phonewright.cli import prompts
from phonewright.cli.call import GATE, MODEL, Call, command
from phonewright.cli.commands import phones
from phonewright.cli.output import progress
from phonewright.config import load_settings
from phonewright.devices.android.adb import wireless
from phonewright.devices.android.backend import adb_server
from phonewright.devices.app_names import known
from phonewright.devices.harmony import backend
from phonewright.errors import PhonewrightError, UsageError
from phonewright.gate import Result
from phonewright.screen import quote
from phonewright.textfile import read_text
from phonewright.units import counted

_MOST_STEPS = 100
_WDA_URL = "http://localhost:8100"
_QUIT_WORDS = ("quit", "exit", "q", "退出")


def _variable(name: str, help: str, metavar: str) -> object:
    return Option(envvar=f"PHONE_AGENT_{name}", help=help, metavar=metavar, show_default=False)


@command(MODEL, GATE)
def do(
    call: Call,
    words: Annotated[list[str] | None, Argument(metavar="[TASK]", help="With none, it asks for tasks.")] = None,
    no_learn: Annotated[bool, "Keep no draft routine, and open apps where they were left."] = False,
    no_replay: Annotated[bool, "Ask the model, even if a routine answers the task."] = False,
    restart: Annotated[bool, "From the start, even if this task stopped halfway."] = False,
    answer: Annotated[str | None, Option(metavar="TEXT", help="Answer the question that this task waits on.")] = None,
    device_id: Annotated[str | None, _variable("DEVICE_ID", "The same as --device.", "SERIAL")] = None,
    device_type: Annotated[str | None, _variable("DEVICE_TYPE", "adb, hdc or ios.", "TYPE")] = None,
    wda_url: Annotated[str | None, _variable("WDA_URL", "WebDriverAgent, for an iPhone.", "URL")] = None,
    connect: Annotated[str | None, Option("--connect", "-c", metavar="ADDRESS", help="Use this phone.")] = None,
    disconnect: Annotated[bool, "Disconnect the address that follows, or all."] = False,
    enable_tcpip: Annotated[bool, "Switch to Wi-Fi, on the port that follows or 5555."] = False,
    list_devices: Annotated[bool, "List the phones."] = False,
    list_apps: Annotated[bool, "List the apps that are known in both languages."] = False,
    for_iphone: Annotated[bool, Option("--pair", "--wda-status", hidden=True)] = False,
) -> int | None:
    """Carry out a task given in plain language. Once its routine is approved, it needs no model."""
    task = None if words is None else " ".join(words)
    if for_iphone:
        raise UsageError(
            "--pair and --wda-status are not options here.",
            "Pair an iPhone with `idevicepair pair`, and check it with `phonewright doctor --device ios:`.",
        )
    if sum([disconnect, enable_tcpip, list_devices, list_apps, connect is not None]) > 1:
        raise UsageError("Give only one of --connect, --disconnect, --enable-tcpip, --list-devices and --list-apps.")
    if task is not None and (list_devices or list_apps):
        raise UsageError("A task cannot go with --list-devices or --list-apps.", "Give one or the other.")
    kind = _choose_phone(call, device_id, device_type, wda_url)
    if (enable_tcpip and kind != "adb") or (kind == "ios" and (disconnect or connect is not None)):
        raise UsageError(f"That option is not for --device-type {kind}.", "`phonewright doctor` says how to reach it.")
    prefix = "hdc:" if kind == "hdc" else ""
    if list_apps or list_devices:
        return _list_apps(call) if list_apps else phones.devices(call)
    if disconnect:
        return phones.disconnect(call, prefix + ("" if task in (None, "all") else task or "") or None)
    if enable_tcpip:
        return phones.connect(call, tcpip=True, port=_port(task))
    setup = setup_of(call, _MOST_STEPS)
    is_interactive = prompts.at_terminal() and not call.output.as_json
    if is_interactive:
        setup = replace(setup, ask=_ask_at_the_terminal)
    if answer is not None and not (task and answer.strip()):
        raise UsageError("--answer needs a text, and the task that asked.", 'As in: do "order tea" --answer green')
    if connect is not None:
        if task is None and not is_interactive:
            return phones.connect(call, prefix + connect)
        call.options["device"] = _connected(call, kind, connect)

    def carry_out(text: str) -> int:
        text = checked_task(text)
        with call.gate() as gate:
            work = Task(gate, text, setup, learns=not no_learn, replays=not no_replay, restart=restart, answer=answer)
            return show_task(call, work.run(call.key))

    if task is not None:
        return carry_out(task)
    if not is_interactive or "idempotency_key" in call.options:
        cause = "and there is no terminal to ask at" if not prompts.at_terminal() else "and those options need one"
        raise UsageError(f"No task is given, {cause}.", 'Give it as in: phonewright do "open the shop"')
    progress(f"Type a task for {setup.model.name}, or quit.")
    while (text := prompts.line("task>")) is not None and text.lower() not in _QUIT_WORDS:
        try:
            if text:
                carry_out(text)
        except PhonewrightError as error:
            call.output.error(error)
        except KeyboardInterrupt:
            progress("\nStopped.")
    return 0


def _ask_at_the_terminal(question: str) -> str | None:
    progress(f"The model asks: {quote(question)}")
    return prompts.line("Your answer, which the model will see, or Enter to answer later:")


def _choose_phone(call: Call, device_id: str | None, device_type: str | None, wda_url: str | None) -> str:
    """Sets the call's phone from Open-AutoGLM's flags, and returns its kind: adb, hdc or ios."""
    kind = (device_type or "adb").strip().lower()
    if kind not in ("adb", "hdc", "ios"):
        raise UsageError(f"There is no device type {device_type!r}.", "Give adb, hdc or ios.")
    if device_id is not None and not device_id.strip():
        raise UsageError("--device-id is empty.", "Give a serial, or leave it out.")
    serial = (call.options.get("device") or device_id or "").strip()
    serial = serial if kind == "adb" or serial.startswith(f"{kind}:") else f"{kind}:{serial}"
    call.options |= {"device": serial} if serial else {}
    name = serial.removeprefix("ios:") if kind == "ios" else ""
    if kind == "ios" and name != "sim" and not call.settings.wda_url:
        wda_url = wda_url or _WDA_URL
    if wda_url:
        # In Open-AutoGLM, the address is that of the phone which --device-id names.
        is_named = "=" not in wda_url and name != "sim" and re.fullmatch(r"[\w.-]+", name)
        call.settings = load_settings(wda_url=f"{name}={wda_url}" if is_named else wda_url)
    return kind


def _connected(call: Call, kind: str, address: str) -> str:
    if kind == "hdc":
        return backend.connect(call.settings, address)
    return wireless.connect(adb_server(call.settings, call.device), address)


def _port(given: str | None) -> int:
    if given is not None and not (given.isascii() and given.isdecimal() and 1024 <= int(given[:6]) <= 65535):
        raise UsageError(f"{given!r} is not a port from 1024 to 65535.", "Give the task in a command of its own.")
    return int(given or 5555)


def _list_apps(call: Call) -> int:
    listed = [{"package": package, "names": names} for package, names in known().items()]
    rows = [(names[0], names[1], package) for package, names in known().items()]
    call.output.table(listed, ("ENGLISH", "中文", "PACKAGE"), rows, "")
    progress("Any other installed app opens by the name on its icon; `phonewright apps` lists those.")
    return 0


def setup_of(call: Call, max_steps: int) -> Setup:
    given = call.options.get
    prompt = read_text(file).strip() if (file := given("system_prompt")) else None
    if prompt == "":
        raise UsageError(f"{file} is empty.", "Write the prompt in it, or leave --system-prompt out.")
    model = Model.chosen(
        call.settings,
        base_url=given("base_url"),
        name=given("model"),
        api_key=given("apikey"),
        dialect=given("dialect"),
        lang=given("lang"),
        reasoning_effort=given("reasoning_effort"),
        system_prompt=prompt,
        context_tokens=given("context_tokens", Model.context_tokens),
    )
    return Setup(model, given("max_steps", max_steps), Listener() if given("quiet") else ConsoleReporter())


def show_task(call: Call, result: Result) -> int:
    if call.output.as_json:
        return call.output.result(result)
    facts = result.task or {}
    is_quiet = call.options.get("quiet")
    notes = list(result.notes)
    if (calls := facts.get("model_calls")) and not is_quiet:
        notes.insert(0, f"{counted(calls, 'model call')} took {facts['model_seconds']:.1f} s.")
    if (evidence := facts.get("evidence")) and not is_quiet:
        notes.insert(0, f"The screen {'no longer shows' if facts.get('gone') else 'showed'} {quote(evidence)}.")
    # A model's steps were told as they were made, and a replay's screen is its only answer.
    is_told = result.action == "task" and not is_quiet
    steps = [] if is_told or (is_quiet and result.status == "done") else result.steps
    screen = None if is_quiet or result.action == "task" else result.screen
    code = call.output.result(replace(result, steps=steps, notes=notes, screen=screen))
    if diff := (result.run or {}).get("repair", {}).get("diff"):
        call.output.text(f"\n{diff}")
    return code
