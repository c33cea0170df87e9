"""System images, by the names that people use for them."""

import platform
import re
from dataclasses import dataclass, replace

from phonewright.errors import UsageError

_VERSIONS = "7 7.1 8 8.1 9 10 11 12 12.1 13 14 15 16".split()
_API_LEVELS = {version: str(api) for api, version in enumerate(_VERSIONS, 24)} | {"17": "37.0"}
_TAGS = {"google": "google_apis", "play": "google_apis_playstore", "plain": "default"}
# It is given to a batch file on Windows, where no quoting makes other characters safe.
_PACKAGE = re.compile(r"system-images;android-(\w[\w.-]*);(\w[\w-]*);(\w[\w-]*)", re.ASCII)


@dataclass(frozen=True)
class Image:
    api: str
    tag: str
    abi: str

    @classmethod
    def default(cls) -> "Image":
        # Under Rosetta, only the kernel's version still says what the processor is.
        is_arm = platform.machine().lower() in ("arm64", "aarch64") or "ARM64" in platform.version()
        return cls("34", "google_apis", "arm64-v8a" if is_arm else "x86_64")

    @classmethod
    def of(cls, package: str) -> "Image | None":
        found = _PACKAGE.fullmatch(package.replace("/", ";"))
        return cls(*found.groups()) if found else None

    @property
    def package(self) -> str:
        return f"system-images;android-{self.api};{self.tag};{self.abi}"

    @property
    def version(self) -> str | None:
        return next((version for version, api in _API_LEVELS.items() if api == self.api), None)

    @property
    def android(self) -> str:
        return self.version or f"API {self.api}"

    @property
    def kind(self) -> str:
        return next((kind for kind, tag in _TAGS.items() if tag == self.tag), self.tag)

    def __str__(self) -> str:
        return f"Android {self.android} ({self.kind})"

    def but(self, android: str | None, kind: str | None) -> "Image":
        """This image with another version or kind. `kind` may be a whole package of the SDK's."""
        image = self
        if kind is not None and (whole := Image.of(kind.strip())):
            if android is not None and _api_level(android) != whole.api:
                raise UsageError(f"That image is not of Android {android}.", "Give the image alone.")
            return whole
        if kind is not None:
            if (tag := _TAGS.get(word := kind.strip().lower(), word)) not in _TAGS.values():
                example = f"or a package such as {self.package}"
                raise UsageError(f"There is no image {kind[:80]!r}.", f"Give {', '.join(_TAGS)}, {example}.")
            image = replace(image, tag=tag)
        return image if android is None else replace(image, api=_api_level(android))


def _api_level(given: str) -> str:
    """Parse a version or an API level. Among those that we can drive, no number is both."""
    word = re.sub(r"^(android|api)[ -]*", "", given.strip().lower()).removesuffix(".0")
    for version, api in _API_LEVELS.items():
        if word in (version, api.removesuffix(".0")):
            return api
    raise UsageError(
        f"Android {given[:40]!r} is not known.", f"Give one of {', '.join(_API_LEVELS)}, or the image's whole package."
    )
