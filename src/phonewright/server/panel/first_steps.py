"""The list that leads a new owner through setting up. Each step is ticked by the state that it brings about."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from starlette.responses import Response

from phonewright.errors import PhonewrightError
from phonewright.routines.library import Library
from phonewright.server.panel.request import Pages, PanelRequest

pages = Pages("requests")


@dataclass(frozen=True)
class Step:
    title: str
    purpose: str
    page: str
    is_done: Callable[[PanelRequest], object]


_STEPS = (
    Step(
        "Attach a phone",
        "By cable or Wi-Fi. Or try the simulated one.",
        "setup/phones",
        lambda req: any(each.ready for each in req.listed_phones.values()),
    ),
    Step(
        "Set a passphrase",
        "So that an agent on the computer cannot answer for you.",
        "setup/passphrase",
        lambda req: req.home.passphrase.is_set,
    ),
    Step(
        "Get notices",
        "Hear of a request while this page is closed.",
        "setup/notices",
        lambda req: req.home.notices.addresses(),
    ),
    Step(
        "Connect an agent",
        "Claude Code, Cursor, Hermes or any other.",
        "setup/agent",
        lambda req: req.home.store.first_agent_call.get(),
    ),
    Step(
        "Teach a first routine",
        "Show a task once and approve it. It then runs with no model.",
        "routines",
        lambda req: any(map((library := Library(req.home)).latest_approved, library.names())),
    ),
)


def first_steps(req: PanelRequest) -> list[tuple[Step, bool]]:
    """Each step, and whether it is done. Once all have been, unplugging the phone does not bring them back."""
    if not are_shown(req):
        return []
    steps = [(step, _is_done(step, req)) for step in _STEPS]
    if not all(is_done for _, is_done in steps):
        return steps
    with suppress(PhonewrightError):
        req.home.store.first_steps.set(_whose(req), "done")
    return []


def are_shown(req: PanelRequest) -> bool:
    return not req.home.store.first_steps.get(_whose(req))


def are_hidden(req: PanelRequest) -> bool:
    return req.home.store.first_steps.get(_whose(req)) == "hidden"


@pages.post("first-steps")
def hide_or_show(req: PanelRequest) -> Response:
    hides = req["change"] == "hide"
    req.home.store.first_steps.set(_whose(req), "hidden" if hides else None)
    return req.done("Each step is also under Setup." if hides else "", "")


def _is_done(step: Step, req: PanelRequest) -> bool:
    """A step that cannot be checked must not keep the owner from the requests above it."""
    with suppress(PhonewrightError):
        return bool(step.is_done(req))
    return False


def _whose(req: PanelRequest) -> str:
    """A sign-in for the simulator may be an agent's, and must not hide the steps from the owner."""
    return "owner" if req.owner.is_proven else "simulator"
