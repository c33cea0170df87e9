"""Answers `Remote`'s requests to inspect and steer a phone. The phone's shell cannot reach any of this."""

import json
import time
from collections.abc import Callable, Collection
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from phonewright.sim.core.faults import LATENCIES
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import API_LEVELS, Build, Package

_CHOICES: dict[str, Collection[object]] = {"android": API_LEVELS, "latency": LATENCIES, "shop_version": (1, 2, 3)}
_CHOICES |= {"clock_version": (1, 2, 3), "ios_scale": (2, 2.88, 3)}
_MAX_EXTRA_APPS = 1000
_BUILD = TypeAdapter(Build)


def handle(phones: dict[str, Phone], request: str) -> dict[str, Any]:
    call = json.loads(request)
    try:
        if (phone := phones.get(call["serial"] or next(iter(phones)))) is None:
            raise ValueError(f"there is no phone {call['serial']!r}; the phones are {', '.join(phones)}")
        phone.catch_up()
        return {"value": _OPERATIONS[call["operation"]](phone, **call["arguments"])}
    except (KeyError, ValueError, TypeError, OSError) as error:
        return {"error": str(error)}


def changed_build(build: Build, changes: dict[str, Any]) -> Build:
    if unknown := changes.keys() - asdict(build).keys():
        raise ValueError(f"there is no setting {min(unknown)!r}; the settings are {', '.join(asdict(build))}")
    try:
        build = _BUILD.validate_python(asdict(build) | changes)
    except ValidationError as error:
        raise ValueError("{loc[0]}: {msg}".format(**error.errors()[0])) from None
    for name, choices in _CHOICES.items():
        if getattr(build, name) not in choices:
            raise ValueError(f"{name} is one of {', '.join(map(str, choices))}")
    if not 0 <= build.extra_apps <= _MAX_EXTRA_APPS:
        raise ValueError(f"extra_apps is from 0 to {_MAX_EXTRA_APPS}")
    return build


def _configure(phone: Phone, **changes: Any) -> None:
    build = changed_build(phone.build, changes)
    if "playback" in changes:
        phone.reset(build)
    phone.build = build


def _state(phone: Phone) -> dict[str, Any]:
    return {
        "build": asdict(phone.build),
        "foreground": phone.component,
        "awake": phone.awake,
        "locked": phone.locked,
        "asks_for_pin": phone.pin_prompt.showing,
        "wrong_pins": phone.pin_prompt.wrong_pins,
        "keyboard_shown": phone.keyboard_shown,
        "day": phone.day,
        "settings": phone.settings,
        "hardware": asdict(phone.hardware),
        "packages": {name: _package(phone, package) for name, package in phone.packages().items()},
        "free_bytes": phone.free_bytes(),
        "messages": [[sms.address, sms.body] for sms in phone.messages],
        "notifications": [[note.title, note.text] for note in phone.notifications],
        "recording": any(each.ends > time.time() for each in phone.system.recorders),
        "snapshots": list(phone.emulator.snapshots),
        "fields": {name: editor.value for name, editor in phone.app.editors.items()},
        "apps": {package: app.facts() for package, app in phone.apps.items()},
        "labels": {package: app.label for package, app in phone.apps.items()},
        "counts": {name: phone.counts[name] for name in ("tree_reads", "screenshots", "round_trips")},
    }


def _package(phone: Phone, package: Package) -> dict[str, Any]:
    policy = phone.system.policies.get(package.uid, 0)
    return {"uid": package.uid, "running": package.name in phone.system.running, "policy": policy}


def _clear_log(phone: Phone) -> None:
    for log in (phone.inputs, phone.commands, phone.counts):
        log.clear()


def _pop_up(phone: Phone, title: str, message: str, buttons: list[str]) -> None:
    phone.app.ask(title, message, *((text, f"android:id/button{at}", None) for at, text in enumerate(buttons, 1)))


def _next_day(phone: Phone) -> None:
    phone.day += 1
    phone.go_home()


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "state": _state,
    "inputs": lambda phone: list(phone.inputs),
    "commands": lambda phone: list(phone.commands),
    "clear_log": _clear_log,
    "reset": lambda phone, **changes: phone.reset(changed_build(Build(), changes)),
    "configure": _configure,
    "fault": lambda phone, name, value, times: phone.faults.arm(name, value, times),
    "clear_faults": lambda phone: phone.faults.clear(),
    "next_day": _next_day,
    "sleep": Phone.sleep,
    "rotate": lambda phone, turns: phone.settings.update(user_rotation=str(turns)),
    "pop_up": _pop_up,
    "sms": lambda phone, sender, body: phone.add_sms(sender, body),
}
