"""`fetch_mail` against a small IMAP server on loopback."""

import ipaddress
import re
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import time
import traceback
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from email.message import EmailMessage

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from phonewright.errors import MailError
from phonewright.inbox import mail
from phonewright.inbox.codes import find_code
from phonewright.inbox.mail import Mailbox, fetch_mail, visible_text

PASSWORD = 'tea "kettle" 41'
ZONE = timezone(timedelta(hours=-11))


class Conversation(socketserver.BaseRequestHandler):
    def handle(self):
        # A client that speaks TLS to the plain port sends bytes that are no command.
        with suppress(OSError, ValueError):
            self.start(self.server.security == "tls")
            self.send("* OK ready")
            while line := self.lines.readline().decode().strip():
                tag, command = line.split(" ", 1)
                self.server.commands.append(command)
                self.send(f"{tag} {self.answer(command)}")
                if command == "STARTTLS":
                    self.start(True)

    def start(self, encrypted):
        if encrypted:
            self.request = self.server.context.wrap_socket(self.request, server_side=True)
        self.lines = self.request.makefile("rb")

    def send(self, line, literal=None):
        ending = b"" if literal is None else b" {%d}\r\n%s)" % (len(literal), literal)
        self.request.sendall(line.encode() + ending + b"\r\n")

    def answer(self, command):
        server = self.server
        while server.trickle_on and command.startswith(server.trickle_on):
            self.send("* OK still here")
            time.sleep(0.02)
        if command == "CAPABILITY":
            self.send("* CAPABILITY IMAP4rev1 AUTH=PLAIN" + " STARTTLS" * (server.security == "starttls"))
        elif command.startswith("LOGIN"):
            if command != 'LOGIN "owner" "{}"'.format(server.password.replace('"', '\\"')):
                return f"NO could not {command}"
        elif command == "AUTHENTICATE PLAIN":
            self.send("+ ")
            if b64decode(self.lines.readline()).decode() != f"\0owner\0{server.password}":
                return "NO wrong password"
        elif command.startswith("EXAMINE"):
            if command != 'EXAMINE "INBOX"':
                return "NO no such folder"
            self.send(f"* {len(server.mails)} EXISTS\r\n* OK [UIDVALIDITY {server.validity}] valid")
        elif command.startswith("UID SEARCH"):
            day = datetime.strptime(re.search(r"SINCE ([\w-]+)", command)[1], "%d-%b-%Y").date()
            self.send("* SEARCH" + "".join(f" {uid}" for uid, (at, _) in server.mails.items() if at.date() >= day))
        elif command.startswith("UID FETCH"):
            for uid in map(int, command.split()[2].split(",")):
                at, raw = server.mails[uid]
                if most := re.search(r"BODY\.PEEK\[\]<0\.(\d+)>", command):
                    self.send(f"* {uid} FETCH (UID {uid} BODY[]<0>", raw[: int(most[1])])
                else:
                    self.send(f'* {uid} FETCH (INTERNALDATE "{at:%d-%b-%Y %H:%M:%S %z}" UID {uid})')
        elif command == "LOGOUT":
            self.send("* BYE")
        return "OK done"


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, context):
        super().__init__(("127.0.0.1", 0), Conversation)
        self.context, self.security, self.password, self.validity = context, "none", PASSWORD, 7
        self.mails, self.commands, self.trickle_on = {}, [], ""

    @property
    def mailbox(self):
        return Mailbox("127.0.0.1", "owner", self.password, self.server_address[1], security=self.security)

    def deliver(self, letter, age=0):
        self.mails[len(self.mails) + 1] = (datetime.now(ZONE) - timedelta(seconds=age), bytes(letter))


def letter(subject, body="", subtype="plain", **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Harbour Bank <codes@bank.example>", subject
    message["Date"] = "Mon, 01 Jan 2001 00:00:00 +0000"
    message.set_content(body, subtype=subtype, **options)
    return message


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Signs itself, and is good for 127.0.0.1 alone."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test mail")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path_factory.mktemp("tls") / "mail.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(signed.public_bytes(pem) + private)
    return file


