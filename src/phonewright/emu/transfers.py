"""Pushing a file to the phone, and pulling one from it."""

import codecs
import hashlib
import io
import posixpath
import re
import time
from contextlib import suppress
from typing import IO, Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from phonewright.actions.android import refuse_if_off_limits
from phonewright.devices.android.adb import files
from phonewright.emu.action import MOST_CHARACTERS, UNASKED, EmulatorContext, Transfer, masked_text
from phonewright.emu.host_files import Destination, OptionalHostPath, Source, destination, open_source, together
from phonewright.errors import AppNotAllowed, NotFound, Refused, UsageError
from phonewright.gate import ActionContext, ApprovalSpec
from phonewright.policy.forbidden_numbers import refuse_forbidden
from phonewright.policy.secrets.origins import ANY_APP
from phonewright.screen import quote
from phonewright.units import size_text

#: A rooted emulator would give up every app's database, and all the text messages.
_OPEN_FOLDERS = re.compile(r"/(sdcard|storage/(emulated/0|self/primary|\w{4}-\w{4})|data/local/tmp)(/|$)")
_APPS_OWN = re.compile(r"/android/(?:data|media|obb)/([^/]+)/")
_PACKAGE = re.compile(r"[a-z]\w*(?:\.[a-z]\w*)+")
MOST_PULLED_BYTES = 256 * 2**20
#: More than this would take minutes to search for codes.
_MOST_MASKED_BYTES = 8 * 2**20
_MOST_SWITCHES = 2000


def _checked(path: str) -> str:
    # Android's storage ignores invisible characters when it compares names.
    if not (path.startswith("/") and path.isprintable()) or re.search("[\u034f\u180b-\u180f\ufe00-\ufe0f]", path):
        raise ValueError("it is not a whole path on the phone, such as /sdcard/Download/note.txt")
    if ".." in path.split("/"):
        raise ValueError("a path on the phone may not hold ..")
    ending = "/" if path.endswith("/") and path.strip("/") else ""
    return "/" + posixpath.normpath(path).lstrip("/") + ending


PhonePath = Annotated[str, Field(max_length=900), AfterValidator(str.strip), AfterValidator(_checked)]


def _allowed_place(emulator: EmulatorContext, path: str) -> files.Located:
    """The path is judged as it is written, and again with its links followed."""
    _check_allowed(emulator.ctx, path)
    found = files.locate(emulator.shell, path)
    _check_allowed(emulator.ctx, found.path)
    return found


def _check_allowed(ctx: ActionContext, path: str) -> None:
    # Shared storage ignores letter case.
    folded = path.casefold()
    if not _OPEN_FOLDERS.match(path):
        raise Refused(f"{path} is outside /sdcard and /data/local/tmp.", "Only those are open to the toolbox.")
    if f"/{files.OWN_PREFIX}" in folded:
        raise Refused(f"A name that starts with {files.OWN_PREFIX} is kept for Phonewright's own files on the phone.")
    for name in filter(ctx.enforcer.rules.blocks, _PACKAGE.findall(folded)):
        refuse_if_off_limits(ctx, name)
    if owner := _APPS_OWN.search(f"{folded}/"):
        ctx.enforcer.admit(owner[1])
    elif ctx.enforcer.rules.app_lists:
        remedy = "Use an allowed app's own folder, /sdcard/Android/data/PACKAGE."
        raise AppNotAllowed("This work is limited to certain apps, and that path belongs to none of them.", remedy)


class Push(Transfer):
    """Put a file, or a text, on the phone."""

    action: Literal["emu_push"] = "emu_push"
    remote: PhonePath = Field(description="Under /sdcard or /data/local/tmp")
    file: OptionalHostPath = None
    text: Annotated[str, Field(max_length=200_000)] | None = None
    overwrite: bool = False

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.file is None) == (self.text is None):
            raise ValueError("give a file, or else a text")
        return self

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        _check_allowed(ctx, self.remote)
        if self.file is None:
            ctx.entry.action["text"] = f"{len(self.text or '')} characters"
            refuse_forbidden(self.text or "")
            ctx.note_supplied(ANY_APP, self.text or "")
            content = (self.text or "").encode()
            return self._send(emulator, io.BytesIO(content), len(content))
        with open_source(ctx, self.file) as source:
            return self._send(emulator, source.content, source.size, source)

    def _send(self, emulator: EmulatorContext, content: IO[bytes], size: int, source: Source | None = None) -> str:
        place = _allowed_place(emulator, path := self.remote)
        if place.kind == "directory" or path.endswith("/"):
            if not (source and source.path.name.isprintable()):
                raise UsageError(f"{path} is a folder.", "Name the file in it.")
            place = _allowed_place(emulator, path := posixpath.join(path, source.path.name))
        if place.kind and not (place.kind == "file" and self.overwrite):
            raise UsageError(f"{path} exists already on the phone.", "Give another name, or ask to overwrite it.")
        to_read = source.approval(emulator.ctx, place.path) if source else UNASKED
        change = together(to_read, _push_approval(place.path, content))
        # What an agent pushed comes back as it was, or masking would pick the right one out of a file of guesses.
        emulator.ctx.home.store.pushed_files.set(_digest(emulator.ctx, content), time.time())
        emulator.change(lambda shell: files.push(shell, content, place.path), change)
        emulator.ctx.value = {"remote": path, "bytes": size}
        return f"Pushed {size_text(size)} to {path}."


