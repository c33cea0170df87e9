"""`am`, `pm`, `cmd` and `monkey`: starting, stopping, listing and installing apps."""

import base64
import re
import secrets
from dataclasses import replace
from functools import partial

from phonewright.sim.android import apk
from phonewright.sim.android.commands import helpers, messages, network
from phonewright.sim.android.commands.base import Call, Reply, lines, unknown_command
from phonewright.sim.apps.system import Browser
from phonewright.sim.core import state, touch
from phonewright.sim.core.app import App
from phonewright.sim.core.phone import Phone

_CLEAR_TASK = 0x8000
_MATCH = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"


async def am(call: Call) -> Reply:
    if call.verb == "start":
        return _start(call)
    if call.verb == "broadcast":
        return _broadcast(call)
    if call.verb == "instrument":
        return await helpers.instrument(call)
    if call.verb == "force-stop":
        call.phone.stop(call.args[-1])
        return Reply()
    return unknown_command(call)


def _start(call: Call) -> Reply:
    phone = call.phone
    component = call.option("-n")
    url = call.option("-d")
    if component:
        package, _, activity = component.partition("/")
        app = phone.apps.get(package) if activity.removeprefix(package) == ".Main" else None
        out = f"Starting: Intent {{ cmp={component} }}\n"
        error = f"Error type 3\nError: Activity class {{{component}}} does not exist.\n"
    else:
        if app := next(iter(_taking_link(phone, url, call.option("-p"))), None):
            app.open_link(url)
        out = f"Starting: Intent {{ dat={url} }}\n"
        error = f"Error: Activity not started, unable to resolve Intent {{ dat={url} }}\n"
    if app is None:
        status = int(phone.build.android >= 12)
        return Reply(out + error, status=status) if "-W" in call.args else Reply(out, error, status)
    fresh = "-S" in call.args or bool(int(call.option("-f") or "0", 0) & _CLEAR_TASK)
    if app is phone.app and not fresh:
        out += "Warning: Activity not started, its current task has been brought to the front\n"
    if "-W" in call.args:
        out += f"Status: ok\nActivity: {app.package}/.Main\nWaitTime: 212\nComplete\n"
    if touch.log(phone, "launch", package=app.package, url=url):
        phone.soon(partial(_bring_forward, phone, app, fresh))
    return Reply(out)


def _taking_link(phone: Phone, url: str, package: str) -> list[App]:
    takers = (app for app in phone.apps.values() if app.takes_link(url) and package in ("", app.package))
    return sorted(takers, key=lambda app: isinstance(app, Browser))


def _bring_forward(phone: Phone, app: App, fresh: bool) -> None:
    if fresh:
        app.restart()
    phone.launch(app.package)


def _broadcast(call: Call) -> Reply:
    phone = call.phone
    action = call.option("-a")
    message = call.option("--es", skip=1)
    if "--es" in call.args and not message:
        return Reply(err='java.lang.IllegalArgumentException: Argument expected after "msg"\n', status=255)
    if phone.adb_keyboard_listens and phone.keyboard_shown and action in ("ADB_INPUT_B64", "ADB_INPUT_TEXT"):
        text = base64.b64decode(message).decode(errors="replace") if action.endswith("B64") else message
        touch.type_text(phone, text, by_keys=False)
    helpers.receive_broadcast(call)
    # It says this whether or not anyone listened.
    return lines(f"Broadcasting: Intent {{ act={action} flg=0x400000 }}", "Broadcast completed: result=0")


async def pm(call: Call) -> Reply:
    if call.args[:2] == ["list", "packages"]:
        return _list_packages(call)
    if call.verb == "path":
        # It is one call to a system service, as dumpsys is.
        await call.phone.wait(call.phone.latency.dumpsys)
    if call.verb not in _PM_VERBS or (call.verb == "trim-caches" and call.phone.faults.armed("no_trim")):
        return unknown_command(call)
    return _PM_VERBS[call.verb](call)


def _path(call: Call) -> Reply:
    if path := call.phone.system.helpers.get(call.args[-1]):
        return lines(f"package:{path}")
    app = call.phone.apps.get(call.args[-1])
    return lines(*(f"package:{path}" for path in apk.installed(app).files)) if app else Reply(status=1)


