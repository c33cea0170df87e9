"""Plants secrets, uses every feature around them, and looks for them wherever they could have gone."""

import base64
import json
import logging
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote

import pytest
from PIL import Image
from support.first_uses import allow_codes, allow_secret
from support.stored import contents

BANK = "com.example.bank"
# Each part is looked for, so that no quoting or escaping of what lies between them can hide a leak.
PARTS = ("Zq7walrus", "Kx4heron")
SECRET = f"{PARTS[0]} '&%s\"{PARTS[1]}"
TOTP_KEY = "MFRGGZDFMZTWQ2LKNNWG23TPOBYXE43U"
CODE = "90417265"


def leaks(blob):
    whole = (SECRET, TOTP_KEY, CODE)
    forms = [*PARTS, *whole, *(base64.b64encode(value.encode()).decode()[:10] for value in whole)]
    return [form for form in forms if form.lower().encode() in blob.lower()]


@pytest.fixture
def notices():
    received = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}", received
        server.shutdown()


@pytest.fixture
def spawned(monkeypatch):
    """The arguments and environment of each program that is started from Python."""
    seen, start = [], subprocess.Popen.__init__

    def watched(process, *arguments, **options):
        seen.append(repr((arguments, options, dict(os.environ))))
        start(process, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", watched)
    return seen


def test_a_planted_secret_reaches_the_phone_and_nowhere_else(sim, cli, tmp_path, caplog, notices, spawned):
    allow_codes()
    allow_secret("word", BANK, "com.android.messaging")
    allow_secret("second", BANK)
    caplog.set_level(logging.DEBUG)
    said = []

    def run(*line, stdin="", ends=0):
        answer = cli(*line, stdin=stdin)
        said.append((line, answer.out + answer.err))
        assert answer.code == ends, answer
        return answer

    def bank():
        return sim.state()["apps"][BANK]

    run("notify", "add", stdin=notices[0])
    run("secret", "set", "word", stdin=SECRET)
    run("secret", "set", "second", "--totp", stdin=TOTP_KEY)

    run("routine", "record", "login")
    run("open", BANK)
    run("type", "40211873", "--label", "Customer number")
    run("type", "--secret", "word", "--label", "PIN", "--idempotency-key", "once", "--json")
    run("type", "--secret", "word", "--label", "PIN", "--idempotency-key", "once", "--json")
    run("tap", "Log in")
    run("type", "--otp")
    assert 'type_secret("word"' in run("routine", "stop").out
    run("routine", "approve", "login", "--yes")
    sim.reset()
    run("routine", "run", "login", "--json")
    assert (bank()["pin"], bank()["signed_in"]) == (SECRET, True)
    run("routine", "export", "login", tmp_path / "exported")

    # Fields that echo, a request that quotes them, and a receipt that repeats one.
    sim.sms("Tidepay", f"Your Tidepay verification code is {CODE}")
    steps = [
        {"action": "tap", "text": "New transfer"},
        {"action": "type_secret", "name": "word", "label": "Recipient"},
        {"action": "type_text", "text": "25", "selector": {"label": "Amount"}},
        {"action": "type_secret", "name": "second", "label": "Note"},
        {"action": "read_text", "label": "Recipient"},
        {"action": "tap", "text": "Send"},
    ]
    request = run("batch", "-", "--json", stdin=json.dumps(steps), ends=3).json["approval_id"]
    run("tap", "--role", "field", "--json", ends=1)
    assert "[secret word]" in run("approvals", request).out
    run("approve", request, "--json")
    assert "on its way to [secret word]" in run("tap", "Send").out
    assert bank()["transfers"] == [{"to": SECRET, "amount": "25.00"}]
    run("observe", "--screenshot", "--json")
    run("screenshot", tmp_path / "receipt.png")
    run(
        "routine",
        "save",
        "reader",
        "-",
        stdin='seen = read_text(id="summary")\nprint(seen)\ntap(seen + "?", exact=True)',
    )
    run("routine", "approve", "reader", "--yes")
    run("routine", "run", "reader", ends=1)

    # A caller that has somehow learnt the value says it back.
    run("tap", "--text", SECRET, "--json", ends=1)
    run("wait-for", SECRET, "--timeout", "0", ends=1)
    run("type", "--secret", SECRET, ends=1)
    run("open", SECRET, "--json", ends=1)
    run("request-human", f"Enter {SECRET}", ends=3)
    run("routine", "save", "leaky", "-", stdin=f"type_text({SECRET!r})", ends=1)
    run("open", f"https://example.com/?p={quote(SECRET)}")

    # Other apps show the value and the code, and so does a command's output.
    sim.sms("Dana", f"Is it {SECRET}?")
    run("open", "Messages")
    run("tap", "Dana")
    query = "content query --uri content://sms/inbox --projection body"
    run("approve", run("shell", query, "--json", ends=3).json["approval_id"])
    assert {"[secret word]", "[one-time code]"} <= set(re.findall(r"\[.*?\]", run("shell", query).out))

    # Typing goes wrong.
    for fault, ends in (("doubled_text",), 5), (("cut_after", "input text"), 5), (("inject_denied",), 1):
        sim.fault(*fault, times=1)
        run("type", "--secret", "word", "--label", "Text message", "--json", ends=ends)

    for line in ("trace --screens", "trace --json", "approvals --json", "secret list", "routine list", "apps", "media"):
        run(*line.split())
    for line in ("routine show login --json", "routine show reader", "doctor", "policy", "notify list", "identity"):
        run(*line.split())

    assert leaks(json.dumps(sim.commands()).encode()), "the search must be able to find it"
    assert any(b"[secret word]" in notice for notice in notices[1])
    files = list(contents(tmp_path))
    assert any(b"[secret word]" in blob for name, blob in files if name == "screens")
    places = [
        *((line, text.encode()) for line, text in said),
        *files,
        *(("a notice", notice) for notice in notices[1]),
        *(("a process", process.encode()) for process in spawned),
        ("the log", caplog.text.encode()),
    ]
    assert [(place, found) for place, blob in places if (found := leaks(blob))] == []


def test_screenshots_are_the_same_whatever_the_secret(phone, sim, owned):
    """Pixels cannot be searched for a value, but they can be shown not to depend on it."""

    def pictures(value, *, is_secret=True):
        sim.reset()
        owned.vault.set("word", value if is_secret else "unrelated")
        phone.open_app(BANK)
        assert phone.type_text(value, label="Customer number").status == "done"
        taken = [phone.screenshot().screenshot]
        sim.sms("Dana", f"Is it {value}?")
        phone.open_app("Messages")
        taken.append(phone.observe(screenshot=True).screenshot)
        # Below the clock.
        return [Image.open(path).crop((0, 120, 1080, 2400)).convert("RGB").tobytes() for path in taken]

    def alike(**options):
        return [a == b for a, b in zip(*(pictures(value * 2, **options) for value in PARTS), strict=True)]

    assert alike() == [True, True]
    assert alike(is_secret=False) == [False, False]


def test_runs_repairs_and_reports_keep_no_secret_or_code(sim, cli, tmp_path):
    """A routine learns and heals with both on the screen, and is even handed the secret as a parameter."""
    allow_secret("word", "com.example.shop")
    code = """PARAMS = {"known": ""}
open_app("Shop", fresh=True)
tap("Rewards")
type_secret("word", label="Promo code")
checkpoint("not shown", text=PARAMS["known"], gone=True)
seen = read_text(label="Promo code")
tap(id="claim")
checkpoint("got it", text="Reward claimed")
print(PARAMS)
[seen, PARAMS]
"""
    said = [cli("secret", "set", "word", stdin=SECRET), cli("routine", "save", "task", "-", stdin=code)]
    said += [cli("routine", "approve", "task", "--yes")]
    sim.sms("Tidepay", f"Your Tidepay verification code is {CODE}")
    said += [cli("open", "Messages"), cli("tap", "Tidepay")]
    given = ["-p", f"known={SECRET}"]
    for day, (version, status) in enumerate([(1, "done"), (2, "done"), (2, "failed")]):
        sim.configure(shop_version=version)
        said += [ran := cli("routine", "run", "task", *given, "--junit", tmp_path / f"{day}.xml", "--json")]
        assert (ran.json["status"], "repair" in ran.json["run"]) == (status, day == 1), ran.out
        if day == 0:
            sim.next_day()
            said += [cli("routine", "export", "task", tmp_path / "learnt", "--whole")]
    said += [cli("routine", "export", "task", tmp_path / "repaired", "--version", "2", "--whole")]
    said += [cli("routine", verb, "task") for verb in ("diff", "show", "runs", "report", "resume")]

    assert all("[secret word]" in (tmp_path / name / "memory.json").read_text() for name in ("learnt", "repaired"))
    places = [*contents(tmp_path), *(("an answer", (each.out + each.err).encode()) for each in said)]
    assert [(place, found) for place, blob in places if (found := leaks(blob))] == []
