"""Listing, installing and removing apps, and clearing their data."""

from typing import Annotated, Literal

from pydantic import Field

from phonewright.actions.android import PackageName, is_off_limits, refuse_if_off_limits, third_party_app
from phonewright.devices.android import emu_commands
from phonewright.devices.android.apk.manifest import parse_apk_package
from phonewright.devices.android.apps import read_packages
from phonewright.emu.action import EmulatorAction, EmulatorContext, Transfer
from phonewright.emu.host_files import HostPath, open_source
from phonewright.errors import UsageError
from phonewright.gate import ActionContext, ApprovalSpec
from phonewright.units import size_text


class Packages(EmulatorAction):
    """List the third-party packages."""

    action: Literal["emu_packages"] = "emu_packages"
    contains: Annotated[str, Field(max_length=255)] = ""
    system: bool = Field(default=False, description="List the system's too")

    writes = False

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        part = self.contains.strip().lower()
        ctx.value = [
            {"package": each.name, "system": not each.is_third_party, "running": each.is_running}
            for each in read_packages(emulator.shell).values()
            if (self.system or each.is_third_party) and part in each.name.lower() and not is_off_limits(ctx, each.name)
        ]
        return f"{len(ctx.value)} {'' if self.system else 'third-party '}package{'' if len(ctx.value) == 1 else 's'}."


class Install(Transfer):
    """Install or update an app from an APK. It may wait for the owner."""

    action: Literal["emu_install"] = "emu_install"
    file: HostPath

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        with open_source(ctx, self.file) as apk:
            if (package := parse_apk_package(apk.content)) is None:
                remedy = "Give one .apk file. From a bundle, `bundletool build-apks --mode=universal` makes one."
                raise UsageError(f"{apk.path} is not an APK whose manifest can be read.", remedy)
            refuse_if_off_limits(ctx, package)
            replaces = package in read_packages(emulator.shell)
            summary = (
                f"File: {apk.path} ({size_text(apk.size)})",
                f"SHA-256: {apk.digest}",
                "It replaces the installed app, and gets its data." if replaces else "It is not on the phone yet.",
            )
            asks = _when_to_ask(ctx, package) if replaces else "guarded"
            change = ApprovalSpec(f"Install {package}", "an app can run any code", asks, summary, apk.digest)
            emulator.change(lambda shell: emu_commands.install(shell, apk.content), change)
        ctx.value = {"package": package, "replaced": replaces}
        return f"{'Updated' if replaces else 'Installed'} {package}."


class Uninstall(EmulatorAction):
    """Remove a third-party app and its data. It may wait for the owner."""

    action: Literal["emu_uninstall"] = "emu_uninstall"
    package: PackageName

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        package = third_party_app(ctx, self.package).name
        change = ApprovalSpec(
            f"Uninstall {package}", "the app and all its data are deleted", _when_to_ask(ctx, package)
        )
        emulator.change(lambda shell: emu_commands.uninstall(shell, package), change)
        ctx.value = {"package": package}
        return f"Uninstalled {package}."


class ClearData(EmulatorAction):
    """Delete a third-party app's data, as if newly installed. It may wait for the owner."""

    action: Literal["emu_clear_data"] = "emu_clear_data"
    package: PackageName

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        package = third_party_app(ctx, self.package).name
        reason = "its sign-ins, settings and files are deleted"
        change = ApprovalSpec(f"Clear the data of {package}", reason, _when_to_ask(ctx, package))
        emulator.change(lambda shell: emu_commands.clear_data(shell, package), change)
        ctx.value = {"package": package}
        return f"Cleared the data of {package}."


def _when_to_ask(ctx: ActionContext, package: str) -> Literal["always", "guarded"]:
    """The data of an app that the owner has not yet allowed needs approval even in autonomous mode."""
    return "guarded" if ctx.enforcer.access(package) == "allowed" else "always"
