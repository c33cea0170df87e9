"""`/phone` and `/routines`. A model can neither send these nor read what they say."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable

from . import approvals, daily, program
from .approvals import Request
from .chat import Chat, chat_of
from .program import PluginError

PHONE_HINT = "[approve ID [always] | deny ID | link]"
ROUTINES_HINT = "[show NAME | allow NAME|APP | revoke NAME|APP | apps | daily NAME TIME]"

_PHONE_HELP = """\
/phone                    what waits for you
/phone approve ID         say yes, once
/phone approve ID always  and from now on, for a routine's unchanged step
/phone deny ID            say no
/phone link               a link that signs you in to the panel"""
_ROUTINES_HELP = """\
/routines                  list them
/routines show NAME        what one does, and its code
/routines allow NAME       approve its latest version
/routines revoke NAME      take that back
/routines apps             the phone's apps, and which are allowed
/routines allow PACKAGE    let agents use an app
/routines revoke PACKAGE   take that back
/routines daily NAME TIME [DAYS] [KEY=VALUE]   run it with no model
/routines daily NAME off   stop that
/routines daily            list the schedules"""
_PASSPHRASE_IS_SET = (
    "You have set a passphrase, which does not belong in a chat. Use the panel, the dashboard's Phone page, or "
    "`phonewright` at your own terminal."
)


class Commands:
    """Handles the slash commands, and approves a request only in a chat that has been shown it."""

    def __init__(self) -> None:
        #: Each request that has been shown here, with where. Until then the owner has only the model's word for it.
        self._shown: set[tuple[str, str]] = set()

    def phone(self, words: str = "") -> str | Awaitable[str]:
        return _handled("phone", self._phone, words)

    def routines(self, words: str = "") -> str | Awaitable[str]:
        return _handled("routines", self._routines, words)

    def _phone(self, chat: Chat, words: list[str]) -> str:
        match [word.lower() for word in words]:
            case [] | ["list" | "pending" | "requests"]:
                return "\n\n".join(self._show(chat, each) for each in approvals.requests()) or "Nothing is waiting."
            case ["approve", request_id, *more] if more in ([], ["always"], ["--always"]):
                return self._approve(chat, approvals.request(request_id), always=bool(more))
            case ["deny", request_id]:
                return chat.verbatim(program.value("deny", "--", request_id)["message"])
            case ["link" | "panel"]:
                return _link(chat)
        return chat.verbatim(_PHONE_HELP)

    def _routines(self, chat: Chat, words: list[str]) -> str:
        match [word.lower() for word in words]:
            case [] | ["list"]:
                listed = program.text("routine", "list")
                return chat.verbatim(listed) if "\n" in listed else "There are no routines yet. Ask me to record one."
            case ["show", name]:
                return chat.verbatim(program.text("routine", "show", "--", name))
            case ["apps"]:
                return chat.verbatim(program.text("apps"))
            # A package has a dot in it, and a routine's name cannot.
            case ["allow" | "revoke" as verb, package] if "." in package:
                return chat.verbatim(program.value("apps", verb, "--", package)["message"])
            case ["allow" | "approve", name]:
                waiting = approvals.requests(f"--routine={name}")
                return self._approve(chat, waiting[0], always=False) if waiting else f"{name} is approved already."
            case ["revoke", name]:
                return chat.verbatim(program.value("routine", "revoke", "--", name)["message"])
            case ["daily"]:
                listed = program.text("schedule", "list")
                return chat.verbatim(listed) if "\n" in listed else "There are none. Send `/routines daily NAME 08:00`."
            case ["daily", name, "off"]:
                return daily.stop(name)
            case ["daily", name, *_]:
                return daily.start(name, words[2:], chat.address)
        return chat.verbatim(_ROUTINES_HELP)

    def _show(self, chat: Chat, request: Request) -> str:
        self._shown.add((chat.address, request.id))
        always = f", `/phone approve {request.id} always`" if request.takes_always else ""
        how = f"Answer with `/phone approve {request.id}`{always} or `/phone deny {request.id}`."
        return f"{chat.verbatim(request.in_full())}\n{_PASSPHRASE_IS_SET if request.needs_passphrase else how}"

    def _approve(self, chat: Chat, request: Request, *, always: bool) -> str:
        if request.state in ("open", "denied") and (chat.address, request.id) not in self._shown:
            return f"Nothing is approved yet. First read what it asks:\n{self._show(chat, request)}"
        request.answer(yes=True, always=always)
        then = "" if request.kind == "routine" else "\nIf I was waiting for this, tell me to go on."
        return chat.verbatim(f"Approved: {request.heading}") + then


def _link(chat: Chat) -> str:
    if not chat.is_private:
        return "Whoever opens that link is signed in as you, so ask for it in a private chat."
    said = program.value("panel-link")
    if not said["is_served"]:
        return "The panel is not being served. Run `phonewright serve`, or open the Phone page of `hermes dashboard`."
    return f"{said['url']}\nIt signs one browser in, within {said['minutes']} minutes."


def _handled(command: str, handler: Callable[[Chat, list[str]], str], words: str) -> str | Awaitable[str]:
    def handle() -> str:
        if not (chat := chat_of(command, words)).is_person:
            return "Only the phone's owner may use this, and Hermes did not show that a person sent it."
        try:
            return handler(chat, _split(words))
        except PluginError as error:
            return _PASSPHRASE_IS_SET if error.code == "passphrase" else chat.verbatim(str(error))

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return handle()
    # The gateway serves every chat from this thread.
    return asyncio.to_thread(handle)


def _split(words: str) -> list[str]:
    # Phones curl the quotes that are typed, and a copied command may bring its backticks.
    lexer = shlex.shlex(words.replace("“", '"').replace("”", '"').strip("` \t\r\n\ufeff"), posix=True)
    lexer.whitespace_split = True
    lexer.quotes = '"'
    lexer.escape = ""
    lexer.commenters = ""
    lexer.whitespace += "\u00a0\u202f\u3000"
    try:
        return list(lexer)
    except ValueError:
        raise PluginError("A quotation mark is not closed, so nothing was done.") from None
