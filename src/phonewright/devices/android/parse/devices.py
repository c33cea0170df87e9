"""The output of `adb devices -l`, and what to do about each state."""

import re

from phonewright.advice import Advice
from phonewright.devices.protocol import Listing

_REMEDIES = {
    "unauthorized": 'Unlock the phone and accept "Allow USB debugging?". No prompt? Unplug it and plug it in again.',
    "authorizing": 'Accept "Allow USB debugging?" on the phone, then try again.',
    "connecting": "Wait a moment, then try again.",
    "offline": "Plug the phone in again or, over Wi-Fi, run `phonewright connect ADDRESS` again.",
    "permissions": "Give your user access to USB: add a udev rule for the phone and join the plugdev group.",
    "not found": Advice.LIST_PHONES(),
}
_STATES = "device|offline|unauthorized|authorizing|connecting|no permissions|recovery|rescue|sideload|bootloader|host"
# A serial from wireless debugging can hold spaces, so the state is what ends it.
_ROW = re.compile(rf"^(?P<serial>[^*\s].*?)[ \t]+(?P<state>{_STATES}|unknown|detached)(?=\s|$)(?P<rest>.*)", re.M)


def parse_devices(text: str) -> list[Listing]:
    listings = []
    for row in _ROW.finditer(text):
        model = re.search(r"\bmodel:(\S+)", row["rest"])
        remedy = "" if row["state"] == "device" else remedy_for(row["state"])
        listings.append(Listing(row["serial"], row["state"], model[1] if model else None, remedy))
    return listings


def remedy_for(state: str) -> str:
    fallback = "Start the phone into Android, then run `phonewright devices`."
    return next((remedy for sign, remedy in _REMEDIES.items() if sign in state), fallback)
