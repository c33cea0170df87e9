"""The files on this computer that the toolbox may read and write."""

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

from phonewright.errors import Refused, UsageError
from phonewright.gate import ActionContext
from phonewright.policy.file import policy_path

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


@dataclass(frozen=True)
class Destination:
    """A path that the policy allows a caller to write."""

    path: Path
    overwrite: bool

    def write(self, content: bytes) -> None:
        """A failure leaves no partial file, and keeps the old one."""
        target = self.path.with_name(f".{secrets.token_hex(8)}.part") if self.overwrite else self.path
        try:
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
        if path.is_dir() or given.endswith(("/", "\\")):
            path = _allowed(ctx, str(path / name))
        # A virtual environment is often in the working folder, and a file put there would run as Phonewright.
        environment = (Path(sysconfig.get_path(each)) for each in ("purelib", "scripts"))
        if _is_under(path, Path(__file__).parent.parent, *environment):
            raise Refused(f"{path} is where Phonewright is installed, and is never written for a caller.")
        if not path.parent.is_dir():
            raise UsageError(f"The folder {path.parent} does not exist.", "Make it first.")
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file.", "Give another name.")
        if path.exists() and not overwrite:
            raise UsageError(f"{path} exists already.", "Give another name, or ask to overwrite it.")
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None
    return Destination(path, overwrite)


def _allowed(ctx: ActionContext, given: str) -> Path:
    path = _resolved(given)
    # The policy may be a link to a file that is kept elsewhere.
    if _is_under(path, ctx.settings.home, policy_path(ctx.settings.home)):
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
    return [root for root in usual if root != root.parent]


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
