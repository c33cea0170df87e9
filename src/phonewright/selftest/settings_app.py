"""The search field of the Settings app: every phone has it, and what is typed there changes nothing."""

from phonewright.devices.conformance import Rig, await_screen, send_input
from phonewright.devices.inputs import Touch
from phonewright.devices.protocol import Capability, Device
from phonewright.policy.risk.lexicon import WordLists, lexicon
from phonewright.screen import Element, Role, Screen

_IPHONES = "com.apple.Preferences"
_PACKAGES = ("com.android.settings", "com.huawei.hmos.settings", "com.ohos.settings")


def settings_package(device: Device) -> str | None:
    if device.serial.startswith("ios:"):
        return _IPHONES
    installed = [app.package for app in device.apps()] if Capability.APPS in device.capabilities else []
    return next((package for package in _PACKAGES if package in installed), None)


def is_settings(package: str) -> bool:
    """From Android 9, the search is an app of its own, such as com.google.android.settings.intelligence."""
    return package in (_IPHONES, *_PACKAGES) or package.endswith(".android.settings.intelligence")


def search_field(screen: Screen) -> Element | None:
    fields = screen.in_front_by_role.get(Role.FIELD, ()) if is_settings(screen.app) else ()
    return next(iter(fields), None)


def search_button(screen: Screen) -> Element | None:
    """What leads to the search. An id is the same in every language, and the bar is wider than its microphone."""
    is_search = lexicon(WordLists()).searches.within
    buttons = screen.in_front_by_role.get(Role.BUTTON, ()) if is_settings(screen.app) else ()
    by_id = [each for each in buttons if is_search(each.id)]
    by_name = (each for each in buttons if is_search(each.own_name))
    return max(by_id, key=lambda each: each.box.area) if by_id else next(by_name, None)


def await_way_to_search(rig: Rig) -> Screen:
    promise = "the first screen of Settings has a search field, or a button that leads to one"
    return await_screen(rig, lambda now: search_field(now) or search_button(now), promise)


def open_search(rig: Rig) -> Screen:
    """Go from the first screen of Settings to the one with the field."""
    screen = await_way_to_search(rig)
    if search_field(screen) is None and (button := search_button(screen)):
        send_input(rig, Touch(button.box.centre))
        return await_screen(rig, search_field, "a touch on the search button of Settings leads to a field")
    return screen
