import pytest


@pytest.fixture
def panel(server, tab):
    tab.goto(server.link())
    return tab
