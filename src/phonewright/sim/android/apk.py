"""Builds and reads APKs that have no code, but a real manifest and resource table, where a phone keeps labels."""

import base64
import hashlib
import io
import struct
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from phonewright.sim.core.app import App, Host
from phonewright.sim.core.ui import MUTED, Page

APP_LABEL = 0x7F020000
ACTIVITY_LABEL = 0x7F020001

#: For each language, "" being the default, the strings in order of id: a text, a reference, or a gap.
Strings = Mapping[str, Sequence[str | int | None]]

_CHINESE = {"Shop": "商店", "Bank": "银行", "Messages": "信息", "Settings": "设置"}
_NONE = 0xFFFFFFFF
_REFERENCE = 0x1
_STRING = 0x3
_INTEGER = 0x10
_ANDROID = "http://schemas.android.com/apk/res/android"
_ATTRIBUTES = {"label": 0x01010001, "name": 0x01010003, "scheme": 0x01010027, "versionCode": 0x0101021B}
_POOL = 0x1
_ELEMENT = 0x102
_UTF8 = 0x100


@dataclass(frozen=True)
class Installed:
    #: By path, the base APK first.
    files: dict[str, bytes]
    #: 0 where the launcher entry borrows the application's label.
    activity_label: int


def installed(app: App) -> Installed:
    return _build(app.package, app.label, app.is_system)


@cache
def _build(package: str, label: str, is_system: bool) -> Installed:
    """The apps differ as real ones do: Shop is a bundle, Bank has an alias, Messages comes from old tools."""
    own = ACTIVITY_LABEL if label == "Bank" else 0
    old = label == "Messages"
    default: Strings = {"": [label, APP_LABEL]}
    chinese: Strings = {"zh": [_CHINESE[label], None]} if label in _CHINESE else {}
    splits = {"config.zh": chinese, "config.xxhdpi": {}} if label == "Shop" else {}
    table = resource_table(package, default if splits else {**default, **chinese}, utf8=not old)
    salt = base64.urlsafe_b64encode(hashlib.sha256(package.encode()).digest()[:16]).decode()
    stem = label.replace(" ", "")
    folder = f"/system/app/{stem}" if is_system else f"/data/app/~~{salt}/{package}-{salt}"
    files = {f"{folder}/{stem if is_system else 'base'}.apk": archive(_manifest(package, own), table, deflate=old)}
    for name, strings in splits.items():
        files[f"{folder}/split_{name}.apk"] = archive(_manifest(package, 0, name), resource_table(package, strings))
    return Installed(files, own)


def sample(package: str, version: int = 1, scheme: str = "") -> bytes:
    """An APK to install. With a scheme, its app takes such links."""
    return archive(_manifest(package, 0, version=version, scheme=scheme), resource_table(package, {"": ["Sample"]}))


def archive(manifest: bytes, table: bytes, *, deflate: bool = False) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as apk:
        apk.writestr(zipfile.ZipInfo("AndroidManifest.xml"), manifest, zipfile.ZIP_DEFLATED)
        apk.writestr(zipfile.ZipInfo("resources.arsc"), table, zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED)
    return file.getvalue()


def resource_table(package: str, strings: Strings, *, utf8: bool = True) -> bytes:
    texts = [value for values in strings.values() for value in values if isinstance(value, str)]
    columns = list(zip(*strings.values(), strict=True))
    # 4 marks a string that differs by language.
    varies = [4 if len(column) - column.count(None) > 1 else 0 for column in columns]
    types = _pool(["attr", "string"])
    keys = _pool([f"label_{index}" for index in range(len(columns))])
    spec = chunk(0x202, struct.pack("<B3xI", 2, len(columns)), _words(varies))
    configurations = b"".join(_type(language, values, texts) for language, values in strings.items())
    header = struct.pack("<I256s5I", 0x7F, package.encode("utf-16-le"), 288, 0, 288 + len(types), 0, 0)
    return chunk(0x2, _words([1]), _pool(texts, utf8) + chunk(0x200, header, types + keys + spec + configurations))


def chunk(kind: int, header: bytes, body: bytes = b"") -> bytes:
    body += bytes(-len(body) % 4)
    return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header) + len(body)) + header + body


