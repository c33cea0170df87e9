"""Commands for what an agent signs in with: secrets, one-time codes, and the owner's number and address."""

from typing import Annotated, Literal

from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group, command
from phonewright.devices.simulated import SERIAL
from phonewright.errors import MailError, NoCode, PhonewrightError, SecretError, UsageError
from phonewright.gate import owner_setup
from phonewright.inbox.inbox import FRESH_SECONDS
from phonewright.inbox.mail import Mailbox
from phonewright.policy.secrets.vault import checked_name

inbox = Group("inbox", "Where one-time codes come from, besides the phone's own texts and notifications.")
identity = Group("identity")
secret = Group("secret", "Passwords, PINs and TOTP keys, which agents use by name and never see.")

Sender = Annotated[str | None, Option("--sender", "--from", help="Who it is from.")]


@inbox.command()
def add(
    call: Call,
    text: Annotated[str, Argument(help="The message or the bare code; - for standard input.")],
    sender: Sender = None,
) -> None:
    """Owner: pass on a message that arrived somewhere else."""
    owner = call.owner
    text = prompts.standard_input() if text == "-" else text
    found = owner_setup.pass_on_message(owner, text, sender or "")
    call.output.done(
        "Added its code." if found else "That holds no one-time code, so nothing was kept.", has_code=found
    )


@inbox.command()
def mail(
    call: Call,
    host: Annotated[str | None, "The IMAP server."] = None,
    user: str | None = None,
    port: Annotated[int, Option(min=1, max=65535)] = 993,
    folder: str = "INBOX",
    security: Literal["tls", "starttls", "none"] = "tls",
    remove: Annotated[bool, "Stop reading mail."] = False,
) -> None:
    """Owner: read codes from a mailbox. Its password comes from a prompt or from standard input."""
    owner = call.owner
    if remove:
        owner_setup.set_mailbox(owner, None)
        return call.output.done("No mailbox is read now.")
    if not (host and user):
        raise UsageError("Give --host and --user.")
    owner_setup.set_mailbox(owner, Mailbox(host, user, prompts.hidden(f"Password of {user}"), port, folder, security))
    return call.output.done(f"Signed in. Codes will be read from {folder} on {host}.")


@inbox.command()
def webhook(
    call: Call,
    service: Annotated[Literal["twilio", "telnyx", "sms"], Argument(case_sensitive=False)],
    remove: Annotated[bool, "Accept no more from it."] = False,
) -> None:
    """Owner: let a service post text messages to the server. Its key comes from a prompt or standard input."""
    owner = call.granting_owner if service == "sms" and not remove else call.owner
    url = f"{call.home.servers.url() or call.settings.url or 'ADDRESS'}/webhooks/{service}"
    if remove:
        owner_setup.set_webhook(owner, service, None)
        call.output.done(f"Nothing is accepted at /webhooks/{service} now.")
    elif service == "sms":
        token = owner_setup.new_forwarder_token(owner)
        call.output.done(f"Have the forwarder POST to {url} with this token:\n{token}", url=url, token=token)
    else:
        owner_setup.set_webhook(
            owner, service, prompts.hidden("Twilio auth token" if service == "twilio" else "Telnyx public key")
        )
        call.output.done(f"Stored. Set the number's incoming-message webhook to POST to {url}.", url=url)


@command(DEVICE)
def otp(call: Call, sender: Sender = None) -> None:
    """Owner: print the latest fresh, unused one-time code, and mark it used."""
    owner = call.granting_owner
    home = owner.home
    serial = None
    unread = []
    try:
        device = call.open_device()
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
    code = (
        home.inbox.newest(serial, sender)
        if owner.is_proven
        else home.inbox.newest(serial or SERIAL, sender, shared=False)
    )
    if code is None or not home.inbox.use(code):
        source = f" from {sender}" if sender else ""
        said = f"No unused code{source} has arrived in the last {FRESH_SECONDS // 60} minutes."
        raise NoCode(" ".join([said, *unread]), "Have the service send another.")
    call.output.show({"code": code.value}, code.value)


@identity.default()
def show(call: Call) -> None:
    """Show the number and address that an agent should sign up with."""
    stored = call.home.store.identity.all()
    text = "\n".join(f"{name}: {value}" for name, value in stored.items())
    call.output.show(stored, text or "None. The owner has stored no number or address.")


@identity.command()
def set_(
    call: Call,
    number: Annotated[str | None, Option("--number", "--phone", help="A phone number.")] = None,
    email: Annotated[str | None, "An e-mail address."] = None,
) -> None:
    """Owner: store them. An empty value removes one."""
    given = {name: value for name, value in {"number": number, "email": email}.items() if value is not None}
    if not given:
        raise UsageError("Give --number, --email or both.")
    owner_setup.set_identity(call.owner, given)
    show(call)


@secret.command(name="set")
def set_secret(
    call: Call,
    name: str,
    value: Annotated[list[str] | None, Argument(hidden=True)] = None,
    apps: Annotated[
        list[str] | None, Option("--app", metavar="PACKAGE", help="Only ever type it into this app.")
    ] = None,
    totp: Annotated[bool, "The value is an authenticator key; its current code is typed."] = False,
) -> None:
    """Owner: store a secret. Its value comes from a prompt or from standard input."""
    if value:
        raise UsageError(
            "A secret is never taken as an argument, where other programs can read it.", "Leave it out to be asked."
        )
    name = checked_name(name)
    asked = [owner_setup.checked_package(each) for each in apps or ()]
    owner = call.owner
    vault = owner.home.vault
    vault.set(name, given := prompts.hidden(f"Value of {name}"), apps=asked, totp=totp, by_owner=owner.is_proven)
    stored = vault.get(name)
    bound = stored.apps
    totp = stored.kind == "totp"
    where = (
        f"only into {', '.join(bound)}"
        if bound
        else "into each app that the owner says yes to; --app would bind it to one"
    )
    # On Windows, `echo 1234 | ...` sends the space before the bar.
    caution = " It starts or ends with a space, which will be typed too." if given != given.strip() and not totp else ""
    call.output.done(f"Stored {name}. It can be typed {where}.{caution}", name=name, apps=bound)


@secret.command(name="list")
def list_secrets(call: Call) -> None:
    """List the names, never the values."""
    secrets = call.home.vault.all()
    uses = [use for use in call.home.store.allowed_uses.all().values() if use.kind == "secret"]
    allowed = {each.name: sorted({use.place for use in uses if use.name == each.name}) for each in secrets}
    listed = [
        {"name": each.name, "kind": each.kind, "apps": each.apps, "allowed_in": allowed[each.name]} for each in secrets
    ]
    rows = [
        (each.name, each.kind, ", ".join(each.apps) or "asks first", ", ".join(allowed[each.name])) for each in secrets
    ]
    call.output.table(listed, ("NAME", "KIND", "APPS", "ALLOWED IN"), rows, "None. The owner has stored no secret.")


@secret.command(name="remove")
def remove_secret(call: Call, name: str) -> None:
    """Owner: forget a secret."""
    call.owner.home.vault.remove(name)
    call.output.done(f"Removed {name}.")
