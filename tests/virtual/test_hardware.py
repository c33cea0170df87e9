"""For someone with the Android SDK: `pytest -m hardware tests/virtual`.

It accepts no licence, so run `phonewright up` once first, which fetches the image. It makes a phone of its own in a
temporary home folder, and destroys it.
"""

import pytest
from support.cli import do

import phonewright
from phonewright.config import load_settings
from phonewright.devices.android.backend import open_shell
from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.locate import find_sdk
from phonewright.devices.sdk.packages import missing_for
from phonewright.devices.sdk.parse import parse_packages
from phonewright.devices.sdk.programs import Watch, run
from phonewright.errors import SdkError
from phonewright.virtual import VirtualPhones

pytestmark = [pytest.mark.hardware, pytest.mark.timeout(1800)]

MARK = "/data/local/tmp/mark"


@pytest.fixture
def real_sdk():
    try:
        sdk = find_sdk(load_settings())
    except SdkError as error:
        pytest.skip(error.message)
    if missing := missing_for(sdk, Image.default()):
        pytest.skip(f"the SDK lacks {', '.join(missing)}; `phonewright up` installs that")
    return sdk


def test_sdkmanager_lists_what_is_on_the_disk(real_sdk):
    if not real_sdk.asks_about_licences:
        pytest.skip("this SDK's sdkmanager is never asked for a list")
    listed = parse_packages(run([real_sdk.script("sdkmanager"), "--list"], real_sdk.environment(), Watch()).output)
    assert Image.default().package in listed.installed
    assert all(map(real_sdk.has, listed.installed))


def test_the_whole_life_of_a_phone(real_sdk, cli, home):
    phones = VirtualPhones()

    def on_it(script):
        return open_shell(load_settings(), phones.up().serial).script(script).text.strip()

    try:
        made = phones.up()
        with phonewright.connect(made.serial) as phone:
            assert phone.key("home").screen
        assert phones.up() == made

        on_it(f"echo saved > {MARK}")
        phones.save_snapshot("marked")
        on_it(f"echo later > {MARK}")
        do(cli, "virtual snapshot load marked --yes")
        assert (on_it(f"cat {MARK}"), phones.snapshots()) == ("saved", ["marked"])
        do(cli, "virtual snapshot delete marked --yes")

        assert phones.down().notes == []
        assert (on_it(f"cat {MARK}"), phones.up().serial) == ("saved", made.serial)
        do(cli, "virtual wipe --yes")
        assert (on_it(f"test -e {MARK} || echo gone"), phones.snapshots()) == ("gone", [])
    finally:
        cli("destroy", "--yes")
    assert (phones.all(), list(home.glob("virtual/*"))) == ([], [])
