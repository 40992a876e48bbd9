"""Recognising one line of type, with the model that the rapidocr package carries.

The model is run directly. rapidocr's own pipeline would look for text all over the page, pad each short number to
the width of a sentence, and download any model that it lacks.
"""

import os
import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.readers.prints.shapes import runs
from cemcore.readers.prints.sheet import Pixels

MODEL = "models/PP-OCRv6_rec_small.onnx"
MODEL_ROWS = 48
SMALL_ROWS = 9  # type of this height is drawn with single pixels, and its digits may touch
DIGIT_WIDTHS = (0.6, 0.72)  # as a share of their height, in the narrow and the usual faces
# What the model may take each character of a number for.
LOOKALIKES = {"0": "0OoCDQ", "1": "1lI|", "5": "5Ss", "8": "8B", ".": ".,:", "-": "-−–"} | {d: d for d in "234679"}
INSTALL = 'Reading the type on a print needs the OCR extra: pip install ".[ocr]" in cemcore\'s folder.'


@dataclass(frozen=True)
class Reading:
    """`sureness` is the model's probability for the least certain character."""

    text: str = ""
    sureness: float = 0.0


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def read_text(dark: Pixels) -> Reading:
    """Read a line that is cropped to its ink. Without the OCR extra, nothing is read."""
    if not is_installed():
        return Reading()
    letters = _model()[1]
    allowed = [place for place, letter in enumerate(letters) if letter.isascii() or letter in "µμ°"]
    return _decoded(_probabilities(dark)[:, allowed], [letters[place] for place in allowed])


def read_number(dark: Pixels) -> Reading:
    """Read a line as a number. Small digits that touch are also read cut apart, and the surest reading is taken."""
    if not is_installed():
        return Reading()
    readings = [Reading()]
    for cuts in {(), *(_cuts(dark, round(width * len(dark))) for width in DIGIT_WIDTHS)}:
        readings.append(_as_number(np.insert(dark, list(cuts), 0, axis=1)))
    if dark.shape[1] < len(dark):  # a digit that stands alone is read best as one of three
        three = _as_number(np.tile(np.pad(dark, ((0, 0), (1, 1))), 3))
        readings.append(Reading(three.text[0], three.sureness) if re.fullmatch(r"(\d)\1\1", three.text) else Reading())
    # A digit that was dropped leaves the others too wide.
    whole = [each for each in readings if dark.shape[1] <= len(dark) * (0.4 + len(each.text))]
    return max(whole, key=lambda each: (each.sureness + 1e-3 * len(each.text), each.text), default=Reading())


def _as_number(dark: Pixels) -> Reading:
    letters, each = _model()[1], _probabilities(dark)
    groups = [[0, len(letters) - 1], *([letters.index(letter) for letter in alike] for alike in LOOKALIKES.values())]
    reading = _decoded(np.stack([each[:, group].sum(axis=1) for group in groups], axis=1), ["", *LOOKALIKES])
    return reading if re.fullmatch(r"-?\d*\.?\d+", reading.text) else Reading()


def _cuts(dark: Pixels, pitch: int) -> tuple[int, ...]:
    """Give the columns at which to part glyphs that touch. Digits are all of one width."""
    if len(dark) > 1.5 * SMALL_ROWS or pitch < 3:
        return ()
    joined = [(start, end) for start, end in runs(dark.max(axis=0) > dark.max() / 2) if end - start > 1.5 * pitch]
    return tuple(cut for start, end in joined for cut in range(end - pitch, start + 1, -pitch))


def _probabilities(dark: Pixels) -> Floats:
    margin = max(2, len(dark) // 4)
    padded = np.pad(dark.astype(np.float32) / max(1, dark.max()), ((margin, margin), (margin + 1, margin + 1)))
    columns = max(16, round(padded.shape[1] * MODEL_ROWS / len(padded)))
    line = cv2.resize(padded, (columns, MODEL_ROWS), interpolation=cv2.INTER_LINEAR)
    if len(dark) <= SMALL_ROWS:
        line = cv2.GaussianBlur(line, (0, 0), 1.5)  # the model was not trained on square pixels
    light = 1 - 2 * line / max(line.max(), 1e-3)
    return _model()[0].run(None, {"x": np.repeat(light[None, None], 3, axis=1)})[0][0]


def _decoded(probabilities: Floats, letters: list[str]) -> Reading:
    """The model gives a letter or a blank for each slice of the line. A letter that repeats counts once."""
    best, chances = probabilities.argmax(axis=1), probabilities.max(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    sureness = min(np.maximum.reduceat(chances, starts).min(), probabilities.sum(axis=1).min())
    return Reading("".join(letters[place] for place in best[starts]).strip(), float(sureness))


@cache
def _model() -> tuple[Any, list[str]]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it would report to its maker from the moment that it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a line is too small to share out, and a folder has a process for each core
    package = find_spec("rapidocr")
    assert package
    session = onnxruntime.InferenceSession(Path(str(package.origin)).parent / MODEL, options, ["CPUExecutionProvider"])
    return session, ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
