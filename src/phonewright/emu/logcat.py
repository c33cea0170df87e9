"""The end of Android's log, less what belongs to apps that the caller may not read."""

import re
from collections import deque
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from phonewright.actions.android import PackageName, package_named, refuse_if_off_limits
from phonewright.devices.android import emu_commands
from phonewright.devices.android.apps import Package, read_packages
from phonewright.devices.android.parse.health import FIRST_APP_UID
from phonewright.devices.android.parse.messages import LogLine
from phonewright.emu.action import MOST_CHARACTERS, EmulatorAction, EmulatorContext, masked_text
from phonewright.errors import Unsupported
from phonewright.gate import ActionContext

_DOTTED = re.compile(r"[A-Za-z]\w*(?:\.\w+)+")


def _filter(given: str) -> str:
    if not (found := re.fullmatch(r"(\*|[A-Za-z0-9_][\w.$/@-]{0,99}):([VDIWEFS])", given.strip(), re.I | re.ASCII)):
        raise ValueError("a filter is tag:priority, such as MyApp:D or *:E, with a priority of V, D, I, W, E, F or S")
    return f"{found[1]}:{found[2].upper()}"


def _listed(given: Any) -> Any:
    words = [given] if isinstance(given, str) else given
    if isinstance(words, list | tuple) and all(isinstance(each, str) for each in words):
        return re.findall(r"[^\s,]+", " ".join(words))
    return given


Filters = Annotated[tuple[Annotated[str, AfterValidator(_filter)], ...], Field(max_length=30), BeforeValidator(_listed)]


class Logcat(EmulatorAction):
    """The end of Android's log."""

    action: Literal["emu_logcat"] = "emu_logcat"
    filters: Filters = Field(default=(), description="Each is tag:priority, such as MyApp:D or *:E")
    package: PackageName | None = Field(default=None, description="Only this app's lines")
    lines: Annotated[int, Field(ge=1, le=2000)] = 200

    writes = False

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        if self.package:
            refuse_if_off_limits(ctx, self.package)
        packages = read_packages(emulator.shell)
        if all(each.uid is None for each in packages.values()):
            raise Unsupported("This phone does not say which app wrote each line.", "That needs Android 8 or later.")
        wanted = package_named(ctx, packages, self.package) if self.package else None
        if wanted:
            ctx.enforcer.admit(wanted.name)
        may_read = _reader(ctx, packages)
        last = deque[str](maxlen=self.lines)
        count = 0
        withheld = 0
        filters = self.filters
        if filters and not any(each.startswith("*") for each in filters):
            filters += ("*:S",)  # or logcat would also show every tag that is not named
        for line in emu_commands.read_log(emulator.shell, filters):
            if wanted is None or line.uid == wanted.uid:
                if may_read(line):
                    last.append(line.text)
                    count += 1
                else:
                    withheld += 1
        shown = _fitted(_masked(ctx, list(last)))
        ctx.value = {"output": "\n".join(shown), "lines": len(shown), "cut": len(shown) < count}
        if len(shown) < count:
            ctx.notes.append(f"The log was cut to the last {len(shown)} of its {count} lines.")
        if withheld:
            ctx.notes.append("Lines of apps that the policy does not allow are left out.")
        return f"Read {len(shown)} line{'' if len(shown) == 1 else 's'} of the log."


def _reader(ctx: ActionContext, packages: dict[str, Package]) -> Callable[[LogLine], bool]:
    """Hides a line whose uid or process is a disallowed app's, or that names a blocked app."""
    rules = ctx.enforcer.rules
    closed = [each for each in packages.values() if ctx.enforcer.access(each.name) != "allowed"]
    uids = {each.uid for each in closed if (each.uid or 0) >= FIRST_APP_UID}
    pids = {pid for each in closed for pid in each.pids or ()}
    blocked = {each.name for each in closed if rules.blocks(each.name)}
    # The system's own lines speak of every app, so work that is limited to some gets theirs alone.
    only = {each.uid for each in packages.values() if not rules.excludes(each.name)} if rules.app_lists else None

    def may_read(line: LogLine) -> bool:
        if line.uid in uids or line.pid in pids or (only is not None and line.uid not in only):
            return False
        named = _DOTTED.findall(line.text)
        return not any(word == name or word.startswith(f"{name}.") for word in named for name in blocked)

    return may_read


def _masked(ctx: ActionContext, lines: list[str]) -> list[str]:
    """Masks only each line's message, since its time and ids would be taken for codes."""
    parts = [re.split(r"(?<= [VDIWEFS] )", line, maxsplit=1) for line in lines]
    # A value can be masked across a line break, but not across a NUL.
    masked = masked_text(ctx, "\n\0".join(said.replace("\0", "") for _, said in parts)).split("\n\0")
    return [head + said for (head, _), said in zip(parts, masked, strict=False)]


def _fitted(lines: list[str]) -> list[str]:
    room = MOST_CHARACTERS
    for kept, line in enumerate(reversed(lines)):
        if (room := room - len(line) - 1) < 0:
            return lines[len(lines) - kept :]
    return lines
