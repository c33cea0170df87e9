"""What comes between a read and its tap, on the phones that cannot check in the same command."""

import pytest
from support.cli import BANK
from support.platforms import inside

from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.devices.inputs import Launch, Touch
from phonewright.errors import WindowChanged


@pytest.mark.parametrize("serial", ["ios:sim", "hdc:sim"])
def test_a_tap_is_not_sent_to_what_came_to_the_front_after_the_read(sim, serial):
    phone, device = inside(sim, serial), open_device(load_settings(), serial)
    device.observe()
    with open_device(load_settings(), serial).prepare(Launch(BANK)) as send:
        send()
    before = phone.inputs()
    with pytest.raises(WindowChanged), device.prepare(Touch((540, 845))) as send:
        send()
    assert phone.inputs() == before
