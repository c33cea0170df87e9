"""Which elements a selector describes: exact before loose, controls before plain text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest

from phonewright.screen.element import FORM_ROLES, Element, Part
from phonewright.screen.indexes import ByWord
from phonewright.screen.model import Screen
from phonewright.screen.select.matches import Match, Matches, Place, index_of
from phonewright.screen.select.pattern import fits
from phonewright.screen.select.selector import Selector
from phonewright.screen.sentences import text_of
from phonewright.screen.touch import tap_point
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import fold, has_words, plain, same_words, tokens

_CLAUSE_END = re.compile(r"[\n|·•;!?()\[\]。、]|[,.:](?!\d)| - ")
_NEGATION_BEFORE = re.compile(
    r"(?:(?:\b(?:not?|never|cannot|nicht|keine?n?|não|non|ne|pas|niet|geen|nie|nu|nem|ikke|inte|älä|ei|jangan|tidak"
    r"|huwag|không|не|μην|δεν|عدم|لا|אל|לא)|n't) +|(?:[不未勿别別无無非没]|禁止|拒绝|ไม่|อย่า) *)\Z"
)
_NEGATION_AFTER = re.compile(r" +(?:nicht|niet|ikke|inte|pas|안|않\w*)|しない|ない|ません|せず")
_LONGEST_NEGATION = 16
#: English that adds to a label, and never turns it round.
_PLAIN_ENGLISH = frozenset(
    """
    a an the this that these your my our its to of for from with in into on at by as and or now here again more new
    me it up out today account address app basket card cart code details email history item items list menu message
    name number options order page password phone photo profile reward rewards settings tab
    """.split()
)
#: A label that is asked for by one of these is in English, whose negations are known.
_ENGLISH_COMMANDS = frozenset(
    """
    accept add agree allow apply book buy call change check choose claim close confirm continue copy create delete done
    download edit find finish follow get go install join log next open pay play read remove reply save search see
    select send share show sign start submit subscribe turn update upload use view
    """.split()
)
_REVERSING = frozenset(
    """
    no not don never cannot cancel undo stop without skip later deny decline reject block disable remove off all
    不 未 勿 别 別 无 無 非 没 沒 否 拒 禁 止 消 停 关 關 暂 暫 全
    """.split()
)
_HAN = re.compile("[\u3400-\u9fff]")
Accept = Callable[[Element], bool]
# Beyond this many equal matches, hiding the covered ones cannot make a selector unique and only costs time.
_MOST_CHECKED_FOR_COVER = 8


def affirms(text: str, wanted: str) -> bool:
    """As `has_words`, but "Allow" is not in "Don't allow", which means the opposite."""
    if not has_words(text, wanted):
        return False
    text = plain(text)
    return any(
        not _NEGATION_BEFORE.search(text[max(0, found.start() - _LONGEST_NEGATION) : found.start()])
        and not _NEGATION_AFTER.match(text, found.end())
        for found in re.finditer(r"[\W_]*".join(map(re.escape, tokens(wanted))), text)
    )


def rest_is_harmless(text: str, wanted: str) -> bool:
    """Whether the other words of its clause are known to leave the meaning of `wanted` as it is.

    No list holds every language's "not", so words that cannot be read might be one.
    """
    sought = set(tokens(wanted))
    for clause in [*_CLAUSE_END.split(plain(text)), text]:
        if has_words(clause, wanted):
            rest = {word for word in tokens(clause) if word not in sought and word[0].isalpha()}
            is_english = all(word.isascii() for word in rest) and bool(sought & _ENGLISH_COMMANDS)
            is_known = is_english or all(word in _PLAIN_ENGLISH or _HAN.match(word) for word in rest)
            return is_known and not rest & _REVERSING
    return False


_COMPARISONS: tuple[Callable[[str, str], bool], ...] = (lambda a, b: fold(a) == fold(b), same_words, affirms)
#: For each comparison, how to look up all that might pass it.
_LOOKUPS = (ByWord.equal, ByWord.same_words, ByWord.has_words)


def find(screen: Screen, selector: Selector, accept: Accept | None = None) -> list[Match]:
    """The best matches in reading order: none, one, or several that are equally good."""
    # State comes last, so that a wrong state is a miss and never a reason to pick another element.
    matches = _in_any_state(screen, selector, accept)
    return [match for match in matches if _is_in_state(selector, match.element)]


def _is_in_state(selector: Selector, element: Element) -> bool:
    is_checked = Flag.CHECKED in element.flags
    is_enabled = Flag.DISABLED not in element.flags
    return selector.checked in (None, is_checked) and selector.enabled in (None, is_enabled)


def finds_only(screen: Screen, selector: Selector, element: Element, accept: Accept | None = None) -> bool:
    """Whether a selector that asks for no state finds this element and no other."""
    matches = _in_any_state(screen, selector, accept)
    return len(matches) == 1 and matches[0].element is element


def _in_any_state(screen: Screen, selector: Selector, accept: Accept | None) -> Sequence[Match]:
    for group in _by_quality(screen, selector):
        accepted = Matches(match for match in group if accept(match.element)) if accept else group
        if matches := accepted and _related(screen, selector, accepted):
            if selector.nth is not None:
                return matches[selector.nth - 1 : selector.nth]
            if 1 < len(matches) <= _MOST_CHECKED_FOR_COVER:
                return [match for match in matches if tap_point(screen, match.element, match.box)] or matches
            return matches
    return []


def shown(screen: Screen, selector: Selector) -> list[Match]:
    return find(screen, selector, lambda element: not element.is_behind)


def pressable(screen: Screen, selector: Selector) -> Accept | None:
    """A filter to controls for a press, so that "below this" skips any caption on the way to one."""
    if selector.is_by_name or selector.role or not find(screen, selector, _takes_taps):
        return None
    return _takes_taps


def _takes_taps(element: Element) -> bool:
    return element.takes_taps


def _by_quality(screen: Screen, selector: Selector) -> Iterator[Matches]:
    wanted = selector.text or selector.label
    for looseness in range(len(_COMPARISONS) if wanted and not selector.exact else 1):
        names = (selector.text, selector.label, selector.pattern, selector.id)
        key = (looseness, *names, selector.role, selector.icon, not selector.inside)
        if key not in screen.matched:
            screen.matched[key] = list(_ranked(screen, selector, looseness))
        yield from screen.matched[key]


def _ranked(screen: Screen, selector: Selector, looseness: int) -> Iterator[Matches]:
    """What one comparison matches, best first, whatever the anchors, the count and the state."""
    alike = _COMPARISONS[looseness]
    groups: dict[tuple[int, ...], list[Match]] = {}
    for element in _pool(screen, selector, looseness):
        if not _is_of_the_kind(screen, selector, element):
            continue
        found = []
        if selector.id:
            found.append(_best(_id_parts(element), selector.id.rpartition(":id/")[2], _COMPARISONS[0]))
        if selector.pattern:
            found.append(_best(_text_parts(element), selector.pattern, fits))
        if selector.label:
            found.append(_best(_label_parts(element), selector.label, alike))
        if selector.text:
            found.append(_best(_text_parts(element), selector.text, alike))
        hits = [hit for hit in found if hit]
        if len(hits) == len(found):
            part = hits[-1][1] if hits else Part("", element.box)
            rank = (element.is_behind, *(rank for rank, _ in hits), element.role is Role.LIST)
            rank += (element.box.area,) if selector.icon and not selector.inside else ()
            partial = part.text if alike is affirms else ""
            groups.setdefault(rank, []).append(Match(element, part.box, partial))
    yield from (Matches(groups[rank]) for rank in sorted(groups))
    if (selector.text or selector.pattern) and not (selector.label or selector.id) and selector.role in (None, "text"):
        yield Matches(Match(each[0], each[0].box) for each in _sentences(screen, selector, looseness))


def _sentences(screen: Screen, selector: Selector, looseness: int) -> Iterator[Sequence[Element]]:
    """The runs of neighbouring texts that match when they are read as one."""
    found: Iterable[Sequence[Element]]
    if text := selector.text:
        likely = _LOOKUPS[looseness](screen.sentences_by_word, text)
        found = (each for each in likely if _COMPARISONS[looseness](text_of(each), text))
    else:
        found = (each for index, each in sorted(screen.sentences.items()) if each[0].index == index)
    return (each for each in found if not selector.pattern or fits(text_of(each), selector.pattern))


def _pool(screen: Screen, selector: Selector, looseness: int) -> Sequence[Element]:
    """The elements that are worth comparing."""
    if wanted := selector.text or selector.label:
        return _LOOKUPS[looseness](screen.by_each_word, wanted) if looseness else screen.by_words.get(fold(wanted), ())
    return screen.by_id.get(fold(selector.id.rpartition(":id/")[2]), ()) if selector.id else screen.elements


def _is_of_the_kind(screen: Screen, selector: Selector, element: Element) -> bool:
    if selector.icon:
        x, y = screen.box.at(*selector.icon)
        is_there = element.box.holds((x, element.box.centre[1] if selector.inside else y))
        if not (is_there and element.takes_taps and element.is_icon):
            return False
    # A wheel is a list of values.
    return selector.role in (None, element.role.lower()) or (selector.role, element.role) == ("list", Role.WHEEL)


def _best(parts: list[tuple[int, Part]], wanted: str, alike: Callable[[str, str], bool]) -> tuple[int, Part] | None:
    return next(((rank, part) for rank, part in parts if part.text and alike(part.text, wanted)), None)


def _whole(element: Element, *texts: str) -> tuple[Part, ...]:
    return tuple(Part(text, element.box) for text in texts)


def _id_parts(element: Element) -> list[tuple[int, Part]]:
    return [(0, part) for part in _whole(element, element.id) + element.inner_ids]


def _text_parts(element: Element) -> list[tuple[int, Part]]:
    rank = 0 if element.takes_taps else 2
    own = [(rank, part) for part in element.words + _whole(element, element.own_name, element.label)]
    # Tapping a row's title must never press the wordless icon beside it, so that icon ranks after the title.
    # Nor is a heading the name of the field beneath it, unless that field has no other.
    is_its_name = element.role is Role.FIELD and not element.own_name
    return [*own, (1 if is_its_name else 3, Part(element.neighbour, element.box))]


def _label_parts(element: Element) -> list[tuple[int, Part]]:
    declared = element.descriptions + _whole(element, element.hint)
    shown = element.texts + _whole(element, element.own_name, element.possible_hint)
    borrowed = (1 if element.role in FORM_ROLES else 3, Part(element.neighbour, element.box))
    offset = 0 if element.takes_taps else 4
    shown_rank = 0 if element.role is Role.FIELD else 2
    return [(offset, part) for part in declared] + [(offset + shown_rank, part) for part in shown] + [borrowed]


def _related(screen: Screen, selector: Selector, matches: Matches) -> Matches:
    if selector.inside:
        # A card's title may also stand elsewhere, as a link to it.
        title = selector.inside.model_copy(update={"role": selector.inside.role or "text"})
        matches = _inside(screen, selector.inside, matches) or _inside(screen, title, matches)
    for anchor_selector, beyond in ((selector.right_of, Matches.right_of), (selector.below, Matches.below)):
        if anchor_selector:
            anchors = _anchors(screen, anchor_selector)
            kept = {match for anchor in anchors for match in beyond(matches, anchor, bool(selector.nth))}
            matches = Matches(sorted(kept, key=index_of))
    return matches


def _inside(screen: Screen, anchor: Selector, matches: Matches) -> Matches:
    found = {_scope(screen, place.node, matches) for place in _anchors(screen, anchor)}
    scopes = sorted(filter(None, found), key=lambda scope: scope.start)
    # The same words in a page's heading are around every row, and say less than those in one of them.
    inmost = [scope for scope, after in zip_longest(scopes, scopes[1:]) if not (after and after.start in scope)]
    return matches.inside(inmost)


def _anchors(screen: Screen, selector: Selector) -> Sequence[Place]:
    if selector.id and selector.to_json().keys() == {"id"}:
        # Containers are layout, so they are found among the nodes.
        wanted = fold(selector.id.rpartition(":id/")[2])
        return [Place(i, node.box) for i, node in enumerate(screen.nodes) if node.id and fold(node.id) == wanted]

    def is_caption(element: Element) -> bool:
        # In `right_of="City"`, the words mean the caption, not the control that is named after it.
        return element.role is not Role.FIELD and not affirms(element.neighbour, selector.text or "")

    is_only_text = selector.to_json().keys() == {"text"}
    captions = find(screen, selector.model_copy(update={"exact": True}), is_caption) if is_only_text else []
    return [Place(match.element.index, match.box) for match in captions or find(screen, selector)]


def _scope(screen: Screen, anchor: int, matches: Matches) -> range:
    """The anchor's own subtree or, for a mere title, the row or card that it names. Never the next row."""
    tree = screen.tree
    for index in tree.lineage(anchor):
        scope = tree.subtree(index)
        if matches.any_in(scope):
            return scope
        if tree.is_row(index) or (index == anchor and len(scope) > 1 and not tree.nodes[index].flags):
            break
    return range(0)
