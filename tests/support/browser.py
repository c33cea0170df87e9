"""Chromium, for any folder's tests."""

import shutil
from contextlib import suppress

import pytest

from support import need

PHONE_SIZE, DESKTOP_SIZE = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
_STAYS_HERE = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, so `asyncio.run` fails until the module has ended."""
    from playwright.sync_api import sync_playwright

    need(program := shutil.which("chromium") or shutil.which("chromium-browser"), "chromium is not installed")
    with sync_playwright() as playwright:
        # With no GPU, Chromium would emulate one, which is slower than doing without.
        yield playwright.chromium.launch(executable_path=program, args=[*_STAYS_HERE, "--disable-gpu"])


@pytest.fixture(scope="module")
def window(browser):
    """A module's tests share it, since opening one costs more than most of them do."""
    return browser.new_context(viewport=PHONE_SIZE, has_touch=True, is_mobile=True, reduced_motion="reduce").new_page()


@pytest.fixture
def tab(window):
    """At phone size. A script's error, or anything that the content security policy stops, fails the test."""
    from playwright.sync_api import Error

    complaints = []
    listeners = {
        "pageerror": lambda error: complaints.append(error),
        "console": lambda said: "Content Security Policy" in said.text and complaints.append(said.text),
        "dialog": lambda dialog: dialog.accept(),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    window.set_viewport_size(PHONE_SIZE)
    window.context.clear_cookies()
    yield window
    while window.url != "about:blank" and not window.is_closed():
        # A page that is still leaving for another interrupts this.
        with suppress(Error):
            window.goto("about:blank")
        window.wait_for_timeout(50)
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert complaints == []
