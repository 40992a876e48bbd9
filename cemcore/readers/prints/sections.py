"""Putting together what is known of each section of a print, with the user's word over what was read."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import ImageColor

from cemcore.domain.errors import InputError
from cemcore.domain.prints import Anchor, Heading, PrintTrack, Section
from cemcore.domain.units import DepthUnit
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import RawChannel
from cemcore.readers.prints import heading, ocr
from cemcore.readers.prints.bodies import GRID_LINES, HEADER_SHARE, Body, find_bodies
from cemcore.readers.prints.depths import Grid, Registered, register, register_by_hand, usual_step
from cemcore.readers.prints.header import NARROWEST_TRACK, SAME_EDGE, Entry, Header, read_header, with_inks
from cemcore.readers.prints.inks import colour_of, is_same_ink
from cemcore.readers.prints.labels import depth_columns, read_labels
from cemcore.readers.prints.legends import grey_legend, read_legend
from cemcore.readers.prints.names import KINDS
from cemcore.readers.prints.sheet import Sheet, sheets
from cemcore.readers.prints.words import Phrase, joined

UNTRACED = "none"  # as the role of a track, it asks for the registered picture alone
SHORTER = 0.2  # as a share of the cement log's rows: a body of another kind that is this short is an overview of it
NEAR_ROWS = 12  # a row that the user gives may lie this far outside a section
TURNS = (0, 2, 1, 3)  # in quarters, in the order in which they are tried
PROBED_ROWS = 3000
PROBED_LABELS = 5
INCHES_PER_FOOT = (0.01, 0.02, 0.05)  # on paper, at 1:1200, 1:600 and 1:240. No metric log is printed at these
GIVE_DEPTHS = "Give two rows their depths (--depth-at ROW=DEPTH, twice)."


@dataclass(eq=False)
class Stretch:
    """One section as far as it is known. `rows` is None until its depths are."""

    body: Body
    header: Header
    entries: list[Entry]
    rows: Registered | None = None
    unit: DepthUnit | None = None
    title: str = ""
    doubts: list[str] = field(default_factory=list)
    remembered: tuple[PrintTrack, ...] = ()  # the tracks that it has from the layout of another print
    traced: dict[Entry, tuple[RawChannel, str]] = field(default_factory=dict)  # shared by the stretches of a body

    @property
    def span(self) -> slice:
        """Its rows in the body."""
        return slice(self.rows.top, self.rows.bottom) if self.rows else slice(0, self.body.rows)

    @property
    def length(self) -> int:
        return int(self.span.stop - self.span.start)

    @property
    def is_cement(self) -> bool:
        return any(each.role and (KINDS[each.role].is_cement or each.shape == "vdl") for each in self.entries)

    @property
    def by_role(self) -> dict[str, Entry]:
        """The first entry of each role, and one that was read before one that was not."""
        listed = ([each for each in self.entries if each.role == role] for role in KINDS)
        return {own[0].role: max(own, key=lambda each: each.is_read) for own in listed if own}

    def tracks(self, moved: float = 0, shrink: int = 1) -> tuple[PrintTrack, ...]:
        """Give the first entry of each role, with the columns moved to the right and then enlarged."""
        return tuple(
            PrintTrack(
                each.role,
                left=round(_enlarged(each.left + moved, shrink), 1),
                right=round(_enlarged(each.right + moved, shrink), 1),
                low=each.low,
                high=each.high,
                ink="#{:02x}{:02x}{:02x}".format(*each.ink) if each.ink and each.shape == "curve" else None,
                name=each.name,
                unit=each.unit or KINDS[each.role].unit,
            )
            for each in self.by_role.values()
        )

    def section(self, shrink: int) -> Section:
        """Give it in the pixels of the file."""
        top, drift = int(self.body.top), self.body.drift[self.span]
        first = top + self.span.start
        anchors = self.rows.anchors if self.rows else ()
        return Section(
            first * shrink,
            (first + self.length) * shrink,
            self.title,
            tuple(Anchor(round(_enlarged(top + each.row, shrink), 1), each.depth) for each in anchors),
            self.unit,
            self.tracks(drift[0], shrink),
            tuple(round(_enlarged(each + drift[0], shrink), 1) for each in self.header.edges),
            tuple(
                ((first + row) * shrink, round(float(drift[row] - drift[0]) * shrink, 1))
                for row in range(0, self.length if drift.any() else 0, 128)
            ),
            " ".join(dict.fromkeys(self.doubts)),
        )


def upright_sheet(path: Path) -> tuple[Sheet, list[Body]]:
    """Open a print the way up in which its depths can be read, or else as it lies. Its likely logs come with it."""
    first = None
    for sheet in sheets(path, TURNS if ocr.is_installed() else TURNS[:1]):
        bodies = [body for body in find_bodies(sheet.pixels) if _could_be_a_log(body)]
        starts = (replace(each, pixels=each.pixels[:PROBED_ROWS]) for each in sorted(bodies, key=lambda b: -b.rows)[:3])
        if any(usual_step([read_labels(each, PROBED_LABELS)]) for each in starts):
            return sheet, bodies
        first = first or (sheet, bodies)
    assert first
    return first


def find_stretches(sheet: Sheet, bodies: list[Body], options: LogOptions) -> tuple[list[Stretch], Stretch, Heading]:
    """Find the sections from the top down, and the main one: the longest with a cement track, or the user's."""
    given, unit = _given_anchors(sheet, options), _given_unit(options)
    _check_tracks(options.tracks, sheet)
    if chosen := _body_holding(given, bodies, sheet) if given else None:
        bodies = sorted({*bodies, chosen}, key=lambda body: body.top)
    if not bodies:
        raise InputError(
            "It does not look like a log: no ruled tracks were found on it. If it is one, give two rows their depths "
            "(--depth-at ROW=DEPTH, twice) and a track (--track)."
        )
    with ThreadPoolExecutor(1) as beside:  # the heading takes as long to read as all the rest
        first_log = max(bodies, key=lambda body: min(body.rows, 5 * sheet.pixels.shape[1]))
        typed = beside.submit(heading.heading_rows, sheet.pixels[: first_log.top])
        found = _with_headers(bodies, chosen)
        main = next((each for each in found if each.body is chosen), None) or _likeliest(found)
        main.remembered = _remembered(main, options, sheet)
        entries = _with_given(main, (*options.tracks, *main.remembered), sheet)
        for each in found:
            each.entries = with_inks(each.body, entries if each.header is main.header else each.entries)
        _register(found, main, given)
    unit = unit or _stated_unit(main, sheet, typed.result())
    has_several = sum(bool(each.rows) for each in found) > 1
    for each in found:
        each.unit, each.title = unit, heading.title(_texts_above(each, sheet)) if each.rows and has_several else ""
    _add_doubts(main, options)
    return found, main, heading.heading_facts(typed.result(), float(np.median(main.rows.depths)) if main.rows else 0)


