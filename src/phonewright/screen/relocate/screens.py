"""Whether a screen is the one that was remembered. Between plainly the same and plainly another lies doubt."""

import re
from collections.abc import Mapping

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.relocate.alignment import align
from phonewright.screen.relocate.traits import TraitCounts, Traits
from phonewright.screen.words import is_stable, plain

_KEPT_IF_SAME = 0.6
_KEPT_IF_OTHER = 0.25
_ENOUGH_WITHOUT_THE_FEED = 6
_MOST_ON_A_DIALOG = 5
#: A page that reports a failure is built just like the one that reports success.
_FAILURE = re.compile(
    r"\b(failed|failure|error|unable|unsuccessful\w*|declined|denied|rejected|invalid|incorrect|insufficient"
    r"|wrong(?![^.]*\?)|could ?n[o’']t|falló|fallid[oa]|fehler|fehlgeschlagen|échec|échoué\w*|erreur|erro"
    r"|falh\w+|ошибка)\b|失败|错误|无法|未能|未成功|不足|失敗|エラー|できません|실패|오류"
)
#: These also turn up on pages where all is well, so they count only once something else has changed.
_TROUBLE = re.compile(
    rf"{_FAILURE.pattern}|\b(fail\w*|errors|cancell?ed|expired|wrong|unavailable|pending|processing|sorry|oops|retry"
    r"|try again|already|offline|timed out|verif\w+|required|on hold|not|cannot|\w+n[’']t|no se|fehl\w+|nicht"
    r"|impossible|não|не)\b|异常|超时|过期|重试|处理中|已取消"
)


def is_same_screen(old: Screen, new: Screen, *rather_than: Screen) -> bool:
    """Whether this is that screen, though reworded or rearranged.

    `rather_than` are screens from before the step: only what set `old` apart from them shows that we have moved on.
    """
    if old.app != new.app or _trouble_words(new) - _trouble_words(old):
        return False
    alignment = align(old, new)
    pairs = alignment.pairs
    telling = _distinctive(alignment.old)
    newcomers = [each for each in _distinctive(alignment.new) if each not in pairs.values()]
    kept = sum(each in pairs for each in telling)
    if kept < max(2, len(telling) * _KEPT_IF_SAME) or len(newcomers) > len(pairs):
        return False
    found = {each.element.index: pairs[each].phrases for each in pairs}
    return all(_has_moved_on(old, earlier, found) for earlier in rather_than)


def is_other_screen(old: Screen, new: Screen, besides: Element | None = None) -> bool:
    """Whether next to nothing is left of that screen, but for one element whose words may be anywhere."""
    if old.app != new.app:
        return True
    alignment = align(old, new)
    rest = [each for each in alignment.old.all if besides is None or each.element.index != besides.index]
    lasting = [each for each in _lasting(alignment.old) if each in rest]
    fixed = [each for each in lasting if not each.scrolls]
    # Every dialog has the same buttons, so its words are what count.
    said = [each for each in fixed if not each.element.is_control]
    if said and len(alignment.old.all) <= _MOST_ON_A_DIALOG and not any(each in alignment.pairs for each in said):
        return True
    groups = (fixed, lasting, [each for each in rest if each.phrases or each.ids])
    return len(fixed) > 2 and all(
        sum(each in alignment.pairs for each in group) < len(group) * _KEPT_IF_OTHER for group in groups
    )


def reports_a_new_failure(old: Screen, new: Screen) -> bool:
    """Whether the page itself now says that something failed. A headline in its feed does not count."""
    alignment = align(old, new)
    successors = {*alignment.pairs.values(), *(each for maybe in alignment.doubts.values() for each in maybe)}
    texts = (each for each in alignment.new.all if not (each.element.is_control or each.element.is_behind))
    own = (each for each in texts if each in successors or not each.scrolls)
    failures = {found[0] for each in own for found in _FAILURE.finditer(plain(each.element.name))}
    return bool(failures - _trouble_words(old))


def says_failure(text: str) -> bool:
    return bool(_FAILURE.search(plain(text)))


def _has_moved_on(old: Screen, earlier: Screen, found: Mapping[int, object]) -> bool:
    alignment = align(old, earlier)
    before = {each: alignment.pairs[each].phrases for each in alignment.pairs}
    telling = [each for each in _lasting(alignment.old) if before.get(each) != each.phrases]
    # Still reading as it did before the step is not a rewording.
    kept = sum(found.get(each.element.index) not in (None, before.get(each)) for each in telling)
    return kept >= max(1, len(telling) * 0.5)


def _trouble_words(screen: Screen) -> set[str]:
    return {found[0] for e in screen.elements for part in e.texts for found in _TROUBLE.finditer(plain(part.text))}


def _lasting(counts: TraitCounts) -> list[Traits]:
    return [each for each in counts.all if each.phrases and is_stable(" ".join(each.phrases[0]))]


def _distinctive(counts: TraitCounts) -> list[Traits]:
    """The elements that make a screen what it is: not its numbers, and not its feed where it has more than that."""
    fixed = [each for each in _lasting(counts) if not each.scrolls]
    return fixed if len(fixed) >= _ENOUGH_WITHOUT_THE_FEED else _lasting(counts)
