"""Runs and boxes in masks, which every step of reading a print looks for."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cemcore.domain.arrays import Ints, Mask


def runs(mask: Mask | np.bool_) -> Ints:
    """Give the start and the end of each run of true values, as rows. The end is not part of the run."""
    return np.flatnonzero(np.diff(mask.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)


def opened(mask: Mask, rows: float, columns: float) -> Mask:
    """Keep only what holds a solid rectangle of this size."""
    return _changed(mask, cv2.MORPH_OPEN, rows, columns)


def closed(mask: Mask, rows: float, columns: float) -> Mask:
    """Fill the gaps that are smaller than this."""
    return _changed(mask, cv2.MORPH_CLOSE, rows, columns)


def grown(mask: Mask, rows: float, columns: float) -> Mask:
    """Replace each true pixel by a rectangle of this size."""
    return _changed(mask, cv2.MORPH_DILATE, rows, columns)


def thin(dark: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    """Give by how much each pixel is darker than its surroundings, where it is part of something this thin."""
    return cv2.morphologyEx(np.ascontiguousarray(dark), cv2.MORPH_TOPHAT, np.ones((rows, columns), np.uint8))


def blobs(mask: Mask) -> tuple[Ints, Ints]:
    """Number the connected parts from 1, and give the left, top, width, height and area of each."""
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask).view(np.uint8))
    return np.asarray(numbers, np.int32), np.asarray(boxes[1:], np.int32)


def _changed(mask: Mask, operation: int, rows: float, columns: float) -> Mask:
    kernel = np.ones((int(rows) | 1, int(columns) | 1), np.uint8)  # an even size would move the result by a pixel
    return cv2.morphologyEx(np.ascontiguousarray(mask).view(np.uint8), operation, kernel).view(bool)
