"""The sizes in `dumpsys diskstats`.

Android measures them about once a day, while the phone is idle and charging, and does not print when. Until it first
has, and on Android 7.0, the dump holds none.
"""

import re
from dataclasses import dataclass

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

_NAMES = TypeAdapter(list[str])
_SIZES = TypeAdapter(list[NonNegativeInt])
# Downloads overlap these, and some phones give the whole disk as the system's size.
_FILE_KINDS = ("photos", "videos", "audio")


@dataclass(frozen=True)
class AppSize:
    #: Its code, its data and its cache.
    total_bytes: int
    cache_bytes: int


@dataclass(frozen=True)
class DiskStats:
    #: By package. An app that was installed since the measurement is missing, and one removed since is still here.
    apps: dict[str, AppSize]
    #: Bytes by kind: "apps", the system's own among them, and each kind of file.
    kinds: dict[str, int]


def parse_diskstats(text: str, *, data_includes_cache: bool = True) -> DiskStats | None:
    """From Android 8, what is counted as an app's data includes its cache."""
    facts = dict(re.findall(r"^([\w ]+): (.*?)\r?$", text, re.M))
    try:
        names = _NAMES.validate_json(facts["Package Names"])
        code, caches = (_SIZES.validate_json(facts[key]) for key in ("App Sizes", "Cache Sizes"))
        # Older releases add the data to "App Sizes".
        data = _SIZES.validate_json(facts["App Data Sizes"]) if "App Data Sizes" in facts else [0] * len(names)
    except (KeyError, ValidationError):
        return None
    if not names or {len(code), len(data), len(caches)} != {len(names)}:
        return None
    apps = {
        name: AppSize(own + stored + (0 if data_includes_cache else cache), cache)
        for name, own, stored, cache in zip(names, code, data, caches, strict=True)
    }
    files = {kind: int(size) for kind in _FILE_KINDS if (size := facts.get(f"{kind.title()} Size", "")).isdecimal()}
    return DiskStats(apps, {"apps": sum(app.total_bytes for app in apps.values())} | files)