def _activities(call: Call) -> Reply:
    args = call.args
    wanted = args[-1] if args[-2] not in ("-a", "-c", "--user") else None
    is_home = "android.intent.category.HOME" in args
    apps = [app for app in call.phone.apps.values() if app.in_launcher != is_home and wanted in (None, app.package)]
    if "-d" in args:
        apps = _taking_link(call.phone, call.option("-d"), call.option("-p"))
        # From Android 12, a web link is an app's only in a query for DEFAULT activities, as `am start` makes.
        if call.phone.build.android >= 12 and "android.intent.category.DEFAULT" not in args:
            apps = [app for app in apps if isinstance(app, Browser)] or apps
    if call.verb == "resolve-activity":
        apps = apps[:1]
    if "--components" in args and apps:
        return lines(*(f"{app.package}/.Main" for app in apps))
    matches = [
        [_MATCH, *([f"{app.package}/.Main"] if "--brief" in args else _activity_info(call.phone, app))] for app in apps
    ]
    if call.verb == "resolve-activity":
        return lines(*matches[0]) if matches else lines("No activity found")
    blocks = ["\n    ".join([f"  Activity #{number}:", *match]) for number, match in enumerate(matches)]
    return lines(f"{len(matches)} activities found:", *blocks) if matches else lines("No activities found")


def _activity_info(phone: Phone, app: App) -> list[str]:
    """Gives each label only as a resource id, whose text is in the APK."""
    package = app.package
    installed = apk.installed(app)
    base, *splits = installed.files
    label = "labelRes={:#x} nonLocalizedLabel=null icon=0x0 banner=0x0".format
    uid = phone.system.uid_of(package)
    return [
        "ActivityInfo:",
        f"  name={package}.Main",
        f"  packageName={package}",
        *([f"  {label(installed.activity_label)}"] if installed.activity_label else []),
        "  enabled=true exported=true directBootAware=false",
        f"  taskAffinity={package} targetActivity=null persistableMode=PERSIST_ROOT_ONLY",
        "  launchMode=0 flags=0x200 privateFlags=0x0 theme=0x0",
        "  screenOrientation=-1 configChanges=0x3 softInputMode=0x0",
        "  lockTaskLaunchMode=LOCK_TASK_LAUNCH_MODE_DEFAULT",
        "  resizeMode=RESIZE_MODE_RESIZEABLE_VIA_SDK_VERSION",
        "  ApplicationInfo:",
        f"    packageName={package}",
        f"    {label(apk.APP_LABEL)}",
        f"    processName={package}",
        f"    taskAffinity={package}",
        f"    uid={uid} flags={0x3088BE44 | app.is_system:#x} privateFlags=0x8c001000 theme=0x0",
        "    requiresSmallestWidthDp=0 compatibleWidthLimitDp=0 largestWidthLimitDp=0",
        f"    sourceDir={base}",
        *([f"    splitSourceDirs=[{', '.join(splits)}]"] if splits else []),
        f"    dataDir=/data/user/0/{package}",
        "    enabled=true minSdkVersion=24 targetSdkVersion=29 versionCode=1 targetSandboxVersion=1",
        "    supportsRtl=true",
    ]


async def cmd(call: Call) -> Reply:
    services = {"package": pm, "activity": am, "netpolicy": network.netpolicy, "notification": messages.notification}
    service = services.get(call.verb)
    if service is None:
        return Reply(err=f"cmd: Can't find service: {call.verb}\n", status=20)
    return await service(replace(call, args=call.args[1:]))


async def monkey(call: Call) -> Reply:
    phone = call.phone
    package = call.option("-p")
    if package not in phone.apps:
        return Reply("** No activities found to run, monkey aborted.\n", status=252)
    touch.log(phone, "launch", package=package, url="")
    phone.launch(package)
    phone.settings |= {"user_rotation": "0", "accelerometer_rotation": "1"}
    return lines("Events injected: 1")


def _list_packages(call: Call) -> Reply:
    args = call.args
    if "-U" in args and call.phone.build.android < 8:
        return Reply(err="Error: Unknown option: -U\n", status=255)
    part = args[-1] if len(args) > 2 and not args[-1].startswith("-") and args[-2] != "--user" else ""
    listed = [each for each in call.phone.packages().values() if part in each.name]
    listed = [each for each in listed if ("-3" if each.is_system else "-s") not in args]
    if "--show-versioncode" in args:
        return lines(*(f"package:{each.name} versionCode:{_version(call, each.name)}" for each in listed))
    return lines(
        *(f"package:{each.name} uid:{each.uid}" if "-U" in args else f"package:{each.name}" for each in listed)
    )


