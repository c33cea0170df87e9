import pytest


@pytest.fixture(scope="session")
def sim_address(real_shell_address):
    return real_shell_address
