"""Advice that depends on who reads it. It is data, which the tools and the panel each put in their own words."""

from collections.abc import Callable, Mapping
from enum import Enum


class Advice(Enum):
    """What to do next, as a terminal's user is told. Call a member with its values to get a `Remedy`."""

    ATTACH = (
        "Turn on USB debugging in the phone's Developer options and plug it in, or try the simulated one with "
        "--device sim."
    )
    PICK_PHONE = "Pick one with --device or ANDROID_SERIAL."
    SEVERAL_PHONES = "Several phones are attached. Pick one by its serial, with --device or ANDROID_SERIAL."
    LIST_PHONES = "Run `phonewright devices` to see which phones are attached."
    LIST_APPS = "`phonewright apps` lists them."
    UNLOCK = "Ask the owner to unlock it, with request_human."
    WAIT_FOR_HAND_BACK = "Wait until they hand it back."
    ADD_SECRET = "Ask the owner to store it."
    LIST_REQUESTS = "`phonewright approvals` lists the open ones."
    APPROVE_AND_REPEAT = "Ask the owner to answer request {request}, and then make the same call again."
    APPROVE_AND_GO_ON = "{cause} Ask the owner to answer request {request}, and then the work can go on."
    START_RECORDING = "Start with `phonewright routine record NAME`."
    END_RECORDING = "Keep it with `phonewright routine stop`, or drop it with `phonewright routine stop --discard`."
    RECORD_SOMETHING = "Do the task first, or drop the recording with `phonewright routine stop --discard`."
    FINISH_STEP = (
        "It goes on: finish that step, then stop again. Or have each run leave it to the owner, with `phonewright "
        "routine stop --incomplete`, or drop it with `phonewright routine stop --discard`."
    )
    LIST_ROUTINES = "`phonewright routine list` shows those that there are."
    ADD_IMAGE = "Add it with `phonewright routine save NAME FILE --image IMAGE=SCREENSHOT@LEFT,TOP,RIGHT,BOTTOM`."
    GIVE_PARAM = "Pass --param {name}=VALUE."
    RAISE_TIMEOUT = "Raise it with --timeout."
    RUN = "Start one with `phonewright routine run`."
    RESUME = "`phonewright routine resume {routine}` goes on from here."
    SKIP_OR_RETRY = "Look at the phone. Then resume with --skip if it did, or with --retry if it did not."
    RESUME_PLAINLY = "Resume without --skip."
    RESUME_OR_RESTART = (
        "Put the phone where it stopped and run `phonewright routine resume {routine}`, or start again with "
        "`phonewright routine run {routine} --restart`."
    )
    FIX = "If the app has changed, `phonewright routine fix {routine}` can mend it."
    RESTART_FIX = "If that is meant, start again with `phonewright routine fix {routine} --restart`."
    WRITE_TIME = "Write one time, as 08:00, 20:30 or 8:30pm. Days go in --days, and a time zone in --tz."
    NAME_ZONE = "Name one with --tz, such as Europe/Berlin, Asia/Shanghai or UTC."
    REMOVE_SCHEDULE = "To change it, first run `phonewright schedule remove {schedule}`."
    MAKE_EMULATOR = "`phonewright up` makes one."
    START_EMULATOR = "Run `phonewright up {name}` first."
    EMULATOR_NOT_READY = "It is not ready. {cause} Run `phonewright up {name}`."
    WAIT_FOR_BOOT = (
        "Run `phonewright up {name}` to wait longer. If it is stuck, run `phonewright down {name}` and then "
        "`phonewright up {name} --cold`."
    )
    STOP_EMULATOR = "To start it in another way, run `phonewright down {name}` first."
    RENAME_OR_DESTROY = "Give the new phone another name, or run `phonewright destroy {name}` first."

    def __call__(self, **values: object) -> "Remedy":
        return Remedy.of(self.value.format(**values), self, {name: str(value) for name, value in values.items()})


class Remedy(str):
    """A sentence for a terminal that still knows which advice it is, and with which values."""

    advice: Advice
    values: dict[str, str]

    @classmethod
    def of(cls, text: str, advice: Advice, values: dict[str, str]) -> "Remedy":
        remedy = cls(text)
        remedy.advice = advice
        remedy.values = values
        return remedy


def worded(text: str, wordings: Mapping[Advice, str]) -> str:
    """In a front end's own words, where it has them."""
    return wordings[text.advice].format(**text.values) if isinstance(text, Remedy) and text.advice in wordings else text


def edited(text: str, edit: Callable[[str], str]) -> str:
    """With an edit, such as masking, made to the text and to any values behind it."""
    if isinstance(text, Remedy):
        return text.advice(**{name: edit(value) for name, value in text.values.items()})
    return edit(text)


def restored(text: str, name: str, values: dict[str, str]) -> str:
    """Advice that another release stored, and that this one lacks, stays plain text."""
    return Remedy.of(text, Advice[name], values) if name in Advice.__members__ else text
