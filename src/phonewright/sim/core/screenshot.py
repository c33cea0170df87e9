"""A phone's screen as an image."""

from io import BytesIO

from PIL import Image

from phonewright.sim.core.phone import Phone
from phonewright.sim.core.ui import system_ui
from phonewright.sim.core.ui.paint import appearance, paint
from phonewright.sim.core.ui.view import View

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
    behind = [phone.app.window()] if phone.app.dialog and not phone.under_system_ui else []
    keyboard = [system_ui.keyboard(phone.keyboard, is_adb=phone.uses_adb_keyboard)] if phone.keyboard else []
    return [*behind, phone.window(), *keyboard, system_ui.bars(phone.size), *above]


def _encode(image: Image.Image) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
