"""Where a secret is entered: an app's own keypad, and a password field whose text the app shows."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass

from phonewright.screen.element import Element
from phonewright.screen.geometry import Box, Point
from phonewright.screen.model import Screen
from phonewright.screen.parse.common import PASSWORD_WORDS, is_password_prompt
from phonewright.screen.readback import figure_on
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import has_words, plain

_KEY = re.compile(r"(\d)(?:[\s,]+[A-Za-z +]{1,7})?")
_SIGNS = frozenset(".,*#+=×÷")
#: Keys that no PIN has a use for. A code's keypad may be the dialler's, with its star and hash.
_KEYS_OF_SUMS = frozenset({".", ",", "=", "×", "÷", "00", "000"})
_ECHO = re.compile(r"[•●*\s]*\d[\d\s]*")
_DOTS = re.compile(r"[•●*○◯_\s-]*[•●*][•●*○◯_\s-]*")
_DELETES = re.compile(r"delete|backspace|erase|(?<![a-z])del(?![a-z])|[⌫←]|删除|退格")
_PROMPT = re.compile(
    rf"{PASSWORD_WORDS.pattern}|(?<![a-z])(?:[imtu]-?)?pin(?:-?[ck]ode?\w*)?(?![a-z])"
    r"|\b(code|otp|código|codice|kode?|код)\b|şifre|has[łl]o|wachtwoord|sandi\b|mật khẩu"
    r"|\bпин|पिन|รหัส|المرور|السري|验证码|驗證碼|認証コード|暗証番号|인증 ?번호",
    re.I,
)
_NO_SECRET = re.compile(
    r"(promo\w*|coupon|voucher|discount|referral|invit\w+|gift|zip|post(al)?|area|country|qr|bar|sort|swift) ?codes?"
    r"|\bpin (to|this|it)\b",
    re.I,
)
_MOST_WORDS = 3


@dataclass(frozen=True)
class Keypad:
    """Ten digit keys that an app draws itself, with any signs among them."""

    #: By the character that each enters.
    keys: Mapping[str, Element]
    box: Box
    #: The key that takes a character back, where it says so.
    delete: Element | None
    #: Whether what is entered may be a PIN or a code. With no sign that it is an amount or a number, it may.
    is_private: bool
    #: How many dots stand for what has been entered. Many apps only draw them.
    dots: int

    def character_at(self, point: Point) -> str | None:
        return next((character for character, key in self.keys.items() if key.box.holds(point)), None)


def keypad_on(screen: Screen) -> Keypad | None:
    keys: dict[str, Element] = {}
    # Where digits are echoed above the keys, the keys are the controls, or else the lower ones.
    for element in sorted(filter(_digit_of, screen.in_front), key=lambda each: (each.takes_taps, each.box.top)):
        keys[_digit_of(element)] = element
    if len(keys) < 10:
        return None
    lefts, tops, rights, bottoms = zip(*(key.box for key in keys.values()), strict=True)
    box = Box(min(lefts), min(tops), max(rights), max(bottoms))
    rest = [each for each in screen.in_front if each not in keys.values() and each.role is not Role.LIST]
    around = [each for each in rest if any(each.box.shares_row(key.box) for key in keys.values())]
    in_a_row = max(sum(key.box.shares_row(other.box) for other in keys.values()) for key in keys.values())
    if not 3 <= in_a_row <= 5 or any(re.fullmatch(r"[1-9]\d", each.own_name) for each in around):
        return None
    in_order = "".join(sorted(keys, key=lambda digit: (keys[digit].box.centre[1], keys[digit].box.left)))
    is_shuffled = in_order.replace("0", "") not in ("123456789", "789456123")
    signs = {each.own_name: each for each in around if each.own_name in _SIGNS}
    texts = [part.text for each in rest for part in each.words]
    dots = sum(len(re.findall("[•●*]", text)) for text in texts if _DOTS.fullmatch(text) and "*" not in signs)
    figure = figure_on(screen)
    # Bare digits in large print may be the echo of a PIN.
    shows_a_sum = figure in rest and figure is not None and not _ECHO.fullmatch(figure.own_name)
    is_for_sums = any(each.own_name in _KEYS_OF_SUMS for each in around)
    is_for_numbers = is_for_sums or ((bool(signs) or shows_a_sum) and not secret_prompt(screen))
    is_private = is_shuffled or bool(dots) or not is_for_numbers
    delete = next((each for each in around if _DELETES.search(plain(f"{each.own_name} {each.id}"))), None)
    return Keypad(keys | signs, box, delete, is_private, dots)


def private_keypad_at(screen: Screen, point: Point) -> Keypad | None:
    keypad = keypad_on(screen)
    return keypad if keypad and keypad.is_private and keypad.character_at(point) else None


def secret_prompt(screen: Screen) -> str:
    """The words with which the screen asks for a password, a PIN or a code, if it does."""
    texts = (part.text for each in screen.in_front if each.role is not Role.FIELD for part in each.words)
    return next((text for text in texts if names_a_secret(text)), "")


def names_a_secret(text: str) -> bool:
    return bool(_PROMPT.search(_NO_SECRET.sub("", text)))


def without_entered_digits(screen: Screen) -> Screen:
    """On a private keypad's page, the boxes that echo digits become dots, and no key shows that it was pressed."""
    keypad = keypad_on(screen)
    if keypad is None or not keypad.is_private:
        return screen
    on_keys = {index for key in keypad.keys.values() for index in screen.tree.subtree(key.index)}
    # A number beside a caption or a currency's sign is an amount, which the owner must see in a request.
    texts = (each for each in screen.in_front if each.role is Role.TEXT)
    captions = [each.box for each in texts if not re.search(r"[\d•●*_]", each.name)]
    nodes = list(screen.nodes)
    for index, node in enumerate(nodes):
        is_echo = _ECHO.fullmatch(node.text) and index not in screen.tree.behind
        if index in on_keys:
            nodes[index] = node._replace(flags=node.flags - {Flag.FOCUSED, Flag.SELECTED})
        elif is_echo and (len(node.text) == 1 or not any(map(node.box.shares_row, captions))):
            nodes[index] = node._replace(text="•" * len("".join(node.text.split())), description="")
    return dataclasses.replace(screen, nodes=tuple(nodes))


def _digit_of(element: Element) -> str:
    key = _KEY.fullmatch(element.words[0].text) if element.words and element.role is not Role.FIELD else None
    return key[1] if key and key[1].isascii() else ""


def is_password_field(element: Element) -> bool:
    """Whether its flag or its name says so. In India, a "PIN code" is part of an address."""
    name = element.name
    is_named = is_password_prompt(name) and len(name.split()) <= _MOST_WORDS and not has_words(name, "pin code")
    return Flag.PASSWORD in element.flags or (element.role is Role.FIELD and is_named)


def without_shown_passwords(screen: Screen) -> Screen:
    shown = {
        each.index
        for each in screen.elements
        if each.role is Role.FIELD and each.value and not each.flags & {Flag.PASSWORD, Flag.MAYBE_HINT}
        if is_password_field(each)
    }
    nodes = (node._replace(text="•" * len(node.text)) if at in shown else node for at, node in enumerate(screen.nodes))
    return dataclasses.replace(screen, nodes=tuple(nodes)) if shown else screen
