"""`dumpsys`, in the format of the phone's Android version."""

import time
from collections.abc import Callable
from zlib import crc32

from phonewright.sim.android.commands import health, network
from phonewright.sim.android.commands.base import Call, Reply, lines
from phonewright.sim.android.commands.capture import DISPLAYS
from phonewright.sim.android.commands.messages import dump_notifications
from phonewright.sim.apps.game import Game
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import KEYBOARD_HELPER, KEYBOARD_PACKAGE


def _word(flag: object) -> str:
    return "true" if flag else "false"


def _record(phone: Phone) -> str:
    stray_brace = "}" if phone.build.android == 13 else ""
    return f"ActivityRecord{{5c1e07a u0 {phone.component}{stray_brace} t12}}"


def _focus_lines(phone: Phone) -> list[str]:
    if phone.faults.armed("no_focus_lines") or phone.faults.armed("no_foreground"):
        return []
    package, _, activity = phone.component.partition("/")
    title = f"{package}/{package}{activity}" if activity.startswith(".") else phone.component
    title = "NotificationShade" if phone.under_system_ui else title
    # Each dialog is a window of its own, under its activity's title.
    window = crc32(f"{title} {phone.dialog and phone.app.alerts_shown}".encode()) >> 4
    record = _record(phone)
    if phone.build.android < 10:
        record = f"AppWindowToken{{91b20aa token=Token{{3fe8c41 {record}}}}}"
    text = [f"  mCurrentFocus=Window{{{window:x} u0 {title}}}", f"  mFocusedApp={record}"]
    cover = "  mFocusedApp=ActivityRecord{2a41d0 u0 com.android.systemui/.subscreen.SubHome t9}"
    return ["  mCurrentFocus=null", cover, *text] if phone.faults.armed("two_displays") else text


def _awake_line(phone: Phone) -> str:
    return "    mAwake={0} mScreenOnEarly={0} mScreenOnFully={0}".format(_word(phone.awake))


def _displays(phone: Phone) -> list[str]:
    text = [
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)",
        "  Display: mDisplayId=0",
        "    init={}x{} 420dpi cur={}x{}".format(*phone.panel, *phone.size),
        "    overrideConfig={1.0 winConfig={ mWindowingMode=fullscreen mRotation=ROTATION_0} s.4}",
    ]
    if phone.build.android >= 10:
        text += [*_focus_lines(phone), f"      mCurrentRotation=ROTATION_{phone.rotation * 90}"]
        text.append(_awake_line(phone))
        text.append(f"    isKeyguardShowing={_word(phone.locked)}")
    if phone.build.android >= 13:
        name = "type=ITYPE_IME" if phone.build.android == 13 else "id=3 type=ime"
        frame = "[{},{}][{},{}]".format(*phone.keyboard or (0, 0, 0, 0))
        text.append(f"    mIsImeShowing={_word(phone.keyboard)}")
        text.append(f"        InsetsSource {name} frame={frame} visible={_word(phone.keyboard)}")
    return text


def _windows(phone: Phone) -> list[str]:
    text = ["WINDOW MANAGER WINDOWS (dumpsys window windows)", "  Window #0 Window{41c9e02 u0 InputMethod}:"]
    if phone.keyboard and phone.build.android >= 9:
        text.append("    touchable region=SkRegion(({},{},{},{}))".format(*phone.keyboard))
    text += ["  Window #1 Window{77ab3d5 u0 StatusBar}:", f"    touchable region=SkRegion((0,0,{phone.size[0]},96))"]
    if phone.build.android < 10:
        text += [*_focus_lines(phone), f"  mRotation={phone.rotation} mAltOrientation=false"]
    return text


def _policy(phone: Phone) -> list[str]:
    return [
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)",
        *[_awake_line(phone), f"      mCurrentRotation=ROTATION_{phone.rotation * 90}"] * (phone.build.android < 10),
        "    KeyguardServiceDelegate",
        f"      showing={_word(phone.locked)}",
        "      occluded=false",
        f"      secure={_word(phone.build.lock_pin)}",
        f"      screenState=SCREEN_STATE_{'ON' if phone.awake else 'OFF'}",
    ]


def _activities(phone: Phone) -> list[str]:
    name = "mResumedActivity: " if phone.build.android < 12 else "topResumedActivity="
    text = ["ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)"]
    if not phone.faults.armed("no_foreground"):
        if phone.awake:
            text.append(f"    {name}{_record(phone)}")
        text.append(f"  ResumedActivity: {_record(phone)}")
    return [*text, f"    mKeyguardShowing={_word(phone.locked)}"]


def _input_method(phone: Phone) -> list[str]:
    # The lock screen's PIN comes from its own keypad, so no input method serves it.
    editor = None if phone.locked else phone.focus
    current = phone.settings["default_input_method"]
    input_type = 0 if editor is None else 0x81 if editor.password else 0x20001 if "\n" in editor.value else 0x1
    view = f"android.widget.EditText{{{id(editor) & 0xFFFFFFF:x} VFED..CL. .F...... 0,0-984,144}}"
    return [
        "Current Input Method Manager state:",
        f"  mCurMethodId={current}",
        f"  mCurId={current} mHaveConnection=true mBoundToMethod=true",
        f"  mShowRequested=false mShowForced=false mInputShown={_word(phone.keyboard_shown)}",
        "    inputType=0x81 imeOptions=0x6 fieldId=0x7f080001 fieldName=null actionId=0 actionLabel=null",
        f"  mServedView={view if editor else 'null'}",
        "  mCurrentTextBoxAttribute:",
        f"    inputType={input_type:#x} imeOptions=0x6 privateImeOptions=null",
        f"    hintText={editor.hint if editor and editor.hint else 'null'} label=null",
    ]