class Pull(Transfer):
    """Copy a file from the phone or, with no file, read its text."""

    action: Literal["emu_pull"] = "emu_pull"
    remote: PhonePath
    file: OptionalHostPath = None
    overwrite: bool = False

    writes = False
    # Saving a file spends a yes, and must not need the phone's lease for that.
    holds_phone = False

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        name = posixpath.basename(self.remote.rstrip("/"))
        target = self.file and destination(ctx, self.file, name, overwrite=self.overwrite)
        place = _allowed_place(emulator, self.remote)
        if not place.kind:
            raise NotFound(f"There is no {self.remote} on the phone, or it may not be read.", "Check the path.")
        if place.kind != "file":
            raise UsageError(f"{self.remote} is not a file.", "Pull one file at a time.")
        content = files.pull(emulator.shell, place.path, MOST_PULLED_BYTES)
        text, encoding = _as_text(content)
        if text is None:
            if not target:
                said = f"{self.remote} is not text, or is more than {size_text(_MOST_MASKED_BYTES)} of it."
                raise UsageError(said, "Pull it to a file, which only a caller on this computer can do.")
            unmasked = self._unmasked_approval(ctx, target, content)
        else:
            is_own = ctx.home.store.pushed_files.get(_digest(ctx, io.BytesIO(content)))
            if (masked := ctx.home.scrubber().text(text) if is_own else masked_text(ctx, text)) != text:
                content = masked.encode(encoding)
                ctx.notes.append("A secret or a one-time code in it is masked, so it differs from the phone's file.")
            if not target:
                return self._show(ctx, masked, len(content))
            unmasked = UNASKED
        to_write = target.approval(f"{self.remote} ({size_text(len(content))})", hashlib.sha256(content).hexdigest())
        target.save(ctx, content, together(unmasked, to_write))
        ctx.value = {"remote": self.remote, "file": str(target.path), "bytes": len(content)}
        return f"Pulled {size_text(len(content))} to {target.path}."

    def _show(self, ctx: ActionContext, text: str, size: int) -> str:
        if is_cut := len(text) > MOST_CHARACTERS:
            ctx.notes.append(f"The text was cut to its first {MOST_CHARACTERS} characters.")
        ctx.value = {"remote": self.remote, "bytes": size, "output": text[:MOST_CHARACTERS], "cut": is_cut}
        return f"Read {size_text(size)} from {self.remote}."

    def _unmasked_approval(self, ctx: ActionContext, target: Destination, content: bytes) -> ApprovalSpec:
        """A picture, an archive or a database may hold anything, in a form that cannot be searched."""
        home = ctx.home
        ctx.reader.check_messages()
        if not home.hidden_values():
            return UNASKED
        start = content[:_MOST_MASKED_BYTES].decode(errors="replace")
        if home.scrubber().holds_secret(start):
            raise Refused(f"{self.remote} holds a secret, which only text can have masked.")
        reason = "secrets and one-time codes cannot be masked in a file that is not text"
        title = f"Copy {self.remote} to this computer"
        return ApprovalSpec(title, reason, "always", (f"To: {target.path}",), hashlib.sha256(content).hexdigest())


def _digest(ctx: ActionContext, content: IO[bytes]) -> str:
    content.seek(0)
    start = content.read(_MOST_MASKED_BYTES + 1)
    content.seek(0)
    return ctx.home.cipher.digest(hashlib.sha256(start).hexdigest())


def _push_approval(path: str, content: IO[bytes]) -> ApprovalSpec:
    """On an emulator, Chrome and the WebView in every app take their switches from such a file."""
    if not path.endswith("-command-line"):
        return UNASKED
    content.seek(0)
    if len(switches := content.read(_MOST_SWITCHES + 1)) > _MOST_SWITCHES:
        raise UsageError(f"{path} sets a browser's switches, and the owner must be able to read them.", "Give fewer.")
    reason = "it sets a browser's switches, which can send any app's pages through a proxy"
    shown = quote(switches.decode(errors="replace"))
    return ApprovalSpec(f"Write {path}", reason, "guarded", (shown,), hashlib.sha256(switches).hexdigest())


def _as_text(content: bytes) -> tuple[str | None, str]:
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    with suppress(UnicodeDecodeError):
        if len(content) <= _MOST_MASKED_BYTES and "\0" not in (text := content.decode(encoding)):
            return text, encoding
    return None, encoding
