"""The suite that ships in the package passes on all three platforms, and catches a back end that breaks a promise."""

from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest
from support.cli import BANK
from support.platforms import inside

from phonewright.devices import conformance
from phonewright.devices.conformance import CHECKS, Rig
from phonewright.errors import DeviceUnavailable, LinkLost

A_TAP = {"sim": "input tap", "ios:sim": "/actions", "hdc:sim": "uiInput click"}


def rig_for(sim, serial):
    remote = inside(sim, serial)

    @contextmanager
    def fault(*arguments):
        remote.fault(*arguments)
        yield
        remote.clear_faults()

    return Rig(
        serial,
        BANK,
        field="Customer number",
        password_field="PIN",
        touches=lambda: sum(each["kind"] in ("tap", "swipe") for each in remote.inputs()),
        losing_the_answer=lambda: fault("cut_after", A_TAP[serial], 1),
        unplugged=lambda: fault("offline"),
        patience=2,
    )


@pytest.mark.parametrize("serial", A_TAP)
@pytest.mark.parametrize("check", CHECKS)
def test_each_platform(check, serial, sim):
    check(rig_for(sim, serial))


def retrying(send):
    with suppress(LinkLost):
        return send()
    return send()


def sure_of_itself(send):
    try:
        return send()
    except LinkLost:
        raise DeviceUnavailable("The link broke.") from None


@pytest.mark.parametrize("flaw", [retrying, sure_of_itself])
def test_a_back_end_that_mishandles_a_lost_answer_fails(flaw, sim, monkeypatch):
    rig = rig_for(sim, "sim")
    prepare = rig.device.prepare

    @contextmanager
    def flawed(what):
        with prepare(what) as send:
            yield lambda: flaw(send)

    monkeypatch.setattr(rig.device, "prepare", flawed)
    with pytest.raises(AssertionError, match=r"lost answer is an error|NotDelivered is only"):
        conformance.a_lost_answer_is_doubt_and_is_not_sent_again(rig)


def test_a_back_end_that_gives_points_for_pixels_fails(sim, monkeypatch):
    rig = replace(rig_for(sim, "sim"), patience=0)
    observe = rig.device.observe

    def in_points():
        screen = observe()
        nodes = [node._replace(box=node.box._make(edge // 3 for edge in node.box)) for node in screen.nodes]
        return replace(screen, nodes=tuple(nodes))

    monkeypatch.setattr(rig.device, "observe", in_points)
    with pytest.raises(AssertionError, match="focuses it"):
        conformance.text_arrives_exactly_or_not_at_all(rig)
