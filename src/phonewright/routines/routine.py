"""One version of a routine, and its folder: routine.py, memory.json and images/NAME.png."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from phonewright.advice import Advice
from phonewright.errors import RoutineError, UsageError
from phonewright.routines.memory import Memory
from phonewright.textfile import read_text

if TYPE_CHECKING:
    from phonewright.screen.images.reference import Reference

CODE_FILE = "routine.py"
MEMORY_FILE = "memory.json"
IMAGE_FOLDER = "images"
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


@dataclass(frozen=True)
class Content:
    """All that an approval is bound to."""

    code: str
    memory_text: str = field(default_factory=lambda: Memory().dumps())
    images: Mapping[str, bytes] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        pictures = (part for name in sorted(self.images) for part in (name.encode(), self.images[name]))
        parts = (self.code.encode(), self.memory_text.encode(), *pictures)
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()

    def write(self, folder: Path) -> None:
        for name, text in ((CODE_FILE, self.code), (MEMORY_FILE, self.memory_text)):
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
        for name, png in self.images.items():
            (folder / IMAGE_FOLDER).mkdir(exist_ok=True)
            (folder / IMAGE_FOLDER / f"{name}.png").write_bytes(png)


@dataclass(frozen=True, kw_only=True)
class Routine(Content):
    """As it was on the disk when it was read. What is approved is what is run."""

    name: str
    version: int
    folder: Path

    @classmethod
    def read(cls, folder: Path, name: str, version: int = 0) -> Routine:
        memory = read_text(folder / MEMORY_FILE) if (folder / MEMORY_FILE).exists() else Memory().dumps()
        images = {image_name(file.stem): read_bytes(file) for file in image_files(folder)}
        return cls(read_text(folder / CODE_FILE), memory, images, name=name, version=version, folder=folder)

    @cached_property
    def memory(self) -> Memory:
        return Memory.loads(self.memory_text, str(self.folder / MEMORY_FILE))

    def image(self, name: str) -> Reference:
        from phonewright.screen.images.reference import Reference

        if (png := self.images.get(image_name(name))) is None:
            raise no_such_image(name, self.images)
        return Reference.of(png, f"The image {name}")


def image_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob(f"{IMAGE_FOLDER}/[!.]*") if file.suffix.lower() == ".png"]


def no_such_image(name: str, images: Mapping[str, bytes], line: int | None = None) -> RoutineError:
    has = ", ".join(images) or "none"
    return RoutineError(
        f"{f'Line {line}: the' if line else 'The'} routine has no image {name!r} (it has: {has}).",
        Advice.ADD_IMAGE(),
        line=line,
    )


def is_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w-]{0,63}", name)) and name == name.lower() and not _WINDOWS_DEVICES.fullmatch(name)


def checked_name(name: str, what: str = "a routine") -> str:
    """Names are files, and some file systems ignore case."""
    plain = name.strip().lower()
    if not is_name(plain):
        raise UsageError(
            f"{name!r} cannot name {what}.", "Use letters, digits, dashes and underscores, as in daily-claim."
        )
    return plain


def image_name(name: str) -> str:
    return checked_name(re.sub(r"(?i)\.png$", "", name.strip()), "an image")


def read_bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
