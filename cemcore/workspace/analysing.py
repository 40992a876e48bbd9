"""The curves and features that the analyses read, and the results that they keep."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from cemcore import store
from cemcore.analysis.anomalies.anomaly_types import POISSON, poissons_ratio
from cemcore.analysis.curves import Curves, measured, resolve
from cemcore.analysis.fitting.synthesis import converted, counterparts
from cemcore.domain.cases import CaseSummary, Channel
from cemcore.domain.digests import digest
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import of_kind

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

Result = TypeVar("Result")
Value = TypeVar("Value")


def _slownesses(case: CaseSummary) -> list[str]:
    """Return the names of the compressional and the shear slowness, if both were measured."""
    names = [each.name for kind in ("slowness", "shear") for each in of_kind(measured(case), kind)[:1]]
    return names if len(names) == 2 else []


def curve_names(self: "Workspace", case: str) -> list[str]:
    """Return the names that an analysis can take: curves, Poisson's ratio, and features like `sonic.bond_index`.

    Args:
        case: The name of the case.
    """
    summary = self.summary(case)
    logged = [each.name for each in summary.channels if each.width == 1]
    features = self.assessment(case, Interval(summary.top_m, summary.top_m + 1)).features if summary.sources else {}
    derived = [
        f"{source}.{name}" for source, table in features.items() for name in table.drop("top_m", "reason").columns
    ]
    return list(dict.fromkeys([*logged, *([POISSON] if _slownesses(summary) else []), *derived]))


def curves(self: "Workspace", case: str, names: Sequence[str]) -> list[Channel]:
    """Return curves or features as channels. A feature has a row at the middle of each metre.

    Args:
        case: The name of the case.
        names: Names from `curve_names`, in any letter case.
    """
    summary = self.summary(case)
    logged = [each.name for each in summary.channels if each.width == 1]
    # The features take long to compute the first time, so they are looked at only if need be.
    plain = {name.strip().casefold() for name in names} <= {name.casefold() for name in logged}
    names = resolve(names, logged if plain else self.curve_names(case), summary.name)
    pair = _slownesses(summary) if POISSON in names else []
    with self._lease.snapshot() as db:
        found = {each.name: each for each in store.cases.read_case(db, case, [*names, *pair]).channels}
    if pair:
        found.setdefault(POISSON, poissons_ratio(found[pair[0]], found[pair[1]]))
    features = self.assessment(case).features if set(names) - set(found) else {}
    for source, table in features.items():
        for column in table.drop("top_m", "reason"):
            name, depth_m = f"{source}.{column.name}", table["top_m"].to_numpy() + 0.5
            found.setdefault(name, Channel(name, "", depth_m, column.to_numpy().astype(np.float32)))
    return [found[name] for name in names]


def matching_curves(
    workspace: "Workspace", case: CaseSummary, channels: Sequence[Channel]
) -> tuple[list[str], list[Channel]]:
    """Return the names of the case's curves that stand for these, and those curves under these names and units."""
    names = counterparts(channels, workspace.curve_names(case.name), case)
    theirs = workspace.curves(case.name, names)
    return names, [converted(each, like, case.name) for each, like in zip(theirs, channels, strict=True)]


def last_settings(self: "Workspace", case: str, kind: str, shape: type[Result]) -> Result | None:
    """Return the settings of the latest analysis of a kind, even if its result is out of date.

    Args:
        case: The name of the case.
        kind: `outliers`, `anomalies` or `fit`.
        shape: The class of those settings.
    """
    with self._lease.read() as db:
        return store.analyses.settings(db, store.cases.case_id(db, case), kind, shape)


def stored_result(
    workspace: "Workspace", case: str, kind: str, shape: type[Result], inputs: Callable[[Result], object]
) -> Result | None:
    """Return the latest result of an analysis, if `inputs` still reads for it what it was computed from."""
    with workspace._lease.read() as db:
        with workspace._lease.snapshot():
            key = store.cases.case_id(db, case)
            result, then = store.analyses.read(db, key, kind, shape), store.analyses.digest(db, key, kind)
        try:
            return result if result and digest(inputs(result)) == then else None
        except InputError:  # a curve or a well is gone
            return None


def store_result(workspace: "Workspace", case: CaseSummary, kind: str, result: Result, inputs: object = None) -> Result:
    """Store a result under the digest of the values that it was computed from."""
    with workspace._lease.write() as db:
        store.analyses.write(db, store.cases.case_id(db, case.name), kind, digest(inputs), result)
    return result


def curves_to_search(workspace: "Workspace", case: CaseSummary, names: list[str]) -> Curves:
    """Read the named curves or, if none is named, the main features of the cement logs."""
    names = names or [name for name in workspace.curve_names(case.name) if name.endswith((".index", ".impedance"))]
    if not names:
        raise InputError(f"{case.name} has no curve that varies, so there is nothing to analyse.")
    return Curves.of(case.name, workspace.curves(case.name, names))


def by_curve(given: Mapping[str, Value], curves: Curves) -> dict[str, Value]:
    """Key a setting by the curves' names as the case spells them."""
    return {resolve([name], curves.names, "This analysis")[0]: value for name, value in given.items()}
