"""The emulator's state, and a picture of its screen."""

from typing import Literal

from phonewright.actions import reads
from phonewright.devices.android import emu_commands
from phonewright.emu import host_files
from phonewright.emu.action import EmulatorAction, EmulatorContext
from phonewright.emu.host_files import HostPath
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.gate import Result
from phonewright.units import size_text


class Status(EmulatorAction):
    action: Literal["emu_status"] = "emu_status"

    writes = False

    def work(self, emulator: EmulatorContext) -> str:
        ctx = emulator.ctx
        facts = emulator.inquire(emu_commands.read_status)
        ctx.value = {"device": ctx.serial, "connected": True, "emulator": ctx.is_virtual(), **facts}
        shown = {name: "unavailable" if value is None else value for name, value in facts.items()}
        screen = "{}x{}".format(*facts["screen"]) if facts["screen"] else "unavailable"
        return "\n".join(
            [
                f"{ctx.serial} is connected, and {'has booted' if facts['booted'] else 'is still booting'}.",
                f"Model    {shown['model']}",
                f"Android  {shown['android']} (API {shown['api_level']})",
                f"Screen   {screen}" + f" at {facts['density']} dpi" * bool(facts["density"]),
                f"Free     {size_text(facts['free_bytes'])}",
            ]
        )


def not_connected(error: DeviceUnavailable) -> Result:
    """The status of a phone for which no gate could be opened."""
    result = Result.of_error("emu_status", error)
    result.value = {"connected": False}
    return result


class Screenshot(EmulatorAction):
    """The ordinary action, and a copy of its picture."""

    action: Literal["screenshot"] = "screenshot"
    file: HostPath | None = None
    overwrite: bool = False

    writes = False

    def work(self, emulator: EmulatorContext) -> str:
        ctx = emulator.ctx
        target = self.file and host_files.destination(ctx, self.file, "screenshot.png", overwrite=self.overwrite)
        if target and target.path.suffix.lower() != ".png":
            raise UsageError("A screenshot is a PNG.", f"Name the file {target.path.with_suffix('.png').name}.")
        said = reads.Screenshot().run(ctx)
        if target and ctx.screenshot:
            target.write(ctx.screenshot.read_bytes())
            ctx.screenshot = target.path
            return f"Saved a screenshot as {target.path}."
        return said
