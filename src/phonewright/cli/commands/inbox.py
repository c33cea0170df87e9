"""One-time codes and the identity to sign up with."""

from typing import Annotated, Literal

import typer

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, command, group
from phonewright.errors import MailError, NoCode, PhonewrightError, SecretError, UsageError

app = group()
inbox = group("Where one-time codes come from, besides the phone's own texts and notifications.", name="inbox")
identity = group(name="identity")

Sender = Annotated[str | None, typer.Option("--sender", "--from", help="Who it is from.")]


@command(inbox)
def add(
    call: Call,
    text: Annotated[str, typer.Argument(help="The message or the bare code; - for standard input.")],
    sender: Sender = None,
) -> None:
    """Owner: pass on a message that arrived somewhere else."""
    from phonewright.gate.owner_setup import pass_on_message

    owner = call.owner
    found = pass_on_message(owner, prompts.standard_input() if text == "-" else text, sender or "")
    call.output.done(
        "Added its code." if found else "That holds no one-time code, so nothing was kept.", has_code=found
    )


@command(inbox)
def mail(
    call: Call,
    host: Annotated[str | None, typer.Option(help="The IMAP server.")] = None,
    user: str | None = None,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 993,
    folder: str = "INBOX",
    security: Literal["tls", "starttls", "none"] = "tls",
    remove: Annotated[bool, typer.Option("--remove", help="Stop reading mail.")] = False,
) -> None:
    """Owner: read codes from a mailbox. Its password comes from a prompt or from standard input."""
    from phonewright.gate.owner_setup import set_mailbox
    from phonewright.inbox.mail import Mailbox

    owner = call.owner
    if remove:
        set_mailbox(owner, None)
        return call.output.done("No mailbox is read now.")
    if not (host and user):
        raise UsageError("Give --host and --user.")
    set_mailbox(owner, Mailbox(host, user, prompts.hidden(f"Password of {user}"), port, folder, security))
    return call.output.done(f"Signed in. Codes will be read from {folder} on {host}.")


@command(inbox)
def webhook(
    call: Call,
    service: Annotated[Literal["twilio", "telnyx", "sms"], typer.Argument(case_sensitive=False)],
    remove: Annotated[bool, typer.Option("--remove", help="Accept no more from it.")] = False,
) -> None:
    """Owner: let a service post text messages to the server. Its key comes from a prompt or standard input."""
    from phonewright.gate.owner_setup import new_forwarder_token, set_webhook

    owner = call.owner
    url = f"{call.home.servers.url() or call.settings.url or 'ADDRESS'}/webhooks/{service}"
    if remove:
        set_webhook(owner, service, None)
        call.output.done(f"Nothing is accepted at /webhooks/{service} now.")
    elif service == "sms":
        token = new_forwarder_token(owner)
        call.output.done(f"Have the forwarder POST to {url} with this token:\n{token}", url=url, token=token)
    else:
        set_webhook(owner, service, prompts.hidden("Twilio auth token" if service == "twilio" else "Telnyx public key"))
        call.output.done(f"Stored. Set the number's incoming-message webhook to POST to {url}.", url=url)


@command(app, DEVICE)
def otp(call: Call, sender: Sender = None) -> None:
    """Owner: print the latest fresh, unused one-time code, and mark it used."""
    from phonewright.devices.discovery import open_device
    from phonewright.inbox.inbox import FRESH_SECONDS

    home = call.owner.home
    serial = None
    unread = []
    try:
        device = open_device(call.settings, call.device)
        serial = device.serial
        home.inbox.add(device.messages(), serial)
    except PhonewrightError as error:
        # With no phone named, none need be attached.
        if call.device and serial is None:
            raise
        unread.append(f"No phone's messages were read: {error.message}")
    try:
        home.check_mail(FRESH_SECONDS)
    except (MailError, SecretError) as error:
        unread.append(f"No mail was read: {error.message}")
    code = home.inbox.newest(serial, sender)
    if code is None or not home.inbox.use(code):
        source = f" from {sender}" if sender else ""
        said = f"No unused code{source} has arrived in the last {FRESH_SECONDS // 60} minutes."
        raise NoCode(" ".join([said, *unread]), "Have the service send another.")
    call.output.show({"code": code.value}, code.value)


@command(identity, default=True)
def show(call: Call) -> None:
    """Show the number and address that an agent should sign up with."""
    stored = call.home.store.identity.all()
    text = "\n".join(f"{name}: {value}" for name, value in stored.items())
    call.output.show(stored, text or "None. The owner sets one with `phonewright identity set`.")


@command(identity)
def set_(
    call: Call,
    number: Annotated[str | None, typer.Option("--number", "--phone", help="A phone number.")] = None,
    email: Annotated[str | None, typer.Option(help="An e-mail address.")] = None,
) -> None:
    """Owner: store them. An empty value removes one."""
    from phonewright.gate.owner_setup import set_identity

    given = {name: value for name, value in {"number": number, "email": email}.items() if value is not None}
    if not given:
        raise UsageError("Give --number, --email or both.")
    set_identity(call.owner, given)
    show(call)


app.add_typer(inbox)
app.add_typer(identity)
