"""Recognising one line of type, with the model that the rapidocr package carries.

The model is run directly. rapidocr's own pipeline would look for text all over the page, pad each short number to
the width of a sentence, and download any model that it lacks.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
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
CERTAIN = 0.99  # a number that is read as surely as this is not tried in other ways
SMALL_ROWS = 9  # type of this height is drawn with single pixels, and its digits may touch
DIGIT_WIDTHS = (0.6, 0.72)  # as a share of their height, in the narrow and the usual faces
BLANK = "\0"  # what the model gives between two letters
# What the model may take each character of a number for.
LOOKALIKES = {"": f"{BLANK} ", "0": "0OoCDQ", "1": "1lI|", "5": "5Ss", "8": "8B", ".": ".,:", "-": "-−–"}
LOOKALIKES |= {digit: digit for digit in "234679"}
INSTALL = 'Reading the type on a print needs the OCR extra: pip install ".[ocr]" in cemcore\'s folder.'


@dataclass(frozen=True)
class Reading:
    """`sureness` is the model's probability for the least certain character."""

    text: str = ""
    sureness: float = 0.0


@cache
def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def read_text(dark: Pixels) -> Reading:
    """Read a line that is cropped to its ink. Without the OCR extra, nothing is read."""
    return _read(dark)[0]


def read_number(dark: Pixels) -> Reading:
    """Read a line as a number. Small digits that touch are also read cut apart, and the surest reading is taken."""
    best = Reading()
    for each in _as_numbers(dark):
        is_whole = dark.shape[1] <= len(dark) * (0.4 + len(each.text))  # a dropped digit leaves the others too wide
        if is_whole and each.sureness + 1e-3 * len(each.text) > best.sureness + 1e-3 * len(best.text):
            best = each
        if best.sureness >= CERTAIN:
            break
    return Reading("0", CERTAIN) if best.text in ("0", "8") and _has_no_waist(dark) else best


def _has_no_waist(dark: Pixels) -> bool:
    """A typewriter's zero has a dot or a slash in it. Unlike an 8, it is widest half way down."""
    sides = dark[:, [0, 1, -2, -1]] @ np.array([2.0, 1, 1, 2])
    return bool(sides[len(dark) // 3 : -(len(dark) // 3)].min() > 0.85 * sides.max())


def _as_numbers(dark: Pixels) -> Iterator[Reading]:
    for cuts in dict.fromkeys([*(_cuts(dark, round(width * len(dark))) for width in DIGIT_WIDTHS), ()]):
        yield _read(np.insert(dark, list(cuts), 0, axis=1))[1]
    if dark.shape[1] < len(dark):  # a digit that stands alone is read best as one of three
        three = _read(np.tile(np.pad(dark, ((0, 0), (1, 1))), 3))[1]
        if re.fullmatch(r"(\d)\1\1", three.text):
            yield Reading(three.text[0], three.sureness)


def _read(dark: Pixels) -> tuple[Reading, Reading]:
    return _readings(dark.tobytes(), len(dark)) if is_installed() else (Reading(), Reading())


@lru_cache(maxsize=1024)
def _readings(line: bytes, rows: int) -> tuple[Reading, Reading]:
    """Read a line as text and as a number. Headings and headers repeat their words, to the pixel."""
    model, places, letters, is_alike = _model()
    chances = model.run(None, {"x": _prepared(np.frombuffer(line, np.uint8).reshape(rows, -1))})[0][0][:, places]
    number = _decoded(chances @ is_alike, list(LOOKALIKES))
    number = replace(number, text=number.text.rstrip(".-"))  # a tick or a dash beside it
    return _decoded(chances, letters), number if re.fullmatch(r"-?\d*\.?\d+", number.text) else Reading()


def _cuts(dark: Pixels, pitch: int) -> tuple[int, ...]:
    """Give the columns at which to part glyphs that touch. Digits are all of one width."""
    if len(dark) > 1.5 * SMALL_ROWS or pitch < 3:
        return ()
    joined = [(start, end) for start, end in runs(dark.max(axis=0) > dark.max() / 2) if end - start > 1.5 * pitch]
    return tuple(cut for start, end in joined for cut in range(end - pitch, start + 1, -pitch))


def _prepared(dark: Pixels) -> Floats:
    margin = max(2, len(dark) // 4)
    padded = np.pad(dark.astype(np.float32) / max(1, dark.max()), ((margin, margin), (margin + 1, margin + 1)))
    columns = max(16, round(padded.shape[1] * MODEL_ROWS / len(padded)))
    line = cv2.resize(padded, (columns, MODEL_ROWS), interpolation=cv2.INTER_LINEAR)
    if len(dark) <= SMALL_ROWS:
        line = cv2.GaussianBlur(line, (0, 0), 1.5)  # the model was not trained on square pixels
    light = 1 - 2 * line / max(line.max(), 1e-3)
    return np.repeat(light[None, None], 3, axis=1)


def _decoded(probabilities: Floats, letters: list[str]) -> Reading:
    """The model gives a letter or a blank for each slice of the line. A letter that repeats counts once."""
    best, chances = probabilities.argmax(axis=1), probabilities.max(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    sureness = min(np.maximum.reduceat(chances, starts).min(), probabilities.sum(axis=1).min())
    return Reading("".join(letters[place] for place in best[starts]).strip(), float(sureness))


@cache
def _model() -> tuple[Any, list[int], list[str], Floats]:
    """Load the model, with the places of the letters that a log may have, those letters, and their `LOOKALIKES`."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it would report to its maker from the moment that it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a line is too small to share out, and a folder has a process for each core
    package = find_spec("rapidocr")
    assert package
    session = onnxruntime.InferenceSession(Path(str(package.origin)).parent / MODEL, options, ["CPUExecutionProvider"])
    letters = [BLANK, *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    places = [place for place, letter in enumerate(letters) if letter.isascii() or letter in "µμ°−–"]
    is_alike = np.array([[letters[place] in alike for alike in LOOKALIKES.values()] for place in places], np.float32)
    return session, places, [letters[place].strip(BLANK) for place in places], is_alike
