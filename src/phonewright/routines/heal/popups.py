"""Pop-ups that are plainly harmless to wave away: a plea for a rating, news of an update, a survey."""

import re

from phonewright.screen import Element, Flag, Role, Screen, plain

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
