"""Installing the SDK's packages. Nothing here decides to accept a licence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.locate import Sdk
from phonewright.devices.sdk.parse import Licence, parse_licence, parse_packages, parse_percent
from phonewright.devices.sdk.programs import Ran, Watch, run
from phonewright.errors import SdkError, Unsupported

#: Stands for whichever licences the packages come under, where they cannot be known beforehand.
ANY_LICENCE = Licence("", "")
_SILENCE_SECONDS = 600
_PERCENT_STEP = 10


def missing_for(sdk: Sdk, image: Image) -> list[str]:
    return [package for package in ("platform-tools", "emulator", image.package) if not sdk.has(package)]


def install(sdk: Sdk, packages: Sequence[str], accepted: Collection[Licence], watch: Watch) -> list[Licence]:
    """Install packages. Returns any licences not yet accepted, in which case nothing was installed."""
    if not sdk.asks_about_licences and ANY_LICENCE not in accepted:
        return [ANY_LICENCE]
    command = [str(sdk.script("sdkmanager")), "--install", *packages]
    if not sdk.asks_about_licences and sdk.android_cli.is_file():
        # Through sdkmanager, it would report its use to Google.
        names = [package.replace(";", "/") for package in packages]
        command = [str(sdk.android_cli), "--no-metrics", f"--sdk={sdk.root}", "sdk", "install", *names]
    prompts = _LicencePrompts(accepted, watch)
    ran = run(command, sdk.environment(), watch, silence=_SILENCE_SECONDS, answer=prompts.answer)
    # Both programs can exit with 0 having installed nothing.
    if (lacking := [package for package in packages if not sdk.has(package)]) and not prompts.declined:
        raise _install_error(sdk, lacking, ran, watch)
    return prompts.declined if lacking else []


@dataclass
class _LicencePrompts:
    accepted: Collection[Licence]
    watch: Watch
    declined: list[Licence] = field(default_factory=list)
    told: int = 0

    def answer(self, output: str) -> str | None:
        if not self.declined and (percent := parse_percent(output[-400:]) or 0) >= self.told + _PERCENT_STEP:
            self.told = percent - percent % _PERCENT_STEP
            self.watch.tell(f"Installing: {percent}%")
        if not output.endswith("(y/N): "):
            return None
        # The other question is whether to go on without the packages whose licence was declined.
        if output.endswith("Accept? (y/N): "):
            licence = parse_licence(output) or ANY_LICENCE
            if licence in self.accepted or ANY_LICENCE in self.accepted:
                return "y"
            self.declined.append(licence)
        return "n"


def _install_error(sdk: Sdk, lacking: Sequence[str], ran: Ran, watch: Watch) -> SdkError | Unsupported:
    offered = []
    if "Failed to find package" in ran.output:
        # With no network it says the same, and then the list is empty.
        offered = parse_packages(run([sdk.script("sdkmanager"), "--list"], sdk.environment(), watch).output).available
    if offered and "emulator" in lacking and "emulator" not in offered:
        return Unsupported(
            "Google has no emulator for this kind of computer.", "Use a real phone, or another computer."
        )
    if offered and (image := Image.of(lacking[-1])) and image.package not in offered:
        alike = [each for each in map(Image.of, offered) if each and (each.tag, each.abi) == (image.tag, image.abi)]
        versions = ", ".join(each.version for each in alike if each.version)
        remedy = f"It has Android {versions} of that kind." if versions else "Choose another kind of image."
        return Unsupported(f"Google has no image of {image} for {image.abi}.", remedy)
    return ran.failure(f"{', '.join(lacking)} could not be installed.", "Check the network and the free disk space.")
