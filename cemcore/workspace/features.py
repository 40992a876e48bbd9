"""What the learners see: the features of a method, and the extra ones that a run adds and stores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.analysis.curves import measured
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.runs import Run
from cemcore.exports.features import feature_table
from cemcore.learning import extra_features as extra
from cemcore.learning.extra_features import Extras, FeatureFunction
from cemcore.learning.method import Method
from cemcore.learning.methods import METHODS
from cemcore.learning.patterns.detector import LearnedDetector
from cemcore.learning.study.datasets import StudyCase, datasets_of
from cemcore.learning.versions import method_of, upgrades_since
from cemcore.workspace.assessing import assessments, stored_features
from cemcore.workspace.patterns import textures

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def features(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> pl.DataFrame:
    """Return a row for each metre, with the labels and with every input that a run's learners see.

    An input is named with its source, like `sonic.amplitude@5m`. `sonic_trains` says whether the metre is learned from.

    Args:
        case: The name of the case.
        run: The number of a run, whose curves, functions and learned detectors are among the inputs. The default is
            the latest `default` run if it is valid for the case, else the physical features alone.
        scale: The name of a scale. The default is one on which the case has labels, else the team's.

    Example:
        >>> {"sonic_label", "sonic.bond_index"} <= set(workspace.features("Simulated A").columns)
        True
    """
    summary = self.summary(case)
    if not summary.sources:
        raise InputError(f"{summary.name} has no cement log, so it has no features.")
    grades = self.decisive_grades(case, run, scale)
    if grades.run and (changes := upgrades_since(grades.run)):
        raise InputError(f"The features of run {grades.run.id} cannot be made again: {changes[0]}. Train again.")
    method = (grades.run and method_of(grades.run)) or METHODS["default"]
    (unlabelled,) = unlabelled_cases(self, [summary], method, grades.run)
    layers, blind_only = self.layers(case, grades.scale.name), bool(grades.run and grades.run.blind_only)
    return feature_table(datasets_of(unlabelled.labelled(layers, self.tags(case), blind_only), grades.scale)[0])


def unlabelled_cases(
    workspace: "Workspace", summaries: Sequence[CaseSummary], method: Method, run: Run | None = None
) -> Iterator[StudyCase]:
    """Yield each case with the features that a method learns from, and a run's extra ones, but no labels yet."""
    names = [case.name for case in summaries]
    special = stored_features(workspace, names, method.features) if method.features else None
    for case, assessment in zip(summaries, assessments(workspace, names), strict=True):
        own = (next(special) if special else assessment).features
        if run and run.features:
            with workspace._lease.read() as db:
                own = extra.with_extras(own, store.features.read_extras(db, case.id, run.id))
        yield StudyCase.unlabelled(case, assessment.features, own)


def feature_curves(cases: Sequence[CaseSummary]) -> list[str]:
    """List the curves that any of the cases has, each once in whichever letter case, and what their maps offer."""
    names = {each.name.casefold(): each.name for case in reversed(cases) for each in measured(case)}
    names |= {name: name for case in cases for name in extra.map_features(case)}
    return [names[key] for key in sorted(names)]


def chosen_curves(wanted: Sequence[str], cases: Sequence[CaseSummary]) -> list[str]:
    """Return the curves as the cases spell them, and refuse one that no case has."""
    known = {name.casefold(): name for name in feature_curves(cases)}
    names = [name.strip() for name in ([wanted] if isinstance(wanted, str) else wanted)]
    if unknown := [name for name in names if name.casefold() not in known]:
        raise InputError(f"No case has a curve {unknown[0]!r}. The curves are: {', '.join(known.values()) or 'none'}.")
    return sorted({known[name.casefold()] for name in names})


def extras_of(
    workspace: "Workspace",
    case: CaseSummary,
    curves: Sequence[str],
    functions: Mapping[str, FeatureFunction],
    detectors: Sequence[LearnedDetector],
) -> Extras:
    """Compute the extra features of a case."""
    columns: dict[str, Floats] = {}
    tops_m = case.tops_m
    if curves or functions:
        wanted = {name.casefold() for name in curves}
        maps = {channel for name, (channel, _) in extra.map_features(case).items() if name in wanted}
        names = (
            None if functions else [*maps, *(each.name for each in measured(case) if each.name.casefold() in wanted)]
        )
        with workspace._lease.snapshot() as db:
            logs = store.cases.read_case(db, case.name, names)
        columns |= {extra.CURVE + name: extra.curve_feature(logs, name, tops_m) for name in curves}
        for name, function in functions.items():
            columns[extra.FUNCTION + name] = extra.function_feature(logs, name, function, tops_m)
    if detectors:
        (texture,) = textures(workspace, [case])
        for each in detectors:
            columns[extra.TAGGED + each.cause] = extra.on_metres(texture.tops_m, each.strength(texture), tops_m)
    return extra.extras_table(tops_m, columns)


def extras_notes(
    workspace: "Workspace", cases: Sequence[CaseSummary], curves: Sequence[str], detectors: Sequence[LearnedDetector]
) -> Iterator[str]:
    """Say which extra features a run has, and what makes one of them doubtful."""
    for name in curves:
        units = {c.name: e.unit for c in cases for e in measured(c) if e.name.casefold() == name.casefold()}
        having = sum(case.name in units or name in extra.map_features(case) for case in cases)
        yield f"The curve {name} is a feature. {having} of {len(cases)} cases have it."
        if len({unit.casefold() for unit in units.values() if unit}) > 1:
            yield f"{name} is in {' and '.join(sorted(set(units.values()) - {''}))}, and is used as it was logged."
    for each in detectors:
        title = workspace.causes()[each.cause].title
        yield f"The model also uses a detector of {title}, which was learned from {each.tags} tags."
        for well in each.own_wells:
            yield f"Other wells have too few tags of {title}, so {well} has that detector from its own tags."
