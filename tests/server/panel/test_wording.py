"""The owner reads no command, selector, escape or JSON."""

import re
import string

import pytest

from phonewright import errors
from phonewright.advice import Advice
from phonewright.gate import Result
from phonewright.server.panel.wording import in_words, plain

FOR_A_TERMINAL = re.compile(r"`|--\w|phonewright \w|request_human|\w=\"|\\[\"n]")
BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
ERRORS = [each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, Exception)]


@pytest.mark.parametrize("advice", Advice)
def test_no_advice_needs_a_terminal(advice):
    remedy = advice(**{name: "x" for _, name, _, _ in string.Formatter().parse(advice.value) if name})
    said = in_words(errors.UsageError("It stopped.", remedy))
    assert not FOR_A_TERMINAL.search(said)
    assert said != "It stopped." or advice is Advice.RAISE_TIMEOUT


def test_no_error_shows_a_selector_an_escape_or_a_command():
    for kind in ERRORS:
        error = kind(r'10 elements match text="a \"b\"\n".', "Run `phonewright doctor`.")
        assert not FOR_A_TERMINAL.search(in_words(error)), kind


def test_an_engines_error_is_worded_from_its_code_and_data():
    error = errors.Ambiguous("Any words at all.", "Any remedy.", selector={"text": "tea"})
    stored = Result.from_stored(Result.of_error("routine", error).to_stored())
    assert in_words(stored) == "“tea” was there more than once, so it was not clear which was meant."


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (r'Reached "after \"Claim\"".', 'Reached “after "Claim"”.'),
        (r'Read "one\ntwo".', "Read “one two”."),
        ('text="Add", inside="Green tea" is there.', "“Add” in “Green tea” is there."),
        ('Tap "Cancel” and not “Pay"', "Tap “Cancel’ and not ‘Pay”"),
    ],
)
def test_quoted_text_reads_as_it_does_on_the_phone(given, shown):
    assert plain(given) == shown


def test_no_address_of_the_panel_gives_a_browser_json(server):
    with server.client(BROWSER) as browser:
        assert browser.get("/panel/sign-in").text.count("<form") == 1
        browser.get(server.link())
        for path, lands in {"requests": "", "sign-in": "", "phone/?device=sim": "phone?device=sim"}.items():
            answer = browser.get(f"/panel/{path}", follow_redirects=True)
            assert (answer.status_code, answer.url) == (200, f"{server.url}/panel/{lands}")
        for path in ("nowhere", "phone/take-over", "phone/state", "waiting", "static/none.css", "runs/none", "enter/"):
            answer = browser.get(f"/panel/{path}", follow_redirects=True)
            assert (answer.status_code, answer.text[:15]) == (404, "<!doctype html>"), path
            assert answer.headers["x-frame-options"] == "DENY"
        assert "too large" in browser.post("/panel/setup/policy", content=b"x" * 2**21).text
    assert server.owner.get("/panel/nowhere").json()["status"] == "failed"
