"""Controls that only move about in an app: tabs, back arrows, and the buttons that open menus and drawers."""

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