def _version(call: Call, package: str) -> int:
    path = call.phone.system.helpers.get(package)
    app = apk.Sideloaded(call.phone, call.files.read_file(path)) if path else call.phone.apps.get(package)
    return app.version if isinstance(app, apk.Sideloaded) else 1


def _install(call: Call) -> Reply:
    phone = call.phone
    path = call.args[-1]
    if not call.files.exists(path):
        return Reply(err=f"Error: Can't open file: {path}\n", status=255)
    try:
        app = apk.Sideloaded(phone, call.files.read_file(path))
    except ValueError:
        return _failure("INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk")
    if phone.faults.fires("install_refused", app.package):
        return _failure("INSTALL_FAILED_USER_RESTRICTED: Install canceled by user")
    if app.package in (state.SNAPSHOT_HELPER, state.KEYBOARD_HELPER):
        # Their signing key is public, so any APK with that name can replace them.
        phone.system.helpers[app.package] = f"/data/app/~~{secrets.token_urlsafe(16)}==/{app.package}/base.apk"
        phone.write_file(phone.system.helpers[app.package], call.files.read_file(path))
        return lines("Success")
    if app.package in phone.packages():
        if not isinstance(old := phone.apps.get(app.package), apk.Sideloaded):
            return _failure(f"INSTALL_FAILED_UPDATE_INCOMPATIBLE: Package {app.package} signatures do not match")
        if old.version > app.version:
            return _failure("INSTALL_FAILED_VERSION_DOWNGRADE")
        phone.stop(app.package)
    phone.install(app)
    return lines("Success")


def _uninstall(call: Call) -> Reply:
    phone = call.phone
    package = call.phone.packages().get(call.args[-1])
    if package is None or package.is_system:
        return _failure("DELETE_FAILED_INTERNAL_ERROR")
    phone.stop(package.name)
    phone.apps.pop(package.name, None)
    phone.system.helpers.pop(package.name, None)
    phone.system.removed.add(package.name)
    return lines("Success")


def _clear(call: Call) -> Reply:
    if len(call.args) < 2:
        return Reply(err="Error: no package specified\n", status=1)
    if (package := call.args[-1]) not in call.phone.packages():
        return Reply(err="Failed\n", status=1)
    if app := call.phone.apps.get(package):
        app.set_up()
    call.phone.stop(package)
    call.phone.system.trimmed.add(package)
    return lines("Success")


def _trim_caches(call: Call) -> Reply:
    """Clears caches until the given space is free, and does not say whether it got there."""
    if len(call.args) < 2:
        return Reply(err="Error: no size specified\n", status=1)
    if not (size := re.fullmatch(r"(\d+)([KMG]?)", call.args[1], re.I)):
        return Reply(err=f"Error: expected number at: {call.args[1]}\n", status=1)
    wanted = int(size[1]) * 1024 ** " KMG".index(size[2].upper() or " ")
    for package in sorted(call.phone.packages().values(), key=lambda each: -each.usage.cache):
        if call.phone.free_bytes() < wanted:
            call.phone.system.trimmed.add(package.name)
    return Reply()


def _help(call: Call) -> Reply:
    text = ["Package manager (package) commands:", "  help"]
    if not call.phone.faults.armed("no_trim"):
        text += ["  trim-caches DESIRED_FREE_SPACE [internal|UUID]", "    Trim cache files to reach the free space."]
    return lines(*text)


def _query_services(call: Call) -> Reply:
    has_vpn = call.option("-a") == "android.net.VpnService" and state.VPN_PACKAGE in call.phone.packages()
    return lines(f"{state.VPN_PACKAGE}/.Service" if has_vpn else "No services found")


def _failure(reason: str) -> Reply:
    return Reply(f"Failure [{reason}]\n", status=1)


_PM_VERBS = {
    "clear": _clear,
    "help": _help,
    "install": _install,
    "query-services": _query_services,
    "trim-caches": _trim_caches,
    "uninstall": _uninstall,
    "path": _path,
    "query-activities": _activities,
    "resolve-activity": _activities,
}
