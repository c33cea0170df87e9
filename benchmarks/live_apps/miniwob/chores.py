"""Everyday chores in MiniWoB++. Each is right if its one episode ends with the full reward."""

from datetime import datetime

from live_apps.chores import Chore
from live_apps.looking import after, icons
from live_apps.miniwob.app import Episode, Task

_LOGIN = r'Enter the username "(?P<username>\w+)" and the password "(?P<password>\w+)" .*'


def log_in(phone, values):
    phone.type_text(values["username"], id="username")
    phone.type_secret("password", id="password")
    phone.tap(id="subbtn")


def log_in_past_pop_up(phone, values):
    phone.tap(id="username")
    phone.tap("Cancel")
    log_in(phone, values)


def tick_boxes(phone, values):
    phone.tap(values["first"], role="checkbox")
    phone.tap(values["second"], role="checkbox")
    phone.tap("Submit", role="button")


def set_spinner(phone, values):
    phone.set_value(values["number"], id="spinner")
    phone.tap("Submit", role="button")


def choose_from_list(phone, values):
    phone.set_value(values["choice"], role="dropdown")
    phone.tap("Submit", role="button")


def set_date(phone, values):
    phone.set_value(values["date"], id="datepicker")
    phone.tap("Submit", role="button")


def iso_date(values):
    return {"date": f"{datetime.strptime(values['date'], '%m/%d/%Y'):%Y-%m-%d}"}


def tap_day(phone, values):
    phone.tap(id="datepicker")
    phone.tap(values["day"], role="button")
    phone.tap("Submit", role="button")


def star_email(phone, values):
    """A row has a star and, to the right of that, a bin."""
    phone.scroll_until(values["sender"], role="button")
    star, _bin = icons(after(phone, values["sender"]), 2)
    phone.tap(ref=star.ref)


def forward_email(phone, values):
    phone.tap(values["sender"], role="button")
    phone.tap("Forward", role="button")
    phone.type_text(values["recipient"], role="field", right_of="to:")
    phone.tap(id="send-forward")


def report_post(phone, values):
    """The last of a post's four icons opens its menu."""
    more = icons(after(phone, values["user"]), 4)[-1]
    phone.tap(at=(more.x, more.y))
    phone.scroll_until("Report", role="button")
    phone.tap("Report", role="button")


def _chore(name, teach, *task):
    def open_and_teach(phone, values):
        phone.open_app(Task.package, fresh=True)
        teach(phone, values)

    return Chore(f"wob-{name}", Task(*task), open_and_teach, lambda before, values: {"rewards": [1]})


CHORES = [
    _chore("log-in", log_in, "login-user", _LOGIN, Episode(3), Episode(15)),
    # The pop-up comes in the first episode only.
    _chore("pop-up", log_in_past_pop_up, "login-user-popup", _LOGIN, Episode(8), Episode(4)),
    _chore(
        "tick-boxes",
        tick_boxes,
        "click-checkboxes",
        r"Select (?P<first>\w+), (?P<second>\w+) and click Submit\.",
        Episode(6),
        Episode(14, ticked="#ch1"),
    ),
    _chore("set-spinner", set_spinner, "use-spinner", r"Select (?P<number>-?\d+) .*", Episode(2), Episode(4)),
    _chore(
        "choose-from-list", choose_from_list, "choose-list", r"Select (?P<choice>.+) from .*", Episode(8), Episode(6)
    ),
    _chore("set-date", set_date, "choose-date", r"Select (?P<date>\S+) .*", Episode(0), Episode(8), iso_date),
    _chore("tap-day", tap_day, "choose-date-easy", r"Select 12/0?(?P<day>\d+)/2016 .*", Episode(0), Episode(1)),
    _chore(
        "star-email",
        star_email,
        "email-inbox",
        r"Find the email by (?P<sender>\w+) and click the star .*",
        Episode(8),
        Episode(10),
    ),
    _chore(
        "forward-email",
        forward_email,
        "email-inbox-forward",
        r"Find the email by (?P<sender>\w+) and forward that email to (?P<recipient>\w+)\.",
        Episode(1),
        Episode(3),
    ),
    _chore(
        "report-post",
        report_post,
        "social-media",
        r'For the user (?P<user>@\w+), click on the "Report" button\.',
        Episode(8),
        Episode(61),
    ),
]
