"""The phone that a test is given: it warns of each heal, and can attach its screen to a failure."""

import base64
import shutil
import warnings
from pathlib import Path

import pytest

from phonewright.actions import Observe
from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.errors import PhonewrightError
from phonewright.gate import Gate, Home, Result
from phonewright.phone import Phone
from phonewright.routines.replay.reports import heal_in_words, heals_in
from phonewright.screen import printable

_HEADING = "The phone's screen"


class Healed(UserWarning):
    """A routine went on only by healing."""


class PhoneInTest(Phone):
    def __init__(self, gate: Gate, folder: Path) -> None:
        super().__init__(gate)
        self._picture = folder / "phone-screen.png"

    def attach_screen(self, report: pytest.TestReport, config: pytest.Config) -> None:
        try:
            text = self._look()
        except (PhonewrightError, OSError) as error:
            text = f"It could not be read. {error}"
        # A section of the failure itself reaches JUnit too, which a section of the report does not.
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section(_HEADING, printable(text))
        else:
            report.sections.append((_HEADING, printable(text)))
        if config.pluginmanager.hasplugin("html") and self._picture.exists():
            from pytest_html import extras

            picture = extras.png(base64.b64encode(self._picture.read_bytes()).decode(), _HEADING)
            vars(report).setdefault("extras", []).append(picture)

    def _look(self) -> str:
        """Through the gate, so that it is masked, and withheld where the policy says so."""
        result = self._gate.perform(Observe(screenshot=True))
        said = [result.screen or "", str(result.error or ""), *result.notes]
        if result.screenshot:
            said.append(f"screenshot: {shutil.copyfile(result.screenshot, self._picture)}")
        return "\n".join(filter(None, said))

    def _checked(self, result: Result, *, always: bool = False) -> Result:
        __tracebackhide__ = True
        for heal in heals_in(result):
            warnings.warn(printable(heal_in_words(heal)), Healed, stacklevel=3)
        return super()._checked(result, always=always)


def open_for_test(folder: Path) -> PhoneInTest:
    """Fails, and does not skip: a run that found no phone has tested nothing."""
    try:
        settings = load_settings()
        device = open_device(settings, None)
        return PhoneInTest(Gate(Home(settings), device), folder)
    except PhonewrightError as error:
        said = f"{error}\nFor pytest, name the phone in ANDROID_SERIAL. The simulated one is sim."
    pytest.fail(said, pytrace=False)
