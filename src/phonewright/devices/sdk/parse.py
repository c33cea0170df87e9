"""Parsers of what the SDK's programs print."""

import hashlib
import re
from dataclasses import dataclass

_BAR = re.compile(r"\[[= ]*\] +(\d+)%")
_LICENCE = re.compile(r".*License ([\w.-]+):\n-{20,}\n(.*)\n-{20,}\nAccept\? \(y/N\): *", re.DOTALL)


@dataclass(frozen=True)
class Packages:
    installed: list[str]
    available: list[str]


@dataclass(frozen=True)
class Avd:
    name: str
    path: str
    #: Why it cannot be loaded, if it cannot.
    error: str


@dataclass(frozen=True)
class Licence:
    name: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.name}\n{self.text}".encode()).hexdigest()


def parse_packages(text: str) -> Packages:
    """`sdkmanager --list`. Its third table, of updates, repeats packages of the first."""
    tables: dict[str, list[str]] = {}
    rows: list[str] = []
    for line in text.splitlines():
        if heading := re.search(r"(installed packages|available packages|available updates):", line, re.IGNORECASE):
            rows = tables.setdefault(heading[1].lower(), [])
        elif (row := re.match(r"\s+(\w[^|]*?)\s*\|", line)) and row[1] not in ("Path", "ID"):
            rows.append(row[1])
    return Packages(tables.get("installed packages", []), tables.get("available packages", []))


def parse_avds(text: str) -> list[Avd]:
    blocks: list[dict[str, str]] = []
    for key, value in re.findall(r"^\s*(Name|Path|Error): *(.*?)\s*$", text, re.MULTILINE):
        if key == "Name":
            blocks.append({})
        if blocks:
            blocks[-1][key] = value
    return [Avd(block["Name"], block.get("Path", ""), block.get("Error", "")) for block in blocks]


def parse_percent(text: str) -> int | None:
    """How far an installation has come. The bar also fills while sdkmanager only reads its list of packages."""
    found = re.findall(rf"{_BAR.pattern} (?:Downloading|Unzipping|Installing)", text)
    return int(found[-1]) if found else None


def parse_licence(text: str) -> Licence | None:
    found = _LICENCE.fullmatch(text.replace("\r\n", "\n"))
    return Licence(found[1], found[2].strip()) if found else None


def parse_acceleration(text: str) -> tuple[bool, str]:
    """`emulator -accel-check`: whether there is any, and the emulator's words for it."""
    found = re.search(r"accel:\s+(\d+)\s+(.*?)\s*(?:^accel\s*$|\Z)", text, re.DOTALL | re.MULTILINE)
    return (found[1] == "0", " ".join(found[2].split())) if found else (False, last_words(text))


def last_words(text: str) -> str:
    """Why a program failed: its complaints or, with none, how its output ends."""
    lines = [" ".join(line.split()) for line in text.splitlines() if not _BAR.search(line)]
    lines = [line for line in lines if line not in ("", "null")]
    complaints = [line for line in lines if re.search(r"\b(error|fatal|panic|failed)\b|Exception|Error", line, re.I)]
    return "\n".join(line[:300] for line in list(dict.fromkeys(complaints or lines))[-4:])
