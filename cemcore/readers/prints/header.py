"""Reading a track header: the name, the columns, the scale and the ink of each curve, and the legend of each map."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.readers.prints.bodies import Body
from cemcore.readers.prints.inks import BLACK, COLOURED, Colour, colour_of, inks_in, is_same_ink
from cemcore.readers.prints.legends import THINNEST_BAR, Bar, Legend, find_bars, read_legend
from cemcore.readers.prints.names import KINDS, is_unit, role_named, unit_named
from cemcore.readers.prints.shapes import grown, opened, runs
from cemcore.readers.prints.sheet import Pixels, darkness
from cemcore.readers.prints.words import TYPE_INK, Lettering, Phrase, find_lettering, joined

NARROWEST_TRACK = 30  # pixels
NAME_LINES = 4  # the most that a name takes up
SAME_EDGE = 3  # pixels
# A number that was set so close to a name that the two were read as one.
_LEADING = re.compile(r"^(-?\d+(?:\.\d+)?) +(?!ft|in\b|foot)(?=[^\d'])", re.IGNORECASE)
_TRAILING = re.compile(r"(?<![x\d]) *(?<=[)\] ])(-?\d+(?:\.\d+)?)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Entry:
    """One item of a header. `role` is a key of `KINDS`, or empty. `low` and `high` are NaN if they were not read.

    `ink` is None if the header shows no sample of it.
    """

    role: str
    name: str
    left: float
    right: float
    low: float = np.nan
    high: float = np.nan
    unit: str = ""
    ink: Colour | None = None
    is_dashed: bool = False
    legend: Legend | None = None

    @property
    def is_read(self) -> bool:
        """Whether all that is needed to turn its pixels into values is known."""
        is_scaled = self.shape == "vdl" or bool(abs(self.span) > 0)
        return bool(self.role) and (self.legend is not None if self.shape == "map" else is_scaled)

    @property
    def shape(self) -> str:
        return KINDS[self.role].shape if self.role else "curve"

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def width(self) -> float:
        return self.right - self.left

    def shares_track(self, other: "Entry") -> bool:
        return min(self.right, other.right) - max(self.left, other.left) > NARROWEST_TRACK / 2


@dataclass(frozen=True, eq=False)
class Header:
    """`edges` are the columns between the tracks, and `rows` how many rows it takes up."""

    entries: list[Entry]
    bars: list[Bar]
    edges: tuple[float, ...]
    phrases: list[Phrase]
    rows: int

    def completed_by(self, footer: "Header") -> "Header":
        """Take from the footer each scale that is illegible here, or all of it if nothing here is legible."""
        legible = [each for each in footer.entries if np.isfinite(each.span)]

        def completed(own: Entry) -> Entry:
            beside = [each for each in legible if each.shares_track(own) and np.isnan(own.span)]
            if len(beside) == 1 and own.shape == "curve" and is_unit(beside[0].name):  # a plot's title and its axis
                return replace(beside[0], role=own.role, name=own.name, unit=beside[0].unit or own.unit)
            return next((each for each in beside if each.role == own.role and each.is_read), own)

        entries = [completed(each) for each in self.entries]
        if any(each.is_read for each in legible) and not any(each.is_read for each in self.entries):
            entries += [each for each in footer.entries if not any(each.role == own.role != "" for own in entries)]
            return replace(footer, entries=entries, rows=self.rows)
        return replace(self, entries=entries)


@dataclass(frozen=True)
class _Scale:
    """The two ends of a scale, on one line of a header. `between` is what stands between them."""

    line: Phrase
    left: float
    right: float
    low: float
    high: float
    between: str


def read_header(body: Body, pixels: Pixels, is_footer: bool = False) -> Header:
    """Read the header that ends these rows above a body, or the copy of it that starts the rows below."""
    rows = _height(pixels[::-1] if is_footer else pixels, body)
    if rows < NARROWEST_TRACK / 3:
        return Header([], [], tuple(body.borders), [], 0)
    page = find_lettering(pixels[:rows] if is_footer else pixels[-rows:])
    maps = {bar: _map(page, body, bar) for bar in find_bars(page) if body.filled[round(bar.box.column)]}
    bars = [bar for bar in maps if maps[bar].shape != "vdl"]  # a VDL's scale is one of time, whatever its greys are
    entries = [maps[bar] for bar in bars]
    labels = {label for bar in bars for label in bar.labels}
    phrases = [p for p in page.phrases if p not in labels]
    entries += _curves(page, body, phrases, [each for each in entries if each.role])
    entries += _unscaled(page, body, phrases, entries)
    ends = np.unique([*body.borders, *(column for each in entries for column in (each.left, each.right))])
    edges = tuple(ends[np.diff(ends, prepend=-np.inf) > SAME_EDGE].tolist())
    return Header(_with_amplified(_with_sector_mean(entries)), bars, edges, page.phrases, rows)


def _curves(page: Lettering, body: Body, phrases: Sequence[Phrase], maps: Sequence[Entry]) -> list[Entry]:
    """Give an entry for each scale, but those of the maps, which count degrees or sectors."""
    scales = [scale for line in _text_lines(phrases) for scale in _scales(page, body, line)]
    curves = (_curve(page, body, scale, scales, phrases) for scale in scales)
    return [each for each in curves if not any(map(each.shares_track, maps))]


def _height(pixels: Pixels, body: Body) -> int:
    """Count the rows up to the first line across the whole print at which the rules between the tracks all end."""
    if not len(pixels) or len(body.lines) < 2:
        return len(pixels)
    left, right = round(body.lines[0]), round(body.lines[-1])
    ink = darkness(pixels[:, left:right]) > TYPE_INK
    inner = opened(ink, 13, 1)[:, 4 * SAME_EDGE : -4 * SAME_EDGE]
    for start, end in runs(grown(ink, 7, 1).mean(axis=1) > 0.97)[::-1]:
        if start > SAME_EDGE and end < len(ink) - NARROWEST_TRACK / 2:
            under, over = inner[end + 2], inner[start - 3]
            if under.any() and (under & over).sum() <= 0.2 * under.sum():
                return len(ink) - int(start)
    return len(ink)


def _edges(page: Lettering, body: Body, phrase: Phrase) -> tuple[Floats, Floats]:
    """Give the rules that pass a phrase, and all the columns at which a track might end there."""
    spans = runs(page.rules[phrase.top : phrase.bottom].any(axis=0))
    rules = np.array([body.on_line((start + end - 1) / 2, SAME_EDGE) for start, end in spans])
    if len(rules) > 2:
        return rules, rules
    # Without rules between the tracks, the ends of the sample lines and the heaviest lines of the grid show them.
    near = page.lines[max(0, phrase.top - phrase.height) : phrase.bottom + phrase.height].any(axis=0)
    weights = np.array([darkness(body.sample[::9, max(0, round(x) - 1) : round(x) + 2]).mean() for x in body.lines])
    heavy = body.lines[weights > 1.25 * np.percentile(weights, 40)] if len(weights) else []
    return rules, np.unique(
        [*rules, *body.borders, *heavy, *(body.on_line(x, 2 * SAME_EDGE) for x in runs(near).ravel().tolist())]
    )


def _text_lines(phrases: Sequence[Phrase]) -> list[list[Phrase]]:
    lines: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda p: p.left):
        # A line is followed from neighbour to neighbour, since each track may set its own a little higher or lower.
        level = [line for line in lines if line[-1].is_level_with(phrase)]
        if level:
            max(level, key=lambda line: line[-1].right).append(phrase)
        else:
            lines.append([phrase])
    return lines


def _scales(page: Lettering, body: Body, line: list[Phrase]) -> Iterator[_Scale]:
    """Find the scales on a line of type: rows of ticks, and else the numbers at the two edges of a track."""
    ticked = list(_ticked(page, body, line))
    yield from ticked
    line = [p for p in line if not any(each.left - p.height < p.column < each.right + p.height for each in ticked)]
    start: tuple[int, float, float, str] | None = None
    for place, phrase in enumerate(line):
        rules, edges = _edges(page, body, phrase)
        if start and _is_parted(body, rules, start[1], phrase.left):
            start = None
        half, reach = (phrase.right - phrase.left) / 2, 2 * phrase.height
        overhang = half + 2 if half < reach else 2
        lefts = edges[(phrase.left - edges >= -overhang) & (phrase.left - edges <= reach)]
        rights = edges[(edges - phrase.right >= -overhang) & (edges - phrase.right <= reach)]
        if start and (rights > start[1] + NARROWEST_TRACK).any() and (high := _number(phrase, _TRAILING)):
            first, left, low, words = start
            between = [each.text for each in line[first + 1 : place] if each.number is None]
            right = float(rights[np.abs(rights - phrase.right).argmin()])
            yield _Scale(phrase, left, right, low, high[0], " ".join([words, *between, high[1]]).strip())
            start = None
        elif not start and len(lefts) and (found := _number(phrase, _LEADING)):
            start = place, float(lefts[np.abs(lefts - phrase.left).argmin()]), *found


def _is_parted(body: Body, rules: Floats, left: float, right: float) -> bool:
    """Tell whether a rule, or blank paper between two tracks, lies between these columns."""
    is_blank = ~(body.gridded | body.filled)[round(left) + SAME_EDGE : round(right)]
    is_gap = NARROWEST_TRACK / 2 < is_blank.sum() < len(is_blank) - NARROWEST_TRACK
    return bool(is_gap or ((rules > left + 2 * SAME_EDGE) & (rules < right)).any())


def _ticked(page: Lettering, body: Body, line: list[Phrase]) -> Iterator[_Scale]:
    """Find three or more numbers that step evenly with their columns. Their scale runs on to the track's edges."""
    ticks = [p for p in line if p.right - p.left < 4 * p.height]
    while len(ticks) > 2:
        count = next((n for n in range(3, len(ticks) + 1) if not _step_evenly(ticks[n - 3 : n])), len(ticks) + 1) - 1
        if count > 2:
            columns, numbers = np.array([(p.column, p.number) for p in ticks[:count]]).T
            edges, pitch = _edges(page, body, ticks[0])[1], columns[1] - columns[0]
            lefts = edges[(edges <= columns[0] + pitch / 4) & (edges > columns[0] - 1.2 * pitch)]
            rights = edges[(edges >= columns[-1] - pitch / 4) & (edges < columns[-1] + 1.2 * pitch)]
            if len(lefts) and len(rights):
                # The last tick may have run into the next track's first, so a border comes before a line of the grid.
                left = min(lefts, key=lambda x: (x not in body.borders, abs(x - columns[0])))
                right = min(rights, key=lambda x: (x not in body.borders, abs(x - columns[-1])))
                step = abs(numbers[1] - numbers[0])
                ends = np.polyval(np.polyfit(columns, numbers, 1), [left, right])
                ticked = np.round((ends - numbers[0]) / step) * step + numbers[0]
                low, high = np.where(np.abs(ends - ticked) < step * SAME_EDGE / pitch, ticked, ends).tolist()
                yield _Scale(ticks[count // 2], float(left), float(right), low, high, "")
        ticks = ticks[count if count > 2 else 1 :]


def _step_evenly(three: Sequence[Phrase]) -> bool:
    first, second = np.diff([each.column for each in three])
    if abs(first - second) > 0.2 * first or any(each.number is None for each in three):
        return False
    steps = np.diff([each.number or 0 for each in three])
    return bool(steps[0] and np.isclose(steps[0], steps[1]))


def _number(phrase: Phrase, pattern: re.Pattern[str]) -> tuple[float, str] | None:
    """Read a phrase as a number, and give with it any words that it was joined to. An illegible number is NaN."""
    if phrase.number is not None:
        return phrase.number, ""
    text = re.sub(r"(?<=\b1) (?=\d\d\b)", "", phrase.text)  # a narrow 1 seems to stand apart from its 00
    if match := pattern.search(text):
        return float(match[1]), pattern.sub("", text)
    return (np.nan, "") if phrase.right - phrase.left < 4 * phrase.height and phrase.digits.text else None


def _curve(page: Lettering, body: Body, scale: _Scale, scales: Sequence[_Scale], phrases: Sequence[Phrase]) -> Entry:
    """Find the name and the sample line that go with a scale, between the other scales of its track."""
    line, columns = scale.line, slice(round(scale.left) + SAME_EDGE, round(scale.right) - SAME_EDGE + 1)
    others = [each.line for each in scales if each is not scale and scale.left < each.line.column < scale.right + 9]
    ceiling = max((each.bottom for each in others if each.row < line.top), default=0)
    floor = min((each.top for each in others if each.row > line.bottom), default=len(page.ink))
    samples = _sample_rows(page, columns)
    words = [
        p for p in phrases if scale.left < p.column < scale.right and not any(map(p.is_level_with, (line, *others)))
    ]
    is_hung = all(p.row > min(each.row for each in (line, *others)) for p in words)
    name, top = _name_beside(scale, words, (ceiling, floor), samples, is_hung)
    ink, is_dashed = _ink_beside(page, line, top, columns, (ceiling, floor), samples)
    role = role_named(name, ("curve", "vdl"))
    if body.filled[columns].mean() > 0.5:  # a bar of greys may stand between a VDL's name and its scale
        role = role_named(f"{joined(words)} {name}", ("vdl",)) or role
    return Entry(role, name, scale.left, scale.right, scale.low, scale.high, unit_named(name), ink, is_dashed)


def _name_beside(
    scale: _Scale, words: Sequence[Phrase], room: tuple[int, int], samples: Sequence[float], is_hung: bool
) -> tuple[str, int]:
    """Give the name and its first row. It is on the scale's line or just above it, unless it hangs under an axis."""
    line, (ceiling, floor) = scale.line, room
    lines = sorted(_text_lines(words), key=lambda each: abs(each[0].row - line.row))
    over = [each for each in lines if ceiling <= each[0].row < line.top]
    under = [each for each in lines if line.bottom < each[0].row < min(floor, line.bottom + 3 * line.height)]
    name, top = _named(scale, [] if is_hung else over, samples)
    if under and (is_unit(joined(under[0])) or (is_hung and is_unit(name))):
        name = f"{name} {joined(under[0])}".strip()
    return name, top


def _ink_beside(
    page: Lettering, line: Phrase, top: int, columns: slice, room: tuple[int, int], samples: Sequence[float]
) -> tuple[Colour | None, bool]:
    """Give the ink, and whether it is dashed. Its sample is between the name and the scale, or under or over both."""
    ceiling, floor = room
    spans = (
        (top, line.top),
        (line.top, min(floor, line.bottom + 2 * line.height)),
        (max(ceiling, top - 1.5 * line.height), top),
    )
    own = [row for first, last in spans for row in samples if first < row < last and not _is_frame(page, row)]
    ink, is_dashed = _pen(page, own[0], columns) if own else (None, False)
    lettered = colour_of(page.pixels[top : top + line.height, columns].reshape(-1, 3))
    return lettered if ink in (None, BLACK) and lettered != BLACK else ink, is_dashed


def _is_frame(page: Lettering, row: float) -> bool:
    """Tell whether a line runs right across the print, or along the top of the body."""
    return bool(page.ink[round(row)].mean() > 0.9) or not 2 < row < len(page.ink) - 3


def _named(scale: _Scale, over: Sequence[Sequence[Phrase]], samples: Sequence[float]) -> tuple[str, int]:
    """Give a scale's name and its first row.

    Unless it stands between the numbers, it runs up to a sample line, or to the unit of the curve above.
    """
    name, line, top = scale.between, scale.line, scale.line.top
    for phrases in over[:NAME_LINES] if is_unit(name) else ():
        first, text = phrases[0], joined(phrases)
        is_crossed = top < line.top and any(first.row < row < top for row in samples)
        if is_crossed or top - first.bottom > 2 * line.height or (is_unit(text) and not is_unit(name)):
            break
        name, top = f"{text} {name}".strip(), min(each.top for each in phrases)
    return name, top


def _sample_rows(page: Lettering, columns: slice) -> list[float]:
    """Give the rows of the lines that run through most of these columns, and of short ones in colour."""
    lines = page.lines[:, columns]
    is_coloured = lines & (np.ptp(page.pixels[:, columns], axis=2) > COLOURED)
    spans = runs((grown(lines, 3, 1).mean(axis=1) > 0.6) & lines.any(axis=1) | (is_coloured.mean(axis=1) > 0.1))
    return [(start + end - 1) / 2 for start, end in spans if end - start < THINNEST_BAR + 2]


def _pen(page: Lettering, row: float, columns: slice) -> tuple[Colour, bool]:
    rows = slice(max(0, round(row) - 1), round(row) + 2)
    inked = page.ink[rows, columns].max(axis=0)
    ends = np.flatnonzero(inked)
    is_dashed = len(runs(inked)) > 3 and inked[ends[0] : ends[-1]].mean() < 0.85
    return colour_of(page.pixels[rows, columns].reshape(-1, 3)), bool(is_dashed)


def _cell(page: Lettering, body: Body, phrase: Phrase) -> tuple[float, float]:
    """Give the edges of the track in which something stands."""
    rules, edges = _edges(page, body, phrase)
    if len(rules) < 3 and body.filled[round(phrase.column)]:
        edges = np.union1d(body.borders, body.lines)
    edges = edges[np.abs(edges - phrase.column) > 0.4 * (phrase.right - phrase.left) + 2]
    edges = np.union1d(edges, body.borders[[0, -1]])
    place = np.searchsorted(edges, phrase.column).clip(1, len(edges) - 1)
    return float(edges[place - 1]), float(edges[place])


def _map(page: Lettering, body: Body, bar: Bar) -> Entry:
    left, right = _cell(page, body, replace(bar.box, top=min(each.top for each in (bar.box, *bar.labels))))
    frames = np.flatnonzero(page.lines[:, round(left) + SAME_EDGE : round(right) - SAME_EDGE].mean(axis=1) > 0.95)
    top = max(frames[frames < bar.box.top - 3 * SAME_EDGE], default=0) if bar.upright else 0
    words = [p for p in page.phrases if left < p.column < right and p.row > top and p not in bar.labels]
    name = joined([p for p in sorted(words, key=lambda p: (p.row // 4, p.left)) if p.number is None])
    role = role_named(name, ("map", "vdl"))
    legend = read_legend(bar) if role and KINDS[role].shape == "map" else None
    low, high = (legend.low, legend.high) if legend else (np.nan, np.nan)
    return Entry(role, name, left, right, low, high, unit_named(name), legend=legend)


def _unscaled(page: Lettering, body: Body, phrases: Sequence[Phrase], found: Sequence[Entry]) -> list[Entry]:
    """Find what is named without a scale. Collars need none; the user is told of the others."""
    entries = list(found)
    for phrase in phrases:
        is_taken = any(each.left < phrase.column < each.right and phrase.text in each.name for each in entries)
        if is_taken or phrase.right - phrase.left < 2 * phrase.height:
            continue
        role = role_named(phrase.text, ("map", "vdl") if body.filled[round(phrase.column)] else ("curve",))
        if role and all(each.role != role for each in entries):
            entry = Entry(role, phrase.text, *_cell(page, body, phrase))
            if role == "collars":
                columns = slice(round(entry.left) + SAME_EDGE, round(entry.right) - SAME_EDGE)
                rows = [row for row in _sample_rows(page, columns) if row > phrase.row]
                entry = replace(entry, low=-1, high=1, ink=_pen(page, rows[0], columns)[0] if len(rows) else None)
            entries.append(entry)
    return entries[len(found) :]


def _with_sector_mean(entries: list[Entry]) -> list[Entry]:
    """An amplitude that stands between the sectors' least and greatest is their mean, unless it is called the CBL."""

    def is_mean(entry: Entry) -> bool:
        beside = {each.role for each in entries if each.shares_track(entry)}
        is_unclear = entry.role in ("", "amplitude") and re.match(r"(?!.*(cbl|3))a[mv]", entry.name.lower())
        return bool(is_unclear) and beside >= {"sector_min", "sector_max"} and "sector_mean" not in beside

    return [replace(each, role="sector_mean") if is_mean(each) else each for each in entries]


def _with_amplified(entries: list[Entry]) -> list[Entry]:
    """Of two amplitudes in one track, the one with the shorter scale is the amplified copy, whatever it is called."""
    copies = [each for each in entries if each.role in ("amplitude", "amplified")]
    changed: dict[Entry, Entry] = {}
    for entry in copies:
        track = [each for each in copies if each.shares_track(entry)]
        unit = entry.unit or next((each.unit for each in track if each.unit), "")
        changed[entry] = replace(entry, unit=unit)
        if any(abs(each.span) > abs(entry.span) for each in track):
            changed[entry] = replace(entry, role="amplified", unit=unit)
        elif entry.role == "amplified" and any(each.span == entry.span for each in track if each is not entry):
            gain = re.search(r"(?<=[xX]) ?[1-9]\d*|[1-9]\d*(?= ?[xX])", entry.name)  # the scale is the main curve's
            changed[entry] = replace(entry, high=entry.high / int(gain[0]) if gain else np.nan, unit=unit)
    return [changed.get(each, each) for each in entries]


def with_inks(body: Body, entries: Sequence[Entry]) -> list[Entry]:
    """Give a curve whose ink is not stated the one ink in its track that no other curve has, if there is just one."""

    def inked(entry: Entry) -> Entry:
        if entry.ink or entry.shape != "curve" or not entry.is_read:
            return entry
        beside = [each for each in entries if each is not entry and each.shares_track(entry)]
        found = inks_in(body.pixels[:, round(entry.left) + 1 : round(entry.right)])
        spare = [ink for ink in found if not any(each.ink and is_same_ink(ink, each.ink) for each in beside)] or found
        return replace(entry, ink=spare[0] if spare else BLACK) if len(spare) < 2 else entry

    return [inked(each) for each in entries]
