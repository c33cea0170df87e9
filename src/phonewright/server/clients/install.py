"""Adds Phonewright to a client's settings and skills, or takes it out. All is worked out before anything is written."""

import difflib
import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from phonewright.errors import UsageError
from phonewright.server.clients import skill
from phonewright.server.clients.table import CLIENTS, Client
from phonewright.server.connect_info import PROGRAM, VARIABLES

_BOM = "\ufeff"
_BY_HAND = "or add the server by hand: `phonewright connect-info` prints it."
_TRANSPORT_KEYS = ("type", "command", "args", "env", "url", "httpUrl", "headers", "http_headers")


@dataclass(frozen=True)
class Change:
    """A file's new text, or None to delete it."""

    file: Path
    text: str | None
    #: What to show of it. The rest of a settings file may hold keys, so this is never more than our own entry.
    shown: str
    holds_token: bool = False


@dataclass
class Plan:
    """What an install or an uninstall will do."""

    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: Our own record of what was not there before the install, so that an uninstall leaves the file as it was.
    record: Change | None = None

    def carry_out(self) -> None:
        changes = [*self.changes, *filter(None, [self.record])]
        for change in changes:
            _check_writable(change.file)
        for change in changes:
            with _explained(change.file, "written"):
                _write(change)


class Installer:
    """Plans the changes for one client, in which the server is called `name`. `records` is a folder of ours."""

    def __init__(self, client: Client, name: str, records: Path) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,20}", name):
            raise UsageError(f"{name!r} cannot be a server's name.", "Give up to 20 letters, digits, - and _.")
        self._client = client
        self._name = name
        self._path = (client.section, name)
        self._file = client.settings_file()
        self._skill_file = client.skills_folder() / skill.NAME / "SKILL.md"
        self._records = records
        self._record = records / hashlib.sha256(os.fsencode(self._file)).hexdigest()[:16]
        self._found = _read(self._file)
        self._text = (self._found or "").removeprefix(_BOM)
        try:
            self._settings = client.format.parse(self._text)
            self._servers = self._settings.get(client.section) or {}
            if not isinstance(self._servers, dict):
                raise ValueError(f"{client.section} does not hold servers by name")
        except (ValueError, RecursionError, UsageError) as error:
            why = str(getattr(error, "message", error)).rstrip(".")
            raise UsageError(
                f"{self._file} is not valid for {client.title}, so nothing was changed: {why}.",
                "Mend it, and run this again.",
            ) from None

    def install(self, server: Mapping[str, Any], environment: Mapping[str, str]) -> Plan:
        new = self._client.entry(server)
        if self._name not in self._servers:
            new |= self._client.defaults
        elif _is_ours(old := self._servers[self._name], new):
            new = _updated(old, new)
        else:
            raise UsageError(
                f"{self._file} has another server called {self._name}, so nothing was changed.",
                "Give this one another name, as with --name phonewright.",
            )
        plan = Plan()
        if new != self._servers.get(self._name):
            plan.changes.append(self._settings_change(self._with(new), new))
        if self._client.section not in self._settings:
            plan.record = Change(self._record, "file" if self._found is None else "section", "")
        self._plan_skill(plan, skill.for_a_shell(environment))
        return plan

    def uninstall(self, server: Mapping[str, Any]) -> Plan:
        plan = Plan()
        ours = [name for name, each in self._servers.items() if _is_ours(each, self._client.entry(server))]
        if self._name in ours:
            text = self._client.format.drop(self._text, self._path)
            made = _read(self._record) if len(self._servers) == 1 else None
            if made:
                plan.record = Change(self._record, None, "")
                if self._client.format.parse(text).get(self._client.section) == {}:
                    text = self._client.format.drop(text, self._path[:1])
            change = self._settings_change(text, None)
            is_spare = made == "file" and text.strip() in ("", "{}") and not self._file.is_symlink()
            plan.changes.append(Change(self._file, None, change.shown) if is_spare else change)
        elif self._name in self._servers:
            plan.notes.append(f"The server {self._name} in {self._file} is not Phonewright, so it stays.")
        if others := [name for name in ours if name != self._name]:
            plan.notes.append(f"Phonewright is still there as {others[0]}. To remove that, add --name {others[0]}.")
        elif sharer := self._sharer_of_skill():
            plan.notes.append(f"The skill stays, because {sharer.title} uses it too.")
        else:
            self._plan_skill(plan, None)
        return plan

    def _sharer_of_skill(self) -> Client | None:
        for other in CLIENTS.values():
            if other is not self._client and other.skills_folder() == self._client.skills_folder():
                with suppress(UsageError):
                    if any(
                        _is_ours(each, {}) for each in Installer(other, self._name, self._records)._servers.values()
                    ):
                        return other
        return None

    def _with(self, new: dict[str, Any]) -> str:
        """An entry that is there already is changed key by key, which keeps the comments in it."""
        editor = self._client.format
        if (old := self._servers.get(self._name)) is None:
            return editor.put(self._text, self._path, new)
        text = self._text
        # Whatever stops the edits, the check of the whole file reports it.
        with suppress(ValueError):
            for key in old.keys() - new.keys():
                text = editor.drop(text, (*self._path, key))
            for key, value in new.items():
                text = text if old.get(key) == value else editor.put(text, (*self._path, key), value)
        return text

    def _settings_change(self, text: str, entry: dict[str, Any] | None) -> Change:
        """Raises unless the text reads as the old settings, with only this entry changed."""
        client = self._client
        others = {name: each for name, each in self._servers.items() if name != self._name}
        wanted = self._settings | {client.section: others | ({self._name: entry} if entry else {})}
        with suppress(ValueError):
            if {client.section: {}} | client.format.parse(text) == wanted:
                old, new = (self._lines(each) for each in (self._servers.get(self._name), entry))
                shown = "\n".join(line for line in difflib.ndiff(old, new) if line[0] in "+-")
                bom = _BOM if (self._found or "").startswith(_BOM) else ""
                return Change(self._file, bom + text, shown, holds_token=bool(entry and "url" in entry))
        raise UsageError(
            f"The way that {self._file} writes {client.section} cannot be edited safely, so nothing was changed.",
            f"Give each server a table of its own, {_BY_HAND}",
        )

    def _lines(self, entry: dict[str, Any] | None) -> list[str]:
        return self._client.format.put("", self._path, entry).splitlines() if entry else []

    def _plan_skill(self, plan: Plan, text: str | None) -> None:
        old = _read(self._skill_file)
        if old is not None and not skill.is_unedited(old):
            plan.notes.append(f"{self._skill_file} has been edited, or is not Phonewright's, so it stays as it is.")
        elif old != text:
            shown = "- the skill" if text is None else f"+ the skill, {len(text.splitlines())} lines"
            plan.changes.append(Change(self._skill_file, text, shown))


