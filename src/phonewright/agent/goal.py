"""What kind of thing a task asks for, by the user's own words. Whatever is not known to ask for less is a change."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from phonewright.policy.risk import wording
from phonewright.policy.risk.lexicon import lexicon
from phonewright.routines.task_pattern import normal
from phonewright.screen import plain, tokens


class Goal(Enum):
    #: To be told something.
    ANSWER = auto()
    #: To have an app, a page or a thing in view.
    ARRIVE = auto()
    SEARCH = auto()
    #: An input that is its own result, such as a tap.
    INPUT = auto()
    #: Text in a field, and no more.
    FILL = auto()
    #: What the volume and media keys do, which no screen need show.
    KEYS = auto()
    CHANGE = auto()


@dataclass(frozen=True)
class Seen:
    """The words that a task met on the phone. They show which of its own words are names."""

    #: What the apps that were in front are called, and the titles of their pages.
    places: Sequence[str] = ()
    #: What was pressed on the way.
    pressed: Sequence[str] = ()
    typed: Sequence[str] = ()
    shown: Sequence[str] = ()
    switched_off: Sequence[str] = ()


_NOTHING = Seen()
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|(?<!\w)\'[^\']*\'(?!\w)')
_REQUEST = re.compile(
    r"^((can|could|would|will) you|i (want|need|would like)( you)? to|i'd like( you)? to|please|kindly|just|now|first"
    r"|also|help me( to)?)\b ?|^(请|麻烦|帮我|帮忙|给我|能不能|能否|可以|能|你|先|我想|我要)"
)
_BETWEEN = re.compile(
    r"[,;:.!?](?:\s|$)|[,;:!?](?=[^\x00-\x7f])|[。、&\n]|\b(?:and|then|after that)\b|并且?|然后|接着|再|顺便|的话(?!费)"
    r"|(?<!成)就(?![业诊餐近])|(?=告诉我)|(?<![检热的查看])(?=(?:搜|看看|看一?下|查[询看找一下]).)"
)
#: As in "In the shop, what is my balance?"
_SETTING = re.compile(
    r"^((in|on|at|using|from)(( [^\s,]+){1,4},|( the| my)? \S+( app)?(?= ))|在.{1,12}?[里中上]面?,?)\s*"
)
_SETTING_IN_CHINESE = re.compile(r"^[在用](.{1,12}?)(?=搜|查|看|打开|,)")
_PURPOSE = re.compile(r"\b(?:to|so that|so)\b")
_QUESTION = re.compile(
    r"(?!(what|how) about|why (not|don))(what|where|which|who|whose|why|how|is|are|am|was|were|did|does|has|any"
    r"|when('s| (is|are|was|were|do|does|did|will|can|should))|(do|have|will|should) (i|we)|will it|tell me|let me know"
    r"|find out|know|report (back|what|how)|(check|see|show me|look up) (if|whether|what|how|who|when|where|which))\b"
    r"|告诉我"
)
_ASKS_IN_CHINESE = re.compile(
    r"([了过着]|[有是在会].*)[吗呢]$|了?没有?$|多[少久远大长]|什么|几[点个条号天度]|是否|([有是在])[没不]\2|哪|谁|怎么样"
)
#: In other languages, these ask where there is a question mark too.
_ASKS_ELSEWHERE = re.compile(
    r"¿?(qué|cuál\w*|cuánt\w+|cuándo|dónde|quién|cómo|quel(le)?s?|combien|quand|où|qui|qu'est|comment|was|wie|wieviel"
    r"|wann|wo|wer|welche\w*|qua(l|le|is|nt[oaie]s?|ndo)|onde|quem|o que|dove|chi|wat|hoe\w*|waar|wanneer|berapa|kapan"
    r"|сколько|как\w*|что|где|когда|кто)\b"
    r"|.*(いくら|いくつ|いつ|どこ|何|誰|얼마|언제|어디|몇|뭐|누구|कितन|कब|कहाँ|bao nhiêu)"
)
_READS = re.compile(
    r"(read|list|count|summari[sz]e|translate|compare|describe|look up|check( for)?)\b"
    r"|总结|检?查(?!看|找)(询|一?下)?|读(一?下)?|列出|看看|看一?下"
)
_SHOWS = re.compile(r"(show|view|display|see|look( at)?|find|scroll( (up|down))?( to)?)\b|查看|浏览|找到?|显示")
_OPENS = re.compile(
    r"(open|launch|(go|navigate|switch|get|return|head|take me)( back)? (in)?to|go(?= back| home)|visit|browse"
    r"|(bring|pull) up|abre|abrir|abra|ouvre|ouvrir|ouvrez|offne|öffne|apri|открои|открой)\b"
    r"|打开|开启应用|启动|进入|前往|去|回到|返回|切换到"
)
_SEARCHES = re.compile(r"(search|look for|google)\b|搜索?|查找")
_PUTS_IN = re.compile(r"(tap|click|press|long.press|swipe|play|watch|listen)\b|点击|按下|滑动|[上下左右]滑|播放")
_FILLS = re.compile(r"(type|enter|fill)\b|输入|填写")
#: Words that name nothing by themselves.
_FILLER = re.compile(
    r"\b(the|my|your|me|it|of|in|on|for|with|from|to|and|an?|is|are|was|you|has|have|up|back|home|around|top|bottom|app"
    r"|page|tab|screen|please|current|today|s|l[ae]s?|el|los|die|das|den|il|o)\b"
    r"|\b(what|how|do|i|this|there|showing)\b|屏幕上?|[今明]天|有什么|一下|应用|软件|页面|界面|标签|桌面|[主首]页|[的我里和与了]"
)
#: The user says that it is a page or a row, though the app may have another word for it.
_A_PAGE = re.compile(
    r"(\S+ ){1,2}(page|tab|screen|section|settings|history)\b|\b(first|last|latest|newest) \w+"
    r"|\b(chat|conversation) with|(^[^的]{1,5}的)?[^的]{1,4}(页面?|界面|标签|记录)$|的聊天$"
)
#: What can be told, and cannot be fetched or done.
_FACT = re.compile(
    r"\b(balance|price|cost|total|status|number|time|date|hours|address|weather|forecast|temperature|level|usage|score"
    r"|rate|count|distance|name|version)s?(?=$| (of|for|in|at|on|from)\b)"
    r"|(余额|价格|状态|[号密]码|单号|时间|日期?|地址|天气|温度|电量|流量|话费|积分|步数|汇率|版本|进度|物流|快递|消息|短信)$"
)
#: The second half of "show my points and the streak".
_ANOTHER_THING = re.compile(r"(my|the|its|his|her|their|our) .+")
#: As in "show Ann my address" and "check the bill pay it".
_SECOND_OBJECT = re.compile(r"\b(?!(me|of|in|on|at|to|for|from|with|about|all|by|out)\b)\w+ (my|the|an?|it|them)\b")
_KEYS = re.compile(
    r"(turn|make)( \w+){0,3} (louder|quieter|volume( up| down)?)$|(raise|lower|increase|decrease)( the)? volume$"
    r"|(louder|quieter|volume (up|down)|(un)?mute( the (phone|sound))?|(lock|wake)( up)? the (phone|screen))$"
    r"|((pause|resume|stop)|(skip( to)?( the)?)? ?(next|previous)?)( th(e|is))? ?(music|song|track|playback)$"
    r"|.{0,3}音量.{0,4}$|(静音|暂停(音乐|播放)?|[上下]一首|锁屏)$"
)
#: What follows is for someone else, and may well be a question.
_SENDS_WORDS = re.compile(
    r"(text|message|e-?mail|ask|send|reply|write|post|tell(?! me\b))\b|问(?!一?下)|回复|发|给.+(发|说|问)"
)
#: These begin as a question or a visit does.
_CHANGES_AFTER_ALL = re.compile(
    r"check (me )?(in|into|out)\b|check\b.*\b(off|(check)?box(es)?)\b|list\b.*\bfor sale|count me|open (an?|new)\b"
    r"|switch to\b(?!.*\b(tab|page|app|screen)$)|切换到(?!.*(页面?|标签|应用)$)|.*(好|行|可以)[吗么]$"
)
_WORKED_OUT = re.compile(
    r"\b(how many|how long|total|sum|average|count|difference|altogether|spen[dt]|convert|compare|summari[sz]e"
    r"|translate|more|less|most|least|cheapest|\w{3,}est)\b|几[个条]|多少[个条次]|一共|总|平均|最|翻译|比较"
)
_SIGNS_IN = re.compile(
    r"\b((sign|log)[ -]?(me )?(in|on|up)(to)?|register|verify|unlock|password|pin)\b|登[录入]|注册|验证|密码"
)
_LISTS = re.compile(r"\blist (my|the|all|every)\b|列出")


def goals_of(task: str, seen: Seen = _NOTHING) -> set[Goal]:
    goals: set[Goal] = set()
    has_a_mark = plain(task).rstrip().endswith("?")
    for clause in _clauses(task, seen):
        if _SENDS_WORDS.match(clause):
            return goals | {Goal.CHANGE}
        # A capital marks a name, as in "what do I owe Ann and Bob?"
        is_a_name = has_a_mark and clause.isalpha() and f" and {clause.title()}" in task and not _commits(clause)
        if not (goals and (is_a_name or _is_another_thing(clause, seen))):
            goals |= _goals_in(clause, seen, has_a_mark=has_a_mark)
    return goals or {Goal.CHANGE}


def ends_with_signing_in(task: str, seen: Seen) -> bool:
    """Whether a sign-in is all the change that it asks for."""
    clauses = [each for each in _clauses(task, seen) if Goal.CHANGE in _goals_in(each, seen)]
    return all(_SIGNS_IN.search(each) for each in clauses[-1:])


def needs_working_out(task: str) -> bool:
    """Whether its answer may be on no screen, or is a choice among what is."""
    return bool(_WORKED_OUT.search(plain(task)))


def asks_for_a_list(task: str) -> bool:
    return bool(_LISTS.search(plain(task))) and not needs_working_out(task)


def telling_words(*texts: str) -> set[str]:
    """Those that say what a text is about, without plural endings."""
    return {word.removesuffix("s") for text in texts for word in tokens(_FILLER.sub(" ", plain(text)))}


def _clauses(task: str, seen: Seen) -> list[str]:
    text = plain(_QUOTED.sub("it", normal(task)))
    # "Salt and pepper" is one thing, and not two errands, if it was typed or shown.
    for name in {plain(each) for each in (*seen.typed, *seen.shown) if len(each) < len(text)}:
        if (_BETWEEN.search(name) or _PURPOSE.search(name)) and not _BETWEEN.match(name) and name in text[1:]:
            text = text[0] + text[1:].replace(name, "it")
    text = _SETTING_IN_CHINESE.sub(r"去\1。", _SETTING.sub("", _bare(text)))
    return list(filter(None, map(_bare, _BETWEEN.split(text))))


def _bare(clause: str) -> str:
    clause = clause.strip()
    while found := _REQUEST.match(clause):
        clause = clause[found.end() :].strip()
        # "Can you sign in for me?" is no question in Chinese either.
        clause = re.sub(r"[吗么]\??$", "", clause) if found[0].startswith(("能", "可以")) else clause
    return clause


def _goals_in(clause: str, seen: Seen, *, has_a_mark: bool = False) -> set[Goal]:
    if _KEYS.match(clause):
        return {Goal.KEYS}
    if _CHANGES_AFTER_ALL.match(clause):
        return {Goal.CHANGE}
    if _asks(clause) or (has_a_mark and _ASKS_ELSEWHERE.match(clause)):
        return {Goal.ANSWER}
    for verb, goal in ((_SEARCHES, Goal.SEARCH), (_FILLS, Goal.FILL), (_PUTS_IN, Goal.INPUT)):
        if found := verb.match(clause):
            rest, purposes = _with_purposes(clause[found.end() :], seen, is_text=goal is Goal.FILL)
            return {Goal.CHANGE if _runs_on(rest, seen) else goal, *purposes}
    if found := _READS.match(clause):
        return {Goal.ANSWER if _is_a_thing(clause[found.end() :], seen) else Goal.CHANGE}
    if found := _OPENS.match(clause) or _SHOWS.match(clause):
        rest, purposes = _with_purposes(clause[found.end() :], seen)
        if found.re is _SHOWS and _FACT.search(rest) and _is_a_thing(rest, seen):
            return {Goal.ANSWER, *purposes}
        return {Goal.ARRIVE, *purposes} | (set() if _was_reached(found[0], rest, seen) else {Goal.CHANGE})
    return {Goal.ANSWER if _names_a_fact(clause, seen) else Goal.CHANGE}


def _asks(clause: str) -> bool:
    """Chinese has its question words in orders too, as in "buy whichever is cheap"."""
    leads = any(span.start == 0 for span in wording.commitments(lexicon(), clause))
    is_an_order = "了" not in clause and (leads or re.search("把|不管|无论|随便|都(行|可以)", clause))
    return bool(_QUESTION.match(clause) or (_ASKS_IN_CHINESE.search(clause) and not is_an_order))


def _with_purposes(rest: str, seen: Seen, *, is_text: bool = False) -> tuple[str, set[Goal]]:
    """Both are asked for in "open the shop to claim the reward"."""
    rest, *purposes = [rest] if is_text else _PURPOSE.split(rest.strip().removeprefix("to "), maxsplit=1)
    return rest.strip(), {goal for each in purposes for goal in _goals_in(_bare(each), seen)}


def _commits(text: str) -> bool:
    return bool(wording.commitments(lexicon(), text))


def _is_named(text: str, names: Iterable[str]) -> bool:
    """Apps and people spell "Wi-Fi" in different ways."""
    return telling_words(text) <= telling_words(*(form for name in names for form in (name, name.replace("-", ""))))


def _was_reached(verb: str, place: str, seen: Seen) -> bool:
    # 打开 is also "turn on".
    if verb == "打开" and any(place.endswith(plain(each)) for each in seen.switched_off):
        return False
    is_in_view = verb.startswith(("find", "scroll", "找"))
    rest = _A_PAGE.sub(" ", place) if seen.pressed else place
    names = [*seen.places, *seen.pressed, *(seen.shown if is_in_view else ())]
    return _is_named(rest, names) and not _commits(f"view {rest}" if rest.isascii() else rest)


def _is_a_thing(text: str, seen: Seen) -> bool:
    """Whether what follows a verb is its object and no more. Chinese needs no word between two verbs."""
    if text.isascii():
        return not (_SECOND_OBJECT.search(text) or _commits(f"view {text}"))
    is_a_noun = _FACT.search(text) or lexicon().pages.closes(text) or len(text.rpartition("的")[2]) <= 3
    is_a_noun = is_a_noun or _is_named(text, [*seen.places, *seen.pressed])
    return bool(is_a_noun) and not _commits(_FACT.sub("记录", text))


def _runs_on(text: str, seen: Seen) -> bool:
    """Whether more is asked for after what was to be typed or pressed."""
    for name in map(plain, (*seen.typed, *seen.pressed)):
        if name and name in text:
            head, _, tail = text.partition(name)
            return _commits(f"{head} {tail}") or (not tail.isascii() and len(telling_words(tail)) > 1)
    return _commits(text)


def _names_a_fact(clause: str, seen: Seen) -> bool:
    """As "get my balance" and "bank balance" do, and "get my reward" and "clear my balance" do not."""
    if found := re.fullmatch(r"(?:get|give me) (.+)|(.+)查询", clause):
        return bool(_FACT.search(found[1] or found[2])) and _is_a_thing(found[1] or found[2], seen)
    return bool(_FACT.search(clause)) and _is_named(_FACT.sub(" ", clause), seen.places) and not _commits(clause)


def _is_another_thing(clause: str, seen: Seen) -> bool:
    """A bare word is a noun if a screen used it as one, as in "your streak" or "Green tea"."""
    as_a_noun = re.compile(rf"(\b(your|my|the)|\d) {re.escape(clause)}\b|\w{{4}} {re.escape(clause)}$")
    is_a_noun = _ANOTHER_THING.fullmatch(clause) or any(as_a_noun.search(plain(each)) for each in seen.shown)
    return bool(is_a_noun) and _is_a_thing(clause, seen) and not _commits(clause)
