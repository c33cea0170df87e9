import pytest
from support.device_actions import dispatcher

from phonewright.config import load_settings
from phonewright.gate import Home


@pytest.fixture
def agent(sim):
    """The tools, as one agent has them over stdio."""
    with Home(load_settings()) as home:
        yield (tools := dispatcher(home))
        tools.long_calls.close()
        tools.sessions.close()
