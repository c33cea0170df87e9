"""When some of a label's words may stand for all of it."""

import re

from phonewright.screen.words import has_words, plain, tokens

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
