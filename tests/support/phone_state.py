"""Putting the simulated phone in a state, and reading what happened to it."""

import re

from phonewright.devices.inputs import Launch, Touch

BANK, SHOP, GAME = "com.example.bank", "com.example.shop", "com.example.arcade"
SETTINGS, LAUNCHER, BROWSER = "com.android.settings", "com.android.launcher3", "com.android.browser"
#: The game's PLAY button, which no tree shows.
PLAY = (540, 1440)


def must(*results):
    for result in results:
        assert result.status == "done", str(result)


def outcome(result):
    return result.status, result.error and result.error.code


def element(device, words):
    return next(each for each in device.observe().elements if words in each.own_name)


def by_hand(device, *steps):
    """What the owner does with a finger, round the gate: open a package, or tap the element with these words."""
    for step in steps:
        what = Launch(step) if step.startswith("com.") else Touch(element(device, step).box.centre)
        with device.prepare(what) as send:
            send()


def in_front(sim):
    return sim.state()["foreground"].partition("/")[0]


def facts(sim, app):
    return sim.state()["apps"][app]


def received(sim):
    """Each input but a launch, as the key, the text, or the words that it landed on."""
    return [each.get("key") or each.get("text") or each["hit"] for each in sim.inputs() if each["kind"] != "launch"]


def launches(sim):
    return [command for command in sim.commands() if command[:2] == ["am", "start"]]


def ref_of(screen, words):
    return re.search(rf"^(?:[+~] )?(e\d+) .*{re.escape(words)}", screen, re.M)[1]


def point_of(screen, words):
    return tuple(map(int, re.search(rf"{re.escape(words)}.* @(\d+),(\d+)", screen).groups()))
