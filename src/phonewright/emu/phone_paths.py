"""The files on the phone that the toolbox may read and write."""

import posixpath
import re
from typing import Annotated

from pydantic import AfterValidator, Field

from phonewright.actions.android import refuse_if_off_limits
from phonewright.devices.android.adb import files
from phonewright.emu.action import EmulatorContext
from phonewright.errors import AppNotAllowed, Refused

#: A rooted emulator would give up every app's database, and all the text messages.
_OPEN_FOLDERS = re.compile(r"/(sdcard|storage/(emulated/0|self/primary|\w{4}-\w{4})|data/local/tmp)(/|$)")
_APPS_OWN = re.compile(r"/android/(?:data|media|obb)/([^/]+)/")
_PACKAGE = re.compile(r"[a-z]\w*(?:\.[a-z]\w*)+")


def _checked(path: str) -> str:
    # Android's storage ignores invisible characters when it compares names.
    if not (
        path.startswith("/") and path.isprintable() and path == re.sub("[\u034f\u180b-\u180f\ufe00-\ufe0f]", "", path)
    ):
        raise ValueError("it is not a whole path on the phone, such as /sdcard/Download/note.txt")
    if ".." in path.split("/"):
        raise ValueError("a path on the phone may not hold ..")
    return "/" + posixpath.normpath(path).lstrip("/") + "/" * (path.endswith("/") and path.strip("/") != "")


PhonePath = Annotated[str, Field(max_length=900), AfterValidator(str.strip), AfterValidator(_checked)]


def allowed_place(emulator: EmulatorContext, path: str) -> files.Located:
    """The path is judged as it is written, and again with its links followed."""
    check_allowed(emulator, path)
    found = emulator.inquire(lambda shell: files.locate(shell, path))
    check_allowed(emulator, found.path)
    return found


def check_allowed(emulator: EmulatorContext, path: str) -> None:
    # Shared storage ignores letter case.
    enforcer, folded = emulator.ctx.enforcer, path.casefold()
    if not _OPEN_FOLDERS.match(path):
        raise Refused(f"{path} is outside /sdcard and /data/local/tmp.", "Only those are open to the toolbox.")
    if f"/{files.OWN_PREFIX}" in folded:
        raise Refused(f"A name that starts with {files.OWN_PREFIX} is kept for Phonewright's own files on the phone.")
    for name in filter(enforcer.rules.blocks, _PACKAGE.findall(folded)):
        refuse_if_off_limits(emulator.ctx, name)
    if owner := _APPS_OWN.search(f"{folded}/"):
        enforcer.admit(owner[1])
    elif enforcer.rules.app_lists:
        remedy = "Use an allowed app's own folder, /sdcard/Android/data/PACKAGE."
        raise AppNotAllowed("This work is limited to certain apps, and that path belongs to none of them.", remedy)
