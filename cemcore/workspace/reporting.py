"""The diagnosis as people see it: its tracks, its warnings and its report."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from PIL import Image, ImageOps

from cemcore import store
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import NO_LOG, Case, CaseSummary, Channel
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.reports import Scope
from cemcore.domain.runs import Run
from cemcore.domain.units import format_range
from cemcore.figures.band_tracks import detection_track, tag_track
from cemcore.figures.diagnosis_tracks import class_track, state_track, zone_tracks
from cemcore.figures.schematic import schematic_tracks
from cemcore.figures.signal_tracks import Excerpt, shown_channels
from cemcore.figures.tracks import Track
from cemcore.learning.method import Assessment
from cemcore.store.sql import Cursor
from cemcore.workspace.assessing import assessments, store_assessments
from cemcore.workspace.base import AnyPath, ending, save
from cemcore.workspace.checking import checks_of, with_curves
from cemcore.workspace.diagnosing import diagnosis_of, judged_by
from cemcore.workspace.inputs import CaseInputs, inputs_of

if TYPE_CHECKING:
    from cemcore.exports.dossier import Dossier
    from cemcore.workspace import Workspace

DRAWN_KINDS = ("pdf", "html")  # in which a report is issued
DRAFT_KINDS = (*DRAWN_KINDS, "docx")
_LOGO_PX = (1000, 320)  # its corner of the page at 500 dots an inch
_MOST_REPEATS = 2


def side_tracks(self: "Workspace", diagnosis: Diagnosis, in_detail: bool = False) -> tuple[list[Track], list[str]]:
    """Return the tracks that stand beside the measurements, and the warnings for their reader.

    They are the well, its cement and its zones. Tracks `in_detail` also show what the grades rest on.

    Args:
        diagnosis: The diagnosis, as `diagnose` returns it.
        in_detail: Whether to show what the grades rest on as well.
    """
    case, run, unit = diagnosis.case.name, diagnosis.run, diagnosis.case.depth_unit
    reliability = self.reliability_of(case, run.id if run else None)
    tracks = []
    if in_detail:
        with self.held():
            causes, tags, detections = self.causes(), self.tags(case), self.detections(case)
        tracks = [detection_track(detections, causes), *([tag_track(tags, causes)] if tags else [])]
        tracks += [*([reliability.track] if reliability else []), class_track(diagnosis)]
    warnings = [reliability.warning] if reliability and reliability.warning else []
    if diagnosis.method == "paper":
        warnings.append("These grades are the paper method's, which is there to be studied.")
    redrawn = [f"{x.channel} at {format_range(x.top_m, x.bottom_m, unit)} by {x.author}" for x in self.redrawn(case)]
    if redrawn:
        warnings.append(f"Redrawn or blanked by hand on the print: {'; '.join(redrawn)}.")
    well = schematic_tracks(diagnosis.context, diagnosis.cased, diagnosis.case.extent, unit)
    return [*well, *tracks, state_track(diagnosis), *zone_tracks(diagnosis)], warnings


def report(
    self: "Workspace",
    case: str | Diagnosis,
    out: AnyPath,
    depth_scale: int | None = None,
    *,
    top_m: float | None = None,
    bottom_m: float | None = None,
    full: bool = False,
    log_sheet: bool = False,
) -> None:
    """Write a draft of a case's report to a file.

    Args:
        case: The name of a case, or a diagnosis, whose zones and rule are applied to the case as it is now.
        out: The file to write. Its ending chooses PDF, HTML or, for the text and the tables, DOCX.
        depth_scale: The log is drawn at 1 to this number. The default is 200, or a smaller scale to fit.
        top_m: The shallowest depth to report on. Zones are judged whole, whatever the range.
        bottom_m: The deepest.
        full: Whether to draw every depth to scale and list every interval, and not only what decides.
        log_sheet: Whether to write the log alone, as one continuous sheet.
    """
    scope = Scope(top_m, bottom_m, full, depth_scale)
    save(out, self.report_bytes(case, ending(out), **asdict(scope), log_sheet=log_sheet))


def report_bytes(
    self: "Workspace",
    case: str | Diagnosis,
    kind: str,
    depth_scale: int | None = None,
    *,
    top_m: float | None = None,
    bottom_m: float | None = None,
    full: bool = False,
    log_sheet: bool = False,
) -> bytes:
    """Return the content of the file that `report` would write.

    Args:
        case: As for `report`.
        kind: `pdf`, `html` or `docx`.
        depth_scale: As for `report`.
        top_m: As for `report`.
        bottom_m: As for `report`.
        full: As for `report`.
        log_sheet: As for `report`.
    """
    from cemcore.exports.report import report_file

    check_kind(kind, DRAWN_KINDS if log_sheet else DRAFT_KINDS)
    return report_file(dossiers(self, [case], Scope(top_m, bottom_m, full, depth_scale), log_sheet)[0], kind)


def check_kind(kind: str, kinds: Sequence[str] = DRAWN_KINDS) -> None:
    if kind not in kinds:
        raise InputError(f"The name must end in .{' or .'.join(kinds)}, and not in {kind!r}.")


def set_logo(self: "Workspace", picture: AnyPath | None) -> None:
    """Put a logo at the head of every report from now on.

    Args:
        picture: A PNG or JPEG file, or None for no logo.
    """
    png = io.BytesIO()
    if picture:
        try:
            with Image.open(Path(picture).expanduser(), formats=["PNG", "JPEG"]) as image:
                ImageOps.contain(image.convert("RGBA"), _LOGO_PX).save(png, "PNG")
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{Path(picture).name} cannot be read as a PNG or JPEG picture.") from error
    with self._lease.write() as db:
        store.reports.set_logo(db, png.getvalue())


def dossiers(
    workspace: "Workspace", cases: Sequence[str | Diagnosis], scope: Scope, is_continuous: bool = False
) -> list["Dossier"]:
    """Read all that each report rests on, at one moment. A diagnosis is made again, on its case as it is now."""
    names = [each if isinstance(each, str) else each.case.name for each in cases]
    runs = [each.run.id if isinstance(each, Diagnosis) and each.run else None for each in cases]
    store_assessments(workspace, names)
    for name, run in zip(names, runs, strict=True) if workspace.runs() else ():
        workspace.reliability_of(name, run)  # it too is stored on first use, which a snapshot cannot do
    with workspace._lease.snapshot() as db:
        keys, field, found = store.cases.case_ids(db, names), workspace.cases(), []
        loaded = {each.case.id: each for each in inputs_of(workspace, keys)}
        for case, key, run, assessment in zip(cases, keys, runs, assessments(workspace, names), strict=True):
            inputs = loaded[key]
            if isinstance(case, Diagnosis):
                if (inputs.runs.get(inputs.scale.name), inputs.scale.name) != (run, case.scale.name):
                    inputs = workspace.inputs(case.case.name, run, case.scale.name)
                inputs = judged_by(inputs, [each.zone for each in case.verdicts], case.rule)
            found.append(_dossier(workspace, db, inputs, assessment, field, scope, is_continuous))
    return found


def _dossier(
    workspace: "Workspace",
    db: Cursor,
    inputs: CaseInputs,
    assessment: Assessment,
    field: Sequence[CaseSummary],
    scope: Scope,
    is_continuous: bool,
) -> "Dossier":
    from cemcore.exports.dossier import Dossier
    from cemcore.exports.log_sheet import DOT_MM
    from cemcore.exports.sheets import layout

    case, diagnosis = inputs.case, diagnosis_of(workspace, inputs, assessment)
    log, (beside, warnings) = with_curves(workspace, case), workspace.side_tracks(diagnosis, scope.full)
    whole = Excerpt(log, case, assessment, 0, workspace.layout(), scale=diagnosis.scale)
    sheets = [
        (heading, caption, window, body_mm, _excerpt(db, whole, window, DOT_MM * window.length_m / body_mm))
        for heading, caption, window, body_mm in layout(diagnosis, scope, is_continuous)
    ]
    return Dossier(
        diagnosis,
        scope,
        log,
        assessment,
        checks_of(workspace, case, log, assessment),
        inputs.layers.get(diagnosis.scale.name, []),
        inputs.tags,
        workspace.causes(),
        list(_repeats(db, case, field, scope.window(case))),
        _scores(workspace, diagnosis.run) if diagnosis.run else None,
        warnings,
        sheets,
        [each for each in beside if each.bands or each.axes],
        store.reports.logo(db),
        is_continuous,
    )


def _scores(workspace: "Workspace", run: Run) -> pl.DataFrame:
    from cemcore.learning.study.metrics import on_unseen_wells, overall

    wells = {each.name: each.well for each in workspace.all_summaries()}
    return overall(on_unseen_wells(workspace.scores(run.id), wells), run.scale).sort("source")


def _excerpt(db: Cursor, whole: Excerpt, window: Interval, dot_m: float) -> Excerpt:
    """Cut the curves down to a window, and read the arrays and the prints there."""
    case, wider = whole.summary, Interval(window.top_m - 1, window.bottom_m + 1)  # so that curves run to the edge
    shown = shown_channels(case, None, whole.layout)
    curves = [_within(each, wider) for each in whole.case.channels if each.name in shown]
    # A print's own picture shows its VDL and its sectors better than their tracings do.
    pictured = {each.name for each in case.channels if each.traced and each.role in ("waveform", "sectors")}
    others = set(shown) - {each.name for each in curves} - pictured
    arrays = store.cases.read_case(db, case.name, others, wider, dot_m).channels if others else ()
    has_print = any(each.traced or each.name == NO_LOG for each in case.channels)
    prints = store.prints.read(db, case.id, wider, dot_m) if has_print else ()
    return replace(whole, case=replace(whole.case, channels=(*curves, *arrays)), pixel_m=dot_m, prints=prints)


def _within(curve: Channel, window: Interval) -> Channel:
    rows = slice(*curve.depth_m.searchsorted([window.top_m, window.bottom_m]))
    return replace(curve, depth_m=curve.depth_m[rows], values=curve.values[rows])


def _repeats(
    db: Cursor, case: CaseSummary, field: Sequence[CaseSummary], covered: Interval
) -> Iterator[tuple[Case, Case]]:
    """Yield this pass and each of the others that share most depths with it, over those depths."""
    from cemcore.exports.appendix import REPEATED

    others = [x for x in field if x.well == case.well and x.id != case.id and set(x.sources) & set(case.sources)]
    for other in sorted(others, key=lambda each: -each.extent.overlap_m(covered))[:_MOST_REPEATS]:
        if other.extent.overlap_m(covered):
            window = other.extent.intersection(covered)
            names = {each.name for each in (*case.channels, *other.channels) if each.role in REPEATED}
            this, again = (store.cases.read_case(db, each.name, names, window) for each in (case, other))
            yield this, again
