"""The diagnosis report: the answer first, then the log, then all that the answer rests on."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from importlib.metadata import version
from textwrap import shorten

import numpy as np

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.isolation import VERDICT_TITLES, ZoneVerdict
from cemcore.domain.cases import IDENTITY_TITLES, Case, CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import CALIBRATIONS, QUANTITIES, Reference
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range
from cemcore.exports.document import Block, Cell, Column, Document
from cemcore.exports.log_sheet import BODY_MM, DOT_MM, log_sheet
from cemcore.figures.diagnosis_tracks import UNZONED, VERDICTS, is_unzoned
from cemcore.figures.tracks import Track

DEPTH_SCALES: dict[DepthUnit, tuple[int, ...]] = {"m": (500, 200, 1000), "ft": (600, 240, 1200)}
MOST_SHEETS = 200
SIMULATED = "These logs are simulated. They describe no real well, and their scores are not field accuracy."
LIMITS = (
    "A zone meets the rule only on cement that is good, free of channels and beyond doubt. Invalid, missing or "
    "unlogged depth never counts as good. Meeting the rule is a reading of the logs: only a pressure test shows a "
    "seal. The grading has not been validated in the field."
)

Tracks = Callable[[Interval, float], Sequence[Track]]
"""The tracks within a window, at so many metres a dot."""


def report(
    diagnosis: Diagnosis,
    header: Case,
    references: Sequence[Reference],
    warnings: Sequence[str],
    sheets: Sequence[Block],
    appendix: Sequence[Block],
) -> Document:
    case = diagnosis.case
    blocks = [
        Block(
            warnings=[
                *([SIMULATED] if case.simulated else []),
                *([UNZONED] if is_unzoned(diagnosis) else []),
                *warnings,
            ]
        ),
        Block(facts=_facts(diagnosis, header, references)),
        _verdicts(diagnosis),
        Block(signatures=["Interpreted by", "Checked by"]),
        *sheets,
        *appendix,
    ]
    footer = f"Made on {date.today():%d %b %Y} by cemcore {version('cemcore')}, with {diagnosis.graded_by}"
    return Document("Cement evaluation", case.name, footer, "SIMULATED DATA" if case.simulated else "", blocks)


def depth_scales_for(case: CaseSummary) -> list[int]:
    """Return the standard scales at which the log fits in a report, the default first."""
    return [each for each in (*DEPTH_SCALES[case.depth_unit], 5000) if _windows(case, each)]


def _windows(case: CaseSummary, depth_scale: int) -> list[Interval]:
    """Return the depths of each sheet, from a round depth. There are none if the log would take too many."""
    sheet_m, round_m = BODY_MM * depth_scale / 1000, 10 * METRES_PER[case.depth_unit]
    first_m = math.floor(case.top_m / round_m) * round_m
    if case.bottom_m - first_m > MOST_SHEETS * sheet_m:
        return []
    return [Interval(top_m, top_m + sheet_m) for top_m in np.arange(first_m, case.bottom_m - 1e-6, sheet_m).tolist()]


def log_sheets(diagnosis: Diagnosis, tracks: Tracks, depth_scale: int | None) -> Iterator[Block]:
    """Draw the whole log on one page if it takes several, and then page by page at 1:`depth_scale`."""
    case, unit = diagnosis.case, diagnosis.case.depth_unit
    depth_scale = depth_scale or depth_scales_for(case)[0]
    windows = _windows(case, depth_scale)
    if not windows:
        raise InputError(f"At 1:{depth_scale} the log does not fit on {MOST_SHEETS} pages. Choose a larger number.")

    def sheet(window: Interval, heading: str, text: str) -> Block:
        svg = log_sheet(tracks(window, window.length_m * DOT_MM / BODY_MM), window, unit, diagnosis.marks_m)
        return Block(heading, text, svg=svg, new_page=True)

    if len(windows) > 1:
        yield sheet(Interval(case.top_m, case.bottom_m), heading="The whole log", text="Fitted to the page.")
    for number, window in enumerate(windows, 1):
        zones = [f"{mark} {each.zone.name}" for mark, each in diagnosis.marked.items() if each.zone.overlap_m(window)]
        listed = shorten(f"Zones: {'; '.join(zones)}", 70, placeholder=" …") if zones else ""
        text = f"Sheet {number} of {len(windows)}, at 1:{depth_scale} when printed at full size. {listed}"
        yield sheet(window, heading=("The log" if number == 1 else ""), text=text)


def _facts(diagnosis: Diagnosis, header: Case, references: Sequence[Reference]) -> list[tuple[str, Cell]]:
    case, top, unit = diagnosis.case, diagnosis.top_of_cement, diagnosis.case.depth_unit
    sizes = dict.fromkeys(f"{each.value:g} in" for each in header.settings if each.key == "casing_od_in")
    channels = ", ".join(each.name for each in case.channels if each.role)
    expert = diagnosis.intervals.filter(basis="label")
    labelled_m = float((expert["bottom_m"] - expert["top_m"]).sum())
    labelled = f"Labels decide {format_length(labelled_m, unit)}." if labelled_m else "No depth is decided by a label."
    typed = ", ".join(
        f"{QUANTITIES[each.key].title} {each.value:g} {QUANTITIES[each.key].unit}"
        for each in header.settings
        if each.origin == "user" and each.key in CALIBRATIONS
    )
    assumed = ", ".join(
        dict.fromkeys(
            f"{each.title} {each.value:.3g} {each.unit}"
            for each in references
            if each.origin == "assumed" and each.key in CALIBRATIONS
        )
    )
    return [
        ("Well", Cell(case.well)),
        *((title, Cell(header.identity[key])) for key, title in IDENTITY_TITLES.items() if key in header.identity),
        ("Logged", Cell(format_range(case.top_m, case.bottom_m, unit), "Measured depth")),
        ("Measurements", Cell(" and ".join(case.sources).capitalize(), channels)),
        ("Casing", Cell(", ".join(sizes) or "Size not stated", f"{len(diagnosis.collars_m)} collars found")),
        ("Top of cement", Cell(top.title(unit).capitalize(), top.details(unit), strong=True)),
        ("Top of good cement", Cell(top.good_title(unit).capitalize())),
        ("Rule", Cell(diagnosis.rule.title(unit), "Of good, channel-free cement", strong=True)),
        ("Graded by", Cell(diagnosis.graded_by.capitalize(), labelled)),
        (
            "Good cement",
            Cell(f"From class {diagnosis.scale.title(diagnosis.scale.isolates_from)}", diagnosis.requirement),
        ),
        *([("Set by the user", Cell(typed, "In place of what the log shows", strong=True))] if typed else []),
        *(
            ("Suggested", Cell(each.title, each.line(unit).removeprefix(f"{each.title} ")))
            for each in diagnosis.sections
        ),
        *([("Assumed", Cell(assumed, "Not stated, and not measured on the log", strong=True))] if assumed else []),
    ]


def _verdicts(diagnosis: Diagnosis) -> Block:
    unit = diagnosis.case.depth_unit

    def row(mark: str, each: ZoneVerdict) -> list[Cell]:
        return [
            Cell(mark),
            Cell(each.zone.name, "\n".join(each.zone.details(unit)), strong=True),
            Cell(each.title, each.against_report, VERDICTS[each.verdict].colour, strong=True),
            *map(Cell, each.lengths(unit)),
            Cell(each.reason),
        ]

    counts = "; ".join(f"{title.lower()}: {diagnosis.count(verdict)}" for verdict, title in VERDICT_TITLES.items())
    columns = [Column("", 1.0), Column("Zone", 3.3), Column("Verdict", 2.9)]
    columns += [Column("Longest", 1.9, True), Column("Cumulative", 2.1, True), Column("Reason", 6.9)]
    rows = [row(mark, each) for mark, each in diagnosis.marked.items()]
    return Block("Verdicts", f"{counts.capitalize()}. {diagnosis.agreement}", columns=columns, rows=rows, note=LIMITS)
