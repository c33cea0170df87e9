"""Gets the helpers' APKs from agent-device's npm package, or from files, and accepts only the pinned ones.

GitHub's releases will not do: they lack the keyboard helper, and their snapshot helper is a separate build.
"""

import shutil
import subprocess
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from phonewright.devices.android.resident.helpers import BOTH, RELEASE, Helper, is_pinned
from phonewright.errors import Unsupported, UsageError

_MOST_APK_BYTES = 2**20
_FETCH_SECONDS = 180
_BY_HAND = f"Get the package on any computer with `npm pack {RELEASE}`, and give the file with --from."


def fetch() -> dict[Helper, bytes]:
    """Through npm, which knows the user's registry, proxy and certificates. Nothing in the package is run."""
    if not (npm := shutil.which("npm")):
        raise Unsupported("The helpers are fetched with npm, which is not installed.", f"Install Node.js. {_BY_HAND}")
    with TemporaryDirectory() as folder:
        command = [npm, "pack", RELEASE, "--ignore-scripts", "--no-update-notifier", "--loglevel=error"]
        try:
            ran = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_FETCH_SECONDS
            )
        except (subprocess.TimeoutExpired, OSError) as error:
            raise Unsupported(f"npm could not fetch {RELEASE}: {error}.", _BY_HAND) from None
        if ran.returncode or not (packed := list(Path(folder).glob("*.tgz"))):
            # Its later lines quote the registry's address, which can hold a password.
            why = ran.stderr.decode(errors="replace").strip().partition("\n")[0] or f"status {ran.returncode}"
            raise Unsupported(f"npm could not fetch {RELEASE} ({why}).", _BY_HAND)
        return read(packed)


def read(paths: Sequence[Path]) -> dict[Helper, bytes]:
    """Each path is one of the APKs, or the npm package that has both."""
    apks: dict[Helper, bytes] = {}
    for path in paths:
        try:
            found = {helper: apk for apk in _candidates(path) for helper in BOTH if is_pinned(helper, apk)}
        except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
            why = getattr(error, "strerror", None) or "it is damaged"
            raise UsageError(f"{path} cannot be read: {why}.", _BY_HAND) from None
        if not found:
            raise UsageError(f"{path.name} is not {RELEASE} or one of its APKs: the SHA-256 differs.", _BY_HAND)
        apks |= found
    if missing := [helper for helper in BOTH if helper not in apks]:
        name = missing[0].member.rpartition("/")[2]
        raise UsageError(f"The {missing[0].name} is missing, or its SHA-256 differs.", f"Add --from {name}.")
    return apks


def _candidates(path: Path) -> Iterator[bytes]:
    if not tarfile.is_tarfile(path):
        with path.open("rb") as file:
            yield file.read(_MOST_APK_BYTES)
        return
    wanted = {helper.member for helper in BOTH}
    with tarfile.open(path) as package:
        for member in package:
            if member.name in wanted and member.isfile() and (apk := package.extractfile(member)):
                yield apk.read(_MOST_APK_BYTES)
