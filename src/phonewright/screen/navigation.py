"""Controls that only move about in an app: tabs, back arrows, menus, and the buttons that put off a pop-up."""

import re

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.relocate.traits import id_words
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import plain

_BACK = re.compile(r"(go |navigate )?(back|up)|返回|向上导航|转到上一层级")
_OPENS_A_MENU = re.compile(
    r"((open|show|toggle) )?(the )?(more( options| actions)?|(\w+ ){0,2}(menu|drawer)|options|overflow|sidebar)"
    r"|[⋮⋯…☰≡]|\.\.\.|更多(选项|選項)?|(打开)?(抽屉式导航栏|菜单)|その他のオプション|メニュー|더보기|메뉴"
    r"|más( opciones)?|menú|mais( opções)?|plus d'options|weitere optionen|menü|altre opzioni|ещё|меню"
)
_DECLINES = re.compile(
    r"cancel|skip|not (right )?now|(maybe |remind me )?later|no(,? thank(s| you))?|取消|跳过|以后再说|下次再说|稍后"
)
_GOES_ON = re.compile(
    r"next|continue|get started|let's go|got it|(view|see|go to|browse|manage|explore)( .+)?"
    r"|don't (use|show|ask|connect|sign in)( .+)?|下一步|继续|知道了|查看.*"
)
_MENU_IDS = frozenset({"overflow", "more", "drawer", "hamburger"})
#: Only words that put something off. "Cancel", "Close" and "OK" can mean anything.
_PUTS_OFF = re.compile(
    r"(not (right )?now|(maybe |remind me |ask me )?later|no,? thank(s| you)|next time|ahora no|más tarde|no, gracias"
    r"|jetzt nicht|nicht jetzt|später|nein,? danke|pas maintenant|plus tard|non,? merci|agora não|mais tarde"
    r"|не сейчас|позже|以后再说|下次再说|稍后再说|稍后|暂不(更新|升级|评价)?|残忍拒绝"
    r"|後で|あとで|今はしない|나중에)[.!]?"
)
_HARMLESS = re.compile(
    r"\b(rate (us|this|the|our|it)|rating|review us|(a|your) review|enjoying|feedback|survey|what[’']s new|new version"
    r"|update (is )?available|valora\w*|califica\w*|nueva versión|bewert\w+|neue version|notez|nouvelle version"
    r"|avali\w+|nova versão|оцени\w+|новая версия)\b"
    r"|好评|评分|评价|新版本|问卷|評価|レビュー|新しいバージョン|평가|리뷰|새 버전"
)
_WEIGHTY = re.compile(
    r"[$€£¥₽₩]|\b(pay\w*|charg\w+|bill\w*|subscri\w+|trial|renew\w*|secur\w+|password|pin|verif\w+|fraud\w*|sign\w*"
    r"|account|terms|privacy|consent|agree\w*|permission|delet\w+|lose|lost|expir\w+|transfer\w*|transaction\w*)\b"
    r"|支付|付款|扣|订阅|续费|安全|密码|验证|账户|账号|协议|隐私|同意|删除"
)
_MOST_BUTTONS = 3
_MOST_TEXTS = 4


def is_tab(screen: Screen, element: Element) -> bool:
    """Whether it is a tab. Most bars say only that one of a row of buttons is selected, and some say nothing."""
    alike = tabs_beside(screen, element)
    if element.role is Role.TAB or (len(alike) > 2 and sum(Flag.SELECTED in each.flags for each in alike) == 1):
        return True
    width, height = screen.size
    has_picture = any(screen.nodes[at].role is Role.IMAGE for at in screen.tree.subtree(element.index))
    is_bottom_bar = element.box.top > height * 0.85 and sum(each.box.width for each in alike) > width * 0.8
    return len(alike) > 2 and is_bottom_bar and has_picture and all(each.texts for each in alike)


def tabs_beside(screen: Screen, tab: Element) -> list[Element]:
    holder = screen.nodes[tab.index].parent
    line = (each for each in screen.in_front if each.takes_taps and each.box.shares_row(tab.box))
    return [each for each in line if each.role is tab.role and screen.nodes[each.index].parent == holder]


def is_back(element: Element) -> bool:
    return bool(_BACK.fullmatch(plain(element.own_name)))


def opens_a_menu(element: Element) -> bool:
    if element.role is not Role.BUTTON or Flag.DISABLED in element.flags:
        return False
    named = any(_OPENS_A_MENU.fullmatch(plain(part.text)) for part in element.words)
    return named or (element.is_icon and bool(id_words(element.id) & _MENU_IDS))


def declines(element: Element) -> bool:
    return element.role is Role.BUTTON and bool(_DECLINES.fullmatch(plain(element.own_name).strip(" .!")))


def says_it_goes_on(element: Element) -> bool:
    """Whether its words only promise another page."""
    return declines(element) or bool(_GOES_ON.fullmatch(plain(element.own_name).strip(" .!›>")))


def only_leads_on(screen: Screen, element: Element) -> bool:
    """Whether it is of a kind that goes to another page. A button may do anything."""
    return element.role is Role.ITEM or is_tab(screen, element) or is_back(element)


def harmless_dismissal(screen: Screen) -> Element | None:
    """The button that puts off such a pop-up, if one is showing and nothing on it is weighty."""
    buttons = [e for e in screen.elements if e.takes_taps and _PUTS_OFF.fullmatch(plain(e.own_name))]
    if len(buttons) != 1:
        return None
    for holder in screen.tree.lineage(buttons[0].index):
        inside = [element for element in screen.elements if element.index in screen.tree.subtree(holder)]
        if texts := [element for element in inside if not element.is_control and element.words]:
            said = plain(" ".join(part.text for element in inside for part in element.words))
            worded_buttons = [element for element in inside if element.takes_taps and not element.is_icon]
            is_plain = len(worded_buttons) <= _MOST_BUTTONS and len(texts) <= _MOST_TEXTS
            has_form = any(element.role is Role.FIELD or Flag.CHECKED in element.flags for element in inside)
            if not is_plain or has_form or _WEIGHTY.search(said):
                return None
            if _HARMLESS.search(said):
                return buttons[0]
    return None
