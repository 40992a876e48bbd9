"""From a print to logs, one for each pass. This runs in the child process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cemcore.domain.cases import NO_LOG, Finding
from cemcore.domain.prints import Heading, Layout, Picture, PrintTrack, Survey, Traced
from cemcore.readers import names
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import Parameter, RawChannel, RawFrame, RawLog, Timing
from cemcore.readers.prints import ocr
from cemcore.readers.prints.curves import Trace, trace_amplitude, trace_collars, trace_curve
from cemcore.readers.prints.header import NARROWEST_TRACK, Entry
from cemcore.readers.prints.maps import read_map, read_sectors_by_mean, read_vdl
from cemcore.readers.prints.names import KINDS
from cemcore.readers.prints.sections import UNTRACED, Stretch, find_stretches, upright_sheet
from cemcore.readers.prints.sheet import Sheet, compact, png_strips, sheets
from cemcore.readers.prints.tiles import tiled

SAME_SCALE = 0.05  # another pass is printed at the scale of the main one; another presentation of that is not
PAGE_GAP_ROWS = 200  # of depth that may be missing where a log goes on, on the next page
NEEDED = ("amplitude", "impedance")  # a print that names one of these is not imported without it
GRADED = {kind.channel for kind in KINDS.values() if kind.is_cement}
GIVE_TRACK = "Give its columns and scale (--track amplitude=LEFT:RIGHT,LOW:HIGH[,COLOUR])."
CHECK_TRACK = "Check its columns, scale and colour, or keep only the picture (--track none)."
WATER_MRAYL = 1.5  # a legend that starts above this would show water as a solid
# The range in which the greater end of a scale must lie. One outside it has lost a digit or a decimal point.
SCALE_ENDS = {"amplitude": (30, 300), "impedance": (3, 16), "flexural": (50, 400), "transit_time": (200, 2000)}


def whole(path: Path, quarters: int) -> tuple[tuple[bytes, ...], int]:
    sheet = next(sheets(path, [quarters]))
    return png_strips(sheet.pixels), sheet.shrink


def read(path: Path, options: LogOptions) -> tuple[Survey, list[RawLog]]:
    """Say what is on a print, and read each pass about which nothing is in doubt."""
    sheet, bodies = upright_sheet(path)
    stretches, main, heading = find_stretches(sheet, bodies, options)
    passes = []
    for pages in _passes(stretches, main):
        if main in pages or not options.depth_at:
            notes: list[Finding] = []
            passes.append((pages, _joined([_frame(page, options, notes, sheet.shrink) for page in pages]), notes))
        if main in pages:
            main.doubts += [doubt for page in pages if page is not main for doubt in page.doubts]
    general = [*_offers(heading, sheet, main), *_left_out(stretches, main, sheet.shrink)]
    parameters = [Parameter(key, value) for key, value in heading.identity.items()]
    fixed = tuple(each for each in options.tracks if each.role != UNTRACED)
    layout = Layout(main.section(sheet.shrink).edges, (*fixed, *main.remembered)) if fixed else None
    logs = [
        RawLog([frame], pages[0].title, heading.well, parameters, general + notes, _picture(pages, layout))
        for pages, frame, notes in passes
        if not any(page.doubts for page in pages)
    ]
    height, width = (size * sheet.shrink for size in sheet.pixels.shape[:2])
    sections = tuple(each.section(sheet.shrink) for each in stretches)
    return Survey(width, height, sections, stretches.index(main), heading, sheet.quarters, bool(main.remembered)), logs


def _passes(stretches: Sequence[Stretch], main: Stretch) -> list[list[Stretch]]:
    """Group the sections into passes. A section whose depths go on from the one before is the next page of it."""
    passes: list[list[Stretch]] = []
    for each in (each for each in stretches if each is main or _is_a_pass(each, main)):
        if passes and _goes_on(passes[-1][-1], each):
            passes[-1].append(each)
        else:
            passes.append([each])
    return passes


def _is_a_pass(stretch: Stretch, main: Stretch) -> bool:
    if not (stretch.rows and main.rows and (stretch.is_cement or stretch.header is main.header)):
        return False
    graded = [{e.role for e in each.entries if e.is_read and KINDS[e.role].is_cement} for each in (stretch, main)]
    return abs(stretch.rows.step / main.rows.step - 1) < SAME_SCALE or bool(graded[0] and not graded[0] & graded[1])


def _goes_on(upper: Stretch, lower: Stretch) -> bool:
    if not (upper.rows and lower.rows):
        return False
    gap = (lower.rows.depths[0] - upper.rows.depths[-1]) / upper.rows.step
    scales = [[(e.role, *np.nan_to_num([e.low, e.high])) for e in each.entries if e.is_read] for each in (upper, lower)]
    return bool(-PAGE_GAP_ROWS / 4 < gap < PAGE_GAP_ROWS) and sorted(scales[0]) == sorted(scales[1])


def _frame(stretch: Stretch, options: LogOptions, notes: list[Finding], shrink: int) -> RawFrame:
    """Trace a section. What is wrong with a track that grades cement is a doubt, and with any other a note."""
    channels, doubts, given = list[RawChannel](), [], {each.role: each for each in options.tracks}
    for entry, track in zip(stretch.by_role.values(), stretch.section(shrink).tracks, strict=True):
        if entry.role == "amplified":
            continue
        trouble = _unread(entry, entry.role in given and np.isfinite(given[entry.role].low))
        if not trouble or (entry.role == "sectors" and "sector_mean" in stretch.by_role):
            channel, trouble = _channel(stretch, entry)
        if not trouble:
            channels.append(replace(channel, parts=(channel.parts[0][stretch.span],)))
            if not entry.is_read:
                notes.append(Finding(entry.name, "It has no legend", "Scaled to the curve of the sectors' mean"))
        elif entry.role in (*NEEDED, *given):
            advice = CHECK_TRACK if entry.role in given else _how_to_give(track)
            doubts.append(f"The {_title(entry)} is not certain: {trouble}. {advice}")
        else:
            notes.append(Finding(entry.name or entry.role, f"On the print, {trouble}", "Not traced"))
    graded = GRADED.intersection(each.name for each in channels)
    if UNTRACED in given:
        channels = [RawChannel(NO_LOG, "mV", (np.full(stretch.length, np.nan),), traced=Traced(0))]
    elif not (given or graded or doubts):
        doubts.append(_why_no_cement(stretch))
    stretch.doubts += doubts
    depths = stretch.rows.depths if stretch.rows else np.arange(stretch.length)
    return RawFrame([RawChannel("DEPTH", stretch.unit or "", (depths,)), *channels], indexed=True)


def _how_to_give(track: PrintTrack) -> str:
    ink = "" if KINDS[track.role].shape != "curve" else f",{track.ink or 'COLOUR'}"
    return f"Check its columns, and give its scale (--track {track.role}={track.left:g}:{track.right:g},LOW:HIGH{ink})."


def _why_no_cement(stretch: Stretch) -> str:
    named = sorted({each.name for each in stretch.entries if np.isfinite(each.span)} - {""})
    if len(named) > 1 and stretch.body.filled.sum() <= NARROWEST_TRACK:
        return f"It has no cement track: its header names {'; '.join(named[:8])}. Is one the amplitude? {GIVE_TRACK}"
    why = "No amplitude or impedance track could be read in its header." if ocr.is_installed() else ocr.INSTALL
    return f"{why} {GIVE_TRACK}"


def _unread(entry: Entry, is_given: bool) -> str:
    """Say what is missing from an entry, or what cannot be right in it."""
    if not entry.is_read:
        return "its legend could not be read" if entry.shape == "map" else "its scale could not be read"
    least, most = SCALE_ENDS.get(entry.role, (-np.inf, np.inf))
    low, high = sorted([entry.low, entry.high])
    is_odd = {"amplitude": low > 0 or high % 5 or low < -high / 4, "impedance": low > WATER_MRAYL}.get(entry.role)
    if not is_given and entry.shape != "vdl" and (is_odd or not least <= high <= most):
        return f"its scale reads as {entry.low:g} to {entry.high:g}, which is unlikely"
    if entry.shape == "curve" and not entry.ink:
        return "its track has several inks, and nothing says which is its own"
    if entry.role == "attenuation" and not entry.unit:
        return "its unit could not be read"
    return ""


def _channel(stretch: Stretch, entry: Entry) -> tuple[RawChannel, str]:
    """Trace the whole body. Over a short stretch alone, a steady curve could not be told from the grid."""
    if entry in stretch.traced:
        return stretch.traced[entry]
    pixels, timing = stretch.body.pixels, None
    trace: Trace
    if not entry.is_read:
        mean = stretch.by_role["sector_mean"]
        means = _channel(stretch, mean)[0].parts[0] if not _unread(mean, False) else np.full(len(pixels), np.nan)
        trace = read_sectors_by_mean(pixels, entry, stretch.body.rungs, means)
    elif entry.shape == "map":
        trace = read_map(pixels, entry, stretch.body.rungs)
    elif entry.shape == "vdl":
        trace, first = read_vdl(pixels, entry)
        sample_us = entry.span / entry.width
        timing = Timing(sample_us, entry.low + (first - entry.left) * sample_us) if sample_us > 0 else None
    elif entry.role == "collars":
        trace = trace_collars(pixels, entry)
    else:
        trace = (trace_amplitude if entry.role == "amplitude" else trace_curve)(pixels, entry, stretch.entries)
    kind = KINDS[entry.role]
    unit = entry.unit if entry.unit and (kind.is_cement or entry.role == "flexural") else kind.unit
    channel = RawChannel(kind.channel, unit, (trace.values.astype(np.float32),), timing, trace.traced)
    return stretch.traced.setdefault(entry, (channel, trace.trouble))


def _joined(frames: Sequence[RawFrame]) -> RawFrame:
    """Lay the pages of a pass end to end. A channel that a page lacks is null there."""
    channels, in_order = [], _deeper(np.concatenate([frame.channels[0].parts[0] for frame in frames]))
    for model in {each.name: each for frame in reversed(frames) for each in frame.channels}.values():
        shape, parts = model.parts[0].shape[1:], []
        for frame in frames:
            own = next((each.parts[0] for each in frame.channels if each.name == model.name), None)
            if own is not None and shape:  # a map may be a pixel wider on one page
                own = own[:, np.linspace(0, own.shape[1] - 1, shape[0]).round().astype(int)]
            parts.append(np.full((frame.rows, *shape), np.nan, np.float32) if own is None else own)
        channels.append(replace(model, parts=(np.concatenate(parts)[in_order],)))
    return replace(frames[0], channels=channels)


def _deeper(depths: np.ndarray) -> np.ndarray:
    """Tell which rows lie deeper than all before them. A page may repeat the last rows of the one before."""
    return np.append(True, depths[1:] > np.maximum.accumulate(depths)[:-1] + 1e-3)


def _picture(pages: Sequence[Stretch], layout: Layout | None) -> Picture:
    depths = np.concatenate([page.rows.depths for page in pages if page.rows])
    pixels = pages[0].body.pixels[pages[0].span]
    if len(pages) > 1:
        pixels = np.concatenate([page.body.pixels[page.span] for page in pages])[_deeper(depths)]
    tracks = [
        replace(each, name=KINDS[each.role].channel, low=np.nan_to_num(each.low), high=np.nan_to_num(each.high))
        for each in pages[0].tracks()
        if np.isfinite(each.high) or KINDS[each.role].shape != "curve"
    ]
    depth_m = depths[_deeper(depths)] * (0.3048 if pages[0].unit == "ft" else 1)
    return replace(tiled(compact(pixels), depth_m, tracks), layout=layout)


def _offers(heading: Heading, sheet: Sheet, main: Stretch) -> Iterator[Finding]:
    yield Finding("File", "It is a print", "Traced its curves and maps", "Check them against the picture")
    if sheet.quarters:
        yield Finding("File", "It does not lie upright", f"Turned anticlockwise by {90 * sheet.quarters}°")
    if roles := [each.role.replace("_", " ") for each in main.remembered]:
        yield Finding("File", "It is ruled like a print that was corrected", f"Took its {', '.join(roles)} from that")
    if heading.well or heading.identity:
        facts = names.listing([each for each in (heading.well, *heading.identity.values()) if each], 6)
        yield Finding("Heading", f"It reads as {facts}", "Taken as read", "Check the spelling")
    if heading.settings:
        options = " ".join(f"--set {key}={value:g}" for key, value in heading.settings.items())
        yield Finding("Heading", "It seems to give the casing", "Not used", f"Confirm it ({options})")
    if heading.slurries_lb_gal:
        densities = " and ".join(f"{each:g}" for each in heading.slurries_lb_gal)
        yield Finding("Heading", f"It seems to give slurries of {densities} lb/gal", "Not used", "Enter them")


def _left_out(stretches: Sequence[Stretch], main: Stretch, shrink: int) -> Iterator[Finding]:
    read = sum(each.length for each in stretches if each.body is main.body)
    if read < 0.95 * main.body.rows:
        what = f"The depths of {1 - read / main.body.rows:.0%} of its rows are not certain"
        yield Finding("File", what, "Left out", "Give their depths (--depth-at)")
    for each in stretches:
        if each is not main and each.doubts and each.is_cement and each.body.is_ruled_like(main.body):
            where = f"Rows {each.body.top * shrink} to {each.body.bottom * shrink}"
            yield Finding(where, each.doubts[0].partition(". ")[0], "Left out", "Give its depths (--depth-at)")


def _title(entry: Entry) -> str:
    return f"{entry.role.replace('_', ' ')} track" + (f" ({entry.name})" if entry.name else "")
