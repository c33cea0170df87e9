"""The owner's yes to typing a secret or a sender's codes into an app, given before a test needs it."""

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.inbox.inbox import Code
from phonewright.store.state import AllowedUse


def allow_secret(name, *apps, home=None):
    _allow("secret", name, apps, home)


def allow_codes(*apps, sender="HarbourBank", home=None):
    _allow("code", Code("", sender, 0).source, apps or ["com.example.bank"], home)


def _allow(kind, name, apps, folder):
    settings = load_settings()
    with Home(settings.model_copy(update={"home": folder}) if folder else settings) as home:
        phones = ((False, False), (True, False), (True, True))
        for use in (AllowedUse(kind, name, app, "", *phone) for app in apps for phone in phones):
            home.store.allowed_uses.set(use.key, use)
