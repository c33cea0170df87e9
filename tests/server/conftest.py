import pytest
from support.server import in_this_process


@pytest.fixture
def server(sim):
    with in_this_process() as running:
        yield running


@pytest.fixture
def panel(server, tab):
    tab.goto(server.link())
    return tab
