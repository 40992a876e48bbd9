"""Diagnosing and reporting on every case at once. One case that fails does not stop the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from cemcore import store
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.field import FieldCase
from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import CemcoreError, InputError
from cemcore.domain.reports import Scope
from cemcore.domain.settings import Setting
from cemcore.domain.units import DepthUnit
from cemcore.domain.zones import Rule, Zone
from cemcore.exports import field as field_files
from cemcore.exports.tables import file_stem
from cemcore.learning.study.workers import LOCAL
from cemcore.workspace.assessing import assessed_in_turn, assessments, one_ahead, store_assessments
from cemcore.workspace.base import AnyPath, Progress, ending, no_progress, save
from cemcore.workspace.diagnosing import diagnosis_of, judged_by
from cemcore.workspace.inputs import CaseInputs, inputs_of
from cemcore.workspace.reporting import DRAFT_KINDS, check_kind, dossiers

if TYPE_CHECKING:
    from cemcore.exports.dossier import Dossier
    from cemcore.workspace import Workspace

BATCH_CASES = 20  # other programs wait for a batch, and an interruption loses one
_BATCH_REPORTS = 10
_REPORT_S = 0.25  # that the report of a real bond log takes
Answer = TypeVar("Answer")
_LONGEST_STEM_BYTES = 200  # file systems allow 255 for a name


def diagnose_all(
    self: "Workspace",
    zones: Mapping[str, Sequence[Zone]] | None = None,
    rule: Rule | None = None,
    run: int | None = None,
    scale: str | None = None,
    progress: Progress = no_progress,
) -> list[FieldCase]:
    """Return each case that is not archived, with its `diagnosis` or else the `problem` that it has.

    The diagnoses are those of `diagnose`. With no zones, rule, run or scale given they are stored, and each is made
    again only once something that it could rest on has changed.

    Args:
        zones: Zones to judge instead of the stored ones, by the name of their case. They are not stored.
        rule: A rule to apply instead of the workspace's. It is not stored.
        run: The number of a run. The default is the latest `default` run where it is valid, else `rules`.
        scale: The name of a scale. The default is each case's.
        progress: A function that is told the share that is done, and what is being done.

    Example:
        >>> [each.case.name for each in workspace.diagnose_all() if each.diagnosis][:2]
        ['Simulated A', 'Simulated B']
    """
    if zones or rule or run or scale:
        given = {self.summary(name).name: each for name, each in (zones or {}).items()}

        def load(keys: Sequence[int]) -> list[CaseInputs]:
            return [judged_by(each, given.get(each.case.name), rule) for each in inputs_of(self, keys, run, scale)]

        return list(_diagnosed(self, self.cases(), progress, load))
    known, waiting = self.stored_field()
    return in_order([*known, *self.diagnose_cases(waiting, progress)])


def stored_field(self: "Workspace") -> tuple[list[FieldCase], list[CaseSummary]]:
    """Return the cases whose diagnosis is known without any work, and those that still have to be diagnosed."""
    with self._lease.snapshot() as db:
        loaded = [each for each in inputs_of(self, None) if not each.case.archived]
        cases, digests = [each.case for each in loaded], {each.case.id: each.digest for each in loaded}
        stored = store.cache.read(db, "diagnosis", digests, tuple[Diagnosis, int | None])
        runs = {run.id: run for run in self.runs()}
    found = {key: replace(diagnosis, run=runs[run] if run else None) for key, (diagnosis, run) in stored.items()}
    known = [FieldCase(case, found[case.id]) for case in cases if case.id in found]
    known += [FieldCase(case, problem="It has no cement log. Import one.") for case in cases if not case.sources]
    return known, [case for case in cases if case.sources and case.id not in found]


def diagnose_cases(
    self: "Workspace", cases: Sequence[CaseSummary], progress: Progress = no_progress
) -> list[FieldCase]:
    """Diagnose these cases, and store the diagnoses for `stored_field`.

    Args:
        cases: The cases that `stored_field` lists as still to be diagnosed.
        progress: A function that is told the share that is done, and what is being done.
    """
    return list(_diagnosed(self, cases, progress))


def in_order(field: Sequence[FieldCase]) -> list[FieldCase]:
    return sorted(field, key=lambda each: each.case.name.casefold())


def _diagnosed(
    workspace: "Workspace",
    cases: Sequence[CaseSummary],
    progress: Progress,
    one_off: Callable[[Sequence[int]], list[CaseInputs]] | None = None,
) -> Iterator[FieldCase]:
    """Diagnose the cases in batches, and store each batch unless `one_off` loads other inputs than the stored ones."""
    assessed = assessed_in_turn(workspace, [case.name for case in cases])
    for start in range(0, len(cases), BATCH_CASES):
        batch = cases[start : start + BATCH_CASES]
        progress(start / len(cases), f"Diagnosing {batch[0].name}")
        with suppress(Exception):  # `_assess` finds the case that is at fault
            list(islice(assessed, len(batch)))
        problems = _assess(workspace, [case.name for case in batch])
        found = [FieldCase(case, problem=problems[case.name]) for case in batch if case.name in problems]
        with workspace._lease.snapshot():
            keys = [case.id for case in batch if case.name not in problems]
            loaded = one_off(keys) if one_off else inputs_of(workspace, keys)
            for inputs, assessment in zip(loaded, assessments(workspace, [x.case.name for x in loaded]), strict=True):
                try:
                    found.append(FieldCase(inputs.case, diagnosis_of(workspace, inputs, assessment)))
                except Exception as error:
                    found.append(FieldCase(inputs.case, problem=_problem(error)))
        if not one_off:
            _store(workspace, loaded, [each.diagnosis for each in found if each.diagnosis])
        yield from in_order(found)


def _store(workspace: "Workspace", loaded: Sequence[CaseInputs], diagnoses: Sequence[Diagnosis]) -> None:
    """Store each diagnosis with only the number of its run, since a run lists every case."""
    answers = {each.case.id: (replace(each, run=None), each.run and each.run.id) for each in diagnoses}
    with workspace._lease.write(incidental=True) as db:
        store.cache.write(db, "diagnosis", {each.case.id: each.digest for each in loaded}, answers)


def _assess(workspace: "Workspace", names: Sequence[str]) -> dict[str, str]:
    """Store the assessments that are missing, on all cores, and return the problem of each case that has none."""
    try:
        store_assessments(workspace, names)
    except Exception as error:
        if len(names) == 1:
            return {names[0]: _problem(error)}
        return {name: problem for each in names for name, problem in _assess(workspace, [each]).items()}
    return {}


def _problem(error: Exception) -> str:
    return str(error) if isinstance(error, CemcoreError) else f"cemcore could not process it: {error!r}."


def set_for_cases(self: "Workspace", values: Mapping[str, Mapping[str, float | None]]) -> None:
    """Give many cases settings for their whole logs, all or nothing. Their other settings stay.

    Args:
        values: For each case's name, the value of each setting by its key. None removes the one that was given.

    Example:
        >>> workspace.set_for_cases({"Simulated A": {"casing_od_in": 9.625, "slurry_density_sg": 1.9}})
    """
    with self._lease.write():
        for case, given in values.items():
            old = [each for each in self.header(case).settings if each.key in given and each.is_for_whole_case]
            try:
                new = [Setting(key, value) for key, value in given.items() if value is not None]
            except InputError as error:
                raise InputError(f"{case}: {error} Nothing was saved.") from error
            self.change_settings(case, new, old)


def field_table(self: "Workspace", field: Sequence[FieldCase] | None = None) -> pl.DataFrame:
    """Return a row for each case and zone: the verdict, the best interval, the margin, and what to do next.

    Args:
        field: The cases, as `diagnose_all` returns them. The default is all that are not archived.

    Example:
        >>> workspace.field_table().columns[:5]
        ['case', 'zone', 'top_m', 'bottom_m', 'verdict']
    """
    return field_files.field_table(self.diagnose_all() if field is None else field)


def export_field(
    self: "Workspace", out: AnyPath, field: Sequence[FieldCase] | None = None, unit: DepthUnit = "m"
) -> None:
    """Write the field's table to a file.

    Args:
        out: The file to write. Its ending chooses CSV, XLSX or Parquet.
        field: The cases, as `diagnose_all` returns them. The default is all that are not archived.
        unit: `m` or `ft`, for every depth and length, in the columns and in the sentences.
    """
    save(out, field_files.field_bytes(self.field_table(field), unit, ending(out)))


def report_all(
    self: "Workspace",
    folder: AnyPath,
    kind: str = "pdf",
    depth_scale: int | None = None,
    field: Sequence[FieldCase] | None = None,
    progress: Progress = no_progress,
    *,
    full: bool = False,
) -> tuple[dict[str, Path], dict[str, str]]:
    """Write a draft report for each case. Return the files that were written, and the problems of the rest, by case.

    Args:
        folder: Where to write them. It is made if need be. A file is named after its case, and replaces an older one.
        kind: `pdf`, `html` or `docx`.
        depth_scale: The logs are drawn at 1 to this number. The default is as for `report`.
        field: The cases, as `diagnose_all` returns them. The default is all that are not archived.
        progress: A function that is told the share that is done, and what is being done.
        full: Whether to draw every depth to scale, and list every interval.
    """
    check_kind(kind, DRAFT_KINDS)
    target = Path(folder).expanduser()
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from error
    field = self.diagnose_all() if field is None else field
    stems = _file_stems([each.case for each in field])
    written, problems = {}, {each.case.name: each.problem for each in field if not each.diagnosis}
    diagnoses, scope = [each.diagnosis for each in field if each.diagnosis], Scope(full=full, depth_scale=depth_scale)

    def started(batch: Sequence[Diagnosis]) -> Iterator[tuple[CaseSummary, bytes | str]]:
        jobs = [(each, kind) for each in _gathered(self, batch, scope)]
        files = LOCAL.map(_drawn, jobs, _REPORT_S * len(diagnoses) / len(batch))
        return zip((each.case for each in batch), files, strict=True)

    batches = (diagnoses[at : at + _BATCH_REPORTS] for at in range(0, len(diagnoses), _BATCH_REPORTS))
    for number, (case, content) in enumerate(chain.from_iterable(one_ahead(map(started, batches)))):
        path = target / f"{stems[case.id]}.{kind}"
        progress(number / len(diagnoses), f"Writing {path.name}")
        if problem := content if isinstance(content, str) else _attempt(save, path, content):
            problems[case.name] = problem
        else:
            written[case.name] = path
    return written, problems


def _attempt(work: Callable[..., Answer], *arguments: object) -> Answer | str:
    """Return what some work gives, or else its problem in words."""
    try:
        return work(*arguments)
    except Exception as error:
        return _problem(error)


def _gathered(workspace: "Workspace", batch: Sequence[Diagnosis], scope: Scope) -> Sequence["Dossier | str"]:
    """Read a batch at once or, if that fails, one case at a time. A case's problem stands in for its dossier."""
    if not isinstance(found := _attempt(dossiers, workspace, batch, scope), str):
        return found
    return [found] if len(batch) == 1 else [_gathered(workspace, [each], scope)[0] for each in batch]


def _drawn(dossier: "Dossier | str", kind: str) -> bytes | str:
    from cemcore.exports.report import report_file

    return dossier if isinstance(dossier, str) else _attempt(report_file, dossier, kind)


def _file_stems(cases: Sequence[CaseSummary]) -> dict[int, str]:
    """Name a file for each case. Of cases that would share one, as `A/1` and `A 1` do, the later ones are numbered."""
    stems: dict[int, str] = {}
    taken = set()
    for case in sorted(cases, key=lambda each: each.id):
        stem = file_stem(case.name).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
        numbered = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
        stems[case.id] = next(each for each in numbered if each.casefold() not in taken)
        taken.add(stems[case.id].casefold())
    return stems