def _words(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _value(kind: int, data: int) -> bytes:
    return struct.pack("<HxBI", 8, kind, data)


def _type(language: str, values: Sequence[str | int | None], texts: list[str]) -> bytes:
    offsets = []
    entries = b""
    for key, value in enumerate(values):
        offsets.append(_NONE if value is None else len(entries))
        if value is not None:
            entries += struct.pack("<HHI", 8, 0, key)
            entries += _value(_STRING, texts.index(value)) if isinstance(value, str) else _value(_REFERENCE, value)
    header = struct.pack("<B3xIII4x4s52x", 2, len(values), 84 + 4 * len(values), 64, language.encode())
    return chunk(0x201, header, _words(offsets) + entries)


def _pool(texts: Sequence[str], utf8: bool = False) -> bytes:
    """A string pool, for short texts only: longer ones need a wider length field."""
    offsets = []
    data = b""
    for text in texts:
        offsets.append(len(data))
        narrow = text.encode()
        wide = text.encode("utf-16-le")
        units = len(wide) // 2
        data += bytes([units, len(narrow)]) + narrow + b"\0" if utf8 else struct.pack("<H", units) + wide + b"\0\0"
    return chunk(_POOL, _words([len(texts), 0, _UTF8 if utf8 else 0, 28 + 4 * len(texts), 0]), _words(offsets) + data)


def _manifest(package: str, activity_label: int, split: str = "", *, version: int = 1, scheme: str = "") -> bytes:
    # Android knows its own attributes by their place at the head of the pool.
    texts = list(_ATTRIBUTES)

    def index(text: str) -> int:
        if text not in texts:
            texts.append(text)
        return texts.index(text)

    def attribute(name: str, value: str | int) -> bytes:
        space = index(_ANDROID) if name in _ATTRIBUTES else _NONE
        if isinstance(value, str):
            return _words([space, index(name), index(value)]) + _value(_STRING, index(value))
        return _words([space, index(name), _NONE]) + _value(_REFERENCE if name == "label" else _INTEGER, value)

    def node(kind: int, body: bytes) -> bytes:
        return chunk(kind, _words([1, _NONE]), body)

    def element(tag: str, *children: bytes, **values: str | int) -> bytes:
        attributes = [attribute(name, value) for name, value in values.items() if value]
        name = _words([_NONE, index(tag)])
        start = node(_ELEMENT, name + struct.pack("<3H6x", 20, 20, len(attributes)) + b"".join(attributes))
        return start + b"".join(children) + node(0x103, name)

    action = element("action", name="android.intent.action.MAIN")
    category = element("category", name="android.intent.category.LAUNCHER")
    links = [element("intent-filter", element("data", scheme=scheme))] if scheme else []
    launcher = element("intent-filter", action, category)
    activity = element("activity", launcher, *links, label=activity_label, name=".Main")
    application = element("application") if split else element("application", activity, label=APP_LABEL)
    root = element("manifest", application, versionCode=version, package=package, split=split)
    space = _words([index("android"), index(_ANDROID)])
    ids = chunk(0x180, b"", _words(list(_ATTRIBUTES.values())))
    return chunk(0x3, b"", _pool(texts) + ids + node(0x100, space) + root + node(0x101, space))


class Sideloaded(App):
    """An app installed from an APK. Its code is not run: it has one screen, and takes its manifest's links."""

    colour = "#5b6b8c"
    icon = "list"
    url = ""
    fact_names = ("version", "url")

    def __init__(self, phone: Host, apk: bytes) -> None:
        """Raises ValueError for what is not an APK."""
        try:
            attributes = list(_attributes(zipfile.ZipFile(io.BytesIO(apk)).read("AndroidManifest.xml")))
            self.package = str(dict(attributes)["manifest.package"])
        except (zipfile.BadZipFile, struct.error, LookupError) as error:
            raise ValueError(error) from None
        self.version = int(dict(attributes).get("manifest.versionCode", 0))
        self.schemes = [value for name, value in attributes if name == "data.scheme"]
        self.label = self.package.rpartition(".")[2].title()
        super().__init__(phone)

    def takes_link(self, url: str) -> bool:
        return url.partition(":")[0] in self.schemes

    def open_link(self, url: str) -> None:
        self.url = url

    def main(self, page: Page) -> None:
        page.bar(self.label)
        page.text(self.url or f"Version {self.version}", "status", ink=MUTED)


def _attributes(manifest: bytes) -> Iterator[tuple[str, str | int]]:
    """The attributes in a binary manifest, each named `element.attribute`."""
    at = 8
    texts: list[str] = []
    while at < len(manifest):
        kind, header, size = struct.unpack_from("<HHI", manifest, at)
        if kind == _POOL:
            texts = _texts(manifest[at : at + size], header)
        elif kind == _ELEMENT:
            element, first, width, count = struct.unpack_from("<4xI3H", manifest, at + header)
            for place in range(count):
                name, form, data = struct.unpack_from("<4xI7xBI", manifest, at + header + first + place * width)
                yield f"{texts[element]}.{texts[name]}", texts[data] if form == _STRING else data
        at += max(size, 8)


def _texts(pool: bytes, header: int) -> list[str]:
    """The strings in a string pool. Only short ones, such as names and schemes, are read correctly."""
    count, flags, first = struct.unpack_from("<I4xII", pool, 8)
    places = [first + offset for offset in struct.unpack_from(f"<{count}I", pool, header)]
    if flags & _UTF8:
        return [pool[at + 2 :][: pool[at + 1]].decode(errors="replace") for at in places]
    return [pool[at + 2 :][: 2 * pool[at]].decode("utf-16-le", "replace") for at in places]
