import hashlib

import pytest
from support import AGENT_DEVICE, need
from support.cli import SHOP

import phonewright
from phonewright.devices.android.resident import helpers
from phonewright.sim.android import apk


@pytest.fixture(autouse=True)
def no_registry(monkeypatch, tmp_path, closed_port):
    """A test that forgets --from must fail, not download."""
    monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
    monkeypatch.setenv("npm_config_fetch_retries", "0")
    monkeypatch.setenv("npm_config_noproxy", "127.0.0.1")
    monkeypatch.setenv("PHONEWRIGHT_QUIET_SECONDS", "0")


@pytest.fixture
def apks(monkeypatch, tmp_path):
    """Empty APKs with the helpers' names, pinned in their place. The simulator runs no APK's code."""
    files = {helper: tmp_path / f"{helper.package}.apk" for helper in helpers.BOTH}
    for helper, file in files.items():
        file.write_bytes(content := apk.sample(helper.package))
        monkeypatch.setitem(helpers.SHA256, helper, hashlib.sha256(content).hexdigest())
    return files


@pytest.fixture
def turn_on(apks, cli):
    given = [word for file in apks.values() for word in ("--from", file)]
    return lambda *words, **more: cli("resident", "on", *given, *words, **more)


@pytest.fixture
def turned_on(turn_on, sim):
    assert turn_on("--yes").code == 0
    sim.clear_log()


@pytest.fixture
def tarball():
    file = AGENT_DEVICE / f"agent-device-{helpers.VERSION}.tgz"
    need(file.exists(), f"{file} is not there; .ci/run fetches it")
    return file


@pytest.fixture
def really_on(tarball, sim, cli):
    """With the real APKs, which other processes accept too."""
    assert cli("resident", "on", "--yes", "--from", tarball).code == 0
    sim.clear_log()


@pytest.fixture
def fast(turned_on, sim):
    """A session in the shop, with nothing yet in the phone's logs."""
    with phonewright.connect("sim", check=False) as session:
        assert session.open_app(SHOP).status == "done"
        sim.clear_log()
        yield session
