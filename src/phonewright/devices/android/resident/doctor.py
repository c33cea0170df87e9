"""What doctor says of the resident path on one phone."""

from collections.abc import Iterator

from phonewright.devices.android import keyboard
from phonewright.devices.android.resident import helpers, typing
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.android.resident.helpers import Unusable
from phonewright.devices.android.resident.switch import OLD_PATH_GONE, OLD_PATH_REMEDY
from phonewright.devices.protocol import Finding
from phonewright.devices.simulated import SERIAL as SIMULATOR

_GAINS = {
    helpers.SNAPSHOT: "the snapshot helper reads the screen",
    helpers.KEYBOARD: "the keyboard helper is installed, so any language can be typed",
}


def examine(device: ResidentDevice) -> Iterator[Finding]:
    """Call it after the device has read the screen, so that the snapshot helper has been tried."""
    name = device.serial
    installed = device.switch.installed()
    if device.switch.had_old_path():
        yield Finding("warning", name, OLD_PATH_GONE[0].lower() + OLD_PATH_GONE[1:], OLD_PATH_REMEDY)
    elif helpers.SNAPSHOT not in installed and name.partition("-")[0] != SIMULATOR:
        detail = "Android's own dump reads the screen, which takes seconds and fails where a clock or a video runs"
        yield Finding("warning", name, detail, "Run `phonewright resident on`, which installs two small helper apps.")
    for helper in installed:
        trouble = device.failure if helper is helpers.SNAPSHOT else _trouble_with_keyboard(device)
        if trouble:
            remedy = trouble.remedy or "Stop other automation tools, or restart the phone, and run doctor again."
            yield Finding("warning", name, trouble.message[0].lower() + trouble.message[1:].rstrip("."), remedy)
        else:
            yield Finding("ok", name, _GAINS[helper])
    if keyboard.is_selected(device.shell, typing.HELPER):
        detail = "the keyboard helper is the selected keyboard, and it draws no keys"
        yield Finding("warning", name, detail, "Choose your own keyboard in the phone's keyboard settings.")


def _trouble_with_keyboard(device: ResidentDevice) -> Unusable | None:
    try:
        helpers.check(device.shell, helpers.KEYBOARD)
    except Unusable as error:
        return error
    return None
