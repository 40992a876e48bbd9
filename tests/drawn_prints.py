"""Prints drawn from digital logs, in four layouts, and what scanning does to them."""

import io
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageFont

WIDTH_IN = 8.5
HEADER_IN = 2.6
BROWNS = ("#ffffdf", "#ffff7f", "#dfbf4f", "#af6f1f", "#6f2f0f", "#000000")
RAINBOW = ("#30123b", "#3e9bfe", "#46f884", "#e1dd37", "#f05b12", "#7a0403")


@dataclass(frozen=True)
class Curve:
    name: str
    unit: str
    values: np.ndarray
    low: float
    high: float
    ink: str = "black"
    dashed: bool = False
    wraps: bool = False  # else it is cut off at the edge
    shaded: bool = False


@dataclass(frozen=True)
class Map:
    name: str
    unit: str
    values: np.ndarray
    high: float
    colours: tuple = BROWNS
    steps: int = 16  # 0 for a smooth legend

    def colour(self, values):
        shares = np.clip(values / self.high, 0, 1)
        if self.steps:
            shares = np.floor(shares * self.steps) / self.steps
        stops = np.array([ImageColor.getrgb(each) for each in self.colours])
        rgb = np.stack([np.interp(shares, np.linspace(0, 1, len(stops)), part) for part in stops.T], axis=-1)
        return np.nan_to_num(rgb, nan=255).round().astype(np.uint8)


@dataclass(frozen=True)
class Style:
    """`layout` is `boxed` (name between the ends of the scale), `stacked` (name over the sample line and scale under
    it), `axes` (tracks apart, with ticks, as plotting libraries draw them) or `film` (thick pens, turned labels)."""

    layout: str = "boxed"
    dpi: int = 100
    scale: int = 600
    unit: str = "ft"
    states_unit: bool = True
    smooth: bool = False  # drawn at twice the size and reduced, as a PDF viewer would
    heading: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Drawn:
    image: Image.Image
    top_row: float
    rows_per_unit: float
    top_depth: float
    columns: list

    def row(self, depth):
        return self.top_row + (depth - self.top_depth) * self.rows_per_unit


def draw(depth, tracks, style=None):
    """Each track is a list of curves, a map, or None for the depth column."""
    return _Draughtsman(depth, tracks, style or Style()).drawn()


