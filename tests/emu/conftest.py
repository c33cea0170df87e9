import tempfile

import pytest

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.sim.android.apk import sample


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The working folder. It and the temporary one lie side by side, and the rest of `tmp_path` is outside both."""
    for name in ("work", "temp"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    return tmp_path / "work"


@pytest.fixture
def named_roots(work, policy):
    """The owner has listed both folders, so that no file in them is asked about."""
    line = f"file_roots = ['{work}', '{work.parent / 'temp'}']\n"
    policy(line)
    return line


@pytest.fixture
def emu(phone, work):
    return phone.emu


@pytest.fixture
def apk(work):
    def write(package="com.example.notes", version=1, scheme="notes", name="app.apk"):
        (work / name).write_bytes(sample(package, version, scheme))
        return work / name

    return write


@pytest.fixture
def secret(home):
    with Home(load_settings()) as opened:
        opened.vault.set("pin", "tulip-5831-fern", apps=[])
    return "tulip-5831-fern"
