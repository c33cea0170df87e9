"""A phone's whole state, put aside and brought back."""

from __future__ import annotations

import copy
import posixpath
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bashkit import FileSystem

if TYPE_CHECKING:
    from phonewright.sim.phone import Phone

# These belong to the emulator or to whoever watches it, and not to the phone inside.
_OUTSIDE = {"serial", "device_port", "last_used", "emulator", "faults", "inputs", "commands", "counts", "_due"}


@dataclass(frozen=True)
class Snapshot:
    state: dict[str, Any]
    time: float


def take(phone: Phone) -> Snapshot:
    return Snapshot(
        _copy(phone, {name: held for name, held in vars(phone).items() if name not in _OUTSIDE}), time.time()
    )


def restore(phone: Phone, snapshot: Snapshot) -> None:
    vars(phone).update(_copy(phone, snapshot.state), _due=[])


def _copy(phone: Phone, state: dict[str, Any]) -> dict[str, Any]:
    copies: dict[int, Any] = {id(phone): phone}
    for disk in state["disks"].values():
        copies[id(disk)] = _copy_folder(disk, FileSystem(), "/")
    copied = copy.deepcopy(state, copies)
    for app in copied["apps"].values():
        # A dialog's buttons are closures, which would go on acting on the original.
        app.alert, app.dialog_owner = None, ""
    return copied


def _copy_folder(source: FileSystem, target: FileSystem, folder: str) -> FileSystem:
    target.mkdir(folder, recursive=True)
    for entry in source.read_dir(folder):
        path, kind = posixpath.join(folder, entry["name"]), entry["metadata"]["file_type"]
        if kind == "directory":
            _copy_folder(source, target, path)
        elif kind == "file" and folder != "/dev":
            target.write_file(path, source.read_file(path))
    return target
