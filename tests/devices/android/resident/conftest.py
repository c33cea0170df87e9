import pytest

import phonewright
from phonewright.config import load_settings
from phonewright.devices.android.resident import keeper, server
from phonewright.gate.home import Home


@pytest.fixture
def turned_on(device, monkeypatch, tmp_path):
    """The owner has said yes. A small file stands in for the jar, which the simulator does not run."""
    (jar := tmp_path / "u2.jar").write_bytes(b"PK")
    monkeypatch.setattr(server, "local_jar", lambda: jar)
    monkeypatch.setattr(keeper, "WATCH_SECONDS", 0.1)
    monkeypatch.setenv("PHONEWRIGHT_QUIET_SECONDS", "0")
    with Home(load_settings()) as home:
        home.store.resident_phones.set(device.serial, True)


@pytest.fixture
def fast(turned_on, sim):
    """A session in the shop, with the server running and nothing yet in the phone's log of inputs."""
    with phonewright.connect("sim", check=False) as session:
        assert session.open_app("com.example.shop").status == "done"
        assert sim.state()["resident"]["words"]
        sim.clear_log()
        yield session
