"""Decoding a TIFF, PNG, JPEG or PDF into one tall picture on white paper."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from cemcore.domain.errors import InputError
from cemcore.readers import limits
from cemcore.readers.files import head
from cemcore.readers.prints.shapes import runs

Pixels = NDArray[np.uint8]
ENOUGH_DPI = 100  # the smallest type on a log is still 7 pixels high
ENOUGH_WIDTH = 800  # pixels: a print is 8 in wide or more
WIDEST = 1100  # pixels: at twice this, no print has 100 dpi
VECTOR_DPI = 150  # at which a PDF's lines and type are drawn
POINTS_PER_INCH = 72
STRIP_ROWS = 1024
PALEST_INK = 200  # the grey level under which a page's margin ends
DARKEST_PAPER = 160
PAGE_MARGIN = 0.08  # of a page's height, within which a printer puts the file's name and the page's number
WIDEST_PAGE = 2  # times its height. A wider one does not lie upright


@dataclass(frozen=True, eq=False)
class Sheet:
    """RGB `pixels`, each of which stands for `shrink` by `shrink` of the file's. `dpi` is theirs, or 0 if unstated.

    Each page was turned anticlockwise by `quarters`.
    """

    pixels: Pixels
    shrink: int
    dpi: float
    quarters: int


@dataclass(frozen=True)
class _Page:
    width: int
    height: int
    dpi: float
    decode: Callable[[], Image.Image]

    def turned(self, quarters: int) -> "_Page":
        width, height = (self.height, self.width) if quarters % 2 else (self.width, self.height)
        return _Page(width, height, self.dpi, lambda: self.decode().rotate(90 * quarters, expand=True))


def sheets(path: Path, turns: Sequence[int]) -> Iterator[Sheet]:
    """Decode a print as each of these turns leaves it. After the first, only those that could be upright are given."""
    pages = _pdf_pages(path) if b"%PDF-" in head(path, 1024) else _picture_pages(path)
    for quarters in turns:
        turned = [page.turned(quarters) for page in pages] if quarters else pages
        if quarters == turns[0] or turned[0].width < WIDEST_PAGE * turned[0].height:
            yield _sheet(turned, quarters)


def _sheet(pages: Sequence[_Page], quarters: int) -> Sheet:
    """A fine scan is reduced to about 100 dpi, and pages are laid end to end without their margins."""
    width, dpi = max(page.width for page in pages), pages[0].dpi
    shrink = max(1, min(width // ENOUGH_WIDTH, round(dpi) // ENOUGH_DPI or 1) if dpi else width // ENOUGH_WIDTH)
    shrink = max(shrink, width // WIDEST)  # a scanner may state a screen's resolution
    rows = sum(math.ceil(page.height / shrink) for page in pages)
    limits.check(width * sum(page.height for page in pages), limits.PRINT_PIXELS, "pixels")
    limits.check(rows * (width // shrink), limits.PRINT_PIXELS_AT_100_DPI, "pixels at 100 dpi")
    pixels, end = np.full((rows, math.ceil(width / shrink), 3), 255, np.uint8), 0
    for number, page in enumerate(pages):
        start, end = end, _paste(page.decode(), shrink, pixels, end)
        if len(pages) > 1:
            end = _trim(pixels, start, end, keep_top=number == 0)
    if not end:
        raise InputError("Its pages are blank.")
    _whiten(pixels[:end])
    return Sheet(pixels[:end], shrink, dpi / shrink, quarters)


def compact(pixels: Pixels) -> Image.Image:
    """Make an image that is small to store: with a palette, where that loses nothing."""
    image = Image.fromarray(pixels)
    if not (colours := image.getcolors(256)):
        return image
    palette, places = np.array([colour for _, colour in colours], np.uint8), np.zeros(2**24, np.uint8)
    if not np.ptp(palette, axis=1).any():
        return image.convert("L")
    places[packed(palette[None])[0]] = np.arange(len(palette))
    image = Image.fromarray(np.concatenate([places[packed(strip)] for strip in _strips(pixels)]))
    image.putpalette(palette.tobytes())
    return image


def png_strips(pixels: Pixels) -> tuple[bytes, ...]:
    """Encode a picture as strips from the top down."""
    files = []
    for strip in _strips(pixels):
        files.append(io.BytesIO())
        compact(strip).save(files[-1], "PNG", compress_level=1)
    return tuple(file.getvalue() for file in files)


def _strips(pixels: Pixels) -> list[Pixels]:
    return np.split(pixels, range(STRIP_ROWS, len(pixels), STRIP_ROWS))


def packed(pixels: Pixels) -> NDArray[np.uint32]:
    """Give each colour as one number, with red in the lowest byte."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0] & np.uint32(0xFFFFFF)