def _add_doubts(main: Stretch, options: LogOptions) -> None:
    """Doubt a main section of which nothing was read, or whose depths have no unit."""
    if ocr.is_installed() and not (main.rows or options.tracks or any(each.is_read for each in main.entries)):
        main.doubts.insert(0, "It may be no log: nothing on it could be read.")
    if not main.unit:
        main.doubts.append("It does not say whether its depths are in ft or m (--depth-unit).")


def _could_be_a_log(body: Body) -> bool:
    """The tables of a heading are ruled too, but their rows run right across, and they have few columns."""
    inner = slice(round(body.borders[0]) + SAME_EDGE, round(body.borders[-1]) - SAME_EDGE) if len(body.lines) else None
    if inner is None or body.rows > 3 * body.pixels.shape[1]:
        return inner is not None and bool(body.filled.any() or body.gridded.any() or len(body.lines) > 4)
    has_grid = len(body.lines) >= GRID_LINES - 2 and body.gridded.any() and not body.gridded[inner].all()
    return bool(has_grid or body.filled.sum() > 2 * NARROWEST_TRACK)


def _with_headers(bodies: Sequence[Body], chosen: Body | None) -> list[Stretch]:
    """Read the headers, the longest body's first. Once a cement log is found, short bodies of other kinds are left."""
    found: dict[Body, Stretch] = {}
    for body in sorted(bodies, key=lambda body: (body is not chosen, -body.rows)):
        first = next((each.body for each in found.values() if each.is_cement or each.body is chosen), None)
        if not first or body.is_ruled_like(first) or body.rows > SHORTER * first.rows:
            header = _header(body, bodies)
            found[body] = Stretch(body, header, header.entries)
    stretches = [found[body] for body in bodies if body in found]
    for before, each in pairwise(stretches):
        is_close = each.body.top - before.body.bottom < len(each.body.above)
        if is_close and not each.entries and each.body.is_ruled_like(before.body):  # it goes on after a gap
            each.header, each.entries = before.header, before.entries
    return stretches


