"""What common apps are called in English and in Chinese, whatever language the phone is in."""

import tomllib
from functools import cache
from importlib.resources import files

from phonewright.screen import fold


@cache
def known() -> dict[str, list[str]]:
    """For each Android package: its English name, its Chinese name, and any others."""
    return tomllib.loads((files("phonewright.devices") / "app_names.toml").read_text(encoding="utf-8"))


def is_called(package: str, name: str) -> bool:
    return fold(name) in map(fold, known().get(package, ()))


@cache
def synonyms(name: str) -> tuple[str, ...]:
    """They find the app on a phone where its package is another, such as an iPhone."""
    return tuple(other for package, names in known().items() if is_called(package, name) for other in names)