def darkness(pixels: Pixels) -> Pixels:
    """Give how far each pixel is from white, from 0 to 255. A pure colour counts as much as black."""
    red, green, blue = cv2.split(pixels)
    return 255 - np.minimum(np.minimum(red, green), blue)


def _picture_pages(path: Path) -> Sequence[_Page]:
    Image.MAX_IMAGE_PIXELS = None  # this is the child process, and our own limit is checked before decoding
    try:
        image = Image.open(path, formats=("TIFF", "PNG", "JPEG"))
    except UnidentifiedImageError:
        raise InputError("It is damaged, or is no TIFF, PNG, JPEG or PDF. Copy it again.") from None

    def decode(frame: int) -> Image.Image:
        image.seek(frame)
        ImageOps.exif_transpose(image, in_place=True)
        return image

    pages = []
    for frame in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
        limits.check(frame + 1, limits.PRINT_PAGES, "pages")
        image.seek(frame)
        is_turned = image.format == "JPEG" and image.getexif().get(274, 1) > 4  # the tag of the orientation
        width, height = image.size[::-1] if is_turned else image.size
        dpi = float(image.info.get("dpi", (0,))[0])
        pages.append(_Page(width, height, dpi if dpi > 1 else 0, partial(decode, frame)))
    return pages


def _pdf_pages(path: Path) -> Sequence[_Page]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"This PDF is damaged or has a password ({error}). Save it again without one.") from None
    limits.check(len(document), limits.PRINT_PAGES, "pages")
    # A PDF that wraps a picture is drawn at that picture's own resolution, which keeps its pixels and colours.
    scale = VECTOR_DPI / POINTS_PER_INCH
    middle = document[len(document) // 2]
    for picture in middle.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
        left, _, right, _ = picture.get_bounds()
        if right - left > 0.7 * middle.get_width():
            scale = picture.get_px_size()[0] / (right - left)

    def decode(number: int) -> Image.Image:
        # The renderer rounds the size up, so a hair less keeps an exact size from gaining a pixel.
        return document[number].render(scale * (1 - 1e-6), optimize_mode="print").to_pil()

    sizes = [document.get_page_size(number) for number in range(len(document))]
    return [
        _Page(math.ceil(width * scale), math.ceil(height * scale), scale * POINTS_PER_INCH, partial(decode, number))
        for number, (width, height) in enumerate(sizes)
    ]


def _paste(page: Image.Image, shrink: int, pixels: Pixels, row: int) -> int:
    """Convert a strip at a time, so that no second copy of a long page is held. Return the row after the last."""
    for top in range(0, page.height, STRIP_ROWS * shrink):
        strip = page.crop((0, top, page.width, min(top + STRIP_ROWS * shrink, page.height)))
        if strip.mode.startswith("I;16"):
            strip = Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
        if strip.has_transparency_data:
            strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
        strip = strip.convert("L" if strip.mode in ("1", "L") else "RGB").reduce(shrink).convert("RGB")
        pixels[row : row + strip.height, : strip.width] = np.asarray(strip)
        row += strip.height
    return row


def _trim(pixels: Pixels, start: int, end: int, keep_top: bool) -> int:
    """Close up a page's margins. A line of type that stands alone in one would cut the log, so it goes too."""
    bands, margin = runs(pixels[start:end].min(axis=(1, 2)) < PALEST_INK), PAGE_MARGIN * (end - start)
    bands = bands[(bands[:, 1] > margin) & (bands[:, 0] < end - start - margin)]
    if not len(bands):
        pixels[start:end] = 255
        return start
    kept = pixels[start + (0 if keep_top else bands[0, 0]) : start + bands[-1, 1]]
    pixels[start : start + len(kept)] = kept
    pixels[start + len(kept) : end] = 255
    return start + len(kept)


def _whiten(pixels: Pixels) -> None:
    """Scale the colours so that grey or yellowed paper is white."""
    sample = pixels[:: max(1, len(pixels) // 300), ::3].reshape(-1, 3)
    lightness = sample.min(axis=1)
    paper = np.median(sample[lightness >= np.percentile(lightness, 60)], axis=0)
    if DARKEST_PAPER <= paper.min() < 250 and np.mean(lightness == 255) < 0.2:
        table = np.clip(np.arange(256)[:, None, None] * 255 / paper, 0, 255).round().astype(np.uint8)
        cv2.LUT(pixels, table, pixels)
