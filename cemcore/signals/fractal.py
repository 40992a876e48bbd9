"""Box-counting dimension and gliding-box lacunarity, for many depth windows of one binary map at once.

A window is the rows `[start, stop)` at full width. Both measures read box masses from one summed-area table, so windows
that overlap share the work.
"""

from collections.abc import Sequence

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask


def box_counts(image: Mask, starts: Ints, stops: Ints, sizes: Sequence[int]) -> Ints:
    """`(windows, sizes)`: the occupied boxes of a grid from each window's corner. A partial box at an edge counts."""
    table = _summed_area(image, max(sizes))
    width, tallest = image.shape[1], (stops - starts).max(initial=0)
    counts = []
    for size in sizes:
        strips = np.diff(table[:, np.r_[0:width:size, width]], axis=1)
        edges = np.minimum(starts[:, None] + np.arange(0, tallest + size, size), stops[:, None])
        above = np.ascontiguousarray(strips)[edges]
        counts.append((above[:, 1:] != above[:, :-1]).sum(axis=(1, 2), dtype=np.int32))
    return np.column_stack(counts)


def box_dimension(image: Mask, starts: Ints, stops: Ints, sizes: Sequence[int]) -> Floats:
    """Minus the slope of log count on log size, for each window. An empty window has dimension 0."""
    centred = np.log(sizes) - np.log(sizes).mean()
    return np.log(np.maximum(box_counts(image, starts, stops, sizes), 1)) @ -centred / (centred @ centred)


def lacunarity(image: Mask, starts: Ints, stops: Ints, sizes: Sequence[int], *, wrap: bool) -> Floats:
    """`(windows, sizes)`: mean(M²) / mean(M)² over the mass M of every box that fits in the window.

    With `wrap`, boxes glide across the last column into the first, as they would round the pipe. A window that is
    empty, or smaller than the box, shows no gaps: it gives 1, like a full one.
    """
    height, width = image.shape
    table = _summed_area(np.pad(image, ((0, 0), (0, max(sizes) - 1)), "wrap") if wrap else image, max(sizes))
    result = np.ones((len(starts), len(sizes)))
    for column, size in enumerate(sizes):
        across = width if wrap else width - size + 1
        if size > height or across < 1:
            continue
        strips = table[size:] - table[:-size]
        masses = strips[:, size : size + across] - strips[:, :across]
        moments = np.zeros((2, len(masses) + 1))
        by_row = np.einsum("ij->i", masses, dtype=float), np.einsum("ij,ij->i", masses, masses, dtype=float)
        np.cumsum(by_row, axis=1, out=moments[:, 1:])
        ends = np.maximum(stops - size + 1, 0)
        firsts = np.minimum(starts, ends)
        total, squares = moments[:, ends] - moments[:, firsts]
        np.divide(squares * (ends - firsts) * across, total**2, out=result[:, column], where=total > 0)
    return result


def _summed_area(image: Mask, largest: int) -> Ints:
    """The mass above and left of each corner, in the narrowest type that holds one box.

    The sums overflow, but unsigned arithmetic is modular, so the differences that give a box's mass are exact.
    """
    table = np.zeros(np.add(image.shape, 1), dtype=np.min_scalar_type(largest**2))
    np.cumsum(image, axis=1, dtype=table.dtype, out=table[1:, 1:])
    return np.cumsum(table, axis=0, dtype=table.dtype, out=table)
