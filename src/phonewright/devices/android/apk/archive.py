"""Finds the resource table in an APK.

Not with `zipfile`, which builds an object for each of an app's many thousand files, seeks in a member by reading
all that comes before, and refuses the false encryption flags that packers set and Android ignores.
"""

import struct
import zlib

from phonewright.devices.android.apk.source import Budget, InMemory, Malformed, Part, Source

_NAME = b"resources.arsc"
_END = struct.Struct("<4s8xII2x")
_LISTED = struct.Struct("<4s6xH8xIIH12xI")
_LOCAL = struct.Struct("<26xHH")
_LONGEST_COMMENT = 0xFFFF
_MOST_INFLATED = 64 * 2**20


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
