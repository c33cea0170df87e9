import pytest
from support.platforms import inside

import phonewright


@pytest.fixture
def iphone(sim):
    return inside(sim, "ios:sim")


@pytest.fixture
def url(iphone, sim_address):
    return f"http://127.0.0.1:{sim_address['wda']}"


@pytest.fixture
def phone(iphone):
    with phonewright.connect("ios:sim", check=False) as session:
        yield session
