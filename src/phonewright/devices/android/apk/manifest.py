"""Which package an APK would install. The format is that of ResourceTypes.h in Android's libandroidfw."""

import re
import struct
import zipfile
import zlib
from typing import IO

_POOL = 0x1
_ELEMENT = 0x102
_STRING = 0x3
_UTF8 = 0x100
_NONE = 0xFFFFFFFF
_MANIFEST = "AndroidManifest.xml"
_MOST_BYTES = 8 * 2**20


def parse_apk_package(apk: IO[bytes]) -> str | None:
    """The APK's package name. None if Android might read another, since the policy is applied to this one."""
    try:
        with zipfile.ZipFile(apk) as archive:
            if archive.namelist().count(_MANIFEST) != 1:
                return None
            with archive.open(_MANIFEST) as manifest:
                names = _package_names(manifest.read(_MOST_BYTES))
    except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError, LookupError, OSError):
        return None
    return min(names) if len(names) == 1 and re.fullmatch(r"[A-Za-z][\w.]{0,254}", min(names), re.ASCII) else None


def _package_names(manifest: bytes) -> set[str]:
    at = struct.unpack_from("<2xH", manifest)[0]
    pools = []
    while (chunk := struct.unpack_from("<HHI", manifest, at))[0] != _ELEMENT:
        if chunk[0] == _POOL:
            pools.append(manifest[at : at + chunk[2]])
        if chunk[2] < 8 or len(pools) > 1:
            return set()
        at += chunk[2]
    names = set()
    body = at + chunk[1]
    first, width, count = struct.unpack_from("<8x3H", manifest, body)
    for place in range(count):
        space, name, raw, form, data = struct.unpack_from("<3I3xBI", manifest, body + first + place * width)
        if space == _NONE and _text(pools[0], name) == "package":
            names |= {_text(pools[0], index) for index in (raw, data if form == _STRING else _NONE) if index != _NONE}
    return names


def _text(pool: bytes, index: int) -> str:
    header, flags, first = struct.unpack_from("<2xH12xII", pool)
    at = first + struct.unpack_from("<I", pool, header + 4 * index)[0]
    if not flags & _UTF8:
        return pool[at + 2 : at + 2 + 2 * struct.unpack_from("<H", pool, at)[0]].decode("utf-16-le")
    # Two lengths, in characters and in bytes, each of two bytes where its top bit is set.
    at += 2 if pool[at] & 0x80 else 1
    size = pool[at]
    if size & 0x80:
        at += 1
        size = (size & 0x7F) << 8 | pool[at]
    return pool[at + 1 : at + 1 + size].decode()
