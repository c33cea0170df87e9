"""Reads parts of a file on the phone, within a limit. adb's own file service can only send the whole of one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from phonewright.devices.android.adb.shell import Shell, line

#: An offset and a length.
Span = tuple[int, int]
_BLOCK = 4096
# A round trip takes about as long as sending this many blocks does, and starting one more `dd` this many.
_READ_AHEAD = 128
_GAP = 16
# These keep a command line and its answer within what adb carries.
_MOST_PER_LINE = 48
_MOST_BLOCKS = 2048
_LONGEST_READ = 32 * 2**20
# Not every `stat` can follow links, or goes on after a missing file.
_STAT = """stat -L -c '%s %Y %n' "$@" || for file in "$@"; do stat -c '%s %Y %n' "$file"; done"""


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


class Unreadable(Exception):
    """The phone did not hand the bytes over. It may next time."""


class Stat(NamedTuple):
    size: int
    modified: int


def stat_files(shell: Shell, paths: Sequence[str]) -> dict[str, Stat]:
    found: dict[str, Stat] = {}
    for at in range(0, len(paths), _MOST_PER_LINE):
        said = shell.script(f"{line('set', '--', *paths[at : at + _MOST_PER_LINE])}; {_STAT}").text
        for size, modified, path in re.findall(r"^(\d+) (-?\d+) (/.*)", said, re.M):
            found.setdefault(path, Stat(int(size), int(modified)))
    return found


class RemoteFile:
    """A `Source` over a file on the phone, fetched in blocks with `dd`."""

    def __init__(self, shell: Shell, path: str, size: int, budget: Budget) -> None:
        self.size = size
        self._shell = shell
        self._path = path
        self._budget = budget
        self._blocks: dict[int, bytes] = {}

    def read(self, at: int, length: int) -> bytes:
        check_span(self, at, length)
        if length > _LONGEST_READ:
            raise Malformed("a part of it has an unlikely size")
        wanted = self._covering(at, length)
        if any(block not in self._blocks for block in wanted):
            # An APK is read from its end first, and a small one then comes whole.
            start = at if self.size > _READ_AHEAD * _BLOCK else 0
            # The longer a walk through the file has been, the longer it is likely to go on.
            ahead = min(max(_READ_AHEAD, len(self._blocks) // 3), _MOST_BLOCKS // 2)
            self.prefetch([(start, max(at + length - start, ahead * _BLOCK))])
        return b"".join(self._blocks[block] for block in wanted)[at % _BLOCK :][:length]

    def prefetch(self, spans: Iterable[Span]) -> None:
        missing = {block for span in spans for block in self._covering(*span) if block not in self._blocks}
        batch: list[range] = []
        for run in _runs(sorted(missing)):
            if len(batch) == _MOST_PER_LINE or sum(map(len, batch)) + len(run) > _MOST_BLOCKS:
                self._fetch(batch)
                batch = []
            batch.append(run)
        if batch:
            self._fetch(batch)

    def _covering(self, at: int, length: int) -> range:
        return range(at // _BLOCK, -(-min(at + length, self.size) // _BLOCK))

    def _fetch(self, runs: list[range]) -> None:
        size = sum(min(run.stop * _BLOCK, self.size) - run.start * _BLOCK for run in runs)
        self._budget.spend(size=size, trips=1)
        copies = [line("dd", f"if={self._path}", f"bs={_BLOCK}", f"skip={r.start}", f"count={len(r)}") for r in runs]
        data = self._shell.script("; ".join(copies)).stdout
        if len(data) != size:
            raise Unreadable(self._path)
        for place, block in enumerate(block for run in runs for block in run):
            self._blocks[block] = data[place * _BLOCK : (place + 1) * _BLOCK]


def _runs(blocks: list[int]) -> list[range]:
    runs: list[range] = []
    for block in blocks:
        if runs and block - runs[-1].stop <= _GAP and block - runs[-1].start < _MOST_BLOCKS:
            runs[-1] = range(runs[-1].start, block + 1)
        else:
            runs.append(range(block, block + 1))
    return runs
