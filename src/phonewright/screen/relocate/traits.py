"""What identifies each element of a screen, apart from where it is."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from phonewright.screen.element import FORM_ROLES, Element
from phonewright.screen.model import Screen
from phonewright.screen.relocate.rows import Row, Rows
from phonewright.screen.tree import Role
from phonewright.screen.view import setting
from phonewright.screen.words import fold, is_stable, tokens

Phrase = tuple[str, ...]

#: Words in an id that say what kind of view it is, or which slot of a stock layout, and not what it is for.
_ID_NOISE = frozenset(
    """
    btn button bt iv img image imageview icon ic tv txt text textview view layout ll rl fl container item menu
    action edit edittext et box title name label summary subtitle value content positive negative neutral dialog
    primary secondary main root row cell list widget switch checkbox check id
    """.split()
)


@dataclass(eq=False)
class Traits:
    """One element's words, ids, row and place, in the form in which they are compared."""

    screen: Screen
    element: Element
    rows: Rows

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        """Its words, the title first. A field's value and a drop-down's choice are not what they are called."""
        element = self.element
        texts = [part.text for part in element.texts + element.descriptions] + [element.hint]
        if self._is_a_reading or (element.role is Role.DROPDOWN and (element.id or element.neighbour)):
            texts = [part.text for part in element.descriptions]
        if not any(texts) and element.role in FORM_ROLES:
            texts = [element.neighbour, element.possible_hint]
        phrases = [phrase for text in dict.fromkeys(texts) if (phrase := tokens(text))]
        # A badge's count or an avatar's initial often comes before the title.
        return tuple(sorted(phrases, key=_is_badge))

    @property
    def _is_a_reading(self) -> bool:
        """Whether it shows a changing figure, which a unique description names."""
        said = self.element.descriptions
        shown = "".join(part.text for part in self.element.texts)
        if not (said and tokens(shown)) or any(map(str.isalpha, shown)):
            return False
        return is_stable(said[0].text) and len(self.screen.by_words[fold(said[0].text)]) == 1

    @cached_property
    def title(self) -> str:
        texts = [part.text for part in self.element.words] + [self.element.neighbour]
        return next((text for text in texts if (tokens(text),) == self.phrases[:1]), "")

    @cached_property
    def glyphs(self) -> str:
        """Text with no words in it: an icon font's character, or a sign such as +."""
        return "" if self.phrases else "".join(part.text for part in self.element.texts)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.element.id, *(part.text for part in self.element.inner_ids)]))

    @cached_property
    def setting(self) -> frozenset[str]:
        return setting(self.screen, self.element)

    @cached_property
    def row(self) -> Row:
        return self.rows.of(self.element)

    @cached_property
    def is_drawn(self) -> bool:
        """A control that shows a picture and no words, though it may have a description."""
        element = self.element
        shows_words = any(tokens(part.text) for part in element.texts) or (self.phrases and not element.descriptions)
        return element.takes_taps and element.role is not Role.FIELD and not shows_words

    @property
    def kind(self) -> object:
        return self.element.role, self.element.id, self.phrases[:1], self.glyphs

    @property
    def scrolls(self) -> bool:
        return self.screen.tree.scroller(self.element.index) is not None

    @cached_property
    def depth(self) -> int:
        return sum(1 for _ in self.screen.tree.lineage(self.element.index))

    @cached_property
    def place(self) -> tuple[float, ...]:
        """Its box as shares of the screen's width, which is how layouts scale."""
        return tuple(edge / max(self.screen.size[0], 1) for edge in self.element.box)


class TraitCounts:
    """A screen's elements, and how common each id, title and word is among them."""

    def __init__(self, screen: Screen) -> None:
        rows = Rows(screen)
        self.all = [Traits(screen, element, rows) for element in screen.elements if element.role is not Role.LIST]
        self.ids = Counter(name for each in self.all for name in set(each.ids))
        titles = (each.phrases[0] for each in self.all if each.element.takes_taps and each.phrases)
        self.words = Counter(word for title in titles for word in set(title))
        self._kinds = Counter(each.kind for each in self.all)

    def has_twins(self, traits: Traits) -> bool:
        return self._kinds[traits.kind] > 1

    def of(self, element: Element) -> Traits | None:
        return next((each for each in self.all if each.element.index == element.index), None)


def _is_badge(phrase: Phrase) -> bool:
    text = "".join(phrase)
    return len(text) < 2 or not text.strip("0123456789")


def id_words(name: str) -> frozenset[str]:
    """What an id says its view is for. One that a build tool shortened, such as `a3b`, says nothing."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return frozenset() if len(name) <= 3 else frozenset(words) - _ID_NOISE
