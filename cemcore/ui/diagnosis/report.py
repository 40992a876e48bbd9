"""The Diagnosis page's report: the interpreter's conclusions, a draft to read, and the issued revisions."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from cemcore import Workspace
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.opinion import Statement
from cemcore.domain.errors import InputError
from cemcore.domain.reports import Basis, Revision, Scope
from cemcore.domain.units import METRES_PER
from cemcore.exports.sheets import DEPTH_SCALES, plan
from cemcore.exports.tables import file_stem
from cemcore.figures.diagnosis_tracks import top_title
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.boxes import select
from cemcore.ui.shared.files import choose_files, forget_files
from cemcore.ui.shared.identity import signer
from cemcore.ui.shared.seen import download, has_changed
from cemcore.ui.shared.text import counted, plain, warn
from cemcore.workspace import DRAFT_KINDS, DRAWN_KINDS, LONGEST_CONCLUSIONS, LONGEST_REASON

HINTS = {"conclusions": "What the logs show, and what it means for this well.", "recommendations": "What to do next."}


def report(workspace: Workspace, diagnosis: Diagnosis) -> None:
    basis = workspace.basis(diagnosis)
    stopped = has_changed(f"report {diagnosis.case.id} {diagnosis.scale.name}", basis)
    if not stopped:  # or the same change would be told twice
        changes_since_issue(workspace, diagnosis)
    left, right = st.columns([1.15, 1], gap="large")
    with left:
        is_unsaved = _conclusions(workspace, diagnosis, stopped)
    with right:
        st.subheader("Report", anchor=False)
        if scope := _draft(workspace, diagnosis, stopped):
            _issue(workspace, diagnosis, scope, is_unsaved, None if stopped else basis)
        _logo(workspace)
    if issued := workspace.report_revisions(diagnosis.case.name):
        st.subheader("Issued revisions", anchor=False)
    for revision in reversed(issued):
        _revision(workspace, diagnosis, revision)


def changes_since_issue(workspace: Workspace, diagnosis: Diagnosis) -> None:
    """Say whether the case has changed since its latest report was issued, if one has been."""
    if not (issued := workspace.report_revisions(diagnosis.case.name)):
        return
    latest = issued[-1]
    title = plain(f"Revision {latest.number}, issued by {latest.author} on {latest.issued},")
    if changes := workspace.changes_since_issue(diagnosis.case.name, latest.number):
        st.warning(f"**{title} is out of date.** Since then, {plain('; '.join(changes))}.", icon=":material/history:")
    else:
        st.caption(f":material/verified: {title} is up to date.")


def _draft(workspace: Workspace, diagnosis: Diagnosis, stopped: bool) -> Scope | None:
    """Ask what the report covers, and offer its draft. Return the choices, unless no report can be made of them."""
    case, unit = diagnosis.case, diagnosis.case.depth_unit
    key = f"{case.id} {unit}"
    kept: dict[str, Any] = {"persist_state": "page", "width": 130}  # while the writer goes to the log and back
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        typed = [
            st.number_input(f"{end} ({unit})", value=None, format="%g", key=f"{end} {key}", placeholder=hint, **kept)
            for end, hint in (("From", "Top"), ("To", "Bottom"))
        ]
        scales = {None: "To fit"} | {each: f"1:{each}" for each in DEPTH_SCALES[unit]}
        depth_scale = select("Depth scale", scales, key=f"scale {key}", **kept)
        full = st.toggle("Full", key="full", help="Draws every depth to scale, and lists every interval.", **kept)
    top_m, bottom_m = (None if each is None else each * METRES_PER[unit] for each in typed)

    with plain_errors():
        scope = Scope(top_m, bottom_m, full, depth_scale)
        depth_scale, sheets = plan(diagnosis, scope)
        stem, make = file_stem(case.name), partial(workspace.report_bytes, diagnosis, **asdict(scope))
        st.markdown(f"A draft, with {counted(len(sheets), 'sheet')} of log at 1:{depth_scale}")
        with st.container(horizontal=True, gap="xsmall"):
            for kind in DRAFT_KINDS:
                download(kind.upper(), f"{stem}_report.{kind}", partial(make, kind), f"report.{kind}", stopped)
            sheet, about = partial(make, "pdf", log_sheet=True), "The log alone, as one continuous sheet."
            download("Log sheet", f"{stem}_log.pdf", sheet, "log.pdf", stopped, about)
        return scope
    return None


def _logo(workspace: Workspace) -> None:
    with st.expander("Logo"), plain_errors():
        picked = choose_files("A PNG or JPEG, for the head of every report.", (".png", ".jpg", ".jpeg"), "logo")
        if st.button("Use this logo" if picked else "Use no logo", "logo"):
            workspace.set_logo(picked[-1] if picked else None)
            forget_files("logo")
            saved("Reports will carry this logo." if picked else "Reports will carry no logo.")


def _conclusions(workspace: Workspace, diagnosis: Diagnosis, stopped: bool) -> bool:
    """Draw the two texts, and say whether either has typing that is not saved."""
    case, opinion, key = diagnosis.case, diagnosis.opinion, f"conclude {diagnosis.case.id}"
    stored = {"conclusions": opinion.conclusions, "recommendations": opinion.recommendations}
    # A writer goes to the log and back, so the typing is kept apart from its box, with the text that it began from.
    unsaved: dict[str, tuple[Statement | None, str]] = st.session_state.setdefault(f"{key} {workspace.path}", {})

    def keep(subject: str, box: str, start: Statement | None) -> None:
        unsaved[subject] = (start, st.session_state[box])
        if st.session_state[box] == (start.text if start else ""):
            del unsaved[subject]

    st.subheader("Your opinion", anchor=False)
    zones = "".join(f" {each.zone.name}: {opinion.words(each)}." for each in diagnosis.marked.values())
    st.caption(plain(f"Top of cement: {top_title(diagnosis)}.{zones}"))
    for subject, hint in HINTS.items():
        now = stored[subject]
        start, text = unsaved.get(subject, (now, now.text if now else ""))
        label = subject.capitalize() + (f" :gray[by {plain(start.signed)}]" if start else "")
        box = f"{subject} {case.id} {start}"
        st.text_area(
            label, text, 140, LONGEST_CONCLUSIONS, box, on_change=keep, args=(subject, box, start), placeholder=hint
        )
        if now != start:
            theirs = f"{now.author} has changed the {subject} to: {now.text}" if now else f"the {subject} were removed."
            st.warning(plain(f"Since you began, {theirs}"), icon=":material/group:")
    with st.container(horizontal=True, vertical_alignment="center"):
        saves = st.button("Save", key, type="primary" if unsaved else "secondary", disabled=stopped)
        if unsaved:
            st.caption("Not saved yet, and so not in the report.")
    if saves and not stopped:
        with plain_errors():
            typed = {subject: text for subject, (_, text) in unsaved.items()}
            workspace.conclude(case.name, typed.get("conclusions"), typed.get("recommendations"), signer())
            unsaved.clear()
            saved("Saved. The report carries them.")
    return bool(unsaved)


def _issue(workspace: Workspace, diagnosis: Diagnosis, scope: Scope, is_unsaved: bool, seen: Basis | None) -> None:
    """Offer to issue the report. There is nothing `seen` while the user has yet to see a change."""
    case = diagnosis.case
    number = len(workspace.report_revisions(case.name)) + 1
    with st.container(border=True):
        st.caption(
            f"Issuing freezes the report as **revision {number}**, which never changes and can be fetched again."
        )
        warn(*(f"{each} Look at it again under Verdicts." for each in diagnosis.opinion.unsettled(case.depth_unit)))
        note = st.text_input("What this revision is for", "", LONGEST_REASON, f"note {case.id} {number}")
        key = f"issue {case.id} {number}"
        if st.button("Issue the report", key, type="primary", icon=":material/verified:", disabled=not seen) and seen:
            with plain_errors(), st.spinner("Making the report"):
                if is_unsaved:
                    raise InputError("Save your conclusions and recommendations first.")
                issued = workspace.issue_report(
                    case.name, signer(), note, scale=diagnosis.scale.name, seen=seen, **asdict(scope)
                )
                saved(f"Issued revision {issued.number}.")


def _revision(workspace: Workspace, diagnosis: Diagnosis, revision: Revision) -> None:
    case = diagnosis.case
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        about = plain(" · ".join((revision.issued, revision.author, revision.covers(case.depth_unit))))
        st.markdown(f"**Revision {revision.number}** :gray[{about}] {plain(revision.note)}", width="stretch")
        for kind in DRAWN_KINDS:
            name = f"{file_stem(case.name)}_report_rev{revision.number}.{kind}"
            fetch = partial(workspace.fetch_report_bytes, case.name, kind, revision.number)
            download(kind.upper(), name, fetch, f"revision {case.id} {revision.number}.{kind}", stopped=False)
