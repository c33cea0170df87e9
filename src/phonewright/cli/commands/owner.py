"""The owner's commands that answer requests, take a phone over, and set the passphrase and notices."""

import math
from typing import Annotated

from typer import Argument

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group, command
from phonewright.errors import RequestError, UsageError
from phonewright.server.tokens import Tokens

passphrase = Group("passphrase", "Keep an agent that has a shell from running the owner's commands.")
notify = Group("notify", "Where the owner is told about requests.")

RequestId = Annotated[str, Argument(metavar="ID")]


@command()
def approvals(call: Call, request_id: Annotated[str | None, Argument(metavar="ID")] = None) -> None:
    """List what waits for the owner, or show one request."""
    if request_id:
        request = call.home.requests.get(request_id)
        call.output.show(request.to_json(), f"{prompts.describe(request, with_code=True)}\n    State: {request.state}")
    else:
        waiting = call.home.requests.open()
        call.output.show(
            [each.to_json() for each in waiting], "\n".join(map(prompts.describe, waiting)) or "Nothing is waiting."
        )


@command()
def approve(
    call: Call,
    request_id: RequestId,
    always: Annotated[bool, "From now on too: this routine's step on these terms, or blind taps in this app."] = False,
) -> None:
    """Owner: say yes to a request, or that you have finished lending a hand."""
    owner = call.owner
    if call.home.requests.get(request_id).kind == "routine":
        owner = call.granting_owner
    request = owner.answer(request_id, yes=True, always=always)
    call.output.done(f"Approved: {prompts.describe(request)}", request=request.to_json())


@command()
def deny(call: Call, request_id: RequestId) -> None:
    """Owner: say no to a request."""
    request = call.owner.answer(request_id, yes=False)
    call.output.done(f"Denied: {request.title}", request=request.to_json())


@command(DEVICE)
def takeover(call: Call) -> None:
    """Owner: stop every agent from driving or reading a phone."""
    call.owner.take_over(serial := call.serial())
    asked = [f"You are asked: {each.details['reason']}" for each in call.owner.handoffs(serial)]
    call.output.done("\n".join([f"{serial} is yours until you run `phonewright handback`.", *asked]), device=serial)


@command(DEVICE)
def handback(call: Call) -> None:
    """Owner: give a phone back, and finish what you were asked to do on it."""
    owner = call.owner
    ours = {*call.home.store.takeovers.all(), *call.home.store.pauses.all()}
    ours |= {*(each.serial for each in call.home.requests.open() if each.kind == "handoff")}
    serials = sorted(serial for serial in ours if call.device in (None, *call.home.store.names_of(serial)))
    if not serials:
        raise RequestError("No phone is taken over or waiting for a hand.")
    if len(serials) > 1:
        raise UsageError(f"Several phones are with you: {', '.join(serials)}.", "Pick one with --device.")
    serial = serials[0]
    store = call.home.store
    with store.transaction(durable=True):
        since = min(filter(None, map(store.takeovers.get, store.names_of(serial))), default=math.inf)
        owner.hand_back(serial)
        # One that came during the takeover has not been shown here.
        for request in (each for each in owner.handoffs(serial) if each.created <= since):
            owner.answer(request.id, yes=True)
    left = [
        f"An agent also asks: {each.details['reason']}. Once you have done it: phonewright approve {each.id}"
        for each in owner.handoffs(serial)
    ]
    call.output.done("\n".join([f"Agents may use {serial} again.", *left]), device=serial)


@passphrase.command()
def set_(call: Call) -> None:
    """Set or change it. Without a terminal, give the old one (if any) and the new one as lines of input."""
    owner = call.owner
    owner.home.passphrase.set(prompts.hidden("New passphrase", twice=True))
    said = "Every owner's command now needs the passphrase."
    # Until now, an agent with a shell may have been able to read the token.
    if Tokens(owner.home).sign_out_everywhere(owner):
        said += " The operator's token is new, so sign in to the panel again with `phonewright panel-link`."
    call.output.done(said)


@passphrase.command()
def remove(call: Call) -> None:
    """Do without one."""
    call.owner.home.passphrase.set(None)
    call.output.done("There is no passphrase now.")


@notify.command()
def add(
    call: Call,
    url: Annotated[str | None, Argument(help="An Apprise address. Asked for if it is left out.")] = None,
    name: Annotated[str, "What to call it. By default, its service's name."] = "",
) -> None:
    """Owner: send notices to this service too."""
    name = call.owner.home.notices.add((url or prompts.hidden("Apprise address")).strip(), name)
    call.output.done(f"Added {name}. Try it with `phonewright notify-test`.", name=name)


@notify.command()
def list_(call: Call) -> None:
    """List the services by name, without their addresses."""
    names = call.home.notices.names()
    call.output.show(names, "\n".join(names) or "None. Add one with `phonewright notify add`.")


@notify.command(name="remove")
def remove_notice(call: Call, name: Annotated[str, Argument(help="As `notify list` shows it.")]) -> None:
    """Owner: send no more notices to this service."""
    call.output.done(f"Removed {call.owner.home.notices.remove(name)}.")


@notify.command()
def clear(call: Call) -> None:
    """Owner: send no more notices."""
    call.owner.home.notices.clear()
    call.output.done("No notices will be sent.")


@command()
def notify_test(call: Call, name: Annotated[str | None, Argument(help="Only to this one.")] = None) -> None:
    """Send a test notice to each service."""
    call.output.done(call.home.notices.send_test(name))
