"""The phones that are attached, and the ways to attach one."""

from starlette.responses import Response

from phonewright.devices import simulated
from phonewright.devices.android.adb import wireless
from phonewright.devices.android.backend import adb_server
from phonewright.devices.protocol import Listing
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.setup_access import need_proof

pages = Pages("setup")

#: By a phone's state. For any other, its back end's remedy is shown.
_REMEDIES = {"offline": "Plug it in again or, over Wi-Fi, connect to it again below."}


def phones_text(phones: list[Listing]) -> str:
    return ", ".join(each.serial if each.ready else f"{each.serial} (not ready)" for each in phones) or "None attached"


@pages.get("setup/phones")
def phones(req: PanelRequest) -> Response:
    attached = req.phones()
    return req.page(
        "setup_phones.html",
        attached=[(each, _REMEDIES.get(each.state, each.remedy)) for each in attached],
        has_simulator=any(each.serial == simulated.SERIAL for each in attached),
    )


@pages.post("setup/phones/simulator")
def start_simulator(req: PanelRequest) -> Response:
    simulated.ensure_server(req.home.settings)
    return req.done(f"The simulated phone is running, as {simulated.SERIAL}.", "setup/phones")


@pages.post("setup/phones/pair")
def pair(req: PanelRequest) -> Response:
    need_proof(req, "attach another")
    wireless.pair(adb_server(req.home.settings, req.panel.device), req["address"], req["code"])
    return req.done("Paired. Now connect, with the address on the Wireless debugging page: its port differs.")


@pages.post("setup/phones/connect")
def connect(req: PanelRequest) -> Response:
    need_proof(req, "attach another")
    serial = wireless.connect(adb_server(req.home.settings, req.panel.device), req["address"])
    return req.done(f"Connected to {serial}.", "setup/phones")
