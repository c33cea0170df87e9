"""Sizes, as people write and read them. As in Android's `pm`, K, M and G are powers of 1024."""

import re
from decimal import Decimal

_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")


def size_text(size: float | None) -> str:
    if size is None:
        return "unavailable"
    power = max((power for power in range(len(_UNITS)) if size >= 1024**power), default=0)
    return f"{size / 1024**power:.{1 if power else 0}f} {_UNITS[power]}"


def parse_size(text: str) -> int | None:
    """Only with a unit: a bare 8 could be meant as gigabytes."""
    found = re.fullmatch(r"\s*(\d{1,15}(?:\.\d{1,6})?)\s*(?:([KMGT])(?:i?B)?|B)\s*", text, re.I | re.ASCII)
    return int(Decimal(found[1]) * 1024 ** " KMGT".index((found[2] or " ").upper())) if found else None


def counted(count: int, noun: str) -> str:
    """As in "1 step" and "2 steps"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