def _command_line(entry: Mapping[str, Any]) -> list[str] | None:
    """What follows the program's name, if the entry starts Phonewright's MCP server."""
    arguments = entry.get("args")
    words = [str(word) for word in [entry.get("command"), *(arguments if isinstance(arguments, list) else ())]]
    if "mcp" not in words:
        return None
    names = [at for at, word in enumerate(words[: words.index("mcp")]) if PureWindowsPath(word).stem == "phonewright"]
    return words[names[-1] + 1 :] if names else None


def _is_ours(entry: object, new: Mapping[str, Any]) -> bool:
    if not isinstance(entry, dict):
        return False
    headers = entry.get("headers") or entry.get("http_headers")
    has_our_token = isinstance(headers, dict) and (
        str(headers.get("Authorization")).startswith("Bearer pw_agent_")
        or headers.get("Authorization", "") == new.get("headers", new.get("http_headers", {})).get("Authorization")
    )
    return has_our_token or _command_line(entry) is not None


def _updated(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Keeps what the user added, since an option such as --mode may be what limits their agent."""
    line = _command_line(old)
    if (line is None) != ("url" in new):
        if line and (line != ["mcp"] or _variables(old).keys() - set(VARIABLES)):
            raise UsageError(
                "The server's entry has options or variables of your own, which would not hold over HTTP.",
                "Give them to `phonewright serve`, and run this with --uninstall first.",
            )
        return {key: value for key, value in old.items() if key not in _TRANSPORT_KEYS} | new
    if line:
        return old | new | {"args": [*PROGRAM[1:], *line], "env": _variables(old) | new["env"]}
    headers = "headers" if "headers" in new else "http_headers"
    address, _, query = str(old.get("url", "")).partition("?")
    url = new["url"] + (f"?{query}" if query and address else "")
    return old | new | {"url": url, headers: old.get(headers, {}) | new[headers]}


def _variables(entry: Mapping[str, Any]) -> dict[str, Any]:
    given = entry.get("env")
    return given if isinstance(given, dict) else {}


@contextmanager
def _explained(file: Path, done: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"{file} cannot be {done}: {error.strerror}.", f"Put that right, {_BY_HAND}") from None


def _read(file: Path) -> str | None:
    """With its byte order mark and its line ends."""
    with _explained(file, "read"):
        try:
            return file.read_bytes().decode()
        except FileNotFoundError:
            return None
        except UnicodeDecodeError:
            raise UsageError(f"{file} is not UTF-8 text, so nothing was changed.", "Save it again as UTF-8.") from None


def _check_writable(file: Path) -> None:
    """A file is replaced whole, which its own permissions would not stop."""
    real = Path(os.path.realpath(file))
    folder = next(each for each in real.parents if each.exists())
    for each in (real, folder) if real.exists() else (folder,):
        if not (os.access(each, os.W_OK) and each.stat().st_mode & stat.S_IWUSR):
            raise UsageError(f"{each} is read-only, so nothing was changed.", f"Make it writable, {_BY_HAND}")


def _write(change: Change) -> None:
    if change.text is None:
        change.file.unlink(missing_ok=True)
        if change.file.parent.name == skill.NAME:
            with suppress(OSError):
                change.file.parent.rmdir()
        return
    # Through any link, so that settings which are kept in a repository stay there.
    real = Path(os.path.realpath(change.file))
    real.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=real.parent, prefix=f"{real.name}.")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as writing:
            writing.write(change.text.encode())
            writing.flush()
            os.fsync(handle)
        if real.exists():
            old = real.stat()
            draft.chmod(stat.S_IMODE(old.st_mode) & (0o700 if change.holds_token else 0o777))
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, old.st_uid, old.st_gid)
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)
