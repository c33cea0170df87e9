import pytest

from phonewright.config import load_settings
from phonewright.devices.android.backend import open_shell


@pytest.fixture
def shell(sim):
    return open_shell(load_settings(), "sim")
