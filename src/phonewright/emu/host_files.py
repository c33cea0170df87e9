"""The files on this computer that the toolbox may read and write, and which of them need the owner's approval."""

import hashlib
import secrets
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import IO, Annotated

from pydantic import Field

from phonewright.devices.android.apk.manifest import parse_apk_package
from phonewright.emu.action import UNASKED
from phonewright.errors import Refused, UsageError
from phonewright.gate import ActionContext, ApprovalSpec
from phonewright.policy.file import policy_path
from phonewright.screen import quote
from phonewright.units import size_text

_HINT = Field(description="A path on the server's computer. Not over HTTP.")
HostPath = Annotated[str, Field(min_length=1, max_length=4000, pattern=r"^[^\x00]*$"), _HINT]
OptionalHostPath = Annotated[HostPath | None, _HINT]

_MOST_BYTES = 2 * 2**30
#: In a user's home folder, macOS and Windows hide these without a dot.
_SYSTEMS_HIDDEN = ("Library", "AppData")


@dataclass(frozen=True)
class Source:
    """A private copy of a file, so that what is sent is what was approved."""

    path: Path
    content: IO[bytes]
    size: int
    digest: str

    def approval(self, ctx: ActionContext, remote: str) -> ApprovalSpec:
        """What the owner is asked before it is copied to `remote`. An APK is known by its content."""
        if _has_named_roots(ctx) or parse_apk_package(self.content):
            return UNASKED
        reason = "it is a file of this computer's and no APK, and the agent can read what is on the phone"
        summary = (f"File: {quote(str(self.path))} ({size_text(self.size)})", f"To: {remote}")
        title = f"Copy {quote(str(self.path))} to the phone"
        return ApprovalSpec(title, reason, "always", summary, f"{self.path} {self.digest}")


@dataclass(frozen=True)
class Destination:
    """A path that the policy allows a caller to write."""

    path: Path
    #: The version of the file that is there, or nothing.
    replaces: str
    #: Why the owner is asked, or nothing.
    reason: str

    def approval(self, what: str, bound_to: str = "") -> ApprovalSpec:
        """What the owner is asked before `what` is written. A yes does not cover a file that has changed since."""
        if not self.reason:
            return UNASKED
        summary = (f"With: {what}", "The file that is there is lost." if self.replaces else "It is a new file.")
        title = f"{'Replace' if self.replaces else 'Write'} {quote(str(self.path))} on this computer"
        return ApprovalSpec(title, self.reason, "always", summary, f"{self.path} {self.replaces} {bound_to}")

    def save(self, ctx: ActionContext, content: bytes, approval: ApprovalSpec) -> None:
        """Writes once the owner has agreed. The phone is not touched, so this works in observe mode too."""
        if approval is not UNASKED:
            ctx.journal(ctx.enforcer.clear_change(approval, ctx.entry), touches=False)
        self.write(content)

    def write(self, content: bytes) -> None:
        """A failure leaves no partial file, and keeps the old one."""
        target = self.path.with_name(f".{secrets.token_hex(8)}.part") if self.replaces else self.path
        try:
            # A transfer can take minutes.
            if _resolved(str(self.path)) != self.path or _version(self.path) != self.replaces:
                raise UsageError(f"{self.path} changed meanwhile, and was left as it is.", "Make the call again.")
            file = target.open("xb")
            try:
                with file:
                    file.write(content)
                target.replace(self.path)
            except OSError:
                target.unlink()
                raise
        except OSError as error:
            raise UsageError(f"{self.path} cannot be written: {error.strerror}.") from None


@contextmanager
def open_source(ctx: ActionContext, given: str) -> Iterator[Source]:
    path = _allowed(ctx, given)
    digest = hashlib.sha256()
    with tempfile.TemporaryFile() as copy:
        try:
            if not path.is_file():
                raise UsageError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.", "Name one file.")
            if path.stat().st_size > _MOST_BYTES:
                raise UsageError(f"{path} is larger than {_MOST_BYTES >> 30} GiB.", "Use adb itself for it.")
            with path.open("rb") as file:
                while piece := file.read(2**20):
                    digest.update(piece)
                    copy.write(piece)
        except OSError as error:
            raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
        yield Source(path, copy, copy.tell(), digest.hexdigest())


