"""Having Android delete caches until some space is free."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from phonewright.actions.android import refuse_if_limited_to_apps
from phonewright.care.action import CareAction, read_back, unconfirmed
from phonewright.devices.android import care_commands
from phonewright.errors import DeviceError, Refused, Unsupported
from phonewright.gate import ActionContext, ApprovalSpec
from phonewright.units import parse_size, size_text


def _size(given: Any) -> str:
    """A number in JSON or in Python is bytes, as a scan gives them."""
    size = parse_size(f"{given}B" if type(given) is int else str(given)) or 0
    if size < 2**20:
        raise ValueError("give the free space to reach, from 1M up and with its unit, such as 500M or 12.5G")
    return f"{size}B"


class TrimCaches(CareAction):
    """Have Android delete apps' caches until some space is free. No app's data is removed.

    Each call waits for the owner.
    """

    action: Literal["care_trim_caches"] = "care_trim_caches"
    free: Annotated[str, BeforeValidator(_size)] = Field(
        description="The free space to reach, such as 12G, and not an amount to delete"
    )

    def work(self, ctx: ActionContext) -> str:
        refuse_if_limited_to_apps(ctx, "a trim of every app's cache")
        target = parse_size(self.free) or 0
        before = care_commands.read_storage(ctx.shell())
        if before is None:
            raise DeviceError("The phone does not say how much space is free, so a trim cannot be bounded.")
        if target >= (usable := before.used_bytes + before.free_bytes):
            said = f"{size_text(target)} can never be free: the phone's storage holds {size_text(usable)}."
            raise Refused(said, f"Give the free space to reach. It is {size_text(before.free_bytes)} now.")
        ctx.value = {"target_bytes": target, "before": asdict(before), "after": asdict(before)}
        if target <= before.free_bytes:
            ctx.notes.append("The size is the free space to reach, and not an amount to delete.")
            return f"Nothing was sent: {size_text(before.free_bytes)} is free already."
        if not care_commands.read_build(ctx.shell()).can_trim:
            raise Unsupported("This phone cannot trim caches.", "Clear them in the phone's Settings instead.")
        ctx.value["after"] = None
        # The free space is left out of the question: it never stays the same for long enough to be approved.
        effects = ("Android picks the caches, from any app.", "No app's data, accounts or files are removed.")
        title = f"Trim caches until {size_text(target)} is free"
        change = ApprovalSpec(title, "apps will have to fetch what is deleted again", "always", effects, str(target))
        said = ctx.change(lambda: care_commands.trim_caches(ctx.shell(), target), change)
        if after := read_back(ctx, care_commands.read_storage):
            ctx.value["after"] = asdict(after)
        if said.strip():
            raise unconfirmed("The caches may not have been trimmed", said)
        if after and after.free_bytes < target:
            ctx.notes.append(f"{size_text(target)} was not reached: Android found no more cache to delete.")
        free = size_text(after.free_bytes if after else None)
        return f"Trimmed caches. Free before: {size_text(before.free_bytes)}. After: {free}."
