"""Installs other people's apps by name into a cache folder, each as a site that can be served."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("PHONEWRIGHT_LIVE_APPS") or Path(__file__).resolve().parents[2] / ".venv" / "live-apps")


@dataclass(frozen=True)
class Release:
    app: str
    version: str

    @property
    def site(self):
        return CACHE / f"{self.app}-{self.version}"

    @property
    def is_installed(self):
        return self.site.is_dir()

    def install(self):
        """The site appears whole or not at all."""
        if self.is_installed:
            return
        CACHE.mkdir(parents=True, exist_ok=True)
        print(f"Installing {self.app} {self.version} in {CACHE}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            _FETCHERS[self.app](self.version, Path(work)).rename(self.site)


def _run(folder, program, *arguments):
    if not (path := shutil.which(program)):
        raise SystemExit(f"{program} is needed to install the live apps.")
    ran = subprocess.run([path, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    if ran.returncode:
        raise SystemExit(f"{program} {' '.join(arguments)} failed:\n{ran.stdout}{ran.stderr}")


def _from_npm(name, version, work):
    _run(work, "npm", "pack", "--ignore-scripts", "--no-update-notifier", f"{name}@{version}")
    with tarfile.open(next(work.glob("*.tgz"))) as archive:
        archive.extractall(work, filter="data")
    return work / "package"


def _actual(version, work):
    return _from_npm("@actual-app/web", version, work) / "build"


def _tiddlywiki(version, work):
    package, site = _from_npm("tiddlywiki", version, work), work / "site"
    _run(package, "node", "tiddlywiki.js", "editions/empty", "--output", str(site), "--build", "index")
    return site


def _miniwob(version, work):
    _run(work, sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", f"miniwob=={version}")
    with zipfile.ZipFile(next(work.glob("*.whl"))) as archive:
        archive.extractall(work)
    return work / "miniwob" / "html"


_FETCHERS = {"actual": _actual, "tiddlywiki": _tiddlywiki, "miniwob": _miniwob}
