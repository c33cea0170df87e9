"""A phone's screen as an image."""

import struct
import zlib

from PIL import Image

from phonewright.sim.core.phone import Phone
from phonewright.sim.core.ui import View, system_ui
from phonewright.sim.core.ui.paint import appearance, paint

_MAX_PNGS = 64
_PNGS: dict[object, bytes] = {}


def picture(phone: Phone, *above: View, dark: bool = False) -> Image.Image:
    if phone.playback and not dark:
        return phone.playback.picture()
    image = Image.new("RGB", phone.size)
    if not dark:
        for view in _layers(phone, above):
            paint(image, view, phone.focus)
    return image


def png(phone: Phone, *above: View, dark: bool) -> bytes:
    """Cached, since drawing and compressing are most of the simulator's work and screens recur."""
    if phone.playback:
        return _encode(picture(phone, dark=dark))
    key = (phone.size, None if dark else tuple(appearance(view, phone.focus) for view in _layers(phone, above)))
    if key not in _PNGS:
        if len(_PNGS) >= _MAX_PNGS:
            del _PNGS[next(iter(_PNGS))]
        _PNGS[key] = _encode(picture(phone, *above, dark=dark))
    return _PNGS[key]


def _layers(phone: Phone, above: tuple[View, ...]) -> list[View]:
    behind = [phone.app.window()] if phone.dialog else []
    keyboard = [system_ui.keyboard(phone.keyboard, is_adb=phone.uses_adb_keyboard)] if phone.keyboard else []
    return [*behind, phone.window(), *keyboard, system_ui.bars(phone.size), *above]


def _encode(image: Image.Image) -> bytes:
    """Pillow's encoder tries several filters on each row, which doubles the time and gains nothing on flat screens."""
    # A row starts with its filter type, 0, which the padding at the end of the row before supplies.
    rows = b"\0" + image.tobytes("raw", "RGB", image.width * 3 + 1)[:-1]
    header = struct.pack(">2I5B", *image.size, 8, 2, 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n"
    for kind, body in ((b"IHDR", header), (b"IDAT", zlib.compress(rows, 1)), (b"IEND", b"")):
        data += struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return data
