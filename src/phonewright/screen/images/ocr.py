"""Reads the lines of text on a screenshot, with the `ocr` extra."""

import os
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from phonewright.errors import SettingsError
from phonewright.screen.geometry import Box

HOW_TO_INSTALL = 'To select its text, install the ocr extra: `pip install ".[ocr]"` in a checkout.'
_LONGEST_SIDE = 1280
_LEAST_CONFIDENCE = 0.7
_STATUS_BAR_SHARE = 0.04


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


@lru_cache(maxsize=2)
def read_lines(png: bytes, screen_size: tuple[int, int]) -> tuple[tuple[str, Box], ...]:
    """Read each line, with its box on a screen of that size. The status bar is left out, as from a tree."""
    from phonewright.screen.images.picture import Picture, rescaled

    image = Picture.of(png).colour
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    found = _engine()(image)
    lines = []
    for text, corners in zip(found.txts or (), found.boxes if found.txts else (), strict=True):
        box = Box(*(int(edge) for edge in (*corners.min(axis=0), *corners.max(axis=0))))
        if box.centre[1] > image.height * _STATUS_BAR_SHARE and text.strip():
            lines.append((text.strip(), rescaled(box, image.size, screen_size)))
    return tuple(lines)


@cache
def _engine() -> Any:
    # ONNX Runtime reports to its makers unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    settings = {"use_cls": False, "text_score": _LEAST_CONFIDENCE, "log_level": "error"}
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={f"Global.{name}": value for name, value in settings.items()})
    except (ImportError, OSError) as error:
        # Going on without it would quietly switch the risk rules off where the owner counts on them.
        raise SettingsError(
            f"The ocr extra is installed, but cannot be loaded: {error}.",
            "Install what it lacks (on a Linux server, often libgl1), or set PHONEWRIGHT_OCR=false.",
        ) from None
