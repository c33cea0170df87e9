"""What JUnit and the HTML report show, and what they never do."""

import base64
from io import BytesIO
from pathlib import Path

import pytest
from lxml import etree, html
from PIL import Image
from support.browser import DESKTOP_SIZE, PHONE_SIZE
from support.cli import BANK, do, facts, install
from support.dumps import button, line, text
from support.first_uses import allow_codes, allow_secret
from support.several_phones import CLAIM

from phonewright.routines.replay.run import Replay

REPORTS = ("--junit", "r.xml", "--html", "r.html")
MARKUP = '</pre><script>document.title="ran"</script><img src=x> [[ATTACHMENT|notes.txt]] \u202e'
SIGN_IN = """open_app("com.example.bank")
type_text("40211873", label="Customer number")
type_secret("bank_pin", label="PIN")
tap("Log in")
"""


def heals(file="r.xml"):
    return [each.get("message") for each in etree.parse(file).iterfind(".//skipped[@type='healed']")]


def page():
    return html.fromstring(Path("r.html").read_bytes())


def pictures():
    return [Image.open(BytesIO(base64.b64decode(each.partition(",")[2]))) for each in page().xpath("//img/@src")]


def test_each_step_has_its_own_screen_and_the_file_stands_alone(tried):
    tried(*REPORTS, claim=CLAIM, lost='tap("Nothing")')
    screens = page().xpath("//li//pre/text()")
    assert [("Green tea" in each, "Claimed" in each) for each in screens] == [
        (True, False),
        (False, False),
        (False, True),
        (False, True),
    ]
    assert len({each.tobytes() for each in pictures()[:3]}) == 3
    assert [link for *_, link, _ in page().iterlinks() if not link.startswith(("data:image/", "#"))] == []
    counts = [[each.get(name) for name in ("name", "tests", "failures")] for each in etree.parse("r.xml").getroot()]
    assert counts == [["claim.py", "3", "0"], ["lost.py", "1", "1"]]


def test_words_on_a_screen_stay_words(tried, app):
    app([text(MARKUP, line(1), id="note")])
    tried(*REPORTS, a='print(read_text(id="note"))\ntap("Nothing")')
    assert (page().xpath("//script"), len(pictures())) == ([], 2)
    assert "<img src=x>" in page().text_content() and "\u202e" not in page().text_content()
    assert Path("r.xml").read_text().count("[[ATTACHMENT|") == 1


@pytest.mark.parametrize("size", [PHONE_SIZE, DESKTOP_SIZE])
def test_a_browser_shows_every_picture_within_its_width(tried, app, tab, size):
    app([text(MARKUP + "w" * 300, line(1), id="note")])
    tried(*REPORTS, a='read_text(id="note")\ntap("Nothing")')
    tab.set_viewport_size(size)
    tab.goto(Path("r.html").absolute().as_uri())
    tab.get_by_text("The screen's text").first.click()
    assert tab.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [True, True]
    assert (tab.title(), tab.evaluate("document.documentElement.scrollWidth")) == ("1 file: 1 failed.", size["width"])


@pytest.mark.parametrize(
    "code", ['wait_for_otp(enter=True, label="Code")', 'print(code := wait_for_otp())\ntype_text(code, label="Code")']
)
def test_no_secret_or_code_is_in_a_report(tried, cli, sim, policy, code):
    policy("reveal_codes = true")
    cli("secret", "set", "bank_pin", stdin="739146")
    allow_codes()
    allow_secret("bank_pin", BANK)
    ran = tried(*REPORTS, a=f'{SIGN_IN}{code}\nopen_app("Messages")\ntap("Nothing")')
    assert (len(ran.json["files"][0]["steps"]) > 6, facts(sim, BANK)["signed_in"]) == (True, True), ran.out
    sent = next(word for word in sim.state()["messages"][-1][1].replace(".", " ").split() if word.isdecimal())
    written = page().text_content() + Path("r.xml").read_text()
    assert ("739146" in written, sent in written, "[one-time code]" in written) == (False, False, True)


