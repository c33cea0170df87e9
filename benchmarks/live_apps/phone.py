"""The phone: a `WebPhone` from the tools beside the captures, with frames, dialogs and a way into storage."""

import asyncio
import struct
import sys
from pathlib import Path

from live_apps.dialogs import Dialog
from live_apps.needs import TOOLS

sys.path.append(str(TOOLS))
from playback_phone import Phone, node, screen
from web_phone import HEIGHT, SCALE, TREE, WIDTH, WebPhone, serve_folder

_STILL_SECONDS = 0.25
_FRAMES = Path(__file__).with_name("frames.js").read_text()
_FLAGS = ("clickable", "checkable", "checked", "scrollable", "enabled", "selected", "focused", "password")
_ARROWS = {
    name: f"Arrow{way.title()}"
    for code, way in enumerate(("UP", "DOWN", "LEFT", "RIGHT"), 19)
    for name in (str(code), f"DPAD_{way}", f"KEYCODE_DPAD_{way}")
}
_SELECT_AT = """([x, y]) => {
  const scale = devicePixelRatio * visualViewport.scale;
  const select = document.elementFromPoint(x / scale, y / scale)?.closest("select:not([multiple], [size], :disabled)");
  window.openSelect = select;
  return select && [[...select.options].map((option) => option.text), select.selectedIndex]; }"""
_CHOOSE = """(index) => {
  if (openSelect.selectedIndex === index) return;
  openSelect.selectedIndex = index;
  for (const kind of ["input", "change"]) openSelect.dispatchEvent(new Event(kind, { bubbles: true })); }"""


class LivePhone(WebPhone):
    def __init__(self):
        self._origins, self._scripts = {}, set()
        self._dialog = self._question = None
        super().__init__({}, still_seconds=_STILL_SECONDS)

    async def start(self):
        """A service worker would only spend time on copying the whole site."""
        await super().start()
        await self.page.context.close()
        view = {"viewport": {"width": WIDTH, "height": HEIGHT}, "device_scale_factor": SCALE}
        context = await self.browser.new_context(**view, is_mobile=True, has_touch=True, service_workers="block")
        context.set_default_timeout(90_000)
        self.page = await context.new_page()
        self.devtools = await context.new_cdp_session(self.page)
        self._asked = asyncio.Event()
        self.page.on("dialog", self._on_dialog)

    def evaluate(self, script, argument=None):
        return self.call(self.page.evaluate(script, argument))

    def wait_until(self, script):
        self.call(self.page.wait_for_function(script, polling=100))

    def run_in_every_page(self, script):
        if script not in self._scripts:
            self._scripts.add(script)
            self.call(self.page.add_init_script(script))

    def put(self, package, release, path=""):
        """Install a release. Each has an origin, and so a storage, of its own."""
        if release not in self._origins:
            self._origins[release] = serve_folder(release.site)
        self.install(package, self._origins[release] + path)

    def in_storage(self, package, script, argument=None):
        """Close the app, run a script that can reach its storage, and end on the home screen."""
        self.dismiss()
        self.call(self.page.goto("/".join([*self.apps[package].split("/")[:3], "no.page"])))
        value = self.evaluate(script, argument)
        self.call(self.home())
        self.call(self.devtools.send("Page.resetNavigationHistory"))
        return value

    def bring_up(self, package):
        self.dismiss()
        self.call(self.launch(package, fresh=False))

    def dismiss(self):
        self.call(self._close_dialog(None))

    async def _on_dialog(self, question):
        if question.type == "beforeunload":
            await question.accept()
        else:
            self._dialog, self._question = Dialog.question(question.message), question
            self._asked.set()

    async def _close_dialog(self, answer):
        question, self._dialog, self._question = self._question, None, None
        self._asked.clear()
        if question:
            await (question.accept() if answer else question.dismiss())
        elif answer is not None:
            await self.page.evaluate(_CHOOSE, answer)

    async def _unless_asked(self, work):
        """A page that asks a question stands still until it has the answer, so its work is not waited for."""
        working, asked = asyncio.ensure_future(work), asyncio.ensure_future(self._asked.wait())
        await asyncio.wait([working, asked], return_when=asyncio.FIRST_COMPLETED)
        asked.cancel()
        return working.result() if working.done() else None

    async def dump(self):
        return screen(*map(self._xml, await self.page.evaluate(_FRAMES, TREE)), package=self.front)

    def _xml(self, found):
        more = {flag: str(found[flag]).lower() for flag in _FLAGS if flag in found}
        more |= {
            "resource_id": found.get("id", ""),
            "content_desc": found.get("desc", ""),
            "hint": found.get("hint", ""),
        }
        children = "".join(map(self._xml, found["children"]))
        return node(found["kind"], tuple(found["bounds"]), found["text"], children, self.front, **more)

    async def launch(self, package, fresh):
        if fresh or package != self.front:
            await self._close_dialog(None)
        await super().launch(package, fresh)

    async def home(self):
        await self._close_dialog(None)
        await super().home()

    async def back(self):
        await (self._close_dialog(None) if self._dialog else super().back())

    async def act(self, verb, args):
        if verb != "keyevent":
            return await super().act(verb, args)
        for key in args:
            await (self.page.keyboard.press(_ARROWS[key]) if key in _ARROWS else super().act(verb, [key]))
        return ""

    async def stroke(self, start, end, seconds):
        if self._dialog:
            answer = self._dialog.answer_at(start)
            if start == end and (answer is not None or not self._dialog.holds(start)):
                await self._close_dialog(answer)
        elif start == end and (select := await self.page.evaluate(_SELECT_AT, start)):
            self._dialog = Dialog.choice(*select)
        else:
            await super().stroke(start, end, seconds)

    async def answer(self, name, args, files):
        if self._dialog and name in ("uiautomator", "screencap"):
            return self._show_dialog(name, args, files)
        if self._dialog:
            return await super().answer(name, args, files)
        reply = await self._unless_asked(super().answer(name, args, files))
        if reply is None and name in ("uiautomator", "screencap"):
            return self._show_dialog(name, args, files)
        return reply or ""

    def _show_dialog(self, name, args, files):
        if name == "uiautomator":
            self.screens = [screen(self._dialog.xml(node, self.front), package=self.front)]
            return Phone.answer(self, name, args, files)
        if path := next((arg for arg in args if arg.startswith("/")), None):
            files.write_file(path, self._dialog.png(self.size))
            return ""
        if "-p" in args:
            return self._dialog.png(self.size)
        return struct.pack("<4I", *self.size, 1, 0) + self._dialog.picture(self.size).tobytes()
