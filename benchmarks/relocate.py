"""Answers `score_heal.py --run`: records each tap as the recorder does, then looks for it as a replay does.

Reads {"old": FILE, "old_point": [x, y], "new": FILE} lines, and writes a {"point": [x, y] or null} line for each.
A dump's screenshot is used where one lies beside it. With --exported, the target is first stripped as an export's is.
"""

import dataclasses
import json
import sys
from pathlib import Path

from phonewright.errors import Ambiguous, Covered, NotFound
from phonewright.routines.heal.find_target import find_target, has_a_picture, heal, thumbnail_of
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.sharing import stripped
from phonewright.routines.targets import lasting_selector
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.touch import element_at, tap_point


def answer(old_file, old_point, new_file):
    old, new = (read_android_xml(Path(file).read_bytes()) for file in (old_file, new_file))
    old_photo, new_photo = (Path(file).with_suffix(".png") for file in (old_file, new_file))
    # Some studies built the two versions of an app under different package names.
    new = dataclasses.replace(new, app=old.app)
    point = tuple(old_point)
    element = element_at(old, point)
    if element is None:
        return None
    look = thumbnail_of(element, old, old_photo.read_bytes) if old_photo.exists() and has_a_picture(element) else None
    sighting = RecordedTarget("tap", lasting_selector(old, element, near=point), old, element.index, point, look=look)
    if "--exported" in sys.argv:
        sighting = stripped(Memory([sighting]), "").targets[0]
    photo = new_photo.read_bytes if new_photo.exists() else None
    try:
        match = find_target(sighting, new, photo=photo)
    except (NotFound, Ambiguous, Covered):
        match = heal(sighting, new, photo=photo)
    return match and tap_point(new, match.element, match.box)


if __name__ == "__main__":
    for line in sys.stdin:
        case = json.loads(line)
        print(json.dumps({"point": answer(case["old"], case["old_point"], case["new"])}))
