"""The back of the report: what a checker needs to follow each verdict to its source. Empty parts are left out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cemcore.analysis.bond_checks import ON_THE_SCALE
from cemcore.analysis.checks import Check
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case, Channel
from cemcore.domain.causes import with_earlier
from cemcore.domain.intervals import Interval
from cemcore.domain.roles import measurement
from cemcore.domain.settings import ORIGINS, QUANTITIES, Reference, Setting
from cemcore.domain.units import format_length, format_range
from cemcore.domain.zones import DEFAULT_RULE
from cemcore.exports.document import Block, Cell, Column, Row, table
from cemcore.exports.dossier import Dossier
from cemcore.exports.front_page import log_date
from cemcore.exports.log_sheet import log_sheet
from cemcore.figures.signal_tracks import BLUE, ORANGE
from cemcore.figures.tracks import Axis, Curve, Track

REPEATED = ("gamma", "transit_time", "amplitude", "attenuation", "impedance")
"""The roles by which two passes are compared."""
LIMITS = (
    "Invalid or unlogged depth is never taken for good cement. Meeting the rule is a reading of the logs, and only a "
    "pressure test shows a seal. The grading has not been validated in the field. Depths are measured depths, and are "
    "not converted between datums."
)
_REPEAT_MM = 130.0
_ORIGINS = ORIGINS | {"user": "The interpreter", "header": "The log's header", "measured": "Measured on the log"}
_CHECKED = (Column("Check", 4.2), Column("Result", 2.5), Column("Finding", 11.3))


def appendix(dossier: Dossier) -> Iterator[Block]:
    log, unit = dossier.log, dossier.log.depth_unit
    for this, other in dossier.repeats:
        yield from _repeat(this, other)
    yield from table("Calibration", _CHECKED, _calibration(dossier))
    yield from _quality(dossier)
    yield from [Block("Remarks of the logging crew", "\n".join(log.remarks))] if log.remarks else []
    yield from _observations(dossier)
    columns = [Column("Where", 4.2), Column("What was found", 7.8), Column("What was done", 6)]
    yield from table("Notes on the data", columns, [(x.where, x.what, x.action) for x in log.findings])
    issued = [(str(x.number), x.issued, x.author, x.covers(unit), x.note) for x in reversed(dossier.revisions)]
    columns = [Column("No.", 1), Column("Issued", 3.7), Column("By", 3.3), Column("Covers", 4), Column("Note", 6)]
    yield from table("Revisions", columns, issued if len(issued) > 1 else [])
    files = [(each.name, each.sha256) for each in log.files] or [("Simulated" if log.simulated else "No file", "–")]
    yield from table("Sources and limits", [Column("File", 6.5), Column("SHA-256", 11.5)], files, LIMITS)
    columns = [Column("Parameter", 4.2), Column("Value", 2.8), Column("Origin", 3.2), Column("Note", 7.8)]
    yield from table("Where each number came from", columns, [*_parameters(dossier), *_grading(dossier)])


def _repeat(this: Case, other: Case) -> Iterator[Block]:
    """Lay another pass over this one, as each was recorded. A map is compared by its mean around the pipe."""
    tracks, rows, depths_m = [], [], []
    for role in REPEATED:
        main, again = this.channel(role), other.channel(role)
        if not (main and again and len(again.depth_m)):
            continue
        pair = np.array([_by_row(main), np.interp(main.depth_m, again.depth_m, _by_row(again), np.nan, np.nan)])
        if (both := np.isfinite(pair).all(axis=0)).sum() > 1:
            low, high = np.percentile(pair[:, both], [0.5, 99.5])
            axis = Axis("This pass", main.unit, float(np.floor(low)), float(np.floor(high) + 1), BLUE)
            curves = [Curve(axis, main.depth_m, pair[0])]
            curves.append(Curve(replace(axis, name="Other", unit=again.unit, colour=ORANGE), main.depth_m, pair[1]))
            tracks.append(Track(measurement(role).title, curves=curves))
            medians = np.median([*pair[:, both], np.abs(pair[0] - pair[1])[both]], axis=1)
            units = (main.unit, again.unit, main.unit)
            rows.append([tracks[-1].title, *(f"{x:.1f} {unit}" for x, unit in zip(medians, units, strict=True))])
            depths_m += main.depth_m[both][[0, -1]].tolist()
    if tracks:
        window, unit = Interval(min(depths_m), max(depths_m)), this.depth_unit
        logged = f", logged on {log_date(other.identity['DATE'])}" if "DATE" in other.identity else ""
        text = f"{other.name}{logged}, over {format_range(window.top_m, window.bottom_m, unit)}."
        titles = ("Median of this pass", "Median of the other", "Median difference")
        columns = [Column("Measurement", 6), *(Column(each, 4, True) for each in titles)]
        (block,) = table("Repeat section", columns, rows, text)
        yield replace(block, svgs=[log_sheet(tracks, window, unit, {}, _REPEAT_MM)])


def _by_row(channel: Channel) -> Floats:
    return channel.values if channel.width == 1 else np.ma.masked_invalid(channel.values).mean(axis=1).filled(np.nan)


def _checked(check: Check) -> Row:
    return check.name, Cell(check.title, strong=check.outcome == "failed"), check.finding


def _calibration(dossier: Dossier) -> Iterator[Row]:
    """List what the log shows of its own gain, and who has vouched for it."""
    if "sonic" in dossier.diagnosis.case.sources:
        yield from (_checked(each) for each in dossier.checks if each.name in ON_THE_SCALE)
    for each in dossier.diagnosis.opinion.answers:
        if (each.question, each.answer, each.lapsed) == ("scale", "yes", False):
            depths = format_range(each.top_m, each.bottom_m, dossier.log.depth_unit)
            yield "Calibration record", "Confirmed", f"By {each.signed}, for {depths}: {each.text}"


def _quality(dossier: Dossier) -> list[Block]:
    """Give in full the checks that found something, and name the others."""
    checks = sorted((each for each in dossier.checks if each.name not in ON_THE_SCALE), key=lambda each: each.rank)
    rows = [_checked(each) for each in checks if each.outcome in ("failed", "doubtful")]
    for outcome in ("passed", "not_made"):
        if alike := [each for each in checks if each.outcome == outcome]:
            named = (each.name if outcome == "passed" else f"{each.name} ({each.brief})" for each in alike)
            rows.append(("Other checks", alike[0].title, f"{'; '.join(named)}."))
    return table("Quality of the log", _CHECKED, rows)


def _observations(dossier: Dossier) -> list[Block]:
    rows = [
        (
            format_range(tag.top_m, tag.bottom_m, dossier.log.depth_unit),
            Cell(dossier.causes[tag.cause].title, colour=dossier.causes[tag.cause].colour),
            tag.note,
            Cell(tag.author, f"{tag.time.astimezone():%d %b %Y}"),
        )
        for tag in sorted(with_earlier(dossier.tags), key=lambda tag: tag.top_m)
        if tag.overlap_m(dossier.scope.asked())
    ]
    return table("Observations", [Column("Depths", 3.4), Column("Seen", 3), Column("Note", 8), Column("By", 3.6)], rows)


def _parameters(dossier: Dossier) -> Iterator[Row]:
    diagnosis, case, unit = dossier.diagnosis, dossier.diagnosis.case, dossier.log.depth_unit
    listed = {each.key for each in diagnosis.references}

    def holds(setting: Setting) -> str:
        top_m, bottom_m = max(setting.top_m, case.top_m), min(setting.bottom_m, case.bottom_m)
        return f"For {format_range(top_m, bottom_m, unit)}." if (top_m, bottom_m) != (case.top_m, case.bottom_m) else ""

    stated = (x for x in dossier.log.settings if x.key not in listed)
    others = [Reference(x.key, x.value, QUANTITIES[x.key].unit, x.origin, holds(x)) for x in stated]
    for each in (*diagnosis.references, *others):
        origin = Cell(_ORIGINS[each.origin], strong=each.origin == "assumed")
        note = each.explained.replace(f"{ORIGINS[each.origin]}.", "")
        yield each.title, f"{each.value:.4g} {each.unit}", origin, note.strip()
    for section in diagnosis.sections:
        yield section.title, "", "Seen on the log", f"Not accepted: {section.line(unit)}"
    origin_of_rule = "The default" if diagnosis.rule == DEFAULT_RULE else _ORIGINS["user"]
    yield "Rule", diagnosis.rule.title(unit), origin_of_rule, "For each zone that has no rule of its own."
    for source in case.sources:
        measure, values = diagnosis.scale.stated_cutoffs(source)
        cutoffs = ", ".join(f"{each:g}" for each in values)
        note = f"Where each next class starts. {diagnosis.requirement * (source == 'sonic')}"
        yield f"{measure} cut-offs", cutoffs, f"The scale “{diagnosis.scale.name}”", note.strip()


def _grading(dossier: Dossier) -> Iterator[Row]:
    """Say who or what gave the classes. No other well is named, since the report may go to a client."""
    run, unit = dossier.diagnosis.run, dossier.log.depth_unit
    if run and run.method != "rules":
        scores = [] if dossier.scores is None else dossier.scores.rows(named=True)
        made = f"Run {run.id} of the {run.method} method, trained on {run.time.astimezone():%d %b %Y}."
        yield "Classes", "Computed", "A trained model", made + " No other well has tested it." * (not scores)
        for each in scores:
            tested = f"On {format_length(each['n'], unit)} of wells that it had not learned from."
            errors = f"{each['within_one']:.1%} within one class; {each['false_good'] or 0:.1%} of bad called good."
            yield f"The model, {each['source']}", f"{each['exact']:.1%} exact", "Its tests", f"{tested} {errors}"
    else:
        yield "Classes", "Computed", "The cut-offs", "No trained model was used."
    for author, source in sorted({(each.author, each.source) for each in dossier.labels}):
        own = [each for each in dossier.labels if (each.author, each.source) == (author, source)]
        depths = format_range(min(each.top_m for each in own), max(each.bottom_m for each in own), unit)
        accepted_m = sum(each.length_m for each in own if each.assisted)
        accepted = f" Of that, {format_length(accepted_m, unit)} are computed classes that were accepted."
        length = format_length(sum(each.length_m for each in own), unit)
        yield f"Classes given, {source}", length, author, f"Within {depths}.{accepted * bool(accepted_m)}"
