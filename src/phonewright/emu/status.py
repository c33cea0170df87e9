"""The emulator's state, and a picture of its screen."""

from dataclasses import replace
from typing import Literal

from phonewright.actions import reads
from phonewright.devices.android import emu_commands
from phonewright.emu.action import EmulatorAction, EmulatorContext
from phonewright.emu.host_files import OptionalHostPath, destination
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.gate import ActionContext, Result
from phonewright.units import size_text


class Status(EmulatorAction):
    """Whether the emulator is connected and booted; its version, model, screen and free space."""

    action: Literal["emu_status"] = "emu_status"

    writes = False

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        facts = emu_commands.read_status(emulator.shell)
        ctx.value = {"device": ctx.serial, "connected": True, "emulator": ctx.is_virtual(), **facts}
        shown = {name: "unavailable" if value is None else value for name, value in facts.items()}
        screen = "{}x{}".format(*facts["screen"]) if facts["screen"] else "unavailable"
        density = f" at {facts['density']} dpi" if facts["density"] else ""
        return (
            f"{ctx.serial} is connected, and {'has booted' if facts['booted'] else 'is still booting'}.\n"
            f"Model    {shown['model']}\n"
            f"Android  {shown['android']} (API {shown['api_level']})\n"
            f"Screen   {screen}{density}\n"
            f"Free     {size_text(facts['free_bytes'])}"
        )


def not_connected(error: DeviceUnavailable) -> Result:
    """The status of a phone for which no gate could be opened."""
    return replace(Result.of_error("emu_status", error), value={"connected": False})


class Screenshot(EmulatorAction):
    """A picture of the screen, with secrets and codes painted out."""

    action: Literal["screenshot"] = "screenshot"
    file: OptionalHostPath = None
    overwrite: bool = False

    writes = False
    shows = "nothing"

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        target = self.file and destination(ctx, self.file, "screenshot.png", overwrite=self.overwrite)
        if target and target.path.suffix.lower() != ".png":
            raise UsageError("A screenshot is a PNG.", f"Name the file {target.path.with_suffix('.png').name}.")
        said = reads.Screenshot().run(ctx)
        if target and ctx.screenshot:
            target.write(ctx.screenshot.read_bytes())
            ctx.screenshot = target.path
            return f"Saved a screenshot as {target.path}."
        return said
