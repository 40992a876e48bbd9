"""The rows of a DLIS frame, read a block at a time, so that the channels that are left out are never held.

`Frame.curves` would hold every channel of the frame at once. This calls the function of dlisio that it is built on.
"""

from collections.abc import Container
from typing import Any

import numpy as np
from dlisio import core
from numpy.typing import NDArray

BLOCK_BYTES = 2**21
# dlisio's letters for the representation codes whose values are as long in the file as in NumPy.
_SAME_SIZE = "fFxVcCdDluUL"
_FRAME_NUMBER, _EIGHT_BYTES, _ONE_BYTE = "i", "F", "u"


def read_channels(file: Any, frame: Any, left_out: Container[int]) -> dict[int, NDArray[Any]]:
    """Read the values of each channel that is not left out, by its place in the frame. Text comes back blank."""
    channels = list(frame.channels)
    letters = _FRAME_NUMBER + "".join(_letters(each, place in left_out) for place, each in enumerate(channels))
    row = np.dtype([("number", "i4"), *((str(place), each.dtype) for place, each in enumerate(channels))])
    kept = {place: each.dtype for place, each in enumerate(channels) if place not in left_out}
    # These grow in place, where joining arrays would need a second copy.
    numbers = {place: bytearray() for place, dtype in kept.items() if dtype.base.kind in "fiub"}
    records, rows = file.fdata_index.get(frame.fingerprint, []), 0
    step = max(1, BLOCK_BYTES // row.itemsize)
    for start in range(0, len(records), step):
        block = core.read_fdata(
            "",
            letters,
            "",
            file.file,
            records[start : start + step],
            row.itemsize,
            lambda size: np.empty(size, row),
            file.error_handler,
        )
        rows += len(block)
        for place, values in numbers.items():
            values += block[str(place)].tobytes()
    return {
        place: np.frombuffer(numbers[place], dtype) if place in numbers else np.zeros(rows, "S1")
        for place, dtype in kept.items()
    }


def _letters(channel: Any, is_left_out: bool) -> str:
    """dlisio's time goes by the number of values, so a channel that is left out is passed over eight bytes a step."""
    letters: str = channel.fmtstr()
    if not is_left_out or letters[0] not in _SAME_SIZE:
        return letters
    long, short = divmod(channel.dtype.itemsize, 8)
    return _EIGHT_BYTES * long + _ONE_BYTE * short
