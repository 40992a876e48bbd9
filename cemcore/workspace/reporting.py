"""The diagnosis as people see it: its tracks, its warnings and its report."""

from collections.abc import Sequence

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.figures.band_tracks import detection_track, tag_track
from cemcore.figures.diagnosis_tracks import diagnosis_tracks
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.figures.tracks import Track
from cemcore.workspace.base import AnyPath
from cemcore.workspace.exporting import Exporting, ending, save
from cemcore.workspace.trusting import Trusting
from cemcore.workspace.viewing import Viewing


class Reporting(Exporting, Trusting, Viewing):
    def interpretation(self, diagnosis: Diagnosis) -> tuple[list[Track], list[str]]:
        """The tracks that stand beside the measurements, and what the reader should be warned of."""
        case, run = diagnosis.case.name, diagnosis.run
        reliability = self.reliability_of(case, run.id if run else None)
        with self.held():
            causes, tags, detections = self.causes(), self.tags(case), self.detections(case)
        tracks = [detection_track(detections, causes), *([tag_track(tags, causes)] if tags else [])]
        tracks += [reliability.track] if reliability else []
        warnings = [reliability.warning] if reliability and reliability.warning else []
        if diagnosis.method == "paper":
            warnings.append("These grades are the paper method's, which is there to be studied.")
        return [*tracks, *diagnosis_tracks(diagnosis)], warnings

    def report(self, case: str | Diagnosis, out: AnyPath, depth_scale: int | None = None) -> None:
        """Write the report of a case, or of a diagnosis already made, as PDF or HTML by the file's ending."""
        save(out, self.report_bytes(case, ending(out), depth_scale))

    def report_bytes(self, case: str | Diagnosis, kind: str, depth_scale: int | None = None) -> bytes:
        """The log is drawn at 1:`depth_scale`, by default 1:500 in metres and 1:600 in feet."""
        from cemcore.exports import appendix
        from cemcore.exports.document import RENDERERS
        from cemcore.exports.report import log_sheets, report

        if kind not in RENDERERS:
            raise InputError("The name of a report must end in .pdf or .html.")
        diagnosis = self.diagnose(case) if isinstance(case, str) else case
        name, unit, run = diagnosis.case.name, diagnosis.case.depth_unit, diagnosis.run
        beside, warnings = self.interpretation(diagnosis)

        def tracks(window: Interval, dot_m: float) -> Sequence[Track]:
            wider = Interval(window.top_m - 1, window.bottom_m + 1)  # so that curves run to the edge
            return [*standard_tracks(self.excerpt(name, wider, dot_m)), *beside]

        with self.held():
            header, references = self.header(name), self.assessment(name).references
            sheets = list(log_sheets(diagnosis, tracks, depth_scale))
            back = [
                appendix.intervals(diagnosis),
                appendix.parameters(diagnosis, references, header.settings),
                appendix.scores(run, name, self.scores(run.id), bool(self.changes_since(run)))
                if run
                else appendix.UNTRAINED,
                appendix.labellers(self.layers(name, diagnosis.scale.name), unit),
                appendix.tags(self.tags(name), self.causes(), unit),
                appendix.findings(header),
                appendix.source_files(header),
            ]
        return RENDERERS[kind](report(diagnosis, header, references, warnings, sheets, back))
