import os

import pytest
from support.fake_model import scripted


@pytest.fixture(autouse=True)
def no_model_of_the_users(home, monkeypatch, closed_port):
    for name in [name for name in os.environ if name.startswith("PHONE_AGENT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PHONE_AGENT_BASE_URL", f"http://127.0.0.1:{closed_port}/v1")
    monkeypatch.setattr("phonewright.agent.endpoint._PAUSES", (0.01,) * 4)
    for name in ("SETTLE_TIMEOUT", "FIND_TIMEOUT"):
        monkeypatch.setenv(f"PHONEWRIGHT_{name}", "0.02")


@pytest.fixture
def model(device, monkeypatch):
    """It speaks AutoGLM, as the default model does."""
    with scripted(device) as server:
        monkeypatch.setenv("PHONE_AGENT_BASE_URL", server.url)
        yield server


@pytest.fixture
def general(model, monkeypatch):
    """The same endpoint, under a name that makes it call tools."""
    monkeypatch.setenv("PHONEWRIGHT_MODEL", "a-general-model")
    return model


@pytest.fixture
def task(cli):
    """The JSON result of `do`, whose exit code must agree with it."""

    def run(text, *options):
        ran = cli("do", text, "--json", *options)
        assert ran.code == {"done": 0, "failed": 1, "pending": 3, "refused": 4, "unknown": 5}[ran.json["status"]]
        return ran.json

    return run
