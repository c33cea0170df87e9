"""Parses launcher entries and their labels from the long form of `cmd package query-activities`."""

import re
from dataclasses import dataclass, field

#: The text itself or, far more often, the id of a string resource.
Label = str | int

_LABEL = re.compile(r"^ +labelRes=0x([0-9a-f]{1,8}) nonLocalizedLabel=(.{0,1000}?) icon=0x", re.M | re.S)
# Printable, and with no apostrophe, which quoting would make five times as long.
_APK = re.compile(r"/[ -&(-~]{1,500}\.apk")
# The other splits hold code, pictures or features, never a label that the manifest names.
_LANGUAGE_SPLIT = re.compile(r"/.*[._-][a-z]{2,3}([_-]r?[A-Z]{2})?\.apk")


@dataclass
class Package:
    name: str
    #: The base APK, then its language splits.
    apks: tuple[str, ...]
    version: str
    #: For each launcher entry, its own label and then the application's, which stands in for it.
    entries: list[tuple[Label, ...]] = field(default_factory=list)


def parse_launcher_packages(text: str) -> list[Package]:
    # Labels are printed unescaped, so an app can forge another's lines. Those must not displace the real ones.
    packages: dict[tuple[str, tuple[str, ...]], Package] = {}
    for block in re.split(r"^ *Activity #\d+:$", text, flags=re.M)[1:]:
        # A label above `ActivityInfo` is the intent filter's, which launchers do not show.
        activity, _, application = block.partition(" ActivityInfo:\n")[2].partition(" ApplicationInfo:\n")
        if name := _field(activity, "packageName"):
            version = re.search(r" versionCode=(\d+)", application)
            apks = _apks(application)
            package = packages.setdefault((name, apks), Package(name, apks, version[1] if version else ""))
            package.entries.append((*_label(activity), *_label(application)))
    return list(packages.values())


def _field(text: str, name: str) -> str:
    found = re.search(rf"^ +{name}=(.*)", text, re.M)
    return found[1] if found else ""


def _apks(application: str) -> tuple[str, ...]:
    base = _field(application, "sourceDir")
    splits = _field(application, "splitSourceDirs").strip("[]").split(", ")
    paths = [base, *(split for split in splits if _LANGUAGE_SPLIT.fullmatch(split))]
    return tuple(filter(_APK.fullmatch, paths)) if _APK.fullmatch(base) else ()


def _label(text: str) -> tuple[Label, ...]:
    found = _LABEL.search(text)
    label: Label = (int(found[1], 16) if found[2] == "null" else found[2]) if found else 0
    return (label,) if label else ()
