"""The diagnosis as people see it: its tracks, its warnings and its report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cemcore.analysis.bond_checks import ON_THE_SCALE
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Redrawn
from cemcore.domain.reports import Revision, Scope
from cemcore.domain.units import DepthUnit, format_range
from cemcore.figures.band_tracks import detection_track, tag_track
from cemcore.figures.diagnosis_tracks import grading_tracks, interpretation_tracks
from cemcore.figures.schematic import schematic_tracks
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track
from cemcore.workspace.base import AnyPath, ending, save
from cemcore.workspace.viewing import one_state

if TYPE_CHECKING:
    from cemcore.exports.document import Document
    from cemcore.workspace import Workspace


def side_tracks(self: "Workspace", diagnosis: Diagnosis, in_detail: bool = False) -> tuple[list[Track], list[str]]:
    """Return the tracks that stand beside the measurements, and the warnings for their reader.

    They are the well, its cement and its zones. Tracks `in_detail` also show what the grades rest on.

    Args:
        diagnosis: The diagnosis, as `diagnose` returns it.
        in_detail: Whether to show what the grades rest on as well.
    """
    case, run = diagnosis.case.name, diagnosis.run
    reliability = self.reliability_of(case, run.id if run else None)
    tracks = []
    if in_detail:
        with self.held():
            causes, tags, detections = self.causes(), self.tags(case), self.detections(case)
        tracks = [detection_track(detections, causes), *([tag_track(tags, causes)] if tags else [])]
        tracks += [*([reliability.track] if reliability else []), *grading_tracks(diagnosis)]
    warnings = [reliability.warning] if reliability and reliability.warning else []
    if diagnosis.method == "paper":
        warnings.append("These grades are the paper method's, which is there to be studied.")
    warnings += _redrawn(self.redrawn(case), diagnosis.case.depth_unit)
    well = schematic_tracks(diagnosis.context, diagnosis.cased, diagnosis.case.extent, diagnosis.case.depth_unit)
    return [*well, *tracks, *interpretation_tracks(diagnosis)], warnings


def _redrawn(stretches: Sequence[Redrawn], unit: DepthUnit) -> list[str]:
    listed = [
        f"{each.channel} at {format_range(each.top_m, each.bottom_m, unit)} by {each.author}" for each in stretches
    ]
    return [f"Redrawn or blanked by hand on the print: {'; '.join(listed)}."] if listed else []


def _renewed(workspace: "Workspace", old: Diagnosis) -> Diagnosis:
    """Make a diagnosis again, on the labels and the tags as they are now."""
    zones = [each.zone for each in old.verdicts]
    return workspace.diagnose(old.case.name, zones, old.rule, old.run.id if old.run else None, old.scale.name)


def report(
    self: "Workspace",
    case: str | Diagnosis,
    out: AnyPath,
    depth_scale: int | None = None,
    *,
    top_m: float | None = None,
    bottom_m: float | None = None,
    full: bool = False,
) -> None:
    """Write a draft of a case's report to a file.

    Args:
        case: The name of a case, or a diagnosis, whose zones and rule are applied to the case as it is now.
        out: The file to write. Its ending chooses PDF or HTML.
        depth_scale: The log is drawn at 1 to this number. The default is 500 in metres and 600 in feet, or a smaller
            scale where that would take too many sheets.
        top_m: The shallowest depth to report on. Zones are judged whole, whatever the range.
        bottom_m: The deepest.
        full: Whether to draw every depth to scale and list every interval, and not only what decides.
    """
    save(out, self.report_bytes(case, ending(out), depth_scale, top_m=top_m, bottom_m=bottom_m, full=full))


def report_bytes(
    self: "Workspace",
    case: str | Diagnosis,
    kind: str,
    depth_scale: int | None = None,
    *,
    top_m: float | None = None,
    bottom_m: float | None = None,
    full: bool = False,
) -> bytes:
    """Return the content of the file that `report` would write.

    Args:
        case: The name of a case, or a diagnosis, whose zones and rule are applied to the case as it is now.
        kind: `pdf` or `html`.
        depth_scale: The log is drawn at 1 to this number. The default is 500 in metres and 600 in feet, or a smaller
            scale where that would take too many sheets.
        top_m: The shallowest depth to report on. Zones are judged whole, whatever the range.
        bottom_m: The deepest.
        full: Whether to draw every depth to scale and list every interval, and not only what decides.
    """
    from cemcore.exports.document import RENDERERS

    check_kind(kind)
    name, run = (case, None) if isinstance(case, str) else (case.case.name, case.run)
    self.reliability_of(name, run.id if run else None)  # it is stored on first use, which a snapshot cannot do
    with one_state(self, name):
        diagnosis = self.diagnose(name) if isinstance(case, str) else _renewed(self, case)
        document = report_document(self, diagnosis, Scope(top_m, bottom_m, full, depth_scale))
    return RENDERERS[kind](document)


def check_kind(kind: str) -> None:
    from cemcore.exports.document import RENDERERS

    if kind not in RENDERERS:
        raise InputError(f"The name of a report must end in .pdf or .html, and not in {kind!r}.")


def report_document(
    workspace: "Workspace", diagnosis: Diagnosis, scope: Scope, revisions: Sequence[Revision] = ()
) -> "Document":
    """Gather the report of a diagnosis, within the `one_state` in which that was made.

    It is the last of the `revisions`, or a draft if there are none.
    """
    from cemcore.exports import appendix
    from cemcore.exports.report import report as assemble
    from cemcore.exports.sheets import log_sheets
    from cemcore.exports.well import context_table

    name = diagnosis.case.name

    def tracks(window: Interval, dot_m: float) -> Sequence[Track]:
        wider = Interval(window.top_m - 1, window.bottom_m + 1)  # so that curves run to the edge
        return [*standard_tracks(workspace.read_excerpt(name, wider, dot_m)), *beside]

    unit, run = diagnosis.case.depth_unit, diagnosis.run
    beside, warnings = workspace.side_tracks(diagnosis, scope.full)
    header, references = workspace.header(name), workspace.assessment(name).references
    checks = workspace.checks(name)
    warnings += [
        f"{each.name}: {each.finding}" for each in checks if each.outcome == "failed" and each.name in ON_THE_SCALE
    ]
    sheets = list(log_sheets(diagnosis, tracks, scope))
    scores = appendix.UNTRAINED
    if run:
        wells = {each.name: each.well for each in workspace.all_summaries()}
        scores = appendix.scores(run, name, workspace.scores(run.id), wells, bool(workspace.changes_since(run)))
    tags = [each for each in workspace.tags(name) if each.overlap_m(scope.asked())]
    back = [
        *appendix.intervals(diagnosis, scope),
        *context_table(diagnosis),
        appendix.checks(checks),
        appendix.parameters(diagnosis, references, header.settings),
        scores,
        appendix.labellers(workspace.layers(name, diagnosis.scale.name), unit),
        appendix.tags(tags, workspace.causes(), unit),
        appendix.findings(header),
        appendix.source_files(header),
    ]
    return assemble(diagnosis, header, references, warnings, sheets, back, scope, revisions)
