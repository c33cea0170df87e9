"""Whether two pictures show the same thing."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonewright.screen.geometry import Box
from phonewright.screen.images.picture import Picture, Pixels
from phonewright.screen.images.pixels import STATUS_BAR_SHARE

_BLOCK = 4
_MOST_SLIP = 1
_BLUR = (1, 6, 1)
_LETTER = (1,) * 9
#: Shares of the contrast around a block. At another size, letters differ in shape as well as in spacing.
_MOST_BLOCK_ERROR = 0.065
_MOST_RESIZED_BLOCK_ERROR = 0.09
#: Shares of the whole reference's contrast.
_MOST_MEAN_ERROR = 0.05
_FLAT = 0.04
_NOISE = 3
# The lightest scrim behind a dialog takes away about a third of the contrast.
_LEAST_GAIN = 0.85
_MOST_COLOUR_SHIFT = 14
_RIM = 0.2
_MOST_SPECKS = 0.03
_LONGEST_SPECK = 6
_CHANGED_LEVELS = 24
_CHANGED_SHARE = 0.0005
_THUMBNAIL = (24, 24)


def contrast(pixels: Pixels) -> float:
    flat = pixels.reshape(-1, pixels.shape[-1])
    return float((flat.max(axis=0) - flat.min(axis=0)).max())


def mismatch(wanted: Pixels, seen: Pixels, *, is_resized: bool) -> float:
    """How far two patches differ; under 1 if they match. Correlation alone would pass one changed digit."""
    gain = float(seen.std(axis=(0, 1)).sum() / max(wanted.std(axis=(0, 1)).sum(), 1e-3))
    shift = float(np.abs((seen - wanted).mean(axis=(0, 1))).max())
    if not _LEAST_GAIN < gain < 1 / _LEAST_GAIN or shift > _MOST_COLOUR_SHIFT:
        return float("inf")
    errors = np.sqrt(_blocks(np.square(_aligned_difference(wanted, seen)).max(axis=0)).mean(axis=(1, 3)))
    # Measured against the whole picture's contrast, faint words beside a bold edge could change unseen.
    share = _MOST_RESIZED_BLOCK_ERROR if is_resized else _MOST_BLOCK_ERROR
    excess = errors / (_contrast_around_blocks(wanted) * share + _NOISE * 2)
    if excess.max() >= 1:
        excess[_specks(wanted, seen, excess >= 1)] = 0
    return max(float(excess.max()), float(errors.mean()) / (contrast(wanted) * _MOST_MEAN_ERROR + _NOISE))


def has_changed(before: Picture, after: Picture, box: Box | None = None) -> bool:
    """Whether two screenshots differ by more than a cursor's blink, leaving out the status bar's clock."""
    if before.size != after.size:
        return True
    width, height = before.size
    box = box or Box(0, int(height * STATUS_BAR_SHARE), width, height)
    size = (max(1, int(box.width / before.dp / 2)), max(1, int(box.height / before.dp / 2)))
    differs = np.abs(before.patch(box, size) - after.patch(box, size)).max(axis=2) > _CHANGED_LEVELS
    return bool(differs.mean() > _CHANGED_SHARE)


def thumbnail(picture: Picture, box: Box) -> bytes:
    """A few hundred grey levels, by which an icon can be known again. Its padding is left out."""
    grey = picture.grey_patch(box, (box.width, box.height))
    ink = np.abs(grey - np.median(grey)) > max(_CHANGED_LEVELS, np.ptp(grey) / 3)
    rows = np.flatnonzero(ink.any(axis=1))
    columns = np.flatnonzero(ink.any(axis=0))
    if rows.size:
        box = Box(box.left + columns[0], box.top + rows[0], box.left + columns[-1] + 1, box.top + rows[-1] + 1)
    return picture.grey_patch(box, _THUMBNAIL).astype(np.uint8).tobytes()


def likeness(first: bytes, second: bytes) -> float:
    """How alike two thumbnails are, from 0 to 1. An icon inverted by a dark theme is the same icon."""
    one, other = (np.frombuffer(each, np.uint8).astype(np.float32) for each in (first, second))
    if one.size != other.size or min(one.std(), other.std()) < _NOISE:
        return 0
    return abs(float(np.corrcoef(one, other)[0, 1]))


def _aligned_difference(wanted: Pixels, seen: Pixels) -> Pixels:
    """The difference, channel by channel, that is left once each letter has been nudged into line.

    Text is snapped to whole pixels, so the same word is spaced a little differently at another place or size.
    """
    wanted, seen = (_softened(np.moveaxis(each, 2, 0), _BLUR) for each in (wanted, seen))
    difference = seen - wanted
    down, across = np.gradient((wanted + seen) / 2, axis=(1, 2))
    pairs = ((across, across), (across, down), (down, down), (across, difference), (down, difference))
    # Over a letter's width: were each pixel free to move, a 6 could be bent into an 8.
    xx, xy, yy, xd, yd = _softened(np.array([(one * other).sum(axis=0) for one, other in pairs]), _LETTER)
    damping = (xx + yy) * 0.02 + 1
    xx = xx + damping
    yy = yy + damping
    dx, dy = np.clip(np.array([yy * xd - xy * yd, xx * yd - xy * xd]) / (xx * yy - xy * xy), -_MOST_SLIP, _MOST_SLIP)
    return np.asarray(difference - across * dx - down * dy)


def _softened(layers: Pixels, weights: tuple[int, ...]) -> Pixels:
    for _ in range(2):
        reach = len(weights) // 2
        length = layers.shape[1]
        padded = layers[:, np.arange(-reach, length + reach).clip(0, length - 1)]
        parts = [padded[:, at : at + length] * (weight / sum(weights)) for at, weight in enumerate(weights)]
        layers = np.sum(parts, axis=0).swapaxes(1, 2)
    return layers


def _contrast_around_blocks(pixels: Pixels) -> Pixels:
    spreads = np.max([np.ptp(_blocks(channel), axis=(1, 3)) for channel in np.moveaxis(pixels, 2, 0)], axis=0)
    return np.asarray(sliding_window_view(np.pad(spreads, 1), (3, 3)).max(axis=(2, 3)))


def _specks(wanted: Pixels, seen: Pixels, differing: np.ndarray) -> np.ndarray:
    """The blocks to excuse, because sparks and snow drift behind a game's buttons. A letter is too long for one."""
    spread = contrast(wanted)
    specks = differing & _rim(differing.shape) & (_is_flat(wanted, spread) | _is_flat(seen, spread))
    if not 0 < specks.mean() <= _MOST_SPECKS:
        return np.zeros(specks.shape, bool)
    difference = np.abs(seen - wanted).max(axis=2)
    within = specks.repeat(_BLOCK, axis=0).repeat(_BLOCK, axis=1)[: wanted.shape[0], : wanted.shape[1]]
    ink = np.pad(within & (difference > difference[within].max() / 3), _LONGEST_SPECK)
    has_stroke = any(
        np.all(np.any(sliding_window_view(each, (_LONGEST_SPECK + 1, 3)), axis=3), axis=2).any()
        for each in (ink, ink.T)
    )
    return np.asarray(specks & (not has_stroke))


def _blocks(values: Pixels) -> Pixels:
    padded = np.pad(values, [(0, -side % _BLOCK) for side in values.shape], mode="edge")
    return padded.reshape(padded.shape[0] // _BLOCK, _BLOCK, padded.shape[1] // _BLOCK, _BLOCK)


def _is_flat(pixels: Pixels, spread: float) -> np.ndarray:
    return np.asarray(_blocks(pixels.mean(axis=2)).std(axis=(1, 3)) < spread * _FLAT)


def _rim(shape: tuple[int, ...]) -> np.ndarray:
    down, across = (np.abs((np.arange(side) + 0.5) / side - 0.5) > 0.5 - _RIM for side in shape)
    return np.asarray(down[:, None] | across[None, :])
