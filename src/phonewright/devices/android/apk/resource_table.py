"""Looks one resource up in a `resources.arsc`, reading as little of it as it can.

The format is that of ResourceTypes.h in Android's libandroidfw.
"""

import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from phonewright.devices.android.apk.source import Budget, InMemory, Malformed, Part, Source

_POOL = 0x1
_TABLE = 0x2
_PACKAGE = 0x200
_TYPE = 0x201
_TYPE_SPEC = 0x202
_REFERENCE = 0x1
_STRING = 0x3
_DYNAMIC_REFERENCE = 0x7
_SPARSE = 0x1
_OFFSET16 = 0x2
_COMPLEX = 0x1
_COMPACT = 0x8
_UTF8 = 0x100
_VARIES_BY_LOCALE = 0x4
# The regions of the pseudo-locales, whose text is garbled on purpose.
_PSEUDO = (b"XA", b"XB", b"XC")
_LONGEST_STRING = 1024
_NAME = b"resources.arsc"
_END = struct.Struct("<4s8xII2x")
_LISTED = struct.Struct("<4s6xH8xIIH12xI")
_LOCAL = struct.Struct("<26xHH")
_LONGEST_COMMENT = 0xFFFF
_MOST_INFLATED = 64 * 2**20


@dataclass(frozen=True)
class Value:
    translated: bool
    #: The text, or the id of the resource that holds it.
    content: str | int


class _Chunk(NamedTuple):
    kind: int
    start: int
    body: int
    end: int


class Table:
    """Reads string resources from a `resources.arsc`."""

    def __init__(self, source: Source, budget: Budget) -> None:
        self._source = source
        self._budget = budget
        table = next(self._chunks(0, source.size), None)
        if table is None or table.kind != _TABLE:
            raise Malformed("it is not a resource table")
        self._parts = list(self._chunks(table.body, table.end))

    def values(self, resource: int) -> list[Value]:
        """The resource's text or reference in each configuration that has one."""
        found = list(self._entries(resource))
        texts = self._strings({data for _, kind, data in found if kind == _STRING})
        return [
            Value(translated, texts[data] if kind == _STRING else data)
            for translated, kind, data in found
            if kind in (_STRING, _REFERENCE, _DYNAMIC_REFERENCE)
        ]

    def _unpack(self, layout: str, at: int) -> tuple[Any, ...]:
        self._budget.spend(steps=1)
        return struct.unpack(layout, self._source.read(at, struct.calcsize(layout)))

    def _number(self, layout: str, at: int) -> int:
        return int(self._unpack(layout, at)[0])

    def _chunks(self, at: int, end: int) -> Iterator[_Chunk]:
        while at + 8 <= end:
            kind, header, size = self._unpack("<HHI", at)
            if not 8 <= header <= size <= end - at:
                raise Malformed("a chunk has an impossible size")
            yield _Chunk(kind, at, at + header, at + size)
            at += size

    def _entries(self, resource: int) -> Iterator[tuple[bool, int, int]]:
        index = resource & 0xFFFF
        varies = True
        for chunk in self._chunks_of_type(resource >> 24, resource >> 16 & 0xFF):
            if chunk.kind == _TYPE_SPEC:
                if index < self._number("<I", chunk.start + 12):
                    varies = bool(self._number("<I", chunk.body + 4 * index) & _VARIES_BY_LOCALE)
                continue
            language, region = self._unpack("<2s2s", chunk.start + 28)
            if region not in _PSEUDO and (value := self._entry(chunk, index)):
                yield any(language), *value
                # Most brands are not translated, which saves walking through megabytes of other languages.
                if not varies:
                    return

    def _chunks_of_type(self, package_id: int, type_id: int) -> Iterator[_Chunk]:
        for package in self._parts:
            self._budget.spend(steps=1)
            if package.kind != _PACKAGE or self._number("<I", package.start + 8) != package_id:
                continue
            reached = False
            for chunk in self._chunks(package.body, package.end):
                if chunk.kind not in (_TYPE, _TYPE_SPEC):
                    continue
                if self._number("B", chunk.start + 8) == type_id:
                    reached = reached or chunk.kind == _TYPE
                    yield chunk
                elif reached:  # the build tools keep a type's chunks together
                    break

    def _entry(self, chunk: _Chunk, index: int) -> tuple[int, int] | None:
        layout, count, entries = self._unpack("<xB2xII", chunk.start + 8)
        offset = self._offset(chunk.body, layout, count, index)
        if offset is None:
            return None
        at = chunk.start + entries + offset
        size, flags, data = self._unpack("<HHI", at)
        if flags & _COMPACT:
            return flags >> 8, data
        return None if flags & _COMPLEX else self._unpack("<3xBI", at + size)

    def _offset(self, offsets: int, layout: int, count: int, index: int) -> int | None:
        if layout & _SPARSE:
            row = bisect_left(range(count), index, key=lambda row: self._number("<H", offsets + 4 * row))
            listed, words = self._unpack("<HH", offsets + 4 * row) if row < count else (None, 0)
            return 4 * words if listed == index else None
        if index >= count:
            return None
        if layout & _OFFSET16:
            words = self._number("<H", offsets + 2 * index)
            return None if words == 0xFFFF else 4 * words
        offset = self._number("<I", offsets + 4 * index)
        return None if offset == 0xFFFFFFFF else offset

    def _strings(self, indexes: set[int]) -> dict[int, str]:
        if not indexes:
            return {}
        pool = next((part for part in self._parts if part.kind == _POOL), None)
        if pool is None:
            raise Malformed("it has no strings")
        count, flags, first = self._unpack("<I4xII", pool.start + 8)
        if max(indexes) >= count:
            raise Malformed("a value names a string that is not there")
        # The pool is sorted by language, so one label's translations lie far apart.
        self._source.prefetch((pool.body + 4 * index, 4) for index in indexes)
        places = {index: pool.start + first + self._number("<I", pool.body + 4 * index) for index in indexes}
        self._source.prefetch((at, _LONGEST_STRING) for at in places.values())
        return {index: self._utf8(at) if flags & _UTF8 else self._utf16(at) for index, at in places.items()}

    def _length(self, layout: str, at: int) -> tuple[int, int]:
        """A length of one unit, or of two when the first has its top bit set; and where it ends."""
        width = struct.calcsize(layout)
        first = self._number(layout, at)
        top = 1 << 8 * width - 1
        if first < top:
            return first, at + width
        return first - top << 8 * width | self._number(layout, at + width), at + 2 * width

    def _utf16(self, at: int) -> str:
        units, at = self._length("<H", at)
        return self._source.read(at, min(2 * units, _LONGEST_STRING)).decode("utf-16-le", "replace")

    def _utf8(self, at: int) -> str:
        _, at = self._length("B", at)
        size, at = self._length("B", at)
        data = self._source.read(at, min(size, _LONGEST_STRING))
        try:
            # aapt2 writes an emoji as Java does: two surrogates of three bytes each.
            return data.decode("utf-8", "surrogatepass").encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            return data.decode("utf-8", "replace")


