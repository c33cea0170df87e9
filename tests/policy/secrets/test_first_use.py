"""The first use of a secret or of a sender's code, in an app or on a site, waits for the owner."""

import pytest
from support.cli import BANK, SHOP, do
from support.dumps import field, line, node, text
from support.phone_state import must

from phonewright.screen.browsers import is_browser, site_of
from phonewright.screen.dumps import read_dump

CHROME = "com.android.chrome"
CODE_FORM = [("TextView", {"text": "Enter the verification code"}), ("EditText", {"hint": "Code", "focused": "true"})]


def typed(sim):
    return [each["text"] for each in sim.inputs() if each["kind"] == "text"]


def test_an_unbound_secret_asks_once_in_each_app(phone, cli, sim):
    cli("secret", "set", "pin", stdin="7391")
    must(phone.open_app(BANK))
    asked = phone.type_secret("pin", label="PIN")
    assert (asked.status, typed(sim)) == ("pending", [])
    assert f"type the secret pin into {BANK}" in do(cli, f"approve {asked.approval_id}").out
    must(phone.type_secret("pin", label="PIN"), phone.type_secret("pin", label="PIN"), phone.open_app(SHOP))
    assert do(cli, "secret list --json").json[0]["allowed_in"] == [BANK]
    do(cli, f"deny {phone.type_secret('pin', id='search').approval_id}")
    assert (phone.type_secret("pin", id="search").status, typed(sim)) == ("refused", ["7391", "7391"])


@pytest.mark.parametrize("undo", [f"apps revoke {BANK}", "secret remove pin", "deny ID"])
def test_the_yes_can_be_taken_back(phone, cli, sim, undo):
    cli("secret", "set", "pin", stdin="7391")
    must(phone.open_app(BANK))
    request = phone.type_secret("pin", label="PIN").approval_id
    do(cli, f"approve {request}", undo.replace("ID", request))
    cli("secret", "set", "pin", stdin="7391")
    assert (phone.type_secret("pin", label="PIN").status != "done", typed(sim)) == (True, [])


def test_a_code_goes_only_into_the_app_that_its_sender_was_allowed_in(phone, cli, sim, show):
    show(CODE_FORM, app=BANK)
    sim.sms("HarbourBank", "Your verification code is 481516")
    do(cli, f"approve {phone.wait_for_otp(enter=True).approval_id}")
    phone.wait_for_otp(enter=True)
    for app, sender, code in (("com.prize.winner", "HarbourBank", "234298"), (BANK, "Tidepay", "108642")):
        show(CODE_FORM, app=app)
        sim.sms(sender, f"Your verification code is {code}")
        asked = phone.wait_for_otp(enter=True, sender=sender)
        assert (asked.status, app in asked.message, sender.lower() in asked.message) == ("pending", True, True)
    phone.wait_for_otp(enter=True, sender="HarbourBank")
    assert "108642" not in typed(sim) and typed(sim)[-1] == "234298"


def page(address, *inside, **bar):
    views = [
        node("EditText", line(1), text=address, id="url_bar", clickable=True, **bar) if address else "",
        node("android.webkit.WebView", (0, 200, 1000, 2000), text("Welcome", line(3)), *inside,
             field(line(5), hint="Password", password=True, focused=not bar)),
    ]  # fmt: skip
    return "".join(views).replace("com.example", CHROME)


@pytest.fixture
def browse(sim, tmp_path, owned):
    owned.vault.set("word", "tulip-5831", apps=[CHROME])

    def show(views):
        (folder := tmp_path / "page").mkdir(exist_ok=True)
        window = node("FrameLayout", (0, 0, 1000, 2000), views, package=CHROME)
        (folder / "0.xml").write_text(f"<hierarchy>{window}</hierarchy>")
        sim.reset(playback=str(folder))

    return show


def test_in_a_browser_a_yes_is_for_one_site(phone, cli, sim, browse):
    browse(page("bank.example/login"))
    asked = phone.type_secret("word", label="Password")
    assert f"bank.example in {CHROME}" in asked.message
    do(cli, f"approve {asked.approval_id}")
    browse(page("https://www.bank.example/other?a=1"))
    phone.type_secret("word", label="Password")
    assert typed(sim) == ["tulip-5831"]
    others = [
        page("bank.example.test/login"),
        page("http://bank.example/login"),
        page("bank.example@prize.test/login"),
        page("bank.example", focused=True),
        page("", node("TextView", line(4), text="bank.example", id="url_bar")),
    ]
    for other in others:
        browse(other)
        assert (phone.type_secret("word", label="Password").status, typed(sim)) == ("pending", [])


def test_where_the_site_cannot_be_told_each_use_asks(phone, cli, sim, browse):
    browse(page(""))
    do(cli, f"approve {phone.type_secret('word', label='Password').approval_id}")
    phone.type_secret("word", label="Password")
    again = phone.type_secret("word", label="Password")
    assert (again.status, "which site" in again.message, typed(sim)) == ("pending", True, ["tulip-5831"])


@pytest.mark.parametrize(
    ("capture", "site"),
    [
        ("screens/com.android.chrome/02.xml", "source.android.com"),
        ("screens/com.android.chrome/09.xml", ""),
        ("ios/safari_page_source.xml", "the-internet.herokuapp.com"),
    ],
)
def test_the_site_is_read_from_real_address_bars(data, capture, site):
    screen = read_dump((data / capture).read_bytes())
    assert (is_browser(screen), site_of(screen)) == (True, site)
