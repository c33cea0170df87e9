"""Which words will still be there tomorrow."""

import re

from phonewright.screen.words import plain, tokens

_OF_THE_MOMENT = re.compile(
    r"\d|\b(yesterday|today|tomorrow|ago|just now|good (morning|afternoon|evening|night)|loading|please wait"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august"
    r"|(septem|octo|novem|decem)ber)\b|^(am|pm|now|may)$|[昨今明]天|刚刚|加载中|(星期|周)[一二三四五六日天]|[早上中下晚][上午]好"
)


def is_stable(text: str) -> bool:
    """False for clocks, dates, counts, balances and greetings, and for text with no words in it."""
    return bool(tokens(text)) and not _OF_THE_MOMENT.search(plain(text))
