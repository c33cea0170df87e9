"""Advice in terms of what the panel has."""

from phonewright.advice import Advice, worded

_WORDINGS = {
    Advice.ATTACH: (
        "Turn on USB debugging in the phone's Developer options and plug it in, or try the simulated one with "
        "`phonewright serve --device sim`."
    ),
    Advice.PICK_PHONE: "Choose one.",
    Advice.LIST_APPS: "Setup lists them, under Apps.",
    Advice.UNLOCK: "Wake it and unlock it on the picture.",
    Advice.WAIT_FOR_HAND_BACK: "Hand it back first, on the Phone page.",
    Advice.ADD_SECRET: "Add one in Setup, under Secrets.",
    Advice.LIST_REQUESTS: "The open ones are under Requests.",
    Advice.GIVE_PARAM: "Fill in {name}.",
    Advice.WRITE_TIME: "Write one time, as 08:00, 20:30 or 8:30pm.",
    Advice.NAME_ZONE: "Name one such as Europe/Berlin, Asia/Shanghai or UTC.",
    Advice.REMOVE_SCHEDULE: "To change it, first remove it.",
}


def in_panel_terms(text: str) -> str:
    return worded(text, _WORDINGS)
