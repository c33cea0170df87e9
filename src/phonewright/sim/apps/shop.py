"""A shop with a daily reward and a long list.

Version 2 rewords, renames and moves what version 1 has. Version 3 puts the rewards behind a page of its own.
"""

import re
from functools import partial

from phonewright.sim.core.app import App
from phonewright.sim.core.ui import MUTED, WHITE, Page

_FLAVOURS = "Green Jasmine Mint Ginger Vanilla Smoked Honey Lemon Berry Spiced Maple Winter".split()
_GOODS = {"tea": "#3f9d63", "coffee": "#8a5a3b", "cocoa": "#b4553f", "biscuits": "#d9952b", "syrup": "#9c4f9e"}
PRODUCTS = {
    f"{flavour} {good}": (3 + (row * 7 + column * 3) % 9 + 0.5, colour)
    for row, flavour in enumerate(_FLAVOURS)
    for column, (good, colour) in enumerate(_GOODS.items())
}
_POINTS_PER_CLAIM = 50
_PERMISSIONS = "com.android.permissioncontroller"


class Shop(App):
    package = "com.example.shop"
    label = "Shop"
    colour = "#1f8a5b"
    icon = "bag"
    fact_names = ("claimed_days", "basket", "orders", "favourites", "query", "may_locate")

    def set_up(self) -> None:
        self.claimed_days: list[int] = []
        self.basket: list[str] = []
        self.orders: list[str] = []
        self.favourites: list[str] = []
        self.chosen = self.query = ""
        self.may_locate = self.asked_for_rating = False

    @property
    def redesigned(self) -> bool:
        return self.phone.build.shop_version == 2

    def takes_link(self, url: str) -> bool:
        return bool(re.match(r"shop:|https?://shop\.example\.com([/?#]|$)", url))

    def open_link(self, url: str) -> None:
        self.go(self.rewards if "rewards" in url else self.main, clear=True)

    def main(self, page: Page) -> None:
        self._frame(page, "Corner Shop", "Home")
        page.field(self.editor("search", "Search the shop", on_enter=self._search), "search")
        with page.scrolling(self.scrolls["main"]):
            with page.card("banner", fill=("#35b27a", "#17694a")):
                page.text("Warm up this week", size=64, ink=WHITE, bold=True, gap=8)
                page.text("Small-batch tea, coffee and cocoa", ink="#d8f3e5")
            page.text("Popular now", "section", size=48, bold=True)
            self._products(page, list(PRODUCTS)[:4])
            page.row("Find a store", "Opening hours and directions", self._ask_for_location, "globe")

    def catalogue(self, page: Page) -> None:
        self._frame(page, "All products", "Catalogue")
        with page.scrolling(self.scrolls["catalogue"]):
            self._products(page, list(PRODUCTS))

    def results(self, page: Page) -> None:
        page.bar("Search results", self.back)
        found = [name for name in PRODUCTS if self.query.lower() in name.lower()]
        page.text(f"{len(found)} found for {self.query}", "count", ink=MUTED)
        with page.scrolling(self.scrolls["results"]):
            self._products(page, found)

    def product(self, page: Page) -> None:
        name = self.chosen
        price, colour = PRODUCTS[self.chosen]
        page.bar("Product details", self.back)
        page.picture("cup", colour, page.height // 4, "Photo").on_double_tap = partial(self.favourites.append, name)
        page.text(name, "name", size=68, bold=True, gap=8)
        page.text("In your favourites" if name in self.favourites else "Packed by hand, 100 g", "note", ink=MUTED)
        page.button(f"Buy now ${price:.2f}", "buy", self._buy)
        page.button("Add to basket", "add", partial(self.basket.append, name), quiet=True)

    def ordered(self, page: Page) -> None:
        page.bar("Order placed", self.back)
        page.picture("check", "#35b27a", page.height // 5)
        page.text(f"Order 4000{len(self.orders):012} is on its way.", "order")

    def rewards(self, page: Page) -> None:
        claimed = self.phone.day in self.claimed_days
        self._frame(page, "Your daily rewards" if self.redesigned else "Daily rewards", "Rewards")
        with page.card("streak", fill=("#f7b733", "#ee7d1b")):
            streak = len(self.claimed_days) + (3 if claimed else 4)
            page.text(f"Day {streak} of your streak", "days", size=66, ink=WHITE, bold=True, gap=8)
            page.text(f"{150 + _POINTS_PER_CLAIM * len(self.claimed_days)} points", "points", size=48, ink=WHITE)
        promo = self.editor("promo", "Promo code")
        if self.redesigned:
            page.button("Claimed" if claimed else "Claim reward", "daily_claim", self._claim, enabled=not claimed)
            page.field(promo, "promo_code")
            invite = partial(self.ask, "Invite a friend", "Coming soon.", ("Close", "close", None))
            page.button("Invite a friend", "invite", invite, quiet=True)
        else:
            page.field(promo, "promo")
            page.button("Claimed" if claimed else "Claim", "claim", self._claim, enabled=not claimed)
        with page.card("status"):
            page.text("Reward claimed" if claimed else "A reward is waiting", "state", size=50, bold=True, gap=8)
            page.text("Come back tomorrow for more." if claimed else "Visit every day to keep your streak.", ink=MUTED)

    def account(self, page: Page) -> None:
        self._frame(page, "Your account", "Account")
        page.row("Past orders", "None this month", None, "bag")
        page.row("Loyalty club", "Points and streaks", self._open_rewards, "star")

    def _frame(self, page: Page, title: str, current: str) -> None:
        page.bar(title)
        tabs = [
            ("Home", "home", self.to(self.main, clear=True)),
            ("Catalogue", "list", self.to(self.catalogue, clear=True)),
            ("Rewards", "star", self._open_rewards),
        ]
        if self.phone.build.shop_version == 3:
            tabs[2] = ("Account", "sliders", self.to(self.account, clear=True))
        page.tabs([tabs[0], tabs[2], tabs[1]] if self.redesigned else tabs, current)

    def _products(self, page: Page, names: list[str]) -> None:
        for name in names:
            price, colour = PRODUCTS[name]
            count = f" · {self.basket.count(name)} in basket" if name in self.basket else ""
            row = page.row(name, f"${price:.2f}{count}", partial(self._show, name), "cup", colour)
            keep = ("Save for later", "save", partial(self.favourites.append, name))
            row.on_long_press = partial(self.ask, name, "Quick actions", keep, ("Close", "close", None))
            page.row_button(row, "Add", "add", partial(self.basket.append, name))

    def _open_rewards(self) -> None:
        self.go(self.rewards, clear=True)
        if self.phone.build.rating_prompt and not self.asked_for_rating:
            self.asked_for_rating = True
            self.ask("Enjoying the shop?", "Leave us a rating.", ("Rate us", "rate", None), ("Not now", "later", None))

    def _claim(self) -> None:
        if self.phone.day not in self.claimed_days:
            self.claimed_days.append(self.phone.day)
        self.phone.drop_focus()

    def _show(self, name: str) -> None:
        self.chosen = name
        self.go(self.product)

    def _search(self) -> None:
        self.query = self.value("search")
        self.scrolls.pop("results", None)
        self.go(self.results)

    def _buy(self) -> None:
        self.orders.append(self.chosen)
        self.go(self.ordered)

    def _ask_for_location(self) -> None:
        grant = partial(setattr, self, "may_locate", True)
        allow = ("While using the app", f"{_PERMISSIONS}:id/permission_allow_foreground_only_button", grant)
        deny = ("Don't allow", f"{_PERMISSIONS}:id/permission_deny_button", None)
        # As on a Pixel, the package is Google's and the ids are not.
        owner = "com.google.android.permissioncontroller"
        self.ask("Location", "Allow Shop to access this device's location?", allow, deny, owner=owner)
