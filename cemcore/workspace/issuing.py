"""Issuing a report as a numbered revision, fetching it again, and telling what has changed since."""

import hashlib
import json
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.opinion import Statement, quoted
from cemcore.domain.errors import InputError
from cemcore.domain.reports import Basis, Revision, Scope
from cemcore.domain.units import format_range
from cemcore.workspace.base import AnyPath, author_name, ending, save
from cemcore.workspace.opinions import LONGEST_REASON, clean_text
from cemcore.workspace.reporting import DRAWN_KINDS, check_kind, dossiers
from cemcore.workspace.viewing import one_state

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def issue_report(
    self: "Workspace",
    case: str,
    author: str | None = None,
    note: str = "",
    *,
    depth_scale: int | None = None,
    top_m: float | None = None,
    bottom_m: float | None = None,
    full: bool = False,
    scale: str | None = None,
    seen: Basis | None = None,
) -> Revision:
    """Store the report of a case, as PDF and as HTML, as its next revision. A revision never changes.

    It is refused while the computed answer behind an overruling has changed, or an overruling has lost its zone.

    Args:
        case: The name of the case. Its stored zones and rules are used.
        author: Who issues it. The default is your account's name.
        note: What this revision is for, or what it changes.
        depth_scale: As for `report`.
        top_m: As for `report`.
        bottom_m: As for `report`.
        full: As for `report`.
        scale: The name of a scale. The default is the case's.
        seen: The `basis` of the case when you looked at it. If the case has changed since, nothing is issued.

    Example:
        >>> workspace.issue_report("Simulated A", "Ada", "For the abandonment plan").number
        1
        >>> workspace.changes_since_issue("Simulated A")
        []
    """
    from cemcore.exports.report import report_file

    scope, signer = Scope(top_m, bottom_m, full, depth_scale), author_name(author)
    note = " ".join(clean_text(note, "A revision's note", LONGEST_REASON).split())
    self.reliability_of(case)  # it is stored on first use, which a snapshot cannot do
    with one_state(self, case):
        diagnosis, earlier = self.diagnose(case, scale=scale), self.report_revisions(case)
        if seen and (changes := seen.changes(self.basis(diagnosis))):
            raise InputError(f"Nothing was issued. Since you looked, {'; '.join(changes)}.")
        if unsettled := diagnosis.opinion.unsettled(diagnosis.case.depth_unit):
            raise InputError(f"{' '.join(unsettled)} Overrule it anew, or withdraw that, before you issue the report.")
        covered = scope.window(diagnosis.case)
        revision = Revision(
            len(earlier) + 1,
            signer,
            datetime.now(UTC),
            note,
            covered.top_m,
            covered.bottom_m,
            full,
            diagnosis.scale.name,
            _basis(self, diagnosis),
        )
        dossier = replace(dossiers(self, [diagnosis], scope)[0], revisions=[*earlier, revision])
    files = {kind: report_file(dossier, kind) for kind in DRAWN_KINDS}
    revision = replace(revision, sha256=hashlib.sha256(files["pdf"]).hexdigest())
    with self._lease.write() as db:
        if store.cases.case_id(db, case) != diagnosis.case.id or self.report_revisions(case) != earlier:
            raise InputError(f"Somebody else issued revision {revision.number} just now. Look at it first.")
        store.reports.add(db, diagnosis.case.id, revision, files)
    return revision


