"""The owner's look at a phone. It takes no lease, and nothing of it is stored."""

from dataclasses import dataclass

from phonewright.devices.protocol import Capability, Device
from phonewright.gate.lease import Lease
from phonewright.gate.owner import Owner
from phonewright.gate.screen_masking import masked
from phonewright.screen import Screen
from phonewright.screen.images import pixels

_SAME_SHAPE = 0.01


@dataclass(frozen=True)
class LiveFrame:
    png: bytes
    #: In the pixels that input is aimed in.
    size: tuple[int, int]
    window: str
    is_black: bool
    #: For a black picture: what the screen holds, where that is known.
    layout: Screen | None


def live_frame(owner: Owner, device: Device) -> LiveFrame:
    """Until the owner takes over, it costs an agent no tree read, and what an agent typed in secret stays hidden."""
    home = owner.home
    png = device.screenshot()
    window = device.focus().window
    is_owners = home.store.is_taken_over(device.serial)
    is_black = pixels.is_blacked_out(png)
    known = next((home.screens.load(entry.after) for entry in home.trace.latest(1, device.serial)), None)
    width, height = size = pixels.size_of(png)
    if known and abs(known.size[0] * height - known.size[1] * width) < _SAME_SHAPE * known.size[0] * height:
        size = known.size
    layout = known if is_black and known and f"{known.app}/" in window else None
    if is_black and is_owners and Capability.TREE in device.capabilities:
        with Lease(home.store, device.serial).reading(home.settings.command_timeout):
            layout = masked(home, device.serial, device.observe())
        size = layout.size
    private = None if is_owners or is_black else home.store.private_boxes.get(device.serial)
    if private and f"{private.app}/" in window:
        png = pixels.marked(png, size, blank=private.boxes)
    return LiveFrame(png, size, window, is_black, layout if layout and not layout.is_blank else None)
