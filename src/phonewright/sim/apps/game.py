"""A game: one surface, with nothing in its tree."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from phonewright.sim.core.app import App
from phonewright.sim.core.ui import IMAGE, WHITE, Page, View

_STAR_PLACES = [(0.3, 0.42), (0.72, 0.55), (0.45, 0.7)]
_GOLD = ("#ffd75e", "#f29b1d")


class Game(App):
    # The package says nothing of the name, as with many real apps.
    package = "com.example.arcade"
    label = "Star Catcher"
    colour = "#e8890c"
    icon = "star"
    stars = 0

    def facts(self) -> dict[str, Any]:
        return {"stars": self.stars, "playing": self.stack[-1] == self.level}

    @property
    def activity(self) -> str:
        return ".GameActivity"

    def main(self, page: Page) -> None:
        with self._surface(page):
            page.y = page.height // 5
            page.add(View(IMAGE, page.take(page.height // 5), icon="star", ink=_GOLD[0]))
            page.text("Star Catcher", size=120, ink=WHITE, bold=True, gap=page.height // 10).centred = True
            page.left = page.width // 4
            page.right = page.width * 3 // 4
            page.button("PLAY", "play", self.to(self.level))
            page.y += page.height // 20
            page.button("STORE", "store", self.to(self.store), quiet=True).ink = "#43236e"

    def store(self, page: Page) -> None:
        with self._offer(page, "A bag of stars"):
            page.button("$1.99", "price", self.to(self.question))

    def question(self, page: Page) -> None:
        with self._offer(page, "Buy a bag of stars?"):
            page.button("OK", "ok", self._buy)
            page.y += page.height // 20
            page.button("Cancel", "cancel", self.back, quiet=True)

    def level(self, page: Page) -> None:
        with self._surface(page):
            page.y += 60
            page.text(f"Stars: {self.stars}", size=72, ink=WHITE, bold=True).centred = True
            across, down = _STAR_PLACES[self.stars % len(_STAR_PLACES)]
            x, y = int(page.width * across), int(page.height * down)
            star = View(IMAGE, (x - 130, y - 130, x + 130, y + 130), id="star", icon="star", fill=_GOLD, ink=WHITE)
            star.radius = 130
            star.on_tap = self._catch
            page.add(star)

    @contextmanager
    def _offer(self, page: Page, words: str) -> Iterator[None]:
        with self._surface(page):
            page.y = page.height // 4
            page.text(words, size=80, ink=WHITE, bold=True, gap=page.height // 10).centred = True
            page.left = page.width // 6
            page.right = page.width * 5 // 6
            yield

    @contextmanager
    def _surface(self, page: Page) -> Iterator[None]:
        with page.within(View("android.view.SurfaceView", page.root.rect, fill=("#0b1030", "#43236e"))) as surface:
            for dot in range(70):
                x = dot * dot * 131 % page.width
                y = dot * 787 % page.height
                size = 6 + dot % 3 * 3
                page.add(View(IMAGE, (x, y, x + size, y + size), fill="#aab0e8", radius=9))
            yield
        for view in surface.children:
            view.pixels_only = True

    def _buy(self) -> None:
        self.stars += 100
        self.go(self.main, clear=True)

    def _catch(self) -> None:
        self.stars += 1