class _Draughtsman:
    def __init__(self, depth, tracks, style):
        self.depth, self.tracks, self.style = depth, tracks, style
        self.zoom = 2 if style.smooth else 1
        self.inch = inch = style.dpi * self.zoom
        self.per_unit = inch * (12 if style.unit == "ft" else 1 / 0.0254) / style.scale
        self.top = round(HEADER_IN * inch)
        self.bottom = self.top + round((depth[-1] - depth[0]) * self.per_unit)
        self.image = Image.new("RGB", (round(WIDTH_IN * inch), self.bottom + inch // 2), "white")
        self.pen = ImageDraw.Draw(self.image)
        self.size = round(max(0.115 * style.dpi, 10) * self.zoom)
        self.thin = max(self.zoom, round(inch / 120))
        gap = 0.3 * inch if style.layout == "axes" else 0
        shares = np.cumsum([0, *(0.35 if each is None else 1 for each in tracks)])
        edges = inch * (0.3 + (WIDTH_IN - 0.6) * shares / shares[-1])
        self.columns = [(round(left + gap / 2), round(right - gap / 2)) for left, right in pairwise(edges)]

    def drawn(self):
        for place, (caption, value) in enumerate(self.style.heading.items()):
            self.text(0.4 * self.inch, (0.15 + 0.2 * place) * self.inch, f"{caption}: {value}", "lm")
        for track, (left, right) in zip(self.tracks, self.columns, strict=True):
            if track is None:
                self.depth_column(left, right)
            elif isinstance(track, Map):
                self.map(track, left, right)
            else:
                self.grid(left, right)
                for place, curve in enumerate(track):
                    self.curve(curve, left, right)
                    self.entry(curve, left, right, len(track) - place)
            if self.style.layout != "axes":
                self.pen.rectangle((left, self.top - 1.75 * self.inch, right, self.top), None, "black", self.thin)
            if track is not None:
                self.pen.rectangle((left, self.top, right, self.bottom), None, "black", self.thin)
        columns = [(left / self.zoom, right / self.zoom) for left, right in self.columns]
        return Drawn(
            self.image.reduce(self.zoom), self.top / self.zoom, self.per_unit / self.zoom, self.depth[0], columns
        )

    def row(self, depth):
        return self.top + (depth - self.depth[0]) * self.per_unit

    def every(self, step):
        return np.arange(np.ceil(self.depth[0] / step), self.depth[-1] / step) * step

    @property
    def steps(self):
        """Between the light lines of the grid, the heavy ones, and the labels."""
        if self.style.unit == "ft":
            return (2, 50, 100) if self.style.scale < 400 else (10, 50, 100)
        return (1, 5, 25) if self.style.scale < 400 else (5, 25, 50)

    def text(self, x, y, words, anchor="mm", ink="black", size=1.0):
        self.pen.text((x, y), words, ink, ImageFont.load_default(round(self.size * size)), anchor)

    def depth_column(self, left, right):
        if self.style.states_unit:
            self.text((left + right) / 2, self.top - 0.2 * self.inch, f"Depth ({self.style.unit})")
        for depth in self.every(self.steps[2]):
            if self.style.layout == "film":
                label = Image.new("L", (4 * self.size, 2 * self.size))
                font = ImageFont.load_default(round(1.3 * self.size))
                ImageDraw.Draw(label).text((2 * self.size, self.size), f"{depth:.0f}", 255, font, "mm")
                corner = round((left + right) / 2 - self.size), round(self.row(depth) - 2 * self.size)
                self.image.paste("black", corner, label.rotate(-90, expand=True))
            elif self.style.layout == "stacked":
                self.text(right - 4 * self.thin, self.row(depth), f"{depth:.0f}", "rs")
            else:
                self.text((left + right) / 2, self.row(depth), f"{depth:.0f}")

    def grid(self, left, right):
        ink = {"boxed": "#808080", "axes": "#d0d0d0"}.get(self.style.layout, "black")
        for x in np.linspace(left, right, 6 if self.style.layout == "axes" else 11):
            self.pen.line((x, self.top, x, self.bottom), ink, self.thin)
        for step, weight in (
            ((self.steps[2], 1),) if self.style.layout == "axes" else zip(self.steps, (1, 2, 3), strict=True)
        ):
            for y in self.row(self.every(step)):
                self.pen.line((left, y, right, y), ink, weight * self.thin)

    def stroke(self, points, curve):
        width = self.thin * (3 if self.style.layout == "film" and not curve.dashed else 1)
        if not curve.dashed:
            return self.pen.line(points.ravel().tolist(), curve.ink, width)
        along = np.cumsum([0, *np.hypot(*np.diff(points, axis=0).T)])
        for start in np.arange(0, along[-1], 7 * self.thin):
            dash = [np.interp(start + self.thin * np.arange(4), along, part) for part in points.T]
            self.pen.line(np.column_stack(dash).ravel().tolist(), curve.ink, width)
        return None

    def curve(self, curve, left, right):
        shares = (curve.values - curve.low) / (curve.high - curve.low)
        turns = np.floor(shares) if curve.wraps else np.zeros(len(shares))
        is_drawn = np.isfinite(shares) & ((shares <= 1) | curve.wraps | (not curve.dashed))
        breaks = np.flatnonzero((np.diff(is_drawn) != 0) | (np.diff(np.nan_to_num(turns)) != 0)) + 1
        for rows in np.split(np.arange(len(shares)), breaks):
            if is_drawn[rows[0]]:
                around = np.arange(max(0, rows[0] - 1), min(len(shares), rows[-1] + 2))
                around = around[np.isfinite(shares[around])]
                columns = left + (right - left) * np.clip(shares[around] - turns[rows[0]], 0, 1)
                points = np.column_stack([columns, self.row(self.depth[around])]).round()
                if curve.shaded:
                    self.pen.polygon([left, points[0, 1], *points.ravel(), left, points[-1, 1]], curve.ink)
                self.stroke(points, curve)

    def entry(self, curve, left, right, tier):
        y, pad, layout = self.top - (tier - 0.5) * 0.5 * self.inch, 4 * self.thin, self.style.layout
        middle, ink = (left + right) / 2, "black" if layout in ("boxed", "film") else curve.ink
        line_y = y + {"boxed": 0.9, "stacked": 0, "axes": 1.5, "film": 1.3}[layout] * self.size
        self.stroke(np.array([(left, line_y), (right, line_y)]).round(), curve)
        if layout == "axes":
            self.text(middle, y - 0.8 * self.size, f"{curve.name} ({curve.unit})", ink=ink)
            for x, value in zip(np.linspace(left, right, 6), np.linspace(curve.low, curve.high, 6), strict=True):
                self.text(x, y + 0.5 * self.size, f"{value:g}", ink=ink)
            return
        scale_y = y + {"boxed": 0, "stacked": 0.8, "film": 0.5}[layout] * self.size
        self.text(left + pad, scale_y, f"{curve.low:g}", "lm", ink)
        self.text(right - pad, scale_y, f"{curve.high:g}", "rm", ink)
        if layout == "boxed":
            self.text(middle, y, f"{curve.name} ({curve.unit})")
        else:
            self.text(middle, y - 0.8 * self.size, curve.name, ink=ink)
            self.text(middle, scale_y, f"({curve.unit})", ink=ink)

    def map(self, track, left, right):
        depths = self.depth[0] + np.arange(self.bottom - self.top) / self.per_unit
        rows = np.rint(np.interp(depths, self.depth, np.arange(len(self.depth)))).astype(int)
        picture = Image.fromarray(track.colour(track.values[rows]))
        self.image.paste(picture.resize((right - left, len(rows)), Image.Resampling.NEAREST), (left, self.top))
        middle, bar = (left + right) / 2, round(0.11 * self.inch)
        self.text(middle, self.top - 1.62 * self.inch, f"{track.name} ({track.unit})")
        if self.style.layout == "stacked":  # upright swatches, with a label at every other edge
            side = round(0.083 * self.inch)
            for step in range(track.steps + 1):
                y = self.top - 1.5 * self.inch + step * side
                colour = tuple(track.colour(np.array((step + 0.5) * track.high / track.steps)).tolist())
                self.pen.rectangle((middle - 2 * bar, y, middle - bar, y + side), colour, "black", self.zoom)
                if step % 2 == 0:
                    self.text(middle - 0.5 * bar, y, f"{step * track.high / track.steps:.1f}", "lm")
            return
        left, right = left + 2 * bar, right - 2 * bar
        strip = track.colour((np.arange(right - left)[None] + 0.5) / (right - left) * track.high).repeat(bar, axis=0)
        self.image.paste(Image.fromarray(strip), (left, self.top - 5 * bar))
        self.pen.rectangle((left - 1, self.top - 5 * bar, right, self.top - 4 * bar), None, "black", 1)
        for x, value in zip(np.linspace(left, right, 5), np.linspace(0, track.high, 5), strict=True):
            self.text(x, self.top - 3 * bar, f"{value:g}")


def scanned(image, seed=0, skew=0.3, noise=8.0, one_bit=False):
    """Turn a print by `skew` degrees, let it sway and stretch, blur it, and add noise and specks on yellowed paper."""
    rng, (width, height) = np.random.default_rng(seed), image.size
    rows = np.linspace(0, height, height // 200 + 2).round().astype(int)
    phase, slope = rng.uniform(0, 2 * np.pi), np.tan(np.radians(skew))
    sway = min(0.02 * width, slope * height / 2) * np.sin(phase + np.arange(len(rows)) * 200 * slope / (0.02 * width))
    source = rows + 0.004 * width * np.sin(phase + rows / width)
    tilt = slope * width / 2
    mesh = [
        ((0, a, width, b), (x0, y0 + tilt, x1, y1 + tilt, width + x1, y1 - tilt, width + x0, y0 - tilt))
        for (a, b), (x0, x1), (y0, y1) in zip(pairwise(rows.tolist()), pairwise(sway), pairwise(source), strict=True)
    ]
    image = image.transform(image.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor="white")
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.4)), np.float32) * np.float32([0.97, 0.95, 0.9])
    pixels += noise * rng.standard_normal((height, width, 1), np.float32)
    pixels[rng.integers(0, height, height // 5), rng.integers(0, width, height // 5)] = 0
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return image.convert("L").point(lambda grey: 255 * (grey > 150), "1") if one_bit else image


def as_jpeg(image, quality=75):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


def bond_tracks(amplitude, transit_time, gamma, inks=("black", "blue", "green", "red"), high=100, **pen):
    """The usual presentation of a bond log."""
    first = [Curve("Gamma Ray", "GAPI", gamma, 0, 150, inks[3], wraps=True)]
    first += [Curve("Transit Time", "us", transit_time, 400, 200, inks[2], dashed=True)]
    bond = [Curve("CBL Amplitude", "mV", amplitude, 0, high, inks[0], **pen)]
    bond += [Curve("Amplified CBL", "mV", amplitude, 0, high / 5, inks[1], dashed=True)] if inks[1] else []
    return [first, None, bond]
