"""What the live chores need on this computer."""

import shutil
from importlib.util import find_spec

from bench import DATA

TOOLS = DATA.parent / "tools"


def lacking():
    """What is not here, in words. Empty if nothing."""
    if not (TOOLS / "web_phone.py").exists():
        return f"web_phone.py is not in {TOOLS}; PHONEWRIGHT_TEST_DATA can name the data folder beside it"
    if not shutil.which("chromium"):
        return "chromium is not installed"
    return "" if find_spec("playwright") else "playwright is not installed"
