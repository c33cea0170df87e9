"""Image search on the real screenshots, beside the full-size colour matchTemplate of OpenCV (in the ocr extra).

Each ref is cut as the recorder would cut it, around a control picked with a fixed seed. Neither side's time
includes decoding the screenshot, and both run on one thread.

    python benchmarks/images.py [DATA_FOLDER [SEED]]
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageChops

from phonewright.screen.images.picture import Picture
from phonewright.screen.images.reference import cut_around
from phonewright.screen.parse.android_xml import read_android_xml

DATA = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared" / "data"
SEED = int(sys.argv[2]) if sys.argv[2:] else 0


def scenes(image, box):
    """Each is a name, a screenshot, and the point where the ref now is; None where no one place is right."""
    (width, height), (x, y) = image.size, box.centre
    yield "same screen", image, (x, y)
    down = (height - box.bottom) // 2 if y < height / 2 else -box.top // 2
    yield "moved", ImageChops.offset(image, 0, down), (x, y + down)
    for factor in (2 / 3, 4 / 3):
        resized = image.resize((round(width * factor), round(height * factor)), Image.Resampling.LANCZOS)
        yield "another resolution", resized, (x * factor, y * factor)
    smaller = Image.new("RGB", image.size)
    smaller.paste(image.resize((round(width * 0.85), round(height * 0.85)), Image.Resampling.LANCZOS))
    yield "another density", smaller, (x * 0.85, y * 0.85)
    turned, top = Image.new("RGB", (height, width)), min(max(0, y - width // 2), height - width)
    turned.paste(image, ((height - width) // 2, -top))
    if height > width:
        yield "turned", turned, (x + (height - width) // 2, y - top)
    yield "dimmed", image.point(lambda level: level * 0.68), None
    removed = image.copy()
    removed.paste(image.getpixel((box.left, box.top)), box)
    yield "removed", removed, None
    if abs(down) > box.height:
        doubled = image.copy()
        doubled.paste(image.crop(box), (box.left, box.top + down))
        yield "shown twice", doubled, None


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def match_template(screen, wanted):
    return cv2.minMaxLoc(cv2.matchTemplate(screen, wanted, cv2.TM_CCOEFF_NORMED))


def main():
    cv2.setNumThreads(1)
    chooser, outcomes, seconds = random.Random(SEED), defaultdict(Counter), defaultdict(Counter)
    tried = made = 0
    for file in sorted(DATA.rglob("*.png")):
        if not file.with_suffix(".xml").exists():
            continue
        screen, picture = read_android_xml(file.with_suffix(".xml").read_bytes()), Picture.of(file.read_bytes())
        controls = [element for element in screen.elements if element.takes_taps]
        if not controls:
            continue
        tried += 1
        cutting = cut_around(picture, picture.from_screen(chooser.choice(controls).box, screen.size).centre)
        if cutting is None:
            continue
        made += 1
        reference, box = cutting
        for name, image, truth in scenes(picture.colour, box):
            found, ours = timed(reference.find, Picture(image))
            _, theirs = timed(match_template, np.asarray(image), np.asarray(reference.picture.colour))
            if len(found) != 1:
                outcome = "declined" if truth else "right"
            else:
                is_there = truth and np.hypot(*np.subtract(found[0].box.centre, truth)) < min(box.width, box.height) / 4
                outcome = "right" if is_there else "wrong"
            if outcome == "wrong":
                print(f"wrong: {file.relative_to(DATA)} {box} {name} {found}", file=sys.stderr)
            for row in (name, "all"):
                outcomes[row][outcome] += 1
                seconds[row].update(ours=ours, theirs=theirs)
    print(f"{made} refs from {tried} screenshots; at the rest of the points nothing distinctive could be cut.\n")
    print("| Scene | Right | Declined | Wrong | Times as fast |\n|---|---|---|---|---|")
    for name in sorted(outcomes, key=lambda name: name == "all"):
        count, ratio = outcomes[name], seconds[name]["theirs"] / seconds[name]["ours"]
        print(f"| {name} | {count['right']} | {count['declined']} | {count['wrong']} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
