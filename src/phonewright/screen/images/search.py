"""Finds a picture on a screenshot: roughly on a small grey copy, then exactly, and last in colour."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from phonewright.screen.geometry import Box
from phonewright.screen.images.compare import mismatch
from phonewright.screen.images.picture import Frame, Picture, Pixels

#: A rough search shrinks both pictures until the one sought has about this many pixels.
_ROUGH_AREA = 130
_ROUGH_SIDE = 6
_FACTORS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_LEAST_ROUGH_SCORE = 0.6
_ROUGH_SPREAD = 0.3
_LEAST_OUT_OF_STEP = 0.72
_MOST_AT_ONE_SCALE = 128
_MOST_OVER_SCALES = 12
_SCALE_STEP = 1.12
_SAME_SCALE = 0.02
#: For each round of fitting: the pixels that it works on, and the correlation that a candidate needs to go on.
_FITS = ((300, 0.85), (2500, 0.9))
_FIT_STEPS = 5
_INSET = 0.75
#: A runner-up this near to passing makes the best a guess.
_NEAR_MISS = 1.3


class Found(NamedTuple):
    box: Box
    mismatch: float


class _Candidate(NamedTuple):
    score: float
    frame: Frame

    @property
    def box(self) -> Box:
        return Box(*map(round, self.frame))


_Placed = TypeVar("_Placed", Found, _Candidate)


def is_same_place(one: Box, other: Box) -> bool:
    return one.overlap(other).area >= min(one.area, other.area) * 0.7


def search(screen: Picture, wanted: Picture, likely: Sequence[float], limits: tuple[float, float]) -> list[Found]:
    """Every place that shows the picture, the best first: at a likely scale or, failing that, within the limits."""
    finder = _Search(screen, wanted)
    for scale in likely:
        if found := finder.confirmed(list(finder.candidates(scale, _MOST_AT_ONE_SCALE))):
            return found
    steps = range(math.ceil(math.log(limits[1] / limits[0], _SCALE_STEP)) + 1)
    scales = (limits[0] * _SCALE_STEP**step for step in steps)
    rough = sorted((each for scale in scales for each in finder.candidates(scale, _MOST_OVER_SCALES)), reverse=True)
    if found := finder.confirmed(rough[:_MOST_OVER_SCALES]):
        # Now that the scale is known, look for its twins as thoroughly as at a likely one.
        return finder.confirmed(list(finder.candidates(found[0].box.width / wanted.size[0], _MOST_AT_ONE_SCALE)))
    return []


class _Level:
    """The screen at one reduction, with what every correlation on it needs."""

    def __init__(self, screen: Picture, factor: int) -> None:
        width, height = (side // factor for side in screen.size)
        self.pixels = screen.grey_patch((0, 0, width * factor, height * factor), (width, height)) - 128
        self.shape = (_quick_length(height), _quick_length(width))
        self.spectrum = np.fft.rfft2(self.pixels, self.shape)
        padded = np.pad(self.pixels.astype(np.float64), ((1, 0), (1, 0)))
        self._sums = [each.cumsum(axis=0).cumsum(axis=1) for each in (padded, padded * padded)]

    def scores(self, wanted: Pixels) -> Pixels:
        """The normalised correlation at each place; 0 where brightness or contrast already rule it out."""
        height, width = wanted.shape
        total, squares = (
            (s[height:, width:] - s[:-height, width:] - s[height:, :-width] + s[:-height, :-width]).astype(np.float32)
            for s in self._sums
        )
        centred = wanted - wanted.mean()
        energy = float(np.square(centred).sum())
        seen_energy = squares - total * total / wanted.size
        is_possible = np.abs(total / wanted.size + 128 - wanted.mean()) < 30
        is_possible &= (seen_energy > energy * 0.4) & (seen_energy < energy * 2.5)
        if not is_possible.any():
            return np.zeros(total.shape, np.float32)
        product = np.fft.irfft2(self.spectrum * np.fft.rfft2(centred, self.shape).conj(), self.shape)
        scores = product[: total.shape[0], : total.shape[1]] / np.sqrt(np.maximum(seen_energy, 1) * energy)
        return np.asarray(scores * is_possible, dtype=np.float32)


class _Fitter:
    """Slides and stretches a frame until what it holds lines up with the picture (Lucas and Kanade's method)."""

    def __init__(self, wanted: Picture, area: int) -> None:
        shrink = max(1, math.sqrt(wanted.size[0] * wanted.size[1] / area))
        self._size = width, height = max(4, round(wanted.size[0] / shrink)), max(4, round(wanted.size[1] / shrink))
        self._wanted = _normalised(wanted.grey_patch(_inset((0, 0, *wanted.size), self._size), self._size))
        down, across = np.gradient(self._wanted)
        rows, columns = np.ogrid[:height, :width]
        stretch = across * (columns - (width - 1) / 2) + down * (rows - (height - 1) / 2)
        self._solver = np.linalg.pinv(np.stack([across.ravel(), down.ravel(), stretch.ravel()], axis=1), rcond=1e-3)

    def fit(self, screen: Picture, frame: Frame) -> _Candidate:
        best = _Candidate(-1, frame)
        for _ in range(_FIT_STEPS):
            seen = _normalised(screen.grey_patch(_inset(frame, self._size), self._size))
            score = float((seen * self._wanted).mean())
            if score <= best.score + (1 - score) / 20:
                return max(best, _Candidate(score, frame))
            best = _Candidate(score, frame)
            dx, dy, grown = (float(each) for each in self._solver @ (self._wanted - seen).ravel())
            width, height = frame[2] - frame[0], frame[3] - frame[1]
            x = frame[0] + width * (0.5 + dx / (self._size[0] + 2 * _INSET))
            y = frame[1] + height * (0.5 + dy / (self._size[1] + 2 * _INSET))
            grown = 1 + min(max(grown, -0.08), 0.08)
            frame = _frame_around(screen, x, y, width * grown, height * grown)
        return best


class _Search:
    """One search: proposes places at each scale, then fits and confirms them."""

    def __init__(self, screen: Picture, wanted: Picture) -> None:
        self._screen = screen
        self._wanted = wanted
        self._levels: dict[int, _Level] = {}
        self._cell = _roughest_cell(wanted)
        self._near: list[Found] = []
        self._fitters = [(_Fitter(wanted, area), least) for area, least in _FITS]

    def candidates(self, scale: float, most: int) -> Iterator[_Candidate]:
        width, height = (side * scale for side in self._wanted.size)
        if width > self._screen.size[0] + 1 or height > self._screen.size[1] + 1 or min(width, height) < _ROUGH_SIDE:
            return
        factor = max(each for each in _FACTORS if each <= max(self._cell * scale, 1))
        if factor not in self._levels:
            self._levels[factor] = _Level(self._screen, factor)
        frame, (columns, rows) = _cells(self._wanted, factor / scale)
        scores = self._levels[factor].scores(self._wanted.grey_patch(frame, (columns, rows)))
        least = max(_LEAST_ROUGH_SCORE, float(scores.max()) - _ROUGH_SPREAD)
        for _ in range(most):
            row, column = divmod(int(scores.argmax()), scores.shape[1])
            if (score := float(scores[row, column])) < least:
                return
            x, y = (column + columns / 2) * factor, (row + rows / 2) * factor
            yield _Candidate(score, _frame_around(self._screen, x, y, width, height))
            up = max(0, row - rows // 3)
            left = max(0, column - columns // 3)
            scores[up : row + rows // 3 + 1, left : column + columns // 3 + 1] = 0

    def confirmed(self, candidates: list[_Candidate]) -> list[Found]:
        """The matches and near misses among these and all earlier candidates; empty without a match."""
        for fitter, least in self._fitters:
            scaled = sorted((fitter.fit(self._screen, each.frame) for each in candidates), reverse=True)
            candidates = _without_overlaps([each for each in scaled if each.score >= least])
        compared = (self._in_colour(each.frame) for each in candidates)
        self._near += [each for each in compared if each.mismatch < _NEAR_MISS]
        found = _without_overlaps(sorted(self._near, key=lambda each: each.mismatch))
        return found if found and found[0].mismatch < 1 else []

    def _in_colour(self, frame: Frame) -> Found:
        width, height = frame[2] - frame[0], frame[3] - frame[1]
        scale = width / self._wanted.size[0]
        # Coarser than either picture, so that how each was resampled makes no difference.
        shrink = max(self._screen.dp, 1.5, 1.5 * scale)
        size = (max(8, round(width / shrink)), max(8, round(height / shrink)))
        wanted = self._wanted.patch(_inset((0, 0, *self._wanted.size), size), size)
        seen = self._screen.patch(_inset(frame, size), size)
        return Found(Box(*map(round, frame)), mismatch(wanted, seen, is_resized=abs(scale - 1) > _SAME_SCALE))


def _roughest_cell(wanted: Picture) -> float:
    """How many of its pixels may become one, and the picture still be known where it lies between two of those."""
    cell = min(math.sqrt(math.prod(wanted.size) / _ROUGH_AREA), min(wanted.size) / _ROUGH_SIDE)
    for _ in range(3):
        (left, top, right, bottom), size = _cells(wanted, cell)
        one, other = (
            _normalised(wanted.grey_patch((left + by, top + by, right + by, bottom + by), size)) for by in (0, cell / 2)
        )
        if (one * other).mean() >= _LEAST_OUT_OF_STEP:
            break
        cell *= 0.75
    return cell


def _cells(wanted: Picture, cell: float) -> tuple[Frame, tuple[int, int]]:
    """Whole cells around the picture's centre. Those at its edge are left out, since what lies beyond bleeds in."""
    width, height = wanted.size
    columns, rows = (max(1, int(side / cell - 2 * _INSET)) for side in wanted.size)
    left = (width - columns * cell) / 2
    top = (height - rows * cell) / 2
    return (left, top, width - left, height - top), (columns, rows)


def _without_overlaps(ranked: list[_Placed]) -> list[_Placed]:
    kept: dict[Box, _Placed] = {}
    for each in ranked:
        box = each.box
        if not any(is_same_place(box, other) for other in kept):
            kept[box] = each
    return list(kept.values())


def _frame_around(screen: Picture, x: float, y: float, width: float, height: float) -> Frame:
    width, height = min(width, screen.size[0]), min(height, screen.size[1])
    left = min(max(x - width / 2, 0), screen.size[0] - width)
    top = min(max(y - height / 2, 0), screen.size[1] - height)
    return left, top, min(left + width, screen.size[0]), min(top + height, screen.size[1])


def _inset(frame: Frame, size: tuple[int, int]) -> Frame:
    # Resampling reads past a frame's edge, where a screen goes on and a cut-out picture does not.
    across, down = ((frame[axis + 2] - frame[axis]) * _INSET / (size[axis] + 2 * _INSET) for axis in (0, 1))
    return frame[0] + across, frame[1] + down, frame[2] - across, frame[3] - down


def _normalised(pixels: Pixels) -> Pixels:
    centred = pixels - pixels.mean()
    return np.asarray(centred / max(math.sqrt(float(np.vdot(centred, centred)) / centred.size), 1e-3))


def _quick_length(length: int) -> int:
    # Fourier transforms are slow at lengths with a large prime factor.
    lengths = (odd << twos for odd in (1, 3, 5, 9, 15, 25, 27, 45, 75) for twos in range(14))
    return min(each for each in lengths if each >= length)