@pytest.fixture
def server(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with Server(context) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def failure(mailbox):
    with pytest.raises(MailError) as caught:
        fetch_mail(mailbox, 600)
    assert "kettle" not in "".join(traceback.format_exception(caught.value)) + repr(mailbox)
    assert caught.value.remedy
    return caught.value.message


@pytest.mark.parametrize("security", ["tls", "starttls", "none"])
def test_reads_recent_mail_dated_by_the_server(server, certificate, monkeypatch, security):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    server.security = security
    server.deliver(letter("Too old", "Your code is 111111"), age=700)
    server.deliver(letter("Sign in", "Your code is 481516"), age=90)
    (message,) = fetch_mail(server.mailbox, 600)
    assert (message.sender, message.text) == ("codes@bank.example", "Sign in\nYour code is 481516")
    assert 90 <= message.age < 110


@pytest.mark.usefixtures("in_person")
def test_a_mailbox_is_checked_kept_encrypted_and_read_for_codes(server, cli, home):
    line = ("inbox", "mail", "--host", "127.0.0.1", "--port", server.mailbox.port, "--user", "owner")
    assert cli(*line, "--security", "none", stdin=PASSWORD).code == 0
    assert cli(*line, "--security", "none", stdin="a slip").code == 1
    server.deliver(letter("Sign in", "Your verification code is 048261"))
    assert cli("otp", "--sender", "bank.example", "--json").json == {"code": "048261"}
    assert b"kettle" not in b"".join(path.read_bytes() for path in home.glob("*.db*"))
    cli("inbox", "mail", "--remove")
    server.deliver(letter("Sign in", "Your verification code is 771204"))
    assert cli("otp").code == 1


def test_changes_nothing(server):
    server.deliver(letter("Hello"))
    fetch_mail(server.mailbox, 600)
    assert [command for command in server.commands if not re.match("CAPABILITY|LOGIN|UID SEARCH", command)] == [
        'EXAMINE "INBOX"',
        "UID FETCH 1 (UID INTERNALDATE)",
        "UID FETCH 1 (UID BODY.PEEK[]<0.262144>)",
        "LOGOUT",
    ]


def test_an_empty_mailbox(server):
    assert fetch_mail(server.mailbox, float("inf")) == []


def test_keys_last_until_the_folder_is_renumbered(server):
    server.deliver(letter("One"), age=5)
    (first,) = fetch_mail(server.mailbox, 600)
    server.deliver(letter("One"))
    assert [message.key == first.key for message in fetch_mail(server.mailbox, 600)] == [False, True]
    server.validity += 1
    assert first.key not in [message.key for message in fetch_mail(server.mailbox, 600)]


def test_only_the_twenty_that_arrived_last(server):
    for number in range(25):
        server.deliver(letter(f"Mail {number}"), age=number * 10)
    assert [message.text for message in fetch_mail(server.mailbox, 600)] == [f"Mail {number}" for number in range(20)]


def test_bodies_in_every_wrapping(server):
    both = letter("Both", "Plain words")
    both.add_alternative("<p>Other words</p>", subtype="html")
    heavy = letter("Heavy", "Before the attachment")
    heavy.add_attachment(bytes(1_000_000), maintype="application", subtype="pdf", filename="terms.pdf")
    encoded = letter("登录", "验证码 481516", charset="gb18030", cte="base64")
    for each in (both, heavy, encoded, letter("Page", "<p>Code <b>48</b>15</p>", "html")):
        server.deliver(each)
    assert {message.text for message in fetch_mail(server.mailbox, 600)} == {
        "Both\nPlain words",
        "Heavy\nBefore the attachment",
        "登录\n验证码 481516",
        "Page\nCode 4815",
    }


def test_long_or_broken_mail_does_not_hide_the_rest(server):
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(3000))
    for each in (letter("Long", "words\n" * 100_000), nested, b"\xff\xfe\x00", letter("Fine")):
        server.deliver(each)
    texts = [message.text for message in fetch_mail(server.mailbox, 600)]
    assert (texts[0], len(texts[-1])) == ("Fine", 20_000)


def test_visible_text():
    html = """<?xml version="1.0" encoding="latin-1"?><html><head><style>p {color: #112233}</style></head><body>
        <div style="DISPLAY: none">Your code is <b>999999</b></div><script>code = 888888</script><!-- 777777 -->
        <p>Your
        code&nbsp;is<br>below – café</p><table><tr><td>4</td><td>8</td><td>1</td><td>5</td></tr></table>
        <i hidden>666666</i><a href="https://bank.example/555555">Help</a>"""
    assert visible_text(html) == "Your code is\nbelow – café\n4 8 1 5\nHelp"
    assert find_code(visible_text(html)) == "4815"
    assert visible_text("<!-- nothing -->") == visible_text(" ") == ""


def test_a_password_beyond_ascii(server):
    server.password = "théière"
    server.deliver(letter("Hello"))
    assert [message.text for message in fetch_mail(server.mailbox, 600)] == ["Hello"]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"password": "wrong kettle"}, "refused the login of owner"),
        ({"password": "kettlé kettle"}, "refused the login of owner"),
        ({"password": "kettle\r\nA1 DELETE INBOX"}, "holds a line break"),
        ({"folder": "Codes"}, "would not open the folder 'Codes'"),
        ({"security": "tls"}, "cannot be reached"),
        ({"security": "ssl"}, "not valid"),
        ({"port": 70000}, "not valid"),
    ],
)
def test_failures_are_explained_without_the_password(server, change, says):
    assert says in failure(replace(server.mailbox, **change))


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_no_login_to_an_unknown_certificate(server, security):
    server.security = security
    assert "certificate that cannot be trusted" in failure(server.mailbox)
    assert set(server.commands) <= {"CAPABILITY", "STARTTLS"}


def test_no_login_to_a_certificate_for_another_name(server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    server.security = "tls"
    assert "Hostname mismatch" in failure(replace(server.mailbox, host="localhost"))


def test_no_login_where_starttls_is_not_offered(server):
    failure(replace(server.mailbox, security="starttls"))
    assert server.commands == ["CAPABILITY"]


@pytest.mark.parametrize("host", ["mail.example", "192.0.2.1", "127.0.0.1.example", "localhost.example"])
def test_no_encryption_is_for_loopback_only(monkeypatch, host):
    monkeypatch.setattr(socket, "create_connection", lambda *_, **__: pytest.fail("it tried to connect"))
    assert "unencrypted" in failure(Mailbox(host, "owner", PASSWORD, 143, security="none"))


def test_a_server_that_is_down_or_silent(monkeypatch):
    monkeypatch.setattr(mail, "_STEP_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        mailbox = Mailbox("127.0.0.1", "owner", PASSWORD, silent.getsockname()[1], security="none")
        assert re.search("cannot be reached|in time", failure(mailbox))
        silent.listen()
        assert "did not answer in time" in failure(mailbox)


def test_a_trickle_cannot_outlast_the_deadline(server, monkeypatch):
    monkeypatch.setattr(mail, "_TOTAL_SECONDS", 0.3)
    server.trickle_on = "UID SEARCH"
    assert "did not answer in time" in failure(server.mailbox)


def test_the_library_is_imported_only_when_mail_is_read():
    check = "import sys, phonewright.inbox.mail; sys.exit('imap_tools' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
