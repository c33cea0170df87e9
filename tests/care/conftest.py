import pytest


@pytest.fixture(scope="session")
def sim_address(request, sim_address):
    return request.getfixturevalue("real_shell_address") if request.config.getoption("--every-line") else sim_address
