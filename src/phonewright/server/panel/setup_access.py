"""Who gets in: the owner's passphrase, and what an agent needs to connect."""

from starlette.responses import Response

from phonewright.errors import Refused, UsageError, WrongPassphrase
from phonewright.server.clients.table import CLIENTS
from phonewright.server.connect_info import connections, instructions
from phonewright.server.panel import first_steps
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.tokens import Tokens

pages = Pages("setup")

_TITLES = {key: client.title for key, client in CLIENTS.items()} | {"hermes": "Hermes", "hosted": "Another agent"}


def need_proof(req: PanelRequest, deed: str) -> None:
    """A sign-in that is only for the simulator may be an agent's, so it widens nothing that holds on other phones."""
    if not req.owner.is_proven:
        raise Refused(
            f"This sign-in is only for the simulated phone, so it cannot {deed}.",
            "Sign in with the link that Phonewright shows when you start it yourself.",
        )


@pages.get("setup/passphrase")
def passphrase(req: PanelRequest) -> Response:
    return req.page(
        "setup_passphrase.html",
        is_set=req.home.passphrase.is_set,
        is_proven=req.owner.is_proven,
        is_a_step=first_steps.are_shown(req),
    )


@pages.post("setup/passphrase")
def change_passphrase(req: PanelRequest) -> Response:
    # Whoever knows the passphrase counts as the owner, so choosing it is the widest grant of all.
    need_proof(req, "set the passphrase")
    home = req.home
    is_removal = req["change"] == "remove"
    if not is_removal and req["new"] != req["again"]:
        raise UsageError("The two new passphrases differ.", "Type them again.")
    if was_set := home.passphrase.is_set:
        try:
            home.passphrase.check(req["current"])
        except WrongPassphrase as error:
            raise Refused(error.message, "After five wrong tries, you get one a minute.") from None
    if is_removal:
        home.passphrase.set(None)
        return req.done("There is no passphrase now.", "setup/passphrase")
    with home.store.transaction(durable=True):
        if home.passphrase.is_set != was_set:
            raise UsageError("The passphrase has just been changed elsewhere.", "Reload this page.")
        home.passphrase.set(req["new"])
        # Until now, an agent with a shell may have been able to sign in.
        has_new_token = req.panel.keys.sign_out_others(req.owner, req.cookie)
    said = "The passphrase is set, and every other browser is signed out."
    said += "" if has_new_token else " The operator's token stays as it was, because the server was started with it."
    return req.done(said, "setup/passphrase")


@pages.get("setup/agent")
def agent(req: PanelRequest) -> Response:
    """The token is on the page only once a client has been chosen."""
    url = req.panel.address.as_reached(req.request.headers["host"])
    client = req["client"] if req["client"] in _TITLES and req.owner.is_proven else None
    return req.page(
        "setup_agent.html",
        url=url,
        clients=_TITLES,
        client=client,
        directions=client and _directions(client, url, Tokens(req.home).of("agent")),
        first_call=req.home.store.first_agent_call.get(),
        is_proven=req.owner.is_proven,
        is_public=bool(req.panel.address.public),
        is_a_step=first_steps.are_shown(req),
        is_served=bool(req.home.servers.url()),
    )


def _directions(client: str, url: str, token: str) -> tuple[str, str]:
    """Where a client's settings go, and their text."""
    ways = connections(url, token, {})
    if known := CLIENTS.get(client):
        entry = known.format.put("", (known.section, "phone"), known.entry(ways["http"]) | dict(known.defaults))
        return (
            f"Add this to its settings. On Phonewright's computer they are in {known.settings_file()}.",
            entry.rstrip(),
        )
    # The first line is a terminal's way of saying where the rest goes.
    text = instructions(client, ways, over_http=True).partition("\n")[2]
    if client == "hermes":
        return "Add this to .hermes/config.yaml in your home folder.", text
    return "Tell it this. If it takes MCP servers, give it the address below and the same token.", text


@pages.post("setup/agent")
def replace_token(req: PanelRequest) -> Response:
    need_proof(req, "replace the agents' token")
    Tokens(req.home).rotate(req.owner, "agent")
    req.home.store.first_agent_call.set("", None)
    return req.done("The old token has stopped working. Give your agents the new one.", "setup/agent")
