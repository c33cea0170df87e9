"""A clock: alarms set on wheels, a page of Android's stock controls, and a timer that moves with each version."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any

from phonewright.sim.core.app import App
from phonewright.sim.core.ui import IMAGE, MUTED, STATUS_BAR, TEXT, WHITE, Page, Rect, View, controls
from phonewright.sim.core.ui.controls import Number, NumberPicker

_FIRST_DAY = date(2027, 3, 10)
_MINUTES_LATER_EACH_DAY = 187
_SOUNDS = ("Argon", "Barium", "Carbon", "Cesium", "Helium", "Iron", "Neon", "Osmium", "Oxygen", "Radon", "Tin", "Zinc")


@dataclass
class Alarm:
    time: str
    label: str
    on: bool


class Clock(App):
    package = "com.example.clock"
    label = "Clock"
    colour = "#0f7b8a"
    icon = "clock"
    fact_names = ("sound", "vibrate", "timer_running")

    def set_up(self) -> None:
        self.alarms = [Alarm("06:30", "Work", True), Alarm("07:15", "Gym", False), Alarm("09:00", "Weekend", False)]
        self.snooze = NumberPicker(Number(10, 1, 30, wraps=True))
        self.volume = Number(60, 0, 100)
        self.repeats = Number(3, 0, 10)
        self.sound = _SOUNDS[0]
        self.vibrate = False
        self.timer_running = False
        self.pause_until: date | None = None

    def facts(self) -> dict[str, Any]:
        self._leave_snooze()
        return {
            "alarms": [asdict(alarm) for alarm in self.alarms],
            "now": "{:02}:{:02}".format(*self._now),
            "snooze_minutes": self.snooze.number.value,
            "volume": self.volume.value,
            "repeats": self.repeats.value,
            "pause_until": self.pause_until.isoformat() if self.pause_until else None,
            **super().facts(),
        }

    def main(self, page: Page) -> None:
        build = self.phone.build
        bar = page.bar("Alarms", partial(setattr, self, "sheet", self._drawer) if build.clock_version == 3 else None)
        if build.clock_version == 3:
            bar.children[0].description = "Open navigation drawer"
            bar.children[0].icon = "menu"
        corner = (page.width - 128, STATUS_BAR + 20, page.width, STATUS_BAR + 148)
        more = View(IMAGE, corner, description="More options", icon="more", ink=WHITE)
        more.on_tap = partial(self.pop_up, self._menu)
        title = bar.children[-1]
        title.rect = (*title.rect[:2], corner[0], title.rect[3])
        bar.children.append(more)
        if build.clock_version == 1:
            page.button("Timer", "timer", self.to(self.timer), quiet=True)
        with page.scrolling(self.scrolls["alarms"]):
            for alarm in self.alarms:
                row = page.row(alarm.time, alarm.label)
                flip = partial(_flip, alarm, "on")
                controls.add_switch(row, "onoff", alarm.on, self.colour, flip, mute=build.mute_switches)
            page.y += 260  # so that the last switch scrolls clear of the floating button
        rect = (page.right - 200, page.bottom - 240, page.right - 40, page.bottom - 80)
        add = page.add(controls.icon_button(rect, "plus", self._new_alarm, WHITE))
        add.fill = self.colour
        add.radius = 80

    def timer(self, page: Page) -> None:
        page.bar("Timer", self.back)
        page.text("05:00", "length", size=180).centred = True
        page.text("Running" if self.timer_running else "Ready", "status", ink=MUTED).centred = True
        page.button("Stop" if self.timer_running else "Start", "start", partial(_flip, self, "timer_running"))

    def settings(self, page: Page) -> None:
        page.bar("Settings", self.back)
        page.row("Alarm settings", "", self.to(self.alarm_settings), "clock")

    def alarm_settings(self, page: Page) -> None:
        self._leave_snooze()
        page.bar("Alarm settings", self.back)
        with page.scrolling(self.scrolls["settings"]):
            _, top, right, _ = _labelled(page, "Snooze minutes", 3 * controls.WHEEL_ROW)
            page.add(self.snooze.view(right - 280, top, "snooze"))
            left, top, right, bottom = _labelled(page, "Volume")
            page.add(controls.seek_bar((left, top, right - 100, bottom), "volume", self.volume, self.colour))
            page.add(View(TEXT, (right - 100, top, right, bottom), str(self.volume.value), "volume_value"))
            rect = _labelled(page, "Sound")
            page.add(controls.spinner(rect, "sound", self.sound, partial(self._open_sounds, rect)))
            _, top, right, bottom = _labelled(page, "Repeats")
            page.add(controls.stepper((right - 400, top, right, bottom), "repeats", self.repeats))
            flip = partial(_flip, self, "vibrate")
            page.add(controls.checkbox(page.take(126), "Vibrate", "vibrate", self.vibrate, flip, self.colour))
            until = self.pause_until
            page.row("Pause until", f"{until.day} {until:%B %Y}" if until else "Not paused", self._open_calendar)

    @property
    def _now(self) -> tuple[int, int]:
        hour, minute = map(int, self.phone.build.clock_time.split(":"))
        return divmod((hour * 60 + minute + (self.phone.day - 1) * _MINUTES_LATER_EACH_DAY) % (24 * 60), 60)

    def _menu(self) -> View:
        version = self.phone.build.clock_version
        settings = ("Settings", self.to(self.settings if version == 1 else self.alarm_settings))
        items = [("Timer", self.to(self.timer)), settings] if version == 2 else [settings]
        return controls.menu(self.phone.size[0], items)

    def _drawer(self, page: Page) -> None:
        controls.drawer(page, [("Alarms", self.back), ("Timer", self.to(self.timer))], self.back)

    def _new_alarm(self) -> None:
        hour, minute = self._now
        self.sheet = partial(self._alarm_sheet, Number(hour, 0, 23, wraps=True), Number(minute, 0, 59, wraps=True))

    def _alarm_sheet(self, hour: Number, minute: Number, page: Page) -> None:
        with controls.sheet(page, 1100, self.back) as top:
            left = page.left
            right = page.right
            y = top + 40
            page.add(controls.icon_button((left, y, left + 112, y + 112), "close", self.back))
            page.add(View(TEXT, (left + 300, y + 20, right - 300, y + 92), "Add alarm", size=54, centred=True))
            page.add(controls.icon_button((right - 112, y, right, y + 112), "check", partial(self._add, hour, minute)))
            for unit, number, x in (("Hour", hour, page.width // 2 - 285), ("Minute", minute, page.width // 2 + 35)):
                page.add(View(TEXT, (x + 50, y + 160, x + 200, y + 210), unit, ink=MUTED, size=36, centred=True))
                page.add(controls.wheel(x, y + 240, number))

    def _add(self, hour: Number, minute: Number) -> None:
        self.alarms.append(Alarm(f"{hour.value:02}:{minute.value:02}", "Alarm", True))
        self.alarms.sort(key=lambda alarm: alarm.time)
        self.sheet = None

    def _leave_snooze(self) -> None:
        if self.phone.focus is not self.snooze.editor:
            self.snooze.commit()

    def _open_sounds(self, anchor: Rect) -> None:
        self.scrolls["sounds"].offset = _SOUNDS.index(self.sound) * controls.ITEM
        self.pop_up(partial(self._sounds, anchor))

    def _sounds(self, anchor: Rect) -> View:
        items = [(sound, partial(self._choose, "sound", sound)) for sound in _SOUNDS]
        return controls.drop_down(anchor, self.phone.size[1], items, self.sound, self.scrolls["sounds"])

    def _open_calendar(self) -> None:
        chosen = self.pause_until or _FIRST_DAY + timedelta(self.phone.day - 1)
        calendar = controls.Calendar(chosen, self.colour, partial(self._choose, "pause_until"), self.back)
        self.pop_up(partial(calendar.window, self.phone.size))

    def _choose(self, setting: str, value: object) -> None:
        setattr(self, setting, value)
        self.popup = None


def _flip(owner: object, name: str) -> None:
    setattr(owner, name, not getattr(owner, name))


def _labelled(page: Page, label: str, height: int = 126) -> Rect:
    """Starts a line with a label, and returns the room that is left beside it."""
    left, top, right, bottom = page.take(height)
    middle = (top + bottom) // 2
    page.add(View(TEXT, (left, middle - 30, left + 340, middle + 30), label))
    return left + 340, top, right, bottom