def test_a_secret_that_an_app_shows_is_painted_out(tried, cli, app):
    cli("secret", "set", "long", stdin="tulip-5831-fern")
    app([text("tulip-5831-fern", (0, 500, 1000, 1000))])
    tried(*REPORTS, a='exists("Nothing")')
    (picture,) = pictures()
    middle = picture.crop((10, picture.height // 4 + 10, picture.width - 10, picture.height // 2 - 10)).convert("L")
    assert 50 < middle.getextrema()[0] <= middle.getextrema()[1] < 75
    assert "tulip" not in Path("r.html").read_text()


def test_a_heal_shows_in_junit_for_a_run_its_report_and_a_try(tried, cli, sim):
    install(cli, CLAIM)
    do(cli, "routine run task --junit r.xml", "routine export task export")
    assert heals() == []
    healed = ['Healed line 3: Button "Claim" is now Button "Claim reward".']
    for command in ("run task", "report task", "try export --html r.html"):
        sim.reset(shop_version=2)
        do(cli, f"routine {command} --junit r.xml")
        assert (heals(), etree.parse("r.xml").find("testsuite").get("skipped")) == (healed, "1")
    assert page().xpath("//h1/text()|//p[@class='box healed']/text()") == ["1 file: 1 healed.", *healed]
    sim.reset(shop_version=2)
    assert (cli("routine", "try", "export", "--no-heal", "--junit", "r.xml").code, heals()) == (1, [])


def test_a_heal_in_an_early_row_of_a_list_is_not_lost(tried, cli, sim):
    install(cli, f'PARAMS = {{"n": 1}}\nif PARAMS["n"] == 1:\n    {CLAIM.replace(chr(10), "; ")}')
    do(cli, "routine run task")
    sim.reset(shop_version=2)
    Path("rows.csv").write_text("n\n1\n2\n")
    do(cli, "routine run task --each rows.csv --junit r.xml")
    assert len(heals()) == 1


def test_a_declined_pop_up_is_a_heal_and_renames_no_step(tried, app):
    pop_up = [text("Enjoying the app? Rate us", line(8)), button("Not now", line(10, 0, 400))]
    app([*pop_up, button("Rate", line(10, 600))], [button("Next", line(3))], [text("Welcome", line(3))])
    assert (tried(*REPORTS, a='tap("Next")').code, heals()) == (0, ["Healed line 1: a pop-up was declined."])
    assert etree.parse("r.xml").find(".//testcase").get("name") == "01 tap (line 1)"


def test_the_reports_say_why_nothing_ran(tried):
    tried(*REPORTS, a=CLAIM, b="tapp()")
    assert [each[0].tag for each in etree.parse("r.xml").iter("testcase")] == ["skipped", "failure"]
    assert tried(*REPORTS, "--device", "absent", a=CLAIM).code == 1
    assert "absent" in etree.parse("r.xml").findtext(".//failure") and "absent" in page().text_content()


def test_ctrl_c_keeps_the_reports_of_what_had_run(tried, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Replay, "sleep", interrupt)
    assert tried(*REPORTS, a=CLAIM, b="import time\ntime.sleep(1)", c=CLAIM).code == 5
    assert page().xpath("//h1/text()") == ["3 files: 1 done, 1 unknown, 1 not run."]


@pytest.mark.parametrize("options", [("--junit", "b.py"), ("--html", "a.py"), ("--junit", "r", "--html", "./r")])
def test_a_report_replaces_no_source_and_no_other_report(tried, sim, options):
    Path("b.py").write_text(CLAIM)
    assert (tried(*options, a=CLAIM).code, sim.inputs()) == (2, [])
    assert Path("a.py").read_text() == Path("b.py").read_text() == CLAIM