def destination(ctx: ActionContext, given: str, name: str, *, overwrite: bool) -> Destination:
    """If `given` is a folder, the file in it is called `name`."""
    path = _allowed(ctx, given)
    try:
        if path == _own_folder(ctx) or path.is_dir() or given.endswith(("/", "\\")):
            path = _allowed(ctx, str(path / name))
        # A virtual environment is often in the working folder, and a file put there would run as Phonewright.
        environment = (Path(sysconfig.get_path(each)) for each in ("purelib", "scripts"))
        if _is_under(path, Path(__file__).parent.parent, *environment):
            raise Refused(f"{path} is where Phonewright is installed, and is never written for a caller.")
        if is_own := path.parent == _own_folder(ctx):
            path.parent.mkdir(mode=0o700, exist_ok=True)
        if not path.parent.is_dir():
            raise UsageError(f"The folder {path.parent} does not exist.", "Make it first.")
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file.", "Give another name.")
        if path.exists() and not overwrite:
            raise UsageError(f"{path} exists already.", "Give another name, or ask to overwrite it.")
        replaces = _version(path)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None
    if _has_named_roots(ctx) or (is_own and not replaces):
        return Destination(path, replaces, "")
    return Destination(path, replaces, f"only a new file in {_own_folder(ctx)} is written unasked")


def together(first: ApprovalSpec, second: ApprovalSpec) -> ApprovalSpec:
    """One question for both, since the yes to one would be spent while the other waited."""
    if first is UNASKED or second is UNASKED:
        return second if first is UNASKED else first
    asks = "always" if "always" in (first.asks, second.asks) else first.asks
    reason = f"{first.reason}; {second.reason}"
    summary = (*first.summary, f"{second.title}.", *second.summary)
    return ApprovalSpec(first.title, reason, asks, summary, f"{first.bound_to} {second.bound_to}")


def _version(path: Path) -> str:
    """Differs once the file is edited or swapped. Empty if there is no file."""
    with suppress(FileNotFoundError):
        found = path.stat()
        return f"{found.st_ino}:{found.st_size}:{found.st_mtime_ns}"
    return ""


def _own_folder(ctx: ActionContext) -> Path:
    """It is not in the working folder, where a test runner or a build would pick up a new file and run it."""
    return ctx.settings.home.resolve() / "files"


def _has_named_roots(ctx: ActionContext) -> bool:
    return ctx.enforcer.rules.policy.file_roots is not None


def _allowed(ctx: ActionContext, given: str) -> Path:
    path = _resolved(given)
    is_closed = _is_under(path, ctx.settings.home) and not path.is_relative_to(_own_folder(ctx))
    # The policy may be a link to a file that is kept elsewhere.
    if is_closed or _is_under(path, policy_path(ctx.settings.home)):
        raise Refused(f"{path} is Phonewright's own, and is never read or written for a caller.")
    roots = _roots(ctx)
    within = [root for root in roots if path.is_relative_to(root)]
    if not within:
        raise Refused(
            f"{path} is outside the folders that may be used: {', '.join(map(str, roots)) or 'there are none'}.",
            "Use one of those. The owner can name others with file_roots in policy.toml.",
        )
    if all(_is_hidden(path, root) for root in within):
        raise Refused(f"{path} is hidden, or in a hidden folder.", "The owner can name that folder in file_roots.")
    return path


def _is_hidden(path: Path, root: Path) -> bool:
    """Keys, tokens and hooks live in such places: .ssh, .env, .git, and the folders of what starts at sign-in."""
    hidden = [Path.home() / name for name in _SYSTEMS_HIDDEN]
    has_dot = any(part.startswith(".") for part in path.relative_to(root).parts)
    return has_dot or (_is_under(path, *hidden) and not _is_under(root, *hidden))


def _roots(ctx: ActionContext) -> list[Path]:
    if (named := ctx.enforcer.rules.policy.file_roots) is not None:
        return list(map(_resolved, named))
    usual = dict.fromkeys(map(_resolved, (".", tempfile.gettempdir())))
    # A service, or a desktop app's server, is often started at the top of the disk.
    return [*(root for root in usual if root != root.parent), _own_folder(ctx)]


def _resolved(given: str) -> Path:
    try:
        return Path(given).expanduser().resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"The path {given} cannot be followed: {getattr(error, 'strerror', error)}") from None


def _is_under(path: Path, *places: Path) -> bool:
    """Compares by identity, since many disks ignore letter case."""
    for each, place in product((path, *path.parents), places):
        with suppress(OSError):
            if each.samefile(place):
                return True
    return False
