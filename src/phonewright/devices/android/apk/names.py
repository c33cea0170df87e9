"""Reads the names of a phone's apps, opening only the APKs that are new since last time."""

import hashlib
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.apk.resource_table import Table, Value, resource_table
from phonewright.devices.android.apk.source import Budget, Malformed, RemoteFile, Stat, Unreadable, stat_files
from phonewright.devices.android.apps import LAUNCHER_INTENT

#: The text itself or, far more often, the id of a string resource.
Label = str | int

_LABEL = re.compile(r"^ +labelRes=0x([0-9a-f]{1,8}) nonLocalizedLabel=(.{0,1000}?) icon=0x", re.M | re.S)
# Printable, and with no apostrophe, which quoting would make five times as long.
_APK = re.compile(r"/[ -&(-~]{1,500}\.apk")
# The other splits hold code, pictures or features, never a label that the manifest names.
_LANGUAGE_SPLIT = re.compile(r"/.*[._-][a-z]{2,3}([_-]r?[A-Z]{2})?\.apk")
# Raise this when the same APK would now give other names.
_READER_VERSION = 1
# Much of the time goes in waiting for round trips.
_AT_ONCE = 4
# Where `@android:string/...` is defined.
_FRAMEWORK = "/system/framework/framework-res.apk"
_FRAMEWORK_ID = 0x01
#: By a key that changes whenever the app does.
Known = dict[str, tuple[str, ...]]

_KNOWN = TypeAdapter(Known)
Lookup = Callable[[int], list[Value]]

_DEEPEST = 8
_LONGEST_NAME = 200
_MOST_NAMES = 500
# Hints on line breaks and direction, which nobody types. Joiners stay: they are part of Persian spelling.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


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


def launcher_names(shell: Shell, folder: Path) -> dict[str, tuple[str, ...]]:
    """The names of each launchable app, by package. An app whose APK cannot be read has none."""
    packages = parse_launcher_packages(shell.run("cmd", "package", "query-activities", *LAUNCHER_INTENT).text)
    files = stat_files(shell, [_FRAMEWORK, *(path for package in packages for path in package.apks)])
    # A system update replaces built-in apps but keeps their paths and dates.
    system = shell.run("getprop", "ro.build.fingerprint").text
    keyed = {_key(system, package, files): package for package in packages}
    store = NameCache(folder, shell.serial)
    saved = store.load()
    known = {key: saved[key] for key in keyed if key in saved}
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        jobs = {pool.submit(_read, shell, package, files): key for key, package in keyed.items() if key not in known}
        for job in as_completed(jobs):
            with suppress(Unreadable):
                known[jobs[job]] = job.result()
    finally:
        pool.shutdown(cancel_futures=True)
        # Also when the link broke, so that the next try has less to do.
        if packages and known != saved:
            store.save(known)
    names: dict[str, tuple[str, ...]] = {}
    for key, package in keyed.items():
        names[package.name] = tuple(dict.fromkeys(names.get(package.name, ()) + known.get(key, ())))
    return names


def _key(system: str, package: Package, files: dict[str, Stat]) -> str:
    facts = (_READER_VERSION, system, package, [files.get(path) for path in package.apks])
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _read(shell: Shell, package: Package, files: dict[str, Stat]) -> tuple[str, ...]:
    budget = Budget()

    @cache
    def table(path: str) -> Table:
        if path not in files:
            raise Unreadable(path)
        return Table(resource_table(RemoteFile(shell, path, files[path].size, budget), budget), budget)

    def lookup(resource: int) -> list[Value]:
        paths = [_FRAMEWORK] if resource >> 24 == _FRAMEWORK_ID else package.apks
        values = table(paths[0]).values(resource) if paths else []
        for split in paths[1:]:
            budget.spend(steps=1)
            # A split that only looks like a language may have no table.
            with suppress(Malformed):
                values += table(split).values(resource) if split in files else []
        return values

    try:
        return resolve_names(package.entries, lookup)
    except Malformed:
        return ()


class NameCache:
    """A file of the app names already read from one phone."""

    def __init__(self, folder: Path, serial: str) -> None:
        # A serial may hold characters that a file's name may not.
        self._file = folder / "app-names" / f"{hashlib.sha256(serial.encode()).hexdigest()[:16]}.json"

    def load(self) -> Known:
        try:
            return _KNOWN.validate_json(self._file.read_bytes())
        except (OSError, ValueError):
            return {}

    def save(self, known: Known) -> None:
        # Written whole and then renamed, so that another process never sees half a file.
        draft = self._file.with_suffix(f".{uuid.uuid4().hex}.tmp")
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                draft.write_bytes(_KNOWN.dump_json(known))
                draft.replace(self._file)
            finally:
                draft.unlink(missing_ok=True)


def resolve_names(entries: Iterable[tuple[Label, ...]], lookup: Lookup) -> tuple[str, ...]:
    """Every entry's name in the default language, then the translations."""
    found: list[tuple[bool, str]] = []
    for labels in dict.fromkeys(entries):
        found += next(filter(None, (list(_texts(label, lookup, set(), _DEEPEST)) for label in labels)), [])
    found.sort(key=lambda pair: pair[0])
    return tuple(dict.fromkeys(text for _, text in found))[:_MOST_NAMES]


def _texts(label: Label, lookup: Lookup, seen: set[int], depth: int) -> Iterator[tuple[bool, str]]:
    """Each text that the label stands for, with whether it is a translation."""
    if isinstance(label, str):
        if text := _SPACE.sub(" ", _INVISIBLE.sub("", label)).strip():
            yield False, text[:_LONGEST_NAME]
    elif depth and label not in seen:
        seen.add(label)
        for value in lookup(label):
            for translated, text in _texts(value.content, lookup, seen, depth - 1):
                yield translated or value.translated, text
