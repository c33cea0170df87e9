"""The phones that are attached, and the ways to attach one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from starlette.responses import Response

from phonewright.devices import simulated
from phonewright.devices.android.adb import wireless
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.backend import adb_server
from phonewright.devices.protocol import Listing
from phonewright.errors import DeviceError, DeviceUnavailable, UsageError
from phonewright.server.panel import first_steps
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.setup_access import need_proof
from phonewright.server.panel.wording import absence_in_words

pages = Pages("setup")


def phones_text(phones: Iterable[Listing]) -> str:
    return ", ".join(each.serial if each.ready else f"{each.serial} (not ready)" for each in phones) or "None attached"


@pages.get("setup/phones")
def phones(req: PanelRequest) -> Response:
    return req.page(
        "setup_phones.html",
        attached=req.listed_phones.values(),
        absence=absence_in_words,
        is_a_step=first_steps.are_shown(req),
        has_simulator=simulated.SERIAL in req.listed_phones,
    )


@pages.post("setup/phones/simulator")
def start_simulator(req: PanelRequest) -> Response:
    simulated.ensure_server(req.home.settings)
    return req.done(f"It is running. Tell your agent to use the phone named {simulated.SERIAL}.", "setup/phones")


@pages.post("setup/phones/pair")
def pair(req: PanelRequest) -> Response:
    with _adb(req) as server:
        wireless.pair(server, req["address"], req["code"])
    return req.done("Paired. Now connect, with the address on the Wireless debugging page: its port differs.")


@pages.post("setup/phones/connect")
def connect(req: PanelRequest) -> Response:
    with _adb(req) as server:
        serial = wireless.connect(server, req["address"])
    return req.done(f"Connected to {serial}.", "setup/phones")


@contextmanager
def _adb(req: PanelRequest) -> Iterator[AdbServer]:
    """Here adb's own reason, such as a wrong code, tells the owner more than that a phone cannot be reached."""
    need_proof(req, "attach another")
    try:
        yield adb_server(req.home.settings)
    except (DeviceError, DeviceUnavailable) as error:
        raise UsageError(f"{error.message.removesuffix('.')}.", error.remedy) from None
