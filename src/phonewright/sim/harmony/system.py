"""`aa`, `bm`, `hidumper`, `param` and `power-shell`."""

import json

from phonewright.sim.core import touch
from phonewright.sim.harmony.phone import ABILITY, HarmonyPhone

_SERVICE = "com.ohos.telephonydataability"
_FIRST_API_WITH_LABELS = 20
_START_FAILED = "error: failed to start ability.\nError Code:{}  Error Message:{}"


def _option(args: list[str], name: str) -> str:
    return args[args.index(name) + 1] if name in args[:-1] else ""


def aa(phone: HarmonyPhone, args: list[str]) -> str:
    if args == ["dump", "-l"]:
        return _missions(phone)
    if args[:1] == ["force-stop"] and args[-1] in phone.apps:
        phone.stop(args[-1])
        return "force stop process successfully."
    if args[:1] != ["start"]:
        return "usage: aa <command> <options>"
    bundle = _option(args, "-b")
    url = _option(args, "-U")
    if phone.locked:
        return _START_FAILED.format(10106102, "The device screen is locked")
    if bundle in phone.apps and _option(args, "-a") == ABILITY:
        phone.start(bundle)
    elif not (url and phone.open_link(url)):
        return _START_FAILED.format(10104001, "The specified ability does not exist")
    return "start ability successfully."


def _missions(phone: HarmonyPhone) -> str:
    """The task list. It omits the home screen, and an app behind the shade still counts as in front."""
    lines = ["User ID #100", "  current mission lists:{"]
    for number, bundle in enumerate(bundle for bundle in phone.apps if bundle != phone.home):
        state = "FOREGROUND" if bundle == phone.app.package and not phone.locked else "BACKGROUND"
        lines += [
            f"    Mission ID #{number + 60}  mission name #[#{bundle}:entry:{ABILITY}]  lockedState #0",
            f"        app name [{bundle}]\n        main name [{ABILITY}]\n        bundle name [{bundle}]",
            f"        ability type [PAGE]\n        state #{state}  start time [152523]\n        app state #{state}",
            "        isKeepAlive: false",
        ]
    return "\n".join([*lines, " }"])


def bm(phone: HarmonyPhone, args: list[str]) -> str:
    labels = {bundle: app.label for bundle, app in phone.apps.items()} | {_SERVICE: _SERVICE}
    if args == ["dump", "-a"]:
        return "ID: 100:\n" + "\n".join(f"\t{bundle}" for bundle in sorted(labels))
    if args == ["dump", "-a", "-l"] and phone.build.harmony_api >= _FIRST_API_WITH_LABELS:
        return json.dumps([{"bundleName": bundle, "label": label} for bundle, label in labels.items()], indent=4)
    if args[:2] != ["dump", "-n"]:
        return "error: unknown option.\nusage: bm dump <options>"
    if (bundle := args[-1]) not in labels:
        return "error: failed to get information and the parameters may be wrong."
    skill = {"actions": ["action.system.home"], "entities": ["entity.system.home"]}
    module: dict[str, object] = {"moduleName": "entry", "mainAbility": "", "abilityInfos": []}
    if bundle != _SERVICE:
        abilities = [{"name": "ShareAbility", "skills": []}, {"name": ABILITY, "skills": [skill]}]
        module |= {"mainAbility": ABILITY, "abilityInfos": abilities}
    return f"{bundle}:\n" + json.dumps({"name": bundle, "mainEntry": "entry", "hapModuleInfos": [module]}, indent=4)


def hidumper(phone: HarmonyPhone, args: list[str]) -> str:
    service = _option(args, "-s")
    dumps = {
        "PowerManagerService": f"POWER STATE DUMP:\nCurrent State: {'AWAKE' if phone.awake else 'SLEEP'}  Reason: 2",
        "ScreenlockService": f" * screenLocked  \t\t{str(phone.locked).lower()}\t\twhether there is lock screen status",
        "RenderService": "-- ScreenInfo\n  activeMode: {}x{}, refreshrate=120".format(*phone.panel),
        "WindowManagerService": _windows(phone),
    }
    return f"\n{'[ability]':-^71}\n\n\n{service:-^80}\n{dumps.get(service, '')}"


def _windows(phone: HarmonyPhone) -> str:
    def row(name: str, id: int, kind: int, order: int) -> str:
        return (
            f"{name[:20]:<21}0         1572    {id:<6}{kind:<5}1    0    {order:<5}0           [ 0    0    720  1280 ]"
        )

    if phone.window_package != phone.home:
        front = row(f"{phone.app.package.rpartition('.')[2]}0", phone.window_id, 1, 102)
    elif phone.under_system_ui:
        front = row("SCBScreenLock19" if phone.locked else "SCBDropdownPanel19", phone.window_id, 2110, 2000)
    else:
        front = row("SCBDesktop2", phone.window_id, 2001, 2)
    keyboard = row("softKeyboard1", 3, 2105, 103 if phone.keyboard else -1)
    showing, hidden = ([front, keyboard], []) if phone.keyboard else ([front], [keyboard])
    head = "WindowName           DisplayId Pid     WinId Type Mode Flag ZOrd Orientation [ x    y    w    h    ]"
    return "\n".join([f"{'ScreenGroup 1':-^87}", head, *showing, "-" * 87, *hidden, f"Focus window: {phone.window_id}"])


def param(phone: HarmonyPhone, args: list[str]) -> str:
    model = "emulator" if phone.build.emulator else "SIM-AL00"
    known = {"const.ohos.apiversion": phone.build.harmony_api, "const.product.model": model}
    name = _option(args, "get")
    return f"{known[name]} " if name in known else f'Get parameter "{name}" fail! errNum is:106!'


def power_shell(phone: HarmonyPhone, args: list[str]) -> str:
    if args not in (["wakeup"], ["suspend"]):
        return "usage: power-shell"
    touch.press(phone, touch.KEYS["WAKEUP" if args == ["wakeup"] else "SLEEP"])
    return f"{args[0].title()}Device is called"


PROGRAMS = {"aa": aa, "bm": bm, "hidumper": hidumper, "param": param, "power-shell": power_shell}
