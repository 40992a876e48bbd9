"""The use cases, which are also the public Python API. Whatever a page or a command does, it does through here.

Each module holds plain functions of a workspace. One whose first parameter is `self` is a public method: it is listed
in `Workspace` below, and named in the manual. One whose first parameter is `workspace` serves only these modules.
Pages and commands import from none of them. What they need besides the methods is in `__all__`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cemcore.domain.errors import InputError
from cemcore.location import demo_path, named_path, own_path
from cemcore.store.lease import lease_of
from cemcore.workspace import (
    analysing,
    anomaly_search,
    assessing,
    base,
    calibrating,
    catalogue,
    checking,
    curve_fitting,
    demo,
    diagnosing,
    drafting,
    exporting,
    features,
    field,
    importing,
    inputs,
    interpreting,
    issuing,
    label_checks,
    label_import,
    labelling,
    learning,
    mapping,
    meeting,
    opinions,
    outlier_search,
    patterns,
    reading,
    references,
    reporting,
    results,
    review,
    scale_fitting,
    steps,
    tagging,
    tracing,
    training,
    trust,
    viewing,
    vocabulary,
    well_context,
    zoning,
)
from cemcore.workspace.base import LONGEST_NAME, AnyPath, ending, save
from cemcore.workspace.catalogue import changed_settings
from cemcore.workspace.exporting import GRADED, Table, kinds_of
from cemcore.workspace.features import feature_curves
from cemcore.workspace.field import in_order
from cemcore.workspace.inputs import CaseInputs
from cemcore.workspace.learning import why_not_learned
from cemcore.workspace.opinions import LONGEST_CONCLUSIONS, LONGEST_REASON
from cemcore.workspace.references import reference_sections
from cemcore.workspace.reporting import DRAFT_KINDS, DRAWN_KINDS, check_kind
from cemcore.workspace.unread import unread_channels

__all__ = [
    "DRAFT_KINDS",
    "DRAWN_KINDS",
    "GRADED",
    "LONGEST_CONCLUSIONS",
    "LONGEST_NAME",
    "LONGEST_REASON",
    "CaseInputs",
    "Table",
    "Workspace",
    "changed_settings",
    "check_kind",
    "ending",
    "feature_curves",
    "in_order",
    "kinds_of",
    "preferred_workspace",
    "reference_sections",
    "save",
    "unread_channels",
    "why_not_learned",
]


class Workspace:
    """One DuckDB file of cases, labels, runs and tags. It is created when first used, and held only during a call.

    Depths are in metres and tables are Polars frames. Bad input raises `InputError`, and trouble with the file raises
    `WorkspaceError`. In the examples, `workspace` is the simulated demo, which `build_demo` makes.

    Args:
        path: The file. The default is the one named by `CEMCORE_DB`, else your own workspace.
    """

    def __init__(self, path: AnyPath | None = None) -> None:
        self.path = (Path(path) if path else own_path()).expanduser().resolve()
        self._lease = lease_of(self.path)

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the file open over several quick calls, which saves opening it for each. Other programs must wait."""
        with self._lease.read():
            yield

    def linger(self, lingers: bool = True) -> None:
        """From now on, keep the file open for a moment after each call, which makes a series of calls much quicker.

        Other cemcore processes still get their turns. It holds for every `Workspace` of this file in this process.

        Args:
            lingers: False to go back to closing the file at once.
        """
        self._lease.linger(lingers)

    def backup(self, target: AnyPath) -> None:
        """Write a consistent copy, even while others use the workspace. It never overwrites a file.

        Args:
            target: The file to write, in a folder that exists.
        """
        target = Path(target).expanduser()
        if target.exists():
            raise InputError(f"{target} exists already. Choose another name for the backup.")
        if not target.parent.is_dir():
            raise InputError(f"There is no folder {target.parent}.")
        self._lease.copy_to(target)

    before_commit = base.before_commit

    import_log = importing.import_log
    add_case = importing.add_case
    read_logs = reading.read_logs
    plan_import = importing.plan_import
    import_logs = importing.import_logs
    remove_file = importing.remove_file
    set_roles = importing.set_roles
    read_labels = label_import.read_labels
    import_labels = label_import.import_labels

    cases = catalogue.cases
    summary = catalogue.summary
    case = catalogue.case
    header = catalogue.header
    update_case = catalogue.update_case
    set_settings = catalogue.set_settings
    shifts = catalogue.shifts
    suggested_shift = catalogue.suggested_shift
    delete_case = catalogue.delete_case
    all_summaries = catalogue.all_summaries
    change_settings = catalogue.change_settings
    formerly_named = catalogue.formerly_named
    summary_by_id = catalogue.summary_by_id

    assessment = assessing.assessment
    detections = assessing.detections

    confirm_calibration = calibrating.confirm_calibration
    accept_sections = calibrating.accept_sections
    bond_readings = references.bond_readings
    own_references = calibrating.own_references
    trial_assessment = calibrating.trial_assessment
    unaided_assessment = calibrating.unaided_assessment

    layers = labelling.layers
    labels = labelling.labels
    add_labels = labelling.add_labels
    undo = labelling.undo
    redo = labelling.redo
    history = labelling.history
    restore = labelling.restore
    revision = labelling.revision
    label_counts = labelling.label_counts

    for_page = steps.for_page
    undo_step = steps.undo_step
    redo_step = steps.redo_step
    steps = steps.steps

    map_labels = mapping.map_labels

    agreement = label_checks.agreement
    disputes = label_checks.disputes
    contradictions = label_checks.contradictions
    drafts = label_checks.drafts
    live_draft = drafting.live_draft

    scales = vocabulary.scales
    scale = vocabulary.scale
    scales_in_use = vocabulary.scales_in_use
    use_scale = vocabulary.use_scale
    set_case_scale = vocabulary.set_case_scale
    save_scale = vocabulary.save_scale
    remove_scale = vocabulary.remove_scale
    fit_scale = scale_fitting.fit_scale
    verdict_changes = scale_fitting.verdict_changes
    causes = vocabulary.causes
    save_causes = vocabulary.save_causes
    remove_cause = vocabulary.remove_cause
    scale_named = vocabulary.scale_named

    train = training.train
    features = features.features

    runs = results.runs
    run = results.run
    changes_since = results.changes_since
    scores = results.scores
    predictions = results.predictions
    reading = results.reading
    draft = results.draft

    tags = tagging.tags
    add_tag = tagging.add_tag
    add_note = tagging.add_note
    remove_tag = tagging.remove_tag
    import_tags = tagging.import_tags

    series = review.series
    errors = review.errors
    explained = review.explained
    scores_without_tags = review.scores_without_tags
    detector_agreement = review.detector_agreement
    shown_scores = review.shown_scores

    similar = patterns.similar
    learned_detectors = patterns.learned_detectors
    suggestions = patterns.suggestions

    learned = learning.learned
    run_changes = meeting.run_changes
    minutes = meeting.minutes
    previous_run = meeting.previous_run

    context = well_context.context
    contexts = well_context.contexts
    change_context = well_context.change_context
    last_context_change = well_context.last_context_change
    undo_context = well_context.undo_context
    read_context = well_context.read_context
    import_context = well_context.import_context
    formation_zones = well_context.formation_zones
    change_formation_zones = well_context.change_formation_zones
    change_rows = well_context.change_rows
    store_context = well_context.store_context
    wells_without = well_context.wells_without

    zones = zoning.zones
    change_zones = zoning.change_zones
    last_zone_change = zoning.last_zone_change
    undo_zones = zoning.undo_zones
    read_zones = zoning.read_zones
    import_zones = zoning.import_zones
    rule = zoning.rule
    set_rule = zoning.set_rule
    rule_presets = zoning.rule_presets
    save_rule_preset = zoning.save_rule_preset
    remove_rule_preset = zoning.remove_rule_preset

    inputs = inputs.inputs
    diagnose = diagnosing.diagnose
    compare_passes = diagnosing.compare_passes
    decisive_grades = diagnosing.decisive_grades
    other_passes = diagnosing.other_passes

    diagnose_all = field.diagnose_all
    set_for_cases = field.set_for_cases
    field_table = field.field_table
    export_field = field.export_field
    report_all = field.report_all
    diagnose_cases = field.diagnose_cases
    stored_field = field.stored_field

    segments = exporting.segments
    intervals = exporting.intervals
    export = exporting.export
    export_bytes = exporting.export_bytes

    redraw = tracing.redraw
    redrawn = tracing.redrawn
    print_layouts = tracing.print_layouts

    layout = viewing.layout
    place_curve = viewing.place_curve
    reset_curve = viewing.reset_curve
    read_excerpt = viewing.read_excerpt

    report = reporting.report
    report_bytes = reporting.report_bytes
    set_logo = reporting.set_logo
    side_tracks = reporting.side_tracks

    conclude = opinions.conclude
    overrule_verdict = opinions.overrule_verdict
    overrule_top_of_cement = opinions.overrule_top_of_cement
    withdraw_overruling = opinions.withdraw_overruling
    answer_question = opinions.answer_question
    withdraw_answer = opinions.withdraw_answer
    explain_references = opinions.explain_references

    interpretation = interpreting.interpretation
    split_interval = interpreting.split_interval
    merge_intervals = interpreting.merge_intervals
    reword_interval = interpreting.reword_interval
    reset_interpretation = interpreting.reset_interpretation

    issue_report = issuing.issue_report
    report_revisions = issuing.report_revisions
    fetch_report = issuing.fetch_report
    fetch_report_bytes = issuing.fetch_report_bytes
    basis = issuing.basis
    changes_since_issue = issuing.changes_since_issue

    curve_names = analysing.curve_names
    curves = analysing.curves
    last_settings = analysing.last_settings

    checks = checking.checks
    check_log = checking.check_log
    checks_by_case = checking.checks_by_case
    find_outliers = outlier_search.find_outliers
    outliers = outlier_search.outliers
    outlier_candidates = outlier_search.outlier_candidates
    compare_detectors = outlier_search.compare_detectors
    confirm_outlier = outlier_search.confirm_outlier
    reject_outlier = outlier_search.reject_outlier
    find_anomalies = anomaly_search.find_anomalies
    anomalies = anomaly_search.anomalies

    reliability = trust.reliability
    reliability_of = trust.reliability_of
    stored_reliability = trust.stored_reliability

    fit_curve = curve_fitting.fit_curve
    curve_fit = curve_fitting.curve_fit
    synthesise = curve_fitting.synthesise
    synthesis = curve_fitting.synthesis
    remove_synthesised = curve_fitting.remove_synthesised

    build_demo = demo.build_demo


def preferred_workspace() -> Workspace:
    """Return what the dashboard and the commands open: the file named, else your own if it has cases, else the demo."""
    own = Workspace()
    if named_path() or (own.path.exists() and (own.cases() or own.cases(archived=True))):
        return own
    return Workspace(demo_path())
