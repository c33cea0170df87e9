"""Spots the links in a message that sign in whoever opens them."""

import re

_LINK = re.compile(
    r"(?<![a-z0-9_@.-])(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?::\d+)?"
    r"[/?][^\s<>\"\u3000-\u9fff\uff00-\uffef]+",
    re.I,
)
_PURPOSE = re.compile(
    r"(?<![a-z])(?:sign|log)(?:ging|ing)?[ _-]?(?:you |me )?(?:in|on)(?![a-z])|magic|passwor[dt]|one[ -]time|verif"
    r"|confirm your|authenticat|activate your|access your account|recover|do not share|don't share"
    r"|anmeld|einlog|bestätig|connex|connect(?:er|ez)|mot de passe|vérifi|inici\w* sesión|contraseña|acce[ds]\w* a"
    r"|entrar|senha|inlog|zaloguj|giriş|masuk|đăng nhập|вход|войти|парол|подтверд|الدخول|लॉग ?इन|साइन इन|เข้าสู่ระบบ"
    r"|登[录錄入]|验证|驗證|密[码碼]|ログイン|サインイン|認証|로그인|인증",
    re.I,
)
_IN_THE_LINK = re.compile(
    r"token|magic|log_?in|sign[_-]?in|verif|reset|(?<![a-z])(?:o?auth|otp|oobcode|sso)(?![a-z])", re.I
)
#: A part that is made up for one person, and is no word.
_KEY = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{6,}|[A-Za-z]*[a-z][A-Z][A-Za-z]{4,}|[A-Za-z]{20,}")
_MOST_TEXT = 20_000
_NEAR = 80
#: How a caller names one, with or without the brackets that a screen shows it in.
NAME = re.compile(r"\s*\[?sign-in link(?: to ([\w.-]+))?\]?\s*", re.I)


def find_links(text: str, wording: str = "", *, in_message: bool = True) -> list[str]:
    """As they are written. Outside a message, only the words say what a link is for; `wording` adds those nearby."""
    if "/" not in text or not (links := _LINK.findall(text := text[:_MOST_TEXT])):
        return []
    is_announced = bool(_PURPOSE.search(f"{wording} {_LINK.sub(' ', text)}"))
    found = []
    for link in (each.rstrip(".,;:!?)]'") for each in links):
        rest = link.partition(host_of(link))[2] or link
        if _KEY.search(rest) and (is_announced or (in_message and _IN_THE_LINK.search(rest))):
            found.append(link)
    # A mail also has links for its logo and its footer, and the first is the one that is opened.
    return sorted(found, key=lambda link: not _PURPOSE.search(text.partition(link)[0][-_NEAR:] + link))


def whole(link: str) -> str:
    return link if re.match("https?://", link, re.I) else f"https://{link}"


def host_of(link: str) -> str:
    return re.split("[/?:#]", whole(link).partition("://")[2], maxsplit=1)[0].lower()
