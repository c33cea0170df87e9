import pytest
from PIL import Image
from support.cli import do
from support.phone_state import GAME

from phonewright.config import load_settings
from phonewright.devices.android.backend import open_shell
from phonewright.screen.geometry import Box
from phonewright.screen.images.picture import Picture
from phonewright.screen.images.reference import cut


@pytest.fixture
def game(phone, cli):
    """At the game's menu, with blind taps allowed."""
    do(cli, f"apps allow {GAME} --blind-taps", f"open {GAME}")
    return phone


@pytest.fixture
def shell(sim):
    """Reaches the phone round the gate."""
    return open_shell(load_settings(), "sim")


@pytest.fixture
def piece(phone, tmp_path):
    """Cuts a box from what the phone shows now, and returns the path of its file."""

    def save(box):
        file = tmp_path / "{}-{}-{}-{}.png".format(*box)
        with Image.open(phone.screenshot().screenshot) as shown:
            file.write_bytes(cut(Picture(shown), Box(*box)).to_png())
        return str(file)

    return save
