import sys
from contextlib import closing

import pytest
from support import ROOT, need

sys.path.append(str(ROOT / "benchmarks"))
from live_apps.needs import lacking


@pytest.fixture(scope="module")
def web():
    need(not lacking(), lacking())
    from live_apps.phone import LivePhone

    with closing(LivePhone()) as phone:
        yield phone
