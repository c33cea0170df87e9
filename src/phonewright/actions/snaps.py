"""What `snap` returns: the name of a kept screenshot, perhaps with a box in that picture's own pixels."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from phonewright.errors import UsageError
from phonewright.gate import Home
from phonewright.screen import Box

if TYPE_CHECKING:
    from phonewright.screen.images.reference import Reference

_SNAP = re.compile(r"snap-(\d{8}-\d{6}-[0-9a-f]{6})(?:@(\d{1,5}),(\d{1,5}),(\d{1,5}),(\d{1,5}))?", re.ASCII)


def name_of(file: Path, box: Box | None, screen_size: tuple[int, int]) -> str:
    from phonewright.screen.images.picture import Picture

    within = "@{},{},{},{}".format(*Picture.of(file.read_bytes()).from_screen(box, screen_size)) if box else ""
    return f"snap-{file.stem}{within}"


def is_snap(name: str) -> bool:
    return bool(_SNAP.fullmatch(name))


def opened(home: Home, name: str) -> tuple[bytes, Box | None]:
    named = _SNAP.fullmatch(name)
    file = named and home.store.folder("screenshots") / f"{named[1]}.png"
    if not (named and file and file.exists()):
        raise unknown()
    return file.read_bytes(), Box(*map(int, named.groups()[1:])) if named[2] else None


def as_image(home: Home, name: str) -> "Reference":
    from phonewright.screen.images.picture import Picture
    from phonewright.screen.images.reference import cut

    png, box = opened(home, name)
    if box is None:
        raise UsageError("That snap is of the whole screen.", "To look for something, snap a box around it.")
    return cut(Picture.of(png), box, "That snap's box")


def unknown() -> UsageError:
    return UsageError("That does not name a picture that is still kept.", "Pass what snap() returned.")
