"""What kind of thing a task asks for, by the user's own words. Whatever is not known to ask for less is a change."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from phonewright.routines.task_pattern import normal
from phonewright.screen import plain


class Goal(Enum):
    #: To be told something.
    ANSWER = auto()
    #: To have an app, a page or a thing in view.
    ARRIVE = auto()
    #: An input that is its own result, such as a search or a tap.
    INPUT = auto()
    #: Text in a field, and no more.
    FILL = auto()
    #: What the volume and media keys do, which no screen need show.
    KEYS = auto()
    CHANGE = auto()


_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|(?<!\w)\'[^\']*\'(?!\w)')
_REQUEST = re.compile(
    r"^((can|could|would|will) you|i (want|need|would like)( you)? to|i'd like( you)? to|please|kindly|just|now|first"
    r"|also|help me( to)?)\b ?|^(请|麻烦|帮我|帮忙|给我|能不能|能否|可以|能|你|先|我想|我要)"
)
_BETWEEN = re.compile(
    r"[,;:.!?](?:\s|$)|[,;:!?](?=[^\x00-\x7f])|[。、&\n]|\b(?:and|then|after that)\b|并且?|然后|接着|再|(?=告诉我)"
)
#: As in "In the shop, what is my balance?"
_SETTING = re.compile(r"^((in|on|at|using|from)( [^\s,]+){1,4},|在.{1,12}?([里中上]面?,?|,|(?=搜|查|看|打开)))\s*")
_PURPOSE = re.compile(r"\b(?:to|so that|so)\b")
_QUESTION = re.compile(
    r"(what|when|where|which|who|whose|why|how|is|are|am|was|were|did|does|has|(do|have|can) (i|we)|tell me|let me know"
    r"|find out|know|read|list|count|summari[sz]e|translate|compare|describe|report (back|what|how)|look up"
    r"|(check|see) (if|whether|my|the|what|how|for|who|when)|give me the)\b"
    r"|告诉我|总结|查(?!看|找)|读|列出|看看|看一?下"
)
#: The second half of "show my points and the streak", and of "tell me my points and streak".
_ANOTHER_THING = re.compile(r"(my|the|its|his|her|their|our) .+")
_ONE_NOUN = re.compile(
    r"(?!pay|send|buy|order|book|claim|reply|answer|respond|delete|archive|cancel|confirm|accept|save|submit)[a-z]+"
)
_ASKS_IN_CHINESE = re.compile(r"[吗呢]$|多少|什么|几[点个条号]|是否|有没有|哪|谁|怎么样")
_OPENS = re.compile(
    r"(open|launch|(go|navigate|switch|get|return|head|take me)( back)? (in)?to|go (back|home)|show|view|display|visit"
    r"|browse|see|look( at)?|find|bring up|scroll( (up|down))?( to)?"
    r"|abre|abrir|abra|ouvre|ouvrir|ouvrez|offne|öffne|apri|открои|открой)\b|打开|开启应用|启动|进入|前往|去|回到|返回|切换到|查看|浏览|找到?|显示"
)
_PUTS_IN = re.compile(
    r"(search|look for|tap|click|press|long.press|swipe|play|watch|listen)\b|搜|查找|点击|按下|滑动|[上下左右]滑|播放"
)
_FILLS = re.compile(r"(type|enter|fill)\b|输入|填写")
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
    r"check\b.*\b(off|(check)?box(es)?)\b|list\b.*\bfor sale|count me|open (an?|new)\b"
    r"|switch to\b(?!.*\b(tab|page|app|screen)$)|切换到(?!.*(页面?|标签|应用)$)"
)
#: Chinese needs no word between two verbs, as in "open the shop claim the reward".
_CHANGES_IN_CHINESE = re.compile(
    r"领(?![导英域])|导航[到去]|签到|打卡|买|下单|点[一个份杯赞]|[预退]订|订[一个张]|支付(?!宝)|付款|缴|充值|转[账给发]|发[送给布个条一消]|回复|评论|分享|关注|收藏(?!夹)|添加"
    r"|加[入到]|新建|创建|删|清[空除理]|取消|修改|[改换][成为]|设[置]?[成为]|设[一个]|关[闭掉]|开启|保存|提交|登录|退出|注册|安装|卸载|下载|拨打|打给|把|给"
)
_WORKED_OUT = re.compile(
    r"\b(how many|how long|total|sum|average|count|difference|altogether|spen[dt]|convert|compare|summari[sz]e"
    r"|translate|more|less|most|least|cheapest|\w{3,}est)\b|几[个条]|多少[个条次]|一共|总|平均|最|翻译|比较"
)
_SIGNS_IN = re.compile(
    r"\b((sign|log)[ -]?(me )?(in|on|up)(to)?|register|verify|unlock|password|pin)\b|登[录入]|注册|验证|密码"
)
_LISTS = re.compile(r"\blist (my|the|all|every)\b|列出")


def goals_of(task: str, names: Iterable[str] = ()) -> set[Goal]:
    """`names` are texts that were typed or shown. "Salt and pepper" among them is one thing, and not two errands."""
    text = plain(_QUOTED.sub("it", normal(task)))
    for name in {plain(each) for each in names if len(each) < len(text)}:
        if (_BETWEEN.search(name) or _PURPOSE.search(name)) and not _BETWEEN.match(name) and name in text[1:]:
            text = text[0] + text[1:].replace(name, "it")
    is_a_question = text.endswith("?") and not _REQUEST.match(text)
    clauses = _clauses(text)
    goals: set[Goal] = set()
    for clause in clauses:
        if _SENDS_WORDS.match(clause):
            return goals | {Goal.CHANGE}
        if not ((goals and _ANOTHER_THING.fullmatch(clause)) or (Goal.ANSWER in goals and _ONE_NOUN.fullmatch(clause))):
            goals |= _goals_in(clause)
    # In any language, one clause with a question mark.
    return {Goal.ANSWER} if is_a_question and len(clauses) == 1 else goals or {Goal.CHANGE}


def ends_with_signing_in(task: str) -> bool:
    """Whether a sign-in is all the change that it asks for."""
    clauses = [each for each in _clauses(plain(normal(task))) if Goal.CHANGE in _goals_in(each)]
    return all(_SIGNS_IN.search(each) for each in clauses[-1:])


def needs_working_out(task: str) -> bool:
    """Whether its answer may be on no screen, or is a choice among what is."""
    return bool(_WORKED_OUT.search(plain(task)))


def asks_for_a_list(task: str) -> bool:
    return bool(_LISTS.search(plain(task))) and not needs_working_out(task)


def _clauses(text: str) -> list[str]:
    return list(filter(None, map(_bare, _BETWEEN.split(_SETTING.sub("", _bare(text))))))


def _bare(clause: str) -> str:
    clause = clause.strip()
    while found := _REQUEST.match(clause):
        clause = clause[found.end() :].strip()
        # "Can you sign in for me?" is no question in Chinese either.
        clause = re.sub(r"[吗么]\??$", "", clause) if found[0].startswith(("能", "可以")) else clause
    return clause


def _goals_in(clause: str) -> set[Goal]:
    if _KEYS.match(clause):
        return {Goal.KEYS}
    if _CHANGES_AFTER_ALL.match(clause):
        return {Goal.CHANGE}
    if _ASKS_IN_CHINESE.search(clause) or _QUESTION.match(clause):
        return {Goal.ANSWER}
    if _CHANGES_IN_CHINESE.search(clause):
        return {Goal.CHANGE}
    if _FILLS.match(clause):
        return {Goal.FILL}
    if (found := _OPENS.match(clause) or _PUTS_IN.match(clause)) is None:
        return {Goal.CHANGE}
    is_input = _PUTS_IN.match(clause) or (not clause.isascii() and _PUTS_IN.search(clause))
    # "Open the shop to claim the reward" asks for both.
    rest = clause[found.end() :].strip().removeprefix("to ")
    purposes = {goal for each in _PURPOSE.split(rest, maxsplit=1)[1:] for goal in _goals_in(_bare(each))}
    return {Goal.INPUT if is_input else Goal.ARRIVE, *purposes}