def _header(body: Body, bodies: Sequence[Body]) -> Header:
    """Read the header of a body. Its footer fills in what is illegible, unless that is the header of the next one."""
    alike = [each for each in bodies if each.is_ruled_like(body)]
    room = body.top - max((each.bottom for each in alike if each.top < body.top), default=0)
    header = read_header(body, body.above[max(0, len(body.above) - room) :])
    is_followed = any(0 <= each.top - body.bottom < len(body.below) for each in alike)
    named = [each for each in header.entries if each.role]
    if is_followed or (named and all(np.isfinite(each.span) for each in named)):
        return header
    return header.completed_by(read_header(body, body.below, is_footer=True))


def _likeliest(found: Sequence[Stretch]) -> Stretch:
    """A long body that is ruled like a cement log is one, even if its own header could not be read."""
    cement = [each for each in found if each.is_cement]
    alike = [each for each in found if any(each.body.is_ruled_like(other.body) for other in cement)]
    return max(alike or found, key=lambda each: each.length)


def _remembered(main: Stretch, options: LogOptions, sheet: Sheet) -> tuple[PrintTrack, ...]:
    """Take from the latest layout that is ruled alike the tracks that neither the user nor the header settles."""
    edges = main.section(sheet.shrink).edges
    settled = {role for role, each in main.by_role.items() if each.is_read and (each.ink or each.shape != "curve")}
    settled |= {each.role for each in options.tracks}
    tracks = next(filter(None, (layout.placed_on(edges) for layout in options.layouts)), ())
    return tuple(each for each in tracks if each.role not in settled and UNTRACED not in settled)


def _register(found: list[Stretch], main: Stretch, given: Sequence[Anchor]) -> None:
    """Give depths to the main stretch and the others with cement.

    A body in which the depth jumps is split. The stretch keeps the user's piece, or else the longest.
    """
    labels = {each: read_labels(each.body) for each in found if each is main or each.is_cement}
    step = usual_step([labels[each] for each in labels if each is main or each.body.is_ruled_like(main.body)])
    for stretch, read in labels.items():
        grid = Grid(stretch.body.rungs)
        pieces = register(grid, read, step)
        if stretch is main and given:
            own = register_by_hand(grid, [replace(a, row=a.row - main.body.top) for a in given], pieces)
            pieces = [own, *(each for each in pieces if each.bottom <= own.top or each.top >= own.bottom)]
        elif sum(len(each.depths) for each in pieces) < stretch.length / 2:
            why = "Its depth labels could not be read with certainty." if ocr.is_installed() else ocr.INSTALL
            stretch.doubts.append(f"{why} {GIVE_DEPTHS}")
            continue
        stretch.rows, *others = (
            pieces if stretch is main and given else sorted(pieces, key=lambda each: -len(each.depths))
        )
        found += [replace(stretch, rows=each, doubts=[]) for each in others]
    found.sort(key=lambda each: each.body.top + each.span.start)


