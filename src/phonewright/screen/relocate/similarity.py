"""Whether two labels could name the same thing."""

from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from phonewright.screen.relocate.traits import Phrase

_FILLERS = frozenset(["a", "an", "the", "to", "of", "for", "in", "on", "by", "and", "or", "my", "your", "this"])
#: Verbs that only lead to what follows them, so that one is as good as another.
_LEADS = frozenset("view see open show go visit try explore".split())
_NEGATIONS = frozenset("no not don never cancel undo stop without skip later all 不 别 勿 未 已 全 消".split())
#: Added to a command, these make it another: "Save" and "Save draft".
_QUALIFIERS = frozenset("draft copy template permanently forever everyone anyway 草 副".split())
_OPPOSITES = [
    frozenset(pair.split("/"))
    for pair in """
    on/off show/hide enable/disable add/remove add/delete start/stop play/pause open/close next/previous next/back
    up/down in/out yes/no allow/deny accept/decline accept/reject buy/sell send/request send/receive more/less
    expand/collapse import/export upload/download join/leave keep/delete save/discard save/delete ok/cancel from/to
    left/right min/max first/last old/new am/pm deposit/withdraw light/dark sunrise/sunset
    开/关 买/卖 上/下 入/出 增/减 是/否 显/隐
    """.split()
]
_UNDOING_PREFIXES = ("un", "dis", "de", "re", "non")
_STATE_ENDINGS = ("ed", "d", "ing")


class Likeness(IntEnum):
    #: They say opposite things, or one is the other's aftermath: "Follow" and "Unfollow", "Claim" and "Claimed".
    OPPOSED = -1
    UNRELATED = 0
    #: They share a telling word, and each has its own: "Daily alert" and "Daily notification".
    OVERLAPPING = 1
    #: One is the other with words added: "General" and "General settings".
    EXTENDED = 2
    #: Only numbers differ, as in a count.
    RECOUNTED = 3
    SAME = 4


def compare(old: Phrase, new: Phrase, counts: Mapping[str, int]) -> tuple[Likeness, float]:
    """The likeness, and the share of their weight that the two have in common.

    `counts` says how many labels each word is in: a word that many have, such as "theme" in a list of themes,
    tells nothing about which one is meant.
    """
    if "".join(old) == "".join(new):
        return Likeness.SAME, 1
    before, after = ({_singular(word) for word in phrase} for phrase in (old, new))
    lost = before - after
    gained = after - before
    # Another time of day is not the opposite of the first, unless it is the same hour.
    passing = {"am", "pm"} if any(word[0].isdigit() for word in lost) else set()
    if _opposed(lost - passing, gained):
        return Likeness.OPPOSED, 0
    shared = {word for word in before & after if not word[0].isdigit()} - _FILLERS
    if not shared:
        return Likeness.UNRELATED, 0

    def weight(words: set[str]) -> float:
        return sum(1 / max(1, counts.get(word, 0), counts.get(f"{word}s", 0)) for word in words - _FILLERS)

    lost_words, gained_words = ({word for word in side if not word[0].isdigit()} - _FILLERS for side in (lost, gained))
    share = weight(shared) / (weight(shared) + weight(lost_words) + weight(gained_words))
    if not lost_words and not gained_words:
        return (Likeness.RECOUNTED if any(word[0].isdigit() for word in lost | gained) else Likeness.SAME), share
    if lost - lost_words - _FILLERS and gained - gained_words - _FILLERS:
        return Likeness.UNRELATED, 0  # both the words and the numbers differ
    is_swapped = lost_words and gained_words and not lost_words | gained_words <= _LEADS
    return (Likeness.OVERLAPPING if is_swapped else Likeness.EXTENDED), share


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def _opposed(lost: set[str], gained: set[str]) -> bool:
    if bool(lost & _NEGATIONS) != bool(gained & _NEGATIONS) or (not lost and gained & _QUALIFIERS):
        return True
    return any(_opposites(word) & others for words, others in ((lost, gained), (gained, lost)) for word in words)


@lru_cache(maxsize=4096)
def _opposites(word: str) -> set[str]:
    inflected = {stem + end for stem in (word, word[:-1]) for end in _STATE_ENDINGS if len(word) > 2}
    listed = {other for pair in _OPPOSITES if word in pair for other in pair}
    return inflected | listed | {prefix + word for prefix in _UNDOING_PREFIXES}
