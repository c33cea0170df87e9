"""Takes a screenshot, and gets the PNG out of what surrounds it."""

import re

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.parse.state import parse_active_display
from phonewright.errors import DeviceError

# The signature has line ends in it so that damage to them shows.
_SIGNATURE = re.compile(rb"\x89PNG\r+\n\x1a(\r*)\n")
_END = b"IEND\xaeB`\x82"


def capture(shell: Shell) -> bytes:
    sent = shell.exec_out("screencap", "-p")
    if b"Multiple displays" in sent[:200]:
        # The default may be the panel that is folded away.
        active = parse_active_display(shell.script("dumpsys display | grep DisplayViewport").text)
        sent = shell.exec_out("screencap", "-p", "-d", active) if active else sent
    return extract_png(sent)


def extract_png(sent: bytes) -> bytes:
    signature = _SIGNATURE.search(sent)
    if signature is None:
        said = sent[:200].decode(errors="replace").strip()
        raise DeviceError(
            f"The phone gave no screenshot{f': {said}' if said else ''}.",
            "The app may forbid capture; the tree can still be read with `observe`.",
        )
    png = sent[signature.start() :]
    if added := signature[1]:
        png = png.replace(added + b"\n", b"\n")
    if _END not in png:
        raise DeviceError("The screenshot was cut off in transfer.", "Check the link, and try again.")
    return png[: png.rindex(_END) + len(_END)]
