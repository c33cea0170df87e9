"""Random access to an APK's bytes, and the limit on what reading one app's files may cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

#: An offset and a length.
Span = tuple[int, int]


class Malformed(Exception):
    """The file is not what it should be, and reading it again would not help."""


@dataclass
class Budget:
    """The work left for reading one app. Anyone can write an APK, so no size or count in one is trusted."""

    steps: int = 200_000
    size: int = 128 * 2**20
    trips: int = 400

    def spend(self, *, steps: int = 0, size: int = 0, trips: int = 0) -> None:
        self.steps -= steps
        self.size -= size
        self.trips -= trips
        if min(self.steps, self.size, self.trips) < 0:
            raise Malformed("it costs too much to read")


class Source(Protocol):
    """Bytes that can be read at any offset."""

    @property
    def size(self) -> int: ...

    def read(self, at: int, length: int) -> bytes:
        """Exactly that many bytes, or `Malformed`."""

    def prefetch(self, spans: Iterable[Span]) -> None:
        """A hint that these scattered spans come next. They may run past the end."""


def check_span(source: Source, at: int, length: int) -> None:
    if not 0 <= at <= at + length <= source.size:
        raise Malformed("it points outside itself")


@dataclass(frozen=True)
class InMemory:
    data: bytes

    @property
    def size(self) -> int:
        return len(self.data)

    def read(self, at: int, length: int) -> bytes:
        check_span(self, at, length)
        return self.data[at : at + length]

    def prefetch(self, spans: Iterable[Span]) -> None:
        pass


@dataclass(frozen=True)
class Part:
    whole: Source
    start: int
    size: int

    def read(self, at: int, length: int) -> bytes:
        check_span(self, at, length)
        return self.whole.read(self.start + at, length)

    def prefetch(self, spans: Iterable[Span]) -> None:
        self.whole.prefetch((self.start + at, length) for at, length in spans)
