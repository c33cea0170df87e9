"""Lists and starts apps."""

import re
from functools import partial

from phonewright.advice import Advice
from phonewright.devices.harmony import parse
from phonewright.devices.harmony.hdc import Shell
from phonewright.devices.inputs import Launch, OpenLink
from phonewright.devices.protocol import App, Send
from phonewright.devices.sending import in_turn
from phonewright.errors import AppNotFound, DeviceError, InputRejected
from phonewright.screen.parse.harmony_json import SCENE_BOARD

SURFACES = frozenset({SCENE_BOARD, "com.ohos.systemui", "com.ohos.launcher", "com.ohos.permissionmanager"})
#: The app for each scheme, since HarmonyOS cannot be asked.
LINK_APPS = {
    **dict.fromkeys(("http", "https"), "com.huawei.hmos.browser"),
    "sms": "com.ohos.mms",
    "tel": "com.ohos.contacts",
}


def installed(shell: Shell, *, named: bool) -> list[App]:
    # `bm` lists services too. Only asking about each would tell them from apps.
    listed, *labelled = shell.each("bm dump -a", "bm dump -a -l") if named else shell.each("bm dump -a")
    labels = parse.parse_labels("".join(labelled))
    bundles = parse.parse_bundles(listed)
    if not bundles:
        raise DeviceError("The phone listed no apps.", "Unlock it, and try again.")
    return [App(each, (labels[each],) if each in labels else ()) for each in bundles if each not in SURFACES]


def sender(shell: Shell, what: Launch | OpenLink) -> Send:
    if isinstance(what, OpenLink):
        return partial(_start, shell, "-A", "ohos.want.action.viewData", "-U", what.url)
    is_name = re.fullmatch(r"\w+(\.\w+)+", what.app)
    if not (entry := is_name and parse.parse_entry(shell.run("bm", "dump", "-n", what.app))):
        raise AppNotFound(f"{what.app} is not installed, or has no screen to open.", Advice.LIST_APPS())
    start = partial(_start, shell, "-b", what.app, "-m", entry[0], "-a", entry[1])
    return partial(in_turn, [partial(shell.run, "aa", "force-stop", what.app), start]) if what.fresh else start


def _start(shell: Shell, *words: str) -> None:
    said = " ".join(shell.run("aa", "start", *words).split())
    if said.startswith("error: failed to start ability"):
        raise InputRejected(f"HarmonyOS did not start it: {said[:200].rstrip('.')}.", "Open it from its icon instead.")
    if "start ability successfully" not in said:
        raise DeviceError(f"HarmonyOS's `aa start` failed: {said[:200].rstrip('.')}.")
