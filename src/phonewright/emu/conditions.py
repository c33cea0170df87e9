"""The emulator's state and screenshot, and what it believes of the world: its place, battery, network and messages."""

import re
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from phonewright.actions import Typed, reads
from phonewright.devices.android import emu_commands
from phonewright.devices.android.adb.console import sms_command
from phonewright.emu.action import UNASKED, EmulatorAction, EmulatorContext
from phonewright.emu.host_files import OptionalHostPath, destination
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.gate import ActionContext, ApprovalSpec, Result
from phonewright.gate.redaction import NOT_KEPT
from phonewright.policy.forbidden_numbers import refuse_forbidden
from phonewright.policy.rules import any_case
from phonewright.policy.secrets.origins import ANY_APP
from phonewright.screen import quote
from phonewright.units import size_text

#: The console's speed and delay.
_THROTTLES = {"slow": ("edge", "edge"), "fast": ("full", "none")}
_NETWORKS = {
    "offline": "The phone is offline: Wi-Fi and mobile data are off.",
    "slow": "The network is slow: Wi-Fi is off, and mobile data has the speed and delay of EDGE.",
    "fast": "The network is fast: Wi-Fi and mobile data are on, at full speed.",
}


def _number(given: Any) -> Any:
    number = re.sub(r"[\s().-]", "", given) if isinstance(given, str) else str(given)
    if not re.fullmatch(r"\+?\d{1,20}", number, re.ASCII):
        raise ValueError("an emulator takes texts only from a number, such as +15550100")
    return number


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


Message = Annotated[Typed, Field(max_length=1000), AfterValidator(_not_blank)]


class Gps(EmulatorAction):
    """Set where the phone is."""

    action: Literal["emu_gps"] = "emu_gps"
    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-180, le=180)]
    altitude: Annotated[float, Field(ge=-12_000, le=100_000)] | None = None

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        # The console takes the longitude first.
        numbers = [self.longitude, self.latitude, *([] if self.altitude is None else [self.altitude])]
        emulator.tell_console("geo fix " + " ".join(f"{number:.7f}" for number in numbers))
        ctx.value = self.model_dump(include={"latitude", "longitude", "altitude"})
        return f"The phone is at latitude {self.latitude:.8g}, longitude {self.longitude:.8g}."


class Battery(EmulatorAction):
    """Set the battery's level, and whether it is charging."""

    action: Literal["emu_battery"] = "emu_battery"
    level: Annotated[int, Field(ge=0, le=100)] | None = None
    charging: bool | None = None

    @model_validator(mode="after")
    def _something_to_set(self) -> Self:
        if self.level is None and self.charging is None:
            raise ValueError("give a level, or say whether it is charging")
        return self

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        said = []
        # The charger first: Android shuts down at 0% without one.
        if self.charging is not None:
            emulator.tell_console(f"power ac {'on' if self.charging else 'off'}")
            emulator.tell_console(f"power status {'charging' if self.charging else 'discharging'}")
            said.append("charging" if self.charging else "discharging")
        if self.level is not None:
            emulator.tell_console(f"power capacity {self.level}")
            said.insert(0, f"at {self.level}%")
        ctx.value = {"level": self.level, "charging": self.charging}
        return f"The battery is {' and '.join(said)}."


class Network(EmulatorAction):
    """Take the phone offline, or make its network slow or fast."""

    action: Literal["emu_network"] = "emu_network"
    profile: Annotated[Literal["offline", "slow", "fast"], BeforeValidator(any_case)]

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        profile = self.profile
        change = UNASKED
        # Without a console nothing was throttled, and the way back from offline must stay open.
        if profile == "slow" or (profile == "fast" and emulator.has_console):
            emulator.tell_console(f"network speed {_THROTTLES[profile][0]}")
            emulator.tell_console(f"network delay {_THROTTLES[profile][1]}")
        elif not ctx.is_virtual():
            verb = "off" if profile == "offline" else "on"
            risk = "if adb uses Wi-Fi, that link is lost" if profile == "offline" else "data may cost"
            change = ApprovalSpec(f"Turn Wi-Fi and mobile data {verb}", f"this is a real phone, and {risk}", "always")
        # The console throttles only the mobile network.
        emulator.change(partial(emu_commands.set_radios, wifi=profile == "fast", data=profile != "offline"), change)
        ctx.value = {"profile": profile}
        return _NETWORKS[profile]


class Sms(EmulatorAction):
    """Have the phone receive a text. One with a code may wait for the owner."""

    action: Literal["emu_sms"] = "emu_sms"
    sender: Annotated[str, BeforeValidator(_number), Field(description="A number")]
    text: Message

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        change = _message_approval(ctx, f"Deliver a made-up text from {self.sender}", self.text)
        emulator.tell_console(sms_command(self.sender, self.text), change)
        return f"The phone received a text from {self.sender}."


class Notify(EmulatorAction):
    """Post a notification."""

    action: Literal["emu_notify"] = "emu_notify"
    text: Message
    title: Annotated[Message, Field(max_length=200)] = "Phonewright"

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        change = _message_approval(ctx, f"Post a made-up notification from {quote(self.title)}", self.title, self.text)
        emulator.change(lambda shell: emu_commands.post_notification(shell, self.title, self.text), change)
        return "Posted the notification."


def _message_approval(ctx: ActionContext, title: str, *texts: str) -> ApprovalSpec:
    """A code in a message is taken into the inbox. It is then typed in place of the real one, and its digits are
    masked on every screen, where they could hide an amount from the owner.
    """
    from phonewright.inbox.codes import find_code, mentions_code  # its patterns are slow to compile

    refuse_forbidden("\n".join(texts))
    for text in texts:
        ctx.note_supplied(ANY_APP, "" if find_code(text) else text)
    # A mention is enough, since an app may join two messages in one notification.
    if not any(find_code(text) or mentions_code(text) for text in texts):
        return UNASKED
    ctx.entry.action["text"] = NOT_KEPT
    reason = "it would be taken for a real one-time code, and typed or masked as one"
    return ApprovalSpec(title, reason, "guarded", (quote(texts[-1]),), "\n".join(texts))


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
    # Saving a file spends a yes, and must not need the phone's lease for that.
    holds_phone = False
    shows = "nothing"

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        target = self.file and destination(ctx, self.file, "screenshot.png", overwrite=self.overwrite)
        if target and target.path.suffix.lower() != ".png":
            raise UsageError("A screenshot is a PNG.", f"Name the file {target.path.with_suffix('.png').name}.")
        said = reads.Screenshot().run(ctx)
        if target and ctx.screenshot:
            target.save(ctx, ctx.screenshot.read_bytes(), target.approval("a screenshot"))
            ctx.screenshot = target.path
            return f"Saved a screenshot as {target.path}."
        return said