def _power(phone: Phone) -> list[str]:
    wakefulness = "Awake" if phone.awake else "Asleep"
    idle_ms = int((time.monotonic() - phone.last_activity) * 1000)
    return [
        "Power Manager State:",
        f"  mWakefulness={wakefulness}",
        "  mWakefulnessChanging=false",
        "  mStayOn=false",
        f"  mLastInteractivePowerHintTime={int(phone.last_activity * 1000)} ({idle_ms} ms ago)",
        f"Screen off timeout: {phone.screen_off_ms} ms",
    ]


def _broadcasts(phone: Phone) -> list[str]:
    receiver = [
        f"  * ReceiverList{{f745bed 4102 {KEYBOARD_PACKAGE}/10107/u0 remote:a077a04}}",
        "    Filter #0: BroadcastFilter{edb8a22}",
        '      Action: "ADB_INPUT_TEXT"',
        '      Action: "ADB_INPUT_B64"',
    ]
    heading = ["ACTIVITY MANAGER BROADCAST STATE (dumpsys activity broadcasts)", "  Registered Receivers:"]
    helper = [
        f'      Action: "{KEYBOARD_HELPER}.ACTION_{name}"' for name in ("INPUT_TEXT", "INPUT_TEXT_B64", "CLEAR_TEXT")
    ]
    return heading + receiver * phone.adb_keyboard_listens + helper * phone.uses_helper_keyboard


def _keyboard_package(phone: Phone) -> list[str]:
    oldest, target = (15, 29) if phone.faults.armed("old_adb_keyboard") else (21, 33)
    return [
        "Packages:",
        f"  Package [{KEYBOARD_PACKAGE}] (4be21f0):",
        f"    versionCode=2 minSdk={oldest} targetSdk={target}",
        "    versionName=2.0",
    ]


def _media_session(phone: Phone) -> list[str]:
    """The game has music, which plays while it is in front."""
    code, name = (3, "PLAYING") if isinstance(phone.app, Game) and not phone.music_paused else (2, "PAUSED")
    state = f"{name}({code})" if phone.build.android >= 14 else code
    return [
        "MEDIA SESSION SERVICE (dumpsys media_session)",
        "  Sessions Stack - have 1 sessions:",
        f"    Music {Game.package}/Music (userId=0)",
        f"      package={Game.package}",
        "      active=true",
        f"      state=PlaybackState {{state={state}, position=12000, buffered position=0, speed=1.0, error=null}}",
        "      metadata: size=3, description=Night Sky, Again, Star Catcher, null",
    ]


def _panels(phone: Phone) -> tuple[str, ...]:
    return DISPLAYS if phone.faults.armed("two_displays") else DISPLAYS[1:]


def _display(phone: Phone) -> list[str]:
    viewports = [
        f"DisplayViewport{{type=INTERNAL, valid=true, isActive={_word(panel == DISPLAYS[1])}, "
        f"displayId={0 if panel == DISPLAYS[1] else 1}, uniqueId='local:{panel}', orientation={phone.rotation}}}"
        for panel in _panels(phone)
    ]
    return ["DISPLAY MANAGER (dumpsys display)", f"  mViewports=[{', '.join(viewports)}]"]


def _surface_flinger(phone: Phone) -> list[str]:
    return [f"Display {panel} (HWC display {number}): port={number}" for number, panel in enumerate(_panels(phone))]


_SERVICES: dict[str, Callable[[Phone], list[str]]] = {
    "window displays": _displays,
    "window windows": _windows,
    "window policy": _policy,
    "window": lambda phone: _policy(phone) + _displays(phone) + _windows(phone),
    "activity top": lambda phone: [f"  ACTIVITY {phone.component} 5c1e07a pid=4321"],
    "activity broadcasts": _broadcasts,
    f"package {KEYBOARD_PACKAGE}": _keyboard_package,
    "activity": _activities,
    "input_method": _input_method,
    "power": _power,
    "media_session": _media_session,
    "notification --noredact": lambda phone: dump_notifications(phone, redact=False),
    "notification": lambda phone: dump_notifications(phone, redact=True),
    "display": _display,
    "battery": health.dump_battery,
    "diskstats": health.dump_disk_stats,
    "netpolicy": network.dump_policies,
    "connectivity trafficcontroller": network.dump_traffic_controller,
    "SurfaceFlinger": _surface_flinger,
}


async def dumpsys(call: Call) -> Reply:
    await call.phone.wait(call.phone.latency.dumpsys)
    if call.verb == "netstats":
        return network.netstats(call)
    service = _SERVICES.get(" ".join(call.args[:2])) or _SERVICES.get(call.verb)
    return lines(*service(call.phone)) if service else Reply(err=f"Can't find service: {call.verb}\n")
