"""Every version of every routine, as plain files under routines/NAME/VERSION/."""

import difflib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from phonewright.advice import Advice
from phonewright.devices.backends import is_simulated
from phonewright.errors import RoutineError, UsageError
from phonewright.gate import Home
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.routine import CODE_FILE, IMAGE_FOLDER, MEMORY_FILE, Content, Routine, checked_name, is_name
from phonewright.store.state import OfferedRepair

#: In place of a serial, to count only the approvals that hold on real phones too.
EVERY_PHONE = "*"


class Library:
    """Reads and adds versions of routines, and knows which is approved and which is a repair on offer."""

    def __init__(self, home: Home, serial: str = "") -> None:
        """With a `serial`, an approval counts only if it holds on that phone."""
        self._home = home
        self._is_for_real = bool(serial) and not is_simulated(serial)
        self._store = home.store
        self._root = home.store.folder("routines")

    def names(self) -> list[str]:
        """A copy that a file manager left here, such as "claim (2)", is not a routine."""
        folders = (folder for folder in self._root.iterdir() if folder.is_dir() and is_name(folder.name))
        return sorted(folder.name for folder in folders if self._versions_in(folder))

    def versions(self, name: str) -> list[int]:
        return self._versions_in(self._root / checked_name(name))

    def get(self, name: str, version: int | None = None) -> Routine:
        """The latest version, unless one is named."""
        name = checked_name(name)
        versions = self.versions(name)
        if not versions:
            close = difflib.get_close_matches(name, self.names(), n=1)
            hint = f"Did you mean {close[0]}?" if close else Advice.LIST_ROUTINES()
            raise RoutineError(f"There is no routine {name}.", hint)
        if version is not None and version not in versions:
            raise RoutineError(f"{name} has no version {version}.", f"It has {', '.join(map(str, versions))}.")
        version = version or versions[-1]
        return Routine.read(self._root / name / str(version), name, version)

    def current(self, name: str) -> Routine:
        """The version to run: the latest, but not a repair that is only on offer, nor one that the owner declined."""
        for routine in (self.get(name, version) for version in self.versions(name)[::-1]):
            if self.is_approved(routine) or not (self.repair_of(routine) or self.is_declined(routine)):
                return routine
        return self.get(name)

    def is_declined(self, routine: Routine) -> bool:
        return bool(self._store.declined_versions.get(f"{routine.name}/{routine.digest}"))

    def is_on_offer(self, routine: Routine) -> bool:
        """Whether it is a repair that the owner has not answered, and that no other version has overtaken."""
        is_open = bool(self.repair_of(routine)) and not (self.is_approved(routine) or self.is_declined(routine))
        return is_open and self.current(routine.name).version < routine.version

    def latest_approved(self, name: str) -> Routine | None:
        return next(filter(self.is_approved, (self.get(name, each) for each in self.versions(name)[::-1])), None)

    def add(self, name: str, content: Content) -> Routine:
        """A new version, unless the latest is the same."""
        name = checked_name(name)
        self.check_holds_no_secret(content.code)
        with FileLock(self._root / ".lock"):
            latest = self.get(name) if self.versions(name) else None
            if latest and latest.digest == content.digest:
                return latest
            version = latest.version + 1 if latest else 1
            try:
                (self._root / name).mkdir(exist_ok=True)
                # Renamed into place, so that a version is whole or absent.
                draft = Path(tempfile.mkdtemp(prefix=".draft", dir=self._root / name))
                content.write(draft)
                draft.rename(self._root / name / str(version))
            except OSError as error:
                raise RoutineError(f"The routine could not be saved: {error}.", "Free some disk space.") from None
        return self.get(name, version)

    def check_holds_no_secret(self, code: str) -> None:
        if self._home.scrubber().holds_secret(code):
            raise RoutineError("The routine has the value of a secret written in it.", "Use type_secret(NAME) instead.")

    def copy(self, name: str, to: str) -> None:
        """Every version, whole or not at all. It is on the disk when this returns."""
        with FileLock(self._root / ".lock"), self._store.explained(), self._scratch() as scratch:
            for file in shutil.copytree(self._root / name, scratch / to).rglob("*"):
                if file.is_file():
                    with file.open("rb+") as opened:
                        os.fsync(opened.fileno())
            # A save that failed leaves a folder with no version.
            if (self._root / to).exists() and not self.versions(to):
                (self._root / to).rename(scratch / ".left")
            (scratch / to).rename(self._root / to)

    def remove(self, name: str) -> None:
        """Every version, at once. Of a folder that is a link, only the link goes."""
        with FileLock(self._root / ".lock"), self._store.explained(), self._scratch() as scratch:
            (self._root / name).rename(scratch / name)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """An empty folder beside the routines. What a crash leaves in it goes at its next use."""
        scratch = self._root / ".scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def offer(self, base: Routine, content: Content, gist: str) -> tuple[Routine, bool]:
        """A repair as a version, and whether it is new. Screens differ by the day, so it is known by its gist."""
        for version in self.versions(base.name):
            offered = self._store.offered_repairs.get(f"{base.name}/{version}")
            if offered and offered.gist == (base.digest, gist) and self.repair_of(same := self.get(base.name, version)):
                return same, False
        new = self.add(base.name, content)
        offered = OfferedRepair(base.version, new.digest, (base.digest, gist))
        self._store.offered_repairs.set(f"{new.name}/{new.version}", offered)
        return new, True

    def repair_of(self, routine: Routine) -> int | None:
        """The version that this one mends, if a run made it and nobody has edited it since."""
        offered = self._store.offered_repairs.get(f"{routine.name}/{routine.version}")
        return offered.of if offered and offered.digest == routine.digest else None

    def memory(self, routine: Routine) -> Memory:
        """What was recorded, and what good runs of this very version have learnt since."""
        return Memory(routine.memory.targets + self.learnt(routine))

    def learnt(self, routine: Routine) -> list[RecordedTarget]:
        """It is kept with the approvals, and not in the folder, where an edit to it would need no approval."""
        text = self._store.learnt_targets.get(f"{routine.name}/{routine.digest}")
        return Memory.loads(text, f"What {routine.name} has learnt").targets if text else []

    def learn(self, routine: Routine, targets: list[RecordedTarget]) -> None:
        """Of several phones that learn the same targets at once, the first is kept."""
        with self._store.transaction():
            known = Memory(self.learnt(routine))
            if new := [each for each in targets if not known.of(each.verb, each.selector, each.line or 0)]:
                text = Memory(known.targets + new).dumps()
                self._store.learnt_targets.set(f"{routine.name}/{routine.digest}", text)

    def export(self, routine: Routine, folder: Path, *, whole: bool = False) -> None:
        """Unless it is `whole`, the remembered screens lose the owner's data."""
        from phonewright.routines.sharing import stripped

        if taken := [name for name in (CODE_FILE, MEMORY_FILE, IMAGE_FOLDER) if (folder / name).exists()]:
            raise UsageError(f"{folder / taken[0]} exists already.", "Choose another folder, or remove it first.")
        memory = self.memory(routine).for_any_line().dumps() if self.learnt(routine) else routine.memory_text
        if not whole and self.memory(routine).targets:
            memory = stripped(self.memory(routine).for_any_line(), routine.code).dumps()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            Content(routine.code, memory, routine.images).write(folder)
        except OSError as error:
            raise UsageError(f"{folder} cannot be written: {error.strerror}.") from None

    def is_approved(self, routine: Routine) -> bool:
        return self._home.routine_approvals.holds(routine.name, routine.digest, everywhere=self._is_for_real)

    @staticmethod
    def _versions_in(folder: Path) -> list[int]:
        return sorted(int(path.parent.name) for path in folder.glob(f"*/{CODE_FILE}") if path.parent.name.isdecimal())
