"""The suite that every back end must pass, on the resident path."""

from contextlib import contextmanager

import pytest
from support.cli import BANK
from support.resident import helper_runs, ran

from phonewright.devices import conformance
from phonewright.devices.conformance import CHECKS, Rig

READ_NO_TREE = (conformance.a_phone_that_is_not_there_is_unavailable, conformance.what_it_lacks_is_refused_by_name)


@pytest.mark.parametrize("check", [check for check in CHECKS if check not in READ_NO_TREE])
def test_the_resident_path(check, turned_on, sim):
    @contextmanager
    def fault(*arguments):
        sim.fault(*arguments)
        yield
        sim.clear_faults()

    rig = Rig(
        "sim",
        BANK,
        field="Customer number",
        password_field="PIN",
        touches=lambda: sum(each["kind"] in ("tap", "swipe") for each in sim.inputs()),
        losing_the_answer=lambda: fault("cut_after", "input tap", 1),
        unplugged=lambda: fault("offline"),
        patience=2,
    )
    rig.device.observe()
    check(rig)
    assert helper_runs(sim) and not ran(sim, "uiautomator")
