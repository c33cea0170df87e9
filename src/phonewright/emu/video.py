"""Recording the screen. A video cannot be masked, so it may need the owner's approval."""

import time
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from phonewright.actions.android import refuse_if_limited_to_apps
from phonewright.actions.reading import read_screen
from phonewright.devices.android import screenrecord
from phonewright.devices.android.adb import files
from phonewright.devices.android.adb.shell import TimedShell
from phonewright.emu.action import UNASKED, EmulatorAction, EmulatorContext, Transfer
from phonewright.emu.host_files import OptionalHostPath, destination, together
from phonewright.emu.transfers import MOST_PULLED_BYTES
from phonewright.errors import DeviceError, UsageError
from phonewright.gate import ActionContext, ApprovalSpec
from phonewright.policy.secrets.masking import is_marked
from phonewright.screen import Screen
from phonewright.store.state import Video
from phonewright.units import size_text

_UNMASKED = "a video shows secrets, one-time codes and blocked apps as they are"


class StartVideo(EmulatorAction):
    """Start a video of the screen, of up to 180 seconds. It may wait for the owner."""

    action: Literal["emu_record_start"] = "emu_record_start"
    seconds: Annotated[int, Field(ge=1, le=screenrecord.LONGEST_SECONDS)] = screenrecord.LONGEST_SECONDS

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        refuse_if_limited_to_apps(ctx, "a video of the whole screen")
        if ctx.home.store.videos.get(ctx.serial) and _has_video(emulator.shell):
            raise UsageError(f"A video of {ctx.serial} has been started already.", "Stop it first, or discard it.")
        ctx.before = read_screen(ctx, fresh=True)
        earlier = ctx.home.trace.latest(1)

        def start(shell: TimedShell) -> None:
            ctx.home.store.videos.set(ctx.serial, Video(time.time(), (earlier[0].id or 0) if earlier else 0))
            screenrecord.start(shell, self.seconds)

        emulator.change(start, ApprovalSpec(f"Record the screen for up to {self.seconds} s", _UNMASKED, "guarded"))
        return f"Recording the screen, for up to {self.seconds} s."


class StopVideo(Transfer):
    """End the video and save it. With no file, it stays on the phone."""

    action: Literal["emu_record_stop"] = "emu_record_stop"
    file: OptionalHostPath = None
    overwrite: bool = False
    discard: bool = False

    @model_validator(mode="after")
    def _kept_or_discarded(self) -> Self:
        if self.discard and self.file:
            raise ValueError("give a file, or discard the video, but not both")
        return self

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        filming = ctx.home.store.videos.get(ctx.serial)
        if not (filming and _has_video(emulator.shell)):
            raise UsageError(f"No video of {ctx.serial} has been started.", "Start one first.")
        since, after_entry = filming
        # Named by its start, so that the call which follows a yes means the same file.
        name = time.strftime("screen-%Y%m%d-%H%M%S.mp4", time.localtime(since))
        target = self.file and destination(ctx, self.file, name, overwrite=self.overwrite)
        if target and target.path.suffix.lower() != ".mp4":
            raise UsageError("A video is an MP4.", f"Name the file {target.path.with_suffix('.mp4').name}.")
        to_keep = UNASKED if self.discard else _approval_to_keep(ctx, since, after_entry)
        to_write = target.approval("a video of the screen", str(since)) if target else UNASKED
        emulator.change(screenrecord.stop, together(to_keep, to_write))
        if target:
            video = files.pull(emulator.shell, screenrecord.VIDEO, MOST_PULLED_BYTES)
            if b"moov" not in video:
                raise DeviceError("The recorder was killed before it could finish the video.", "Discard it.")
            target.write(video)
            ctx.value = {"file": str(target.path), "bytes": len(video)}
            said = f"Saved the video as {target.path} ({size_text(len(video))})."
        elif self.discard:
            said = "Discarded the video."
        else:
            ctx.value = {"remote": (kept := f"/sdcard/Movies/{name}")}
            emulator.change(lambda shell: screenrecord.keep_as(shell, kept))
            said = f"The video is on the phone, as {kept}."
        emulator.change(lambda shell: files.remove(shell, screenrecord.VIDEO))
        ctx.home.store.videos.set(ctx.serial, None)
        return said


def _has_video(shell: TimedShell) -> bool:
    return files.locate(shell, screenrecord.VIDEO).kind == "file"


def _approval_to_keep(ctx: ActionContext, since: float, after_entry: int) -> ApprovalSpec:
    """The owner is asked, in every mode, if something private may have been filmed."""
    refuse_if_limited_to_apps(ctx, "a video of the whole screen")
    if not (reasons := sorted(set(_private_moments(ctx, since, after_entry)))):
        return UNASKED
    return ApprovalSpec("Keep a video of the screen", _UNMASKED, "always", tuple(reasons), str(since))


def _private_moments(ctx: ActionContext, since: float, after_entry: int) -> Iterator[str]:
    screens = list[Screen | None]([ctx.reader.read()])
    ctx.reader.check_messages()
    if ctx.home.inbox.arrived_within(time.time() - since):
        yield "A one-time code arrived while it was recording."
    if (ctx.home.store.last_takeovers.get(ctx.serial) or 0) >= since:
        yield "You took the phone over while it was recording."
    for entry in ctx.home.trace.since(ctx.serial, after_entry):
        screens += map(ctx.home.screens.load, (entry.before, entry.after))
        if entry.touched and entry.verb in ("type_secret", "wait_for_otp", "unlock"):
            yield "A secret or a one-time code was typed."
    for screen in filter(None, screens):
        if not ctx.reader.may_see(screen):
            yield f"{screen.app} was on the screen, and is not allowed."
        if any(is_marked(node.text + node.description) for node in screen.nodes):
            yield "A secret or a one-time code was on the screen."
