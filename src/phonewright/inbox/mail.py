"""Reads the latest mail from the owner's IMAP mailbox, and leaves the mailbox as it was."""

from __future__ import annotations

import hashlib
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

from lxml import etree

from phonewright.devices.connection import is_loopback
from phonewright.devices.protocol import Message
from phonewright.errors import MailError
from phonewright.inbox.links import find_links

if TYPE_CHECKING:
    from imap_tools.mailbox import BaseMailBox

_MOST_MESSAGES = 20
#: How many of the last to be filed are asked for their time of arrival.
_MOST_DATED = 200
#: Text comes before attachments, so the start of a mail is enough.
_MOST_BYTES = 256 * 1024
_MOST_TEXT = 20_000
_STEP_SECONDS = 15.0
_TOTAL_SECONDS = 45.0
_DAY = 86400
_CHECK_ADDRESS = "Check the mailbox's host, port and security: usually tls on port 993, or starttls on 143."
_UNSEEN = frozenset({"head", "script", "style", "template", "title"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCKS = "address article blockquote br center div footer h1 h2 h3 h4 h5 h6 header hr li p pre section table tr"
# Cells stay on one line, since a code is often set one digit to a cell.
_BREAKS = dict.fromkeys(_BLOCKS.split(), "\n") | {"td": " ", "th": " "}


@dataclass(frozen=True)
class Mailbox:
    host: str
    user: str
    password: str = field(repr=False)
    port: int = 993
    folder: str = "INBOX"
    security: Literal["tls", "starttls", "none"] = "tls"


def fetch_mail(mailbox: Mailbox, max_age: float) -> list[Message]:
    """The mail that arrived in the last `max_age` seconds, newest first."""
    _check(mailbox)
    with _as_mail_errors(mailbox), _opened(mailbox) as box:
        # A uid names the same mail only for as long as the folder's UIDVALIDITY lasts.
        place = (mailbox.host, mailbox.port, mailbox.user, mailbox.folder, box.client.response("UIDVALIDITY")[1])
        mails = [(uid, arrived, _download(box, uid)) for arrived, uid in _arrivals(box, time.time() - max_age)]
    prefix = f"mail:{hashlib.sha256(repr(place).encode()).hexdigest()[:12]}"
    return [
        Message(f"{prefix}:{uid}", *content, age=max(0.0, time.time() - arrived))
        for uid, arrived, raw in mails
        if (content := _sender_and_text(raw))
    ]


def _check(mailbox: Mailbox) -> None:
    if not mailbox.host or not 0 < mailbox.port < 65536 or mailbox.security not in ("tls", "starttls", "none"):
        raise MailError("The mailbox's address is not valid.", _CHECK_ADDRESS)
    if mailbox.security == "none" and not is_loopback(mailbox.host):
        raise MailError(
            f"The password would travel to {mailbox.host} unencrypted.",
            "Set the mailbox's security to tls or starttls; none is only for a server on this computer.",
        )
    if re.search(r"[\r\n\0]", mailbox.user + mailbox.password + mailbox.folder):
        raise MailError("The mailbox's user, password or folder holds a line break.", "Set it again without one.")


@contextmanager
def _as_mail_errors(mailbox: Mailbox) -> Iterator[None]:
    """Turn failures into `MailError`, without the server's own words, which may quote the login."""
    import imaplib
    import ssl

    from imap_tools import errors

    server = f"The mail server {mailbox.host}:{mailbox.port}"
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise MailError(
            f"{server} has a certificate that cannot be trusted: {error.verify_message.rstrip('.')}.",
            "Check the host's name. For a private certificate authority, name its file in SSL_CERT_FILE.",
        ) from None
    except errors.MailboxFolderSelectError:
        raise MailError(f"{server} would not open the folder {mailbox.folder!r}.", "Check its name.") from None
    except TimeoutError:
        raise MailError(f"{server} did not answer in time.", _CHECK_ADDRESS) from None
    except OSError as error:
        raise MailError(f"{server} cannot be reached: {error.strerror or 'the link broke'}.", _CHECK_ADDRESS) from None
    except (imaplib.IMAP4.error, errors.ImapToolsError, ValueError):
        raise MailError(f"{server} broke off, or did not answer as IMAP should.", _CHECK_ADDRESS) from None


@contextmanager
def _opened(mailbox: Mailbox) -> Iterator[BaseMailBox]:
    box = _connect(mailbox)
    deadline = time.monotonic() + _TOTAL_SECONDS
    # The socket's timeout starts again with each byte, so a trickle could outlast it.
    watchdog = threading.Timer(_TOTAL_SECONDS, _hang_up, [box.client.sock])
    watchdog.daemon = True
    watchdog.start()
    try:
        _log_in(box, mailbox)
        box.folder.set(mailbox.folder, readonly=True)
        yield box
        with suppress(Exception):  # the mail is in hand, however the server takes its leave
            box.logout()
    except Exception:
        if time.monotonic() >= deadline:
            raise TimeoutError from None
        raise
    finally:
        watchdog.cancel()
        with suppress(OSError):
            box.client.shutdown()


def _hang_up(link: socket.socket) -> None:
    with suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)


def _connect(mailbox: Mailbox) -> BaseMailBox:
    import ssl

    from imap_tools import MailBox, MailBoxStartTls, MailBoxUnencrypted

    if mailbox.security == "none":
        return MailBoxUnencrypted(mailbox.host, mailbox.port, _STEP_SECONDS)
    kind = MailBoxStartTls if mailbox.security == "starttls" else MailBox
    # Without a context of ours, imaplib accepts any certificate.
    return kind(mailbox.host, mailbox.port, _STEP_SECONDS, ssl_context=ssl.create_default_context())


def _log_in(box: BaseMailBox, mailbox: Mailbox) -> None:
    from imap_tools.errors import MailboxLoginError

    log_in = box.login if (mailbox.user + mailbox.password).isascii() else box.login_utf8
    try:
        log_in(mailbox.user, mailbox.password, initial_folder=None)
    except box.client.abort:
        raise
    except (MailboxLoginError, box.client.error):
        raise MailError(
            f"The mail server {mailbox.host} refused the login of {mailbox.user}.",
            "Check the user and password. Many providers need IMAP switched on, and an app password.",
        ) from None


def _arrivals(box: BaseMailBox, since: float) -> list[tuple[float, int]]:
    """When each recent mail arrived, and its uid. The Date header is not used: the sender writes that."""
    from imap_tools import AND

    # SINCE compares whole days in the server's own time zone.
    day = datetime.fromtimestamp(max(0.0, since - _DAY), UTC).date()
    uids = sorted(box.uids(AND(date_gte=day), charset=None), key=int)[-_MOST_DATED:]
    arrivals = []
    for row in _fetch(box, ",".join(uids), "INTERNALDATE") if uids else []:
        line = row.decode(errors="replace") if isinstance(row, bytes) else ""
        uid = re.search(r"UID (\d+)", line)
        date = re.search(r'INTERNALDATE " ?([^"]+)"', line)
        if uid and date and (arrived := _timestamp(date[1])) >= since:
            arrivals.append((arrived, int(uid[1])))
    return sorted(arrivals, reverse=True)[:_MOST_MESSAGES]


def _timestamp(internal_date: str) -> float:
    from email.utils import parsedate_to_datetime  # unlike strptime, reads English months in any locale

    moment = parsedate_to_datetime(internal_date.replace("-", " ", 2))
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _download(box: BaseMailBox, uid: int) -> bytes:
    # Empty if the mail has just been deleted.
    rows = _fetch(box, str(uid), f"BODY.PEEK[]<0.{_MOST_BYTES}>")
    return next((bytes(row[1][:_MOST_BYTES]) for row in rows if isinstance(row, tuple)), b"")


def _fetch(box: BaseMailBox, uids: str, item: str) -> list[object]:
    # The library's own fetch has no way to ask for INTERNALDATE or for part of a mail.
    status, rows = box.client.uid("FETCH", uids, f"(UID {item})")
    if status != "OK":
        raise box.client.error(status)
    return list(rows)


def _sender_and_text(raw: bytes) -> tuple[str, str] | None:
    from imap_tools import MailMessage

    try:
        mail = MailMessage.from_bytes(raw)
        body = mail.text.replace("\r\n", "\n").strip() or visible_text(mail.html)
        # A button's address is in no text that a reader sees.
        links = [] if mail.text.strip() else _sign_in_buttons(mail.html)
        text = "\n".join([" ".join(mail.subject.split()), *links, body]).strip()
        return (mail.from_, text[:_MOST_TEXT]) if text else None
    except Exception:  # anyone can send mail, and one that breaks the parser must not hide the rest
        return None


def _sign_in_buttons(html: str) -> list[str]:
    anchors = () if (root := _parsed(html)) is None else root.iter("a")
    labelled = ((" ".join("".join(map(str, each.itertext())).split()), each.get("href") or "") for each in anchors)
    return [f"{label} {link}" for label, address in labelled for link in find_links(address, label)]


def _parsed(html: str) -> etree._Element | None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    return etree.fromstring(html.encode(errors="replace"), parser) if html.strip() else None


def visible_text(html: str) -> str:
    root = _parsed(html)
    pieces: list[str] = []
    # A stack, because mail can nest deeper than Python recurses.
    todo: list[etree._Element | str] = [] if root is None else [root]
    while todo:
        node = todo.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        todo.append(_collapsed(node.tail))
        if not (node.tag in _UNSEEN or "hidden" in node.attrib or _HIDING_STYLE.search(node.get("style") or "")):
            edge = _BREAKS.get(node.tag, "")
            todo += [edge, *reversed(node), _collapsed(node.text), edge]
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(pieces).split("\n"))))


def _collapsed(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")
