import pytest

from phonewright.config import load_settings
from phonewright.devices.android.backend import open_shell


@pytest.fixture
def shell(sim):
    """The phone's shell, for what its owner does behind the session's back."""
    return open_shell(load_settings(), "sim")


@pytest.fixture
def start(sim, shell):
    """Puts one of the example apps in front, taps its way further in, and empties the log."""

    def start(app, *points):
        shell.run("am", "start", "-n", f"{app if '.' in app else f'com.example.{app}'}/.Main")
        for point in points:
            shell.run("input", "tap", *point)
        sim.clear_log()

    return start


@pytest.fixture
def received(sim):
    """Each input so far, as its kind and what it hit or held."""

    def received():
        return [
            (each["kind"], each["hit"] or next((each[key] for key in ("key", "text", "package") if key in each), ""))
            for each in sim.inputs()
        ]

    return received


@pytest.fixture(scope="session")
def sim_address(request, sim_address):
    return request.getfixturevalue("real_shell_address") if request.config.getoption("--every-line") else sim_address
