"""An app that was installed from an APK. Its code is not run: it has one screen, and takes its manifest's links."""

import io
import struct
import zipfile
from collections.abc import Iterator

from phonewright.sim.core.app import App, Host
from phonewright.sim.core.ui.page import Page
from phonewright.sim.core.ui.view import MUTED

_POOL, _ELEMENT, _STRING, _UTF8 = 0x1, 0x102, 0x3, 0x100


class Sideloaded(App):
    colour, icon, url = "#5b6b8c", "list", ""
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
    at, texts = 8, list[str]()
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