def report_revisions(self: "Workspace", case: str) -> list[Revision]:
    """Return the issued reports of a case, oldest first.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        return store.reports.revisions(db, store.cases.case_id(db, case))


def fetch_report(self: "Workspace", case: str, out: AnyPath, revision: int | None = None) -> None:
    """Write an issued report to a file, byte for byte as it was issued.

    Args:
        case: The name of the case.
        out: The file to write. Its ending chooses PDF or HTML.
        revision: The number of the revision. The default is the latest.
    """
    save(out, self.fetch_report_bytes(case, ending(out), revision))


def fetch_report_bytes(self: "Workspace", case: str, kind: str, revision: int | None = None) -> bytes:
    """Return the content of the file that `fetch_report` would write.

    Args:
        case: The name of the case.
        kind: `pdf` or `html`.
        revision: The number of the revision. The default is the latest.
    """
    check_kind(kind)
    with self._lease.snapshot() as db:
        return store.reports.content(db, store.cases.case_id(db, case), _numbered(self, case, revision).number, kind)


def changes_since_issue(self: "Workspace", case: str, revision: int | None = None) -> list[str]:
    """Return what has changed in a case since a report was issued, in words, or nothing if it is up to date.

    The whole case is compared, whatever depths the report covers.

    Args:
        case: The name of the case.
        revision: The number of the revision. The default is the latest.
    """
    issued = _numbered(self, case, revision)
    if not self.summary(case).sources:
        return ["its cement logs were removed"]
    with one_state(self, case):
        return issued.basis.changes(_basis(self, self.diagnose(case, scale=issued.scale)))


def basis(self: "Workspace", diagnosis: Diagnosis) -> Basis:
    """Return what a diagnosis says and rests on. Its `changes` lists in words how a later one differs.

    Args:
        diagnosis: A diagnosis that has just been made.
    """
    with self.held():
        return replace(_basis(self, diagnosis), digest=self.inputs(diagnosis.case.name).digest)


def _numbered(workspace: "Workspace", case: str, number: int | None) -> Revision:
    issued = workspace.report_revisions(case)
    if not issued:
        raise InputError(f"No report of {case} has been issued.")
    if number is not None and not 1 <= number <= len(issued):
        raise InputError(f"{case} has no revision {number}. Its latest is {len(issued)}.")
    return issued[(number or len(issued)) - 1]


def _basis(workspace: "Workspace", diagnosis: Diagnosis) -> Basis:
    """Describe what a report says and rests on. Fields are named one by one, so that a new one changes no digest."""
    case, opinion, scale, unit = diagnosis.case, diagnosis.opinion, diagnosis.scale, diagnosis.case.depth_unit
    zones = [each.zone for each in diagnosis.verdicts]
    answers = {"the computed top of cement": diagnosis.top_of_cement.title(unit)} | {
        f"the computed verdict on {zone.name} ({format_range(zone.top_m, zone.bottom_m, unit)})": quoted(each.verdict)
        for zone, each in zip(zones, diagnosis.verdicts, strict=True)
    }
    sources = {
        "the logs or their settings": case.revision,
        "the names or the depth unit": (
            case.name,
            case.well,
            unit,
            sorted(workspace.header(case.name).identity.items()),
        ),
        "the well's context": sorted(
            json.dumps({name: value for name, value in asdict(each).items() if value is not None})
            for each in diagnosis.context.items
        ),
        "the labels": [
            (name, each.source, each.top_m, each.bottom_m, each.label, each.author, each.unsure, each.assisted)
            for name in sorted(workspace.scales_in_use())
            for each in workspace.layers(case.name, name)
        ],
        "the tags": [(each.top_m, each.bottom_m, each.cause, each.note) for each in workspace.tags(case.name)],
        "the zones": [(z.top_m, z.bottom_m, z.name, z.purpose, z.criticality, z.reported) for z in zones],
        "the rule": sorted({(x.rule.continuous_m, x.rule.cumulative_m, *x.rule.demands) for x in diagnosis.verdicts}),
        "the scale": (scale.classes, scale.isolates_from, [scale.stated_cutoffs(each)[1] for each in case.sources]),
        "the model that grades it": diagnosis.graded_by,
        "the grades": diagnosis.intervals.select("top_m", "bottom_m", "grade", "state").rows(),
        "the overrulings": [
            opinion.top and (opinion.top.depth_m, _words(opinion.top)),
            [(each.zone.name, each.verdict, _words(each)) for each in opinion.overrulings if not each.follows_top],
            *diagnosis.answers_and_reasons,
        ],
        "the interpretation": [(x.top_m, x.bottom_m, x.comment, x.author) for x in opinion.intervals],
        "the conclusions": _words(opinion.conclusions),
        "the recommendations": _words(opinion.recommendations),
    }
    return Basis(
        answers, {what: hashlib.sha256(json.dumps(each).encode()).hexdigest() for what, each in sources.items()}
    )


def _words(statement: Statement | None) -> tuple[str, str] | None:
    return (statement.text, statement.author) if statement else None