def _texts_above(stretch: Stretch, sheet: Sheet) -> Iterator[str]:
    """Read upward from a header. A stretch that starts in the middle of a body has none."""
    end = max(0, stretch.body.top - stretch.header.rows) * (stretch.span.start < stretch.length)
    yield from heading.texts_above(sheet.pixels[max(0, end - sheet.pixels.shape[1] * 2 // 3) : end])


def _stated_unit(main: Stretch, sheet: Sheet, typed: Sequence[Sequence[Phrase]]) -> DepthUnit | None:
    """Look for the unit of depth over the depth column, in the heading, above the header, and along the axis."""
    body, middle = main.body, main.body.rows // 2
    turned = (np.rot90(body.pixels[max(0, middle - 300) : middle + 300, each], -1) for each in depth_columns(body))
    places = (
        (f"depth {each.text}" for each in main.header.phrases if not (body.gridded | body.filled)[round(each.column)]),
        map(joined, typed),
        _texts_above(main, sheet),
        (text for each in turned for text in heading.texts_above(each)),
    )
    if unit := next(filter(None, (heading.stated_unit(list(texts)) for texts in places)), None):
        return unit
    inches = 1 / main.rows.step / sheet.dpi if main.rows and sheet.dpi else 0
    return "ft" if any(abs(inches / each - 1) < 0.012 for each in INCHES_PER_FOOT) else None


def _given_unit(options: LogOptions) -> DepthUnit | None:
    unit = (options.depth_unit or "").strip().lower()
    if unit not in ("", "m", "ft"):
        raise InputError(f"The depths of a print are in m or ft, and not in {options.depth_unit!r}.")
    return "m" if unit == "m" else "ft" if unit else None


def _given_anchors(sheet: Sheet, options: LogOptions) -> list[Anchor]:
    given = sorted(options.depth_at, key=lambda each: each.row)
    if len(given) == 1:
        raise InputError(f"One depth does not give the scale. {GIVE_DEPTHS}")
    for each in given:
        if not (0 <= each.row <= len(sheet.pixels) * sheet.shrink and np.isfinite(each.depth)):
            last = len(sheet.pixels) * sheet.shrink - 1
            raise InputError(f"Row {each.row:g} at depth {each.depth:g} is not on it. Its rows run from 0 to {last}.")
    for upper, lower in pairwise(given):
        if lower.depth <= upper.depth or lower.row - upper.row < NEAR_ROWS * sheet.shrink:
            raise InputError(f"Row {lower.row:g} must lie well below row {upper.row:g}, and at a greater depth.")
    return [Anchor(_reduced(each.row, sheet.shrink), each.depth) for each in given]


def _body_holding(given: Sequence[Anchor], bodies: Sequence[Body], sheet: Sheet) -> Body:
    """Find the body that holds the user's rows. Where nothing is ruled, it is the rows between them."""
    top, bottom = given[0].row, given[-1].row
    if holding := [body for body in bodies if body.top - NEAR_ROWS <= top and bottom <= body.bottom + NEAR_ROWS]:
        return holding[0]
    if touched := [body for body in bodies if body.top < bottom and top < body.bottom]:
        listed = ", ".join(f"{body.top * sheet.shrink} to {body.bottom * sheet.shrink}" for body in touched)
        raise InputError(f"The rows that were given must lie in one section. There are sections over rows {listed}.")
    first, last = round(top), min(round(bottom) + 1, len(sheet.pixels))
    margin = round(HEADER_SHARE * sheet.pixels.shape[1])
    above, below = sheet.pixels[max(0, first - margin) : first], sheet.pixels[last : last + margin]
    return Body(sheet.pixels[first:last], above, below, first, np.zeros(last - first))


def _with_given(stretch: Stretch, tracks: Sequence[PrintTrack], sheet: Sheet) -> list[Entry]:
    """Put the user's tracks in the place of what the header has for those roles, or has no name for in that place."""
    if any(track.role == UNTRACED for track in tracks):
        return []
    given = [_given_entry(stretch, track, sheet) for track in tracks]
    scales = {each.role: each.span for each in stretch.entries if each.is_read}

    def is_replaced(entry: Entry, by: Entry) -> bool:
        if (entry.role, by.role) == ("amplified", "amplitude"):  # a header that is wrong about one is not trusted
            return scales.get(by.role, by.span) != by.span
        is_same_pen = is_same_ink(entry.ink, by.ink) and entry.is_dashed == by.is_dashed and not entry.role
        return entry.role == by.role or (entry.shares_track(by) and (by.shape != "curve" or is_same_pen))

    return [*given, *(each for each in stretch.entries if not any(is_replaced(each, by) for by in given))]


def _check_tracks(tracks: Sequence[PrintTrack], sheet: Sheet) -> None:
    width = sheet.pixels.shape[1] * sheet.shrink
    if len({each.role for each in tracks}) < len(tracks):
        raise InputError("Each role can be given only one track.")
    for track in (each for each in tracks if each.role != UNTRACED):
        if track.role not in KINDS:
            raise InputError(f"A track cannot have the role {track.role!r}. The roles are {', '.join(KINDS)}.")
        if not 0 <= track.left <= track.right - 4 * SAME_EDGE * sheet.shrink < track.right <= width:
            raise InputError(f"The {track.role} track must run from left to right, within the columns 0 to {width}.")
        if track.high == track.low or np.isinf([track.low, track.high]).any():
            raise InputError(f"The two ends of the {track.role} scale must be different numbers.")
        try:
            ImageColor.getrgb(track.ink or "black")
        except ValueError:
            raise InputError(f"{track.ink!r} is no colour. Write one as black, blue or #1f77b4.") from None


def _given_entry(stretch: Stretch, track: PrintTrack, sheet: Sheet) -> Entry:
    left, right = _placed(stretch, _reduced(track.left, sheet.shrink), _reduced(track.right, sheet.shrink))
    entry = Entry(track.role, track.name, left, right, track.low, track.high, track.unit or KINDS[track.role].unit)
    listed = next((each for each in stretch.entries if each.role == track.role and each.shares_track(entry)), None)
    is_scaled = np.isfinite(entry.span)  # a remembered layout has no scales, since each print states its own
    if entry.shape == "map":
        bars = [bar for bar in stretch.header.bars if left < bar.box.column < right]
        legend = read_legend(bars[0], (track.low, track.high) if is_scaled else None) if bars else None
        if not bars and is_scaled and track.role == "sectors":
            legend = grey_legend(track.low, track.high)
        return replace(entry, legend=legend, low=legend.low, high=legend.high) if legend else entry
    if listed:
        entry = replace(entry, ink=listed.ink, is_dashed=listed.is_dashed, unit=listed.unit or entry.unit)
        entry = entry if is_scaled else replace(entry, low=listed.low, high=listed.high)
    return replace(entry, ink=colour_of(np.array([ImageColor.getrgb(track.ink)[:3]]))) if track.ink else entry


def _placed(stretch: Stretch, left: float, right: float) -> tuple[float, float]:
    """Move the user's columns onto the ruled lines. On paper that drifts, they may have been read off at any row."""
    body, edges = stretch.body, np.array([*stretch.header.edges, -np.inf])
    shifts = np.array([body.drift[0], *np.arange(body.drift.min(), body.drift.max())])
    misses = np.max([np.abs(column - shifts[:, None] - edges).min(axis=1) for column in (left, right)], axis=0)
    shift = shifts[misses.argmin()] if misses.min() <= 2 * SAME_EDGE else shifts[0]
    reach = 2 * SAME_EDGE if body.drift.any() else SAME_EDGE / 2
    return body.on_line(left - shift, reach), body.on_line(right - shift, reach)


def _enlarged(place: float, shrink: int) -> float:
    return float((place + 0.5) * shrink - 0.5)


def _reduced(place: float, shrink: int) -> float:
    return (place + 0.5) / shrink - 0.5
