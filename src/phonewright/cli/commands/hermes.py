"""The two commands that only the Hermes plugin needs: requests worded for a chat, and the embedded panel."""

import sys
from typing import Annotated, Any

import anyio
from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group
from phonewright.errors import UsageError
from phonewright.routines import saving
from phonewright.routines.approval import request_approval
from phonewright.routines.library import EVERY_PHONE, Library
from phonewright.screen import printable
from phonewright.store import Request

app = Group("hermes", "Serve the Hermes plugin, which runs these itself.")


def _for_a_chat(call: Call, request: Request) -> dict[str, Any]:
    # A value may have been made a secret since this was asked, and a chat keeps what it is sent.
    scrubber = call.home.scrubber()
    details = request.details
    return {
        **{name: getattr(request, name) for name in ("id", "kind", "state", "serial")},
        "title": printable(scrubber.text(request.title)),
        "lines": [printable(scrubber.text(line)) for line in request.lines()],
        "code": printable(scrubber.text(details.get("code", ""))),
        "is_chore": request.kind == "action" and "summary" in details,
        "takes_always": bool(details.get("_standing") or details.get("treeless")) and "_for_rows" not in details,
    }


@app.command()
def requests(
    call: Call,
    request_id: Annotated[str | None, Argument(metavar="ID")] = None,
    routine: Annotated[str | None, Option(metavar="NAME", help="The request for its latest version.")] = None,
) -> None:
    """Word the open requests, or one request, for a chat."""
    home = call.home
    if routine is None:
        found = home.requests.open() if request_id is None else [home.requests.get(request_id)]
    elif request_id is None:
        saving.check(latest := Library(home).get(routine))
        found = [home.requests.get(asked)] if (asked := request_approval(home, latest, EVERY_PHONE)) else []
    else:
        raise UsageError("Give an ID or --routine, not both.")
    facts = {"needs_passphrase": home.passphrase.is_set, "requests": [_for_a_chat(call, each) for each in found]}
    call.output.show(facts, "\n".join(map(prompts.describe, found)) or "Nothing is waiting.")


@app.command(DEVICE)
def panel(call: Call) -> None:
    """Owner: serve the panel on standard input and output. The first line is the passphrase, or blank."""
    if not call.home.passphrase.is_set:
        prompts.standard_input(one_line=True)
    owner = call.granting_owner
    # Slow to import, and `requests` does not need it.
    from phonewright.server.panel.embedded import EmbeddedPanel

    embedded = EmbeddedPanel(owner, call.device)
    call.output.done("Serving the panel.")
    anyio.run(embedded.serve, sys.stdin.buffer, sys.stdout.buffer)