def resource_table(apk: Source, budget: Budget) -> Source:
    method, packed, size, header = _find(_directory(apk), budget)
    start = header + _LOCAL.size + sum(_LOCAL.unpack(apk.read(header, _LOCAL.size)))
    if method == 0:
        return Part(apk, start, size)
    # Only an app that targets Android 10 or older may compress its table.
    if not 0 < size <= _MOST_INFLATED:
        raise Malformed("its resource table has an unlikely size")
    budget.spend(size=size)
    try:
        return InMemory(zlib.decompressobj(-zlib.MAX_WBITS).decompress(apk.read(start, packed), size))
    except zlib.error as error:
        raise Malformed(str(error)) from None


def _directory(apk: Source) -> bytes:
    length = min(apk.size, _END.size + _LONGEST_COMMENT)
    tail = apk.read(apk.size - length, length)
    at = tail.rfind(b"PK\5\6", 0, max(length - _END.size + 4, 0))
    if at < 0:
        raise Malformed("it is not a zip file")
    _, size, start = _END.unpack_from(tail, at)
    return apk.read(start, size)


def _find(directory: bytes, budget: Budget) -> tuple[int, int, int, int]:
    at = _LISTED.size - 1
    while (at := directory.find(_NAME, at + 1)) >= 0:
        budget.spend(steps=1)
        signature, method, packed, size, name_length, header = _LISTED.unpack_from(directory, at - _LISTED.size)
        if signature == b"PK\1\2" and name_length == len(_NAME):
            return method, packed, size, header
    raise Malformed("it has no resource table")
