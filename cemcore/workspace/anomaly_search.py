"""Finding where a log departs from the intervals and the wells that are trusted."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cemcore.analysis import anomalies as analysis
from cemcore.analysis.anomalies import Anomalies, AnomalySettings, Records
from cemcore.analysis.anomalies.planning import plan_search
from cemcore.analysis.curves import Curves, within
from cemcore.domain.cases import SYNTHESISED, CaseSummary, Channel
from cemcore.domain.errors import InputError
from cemcore.workspace.analysing import by_curve, curves_to_search, matching_curves, store_result, stored_result
from cemcore.workspace.vocabulary import known_cause

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def find_anomalies(self: "Workspace", case: str, settings: AnomalySettings | None = None) -> Anomalies:
    """Flag the departures from the trusted intervals and wells, test their type, and store the result.

    Args:
        case: The name of the case.
        settings: The curves, what is trusted and the type sought. The defaults suit the curves of the case.
    """
    summary, settings = self.summary(case), settings or AnomalySettings()
    if settings.cause:
        known_cause(self, settings.cause)
    plan = plan_search(summary, self.curve_names(case), settings)
    curves = curves_to_search(self, summary, plan.curves)
    quantity = self.curves(case, [plan.quantity])[0] if plan.quantity else None
    tags = [tag for tag in self.tags(case) if tag.cause != "label_error" and settings.cause in (None, tag.cause)]
    others = [self.summary(name) for name in settings.wells]
    wells = [_trusted_well(self, other, summary, curves, quantity) for other in others]
    settings = replace(
        settings, sought=plan.sought, signs=by_curve(settings.signs, curves), wells=[each.name for each in others]
    )
    found = analysis.find_anomalies(curves, settings, tags, plan.signs, quantity, wells)
    return store_result(self, summary, "anomalies", found)


def anomalies(self: "Workspace", case: str) -> Anomalies | None:
    """Return the latest result of `find_anomalies`, or None if there is none that is up to date.

    Args:
        case: The name of the case.
    """
    return stored_result(self, case, "anomalies", Anomalies)


def _trusted_well(
    workspace: "Workspace", other: CaseSummary, case: CaseSummary, curves: Curves, quantity: Channel | None
) -> Records:
    """Read another case's untagged rows as a reference. A curve that it did not measure is null throughout."""
    if other == case:
        raise InputError(f"{case.name} cannot be its own reference. Trust some ranges of it instead.")
    if other.simulated and not case.simulated:
        raise InputError(f"{other.name} is simulated, so it cannot be the reference for a real well.")

    def theirs(channel: Channel) -> Channel | None:
        with suppress(InputError):
            (name,), (found,) = matching_curves(workspace, other, [channel])
            return None if name.endswith(SYNTHESISED) else found
        return None

    found = {each.name: match for each in curves.channels if (match := theirs(each))}
    if not found:
        raise InputError(f"{other.name} has none of the curves {', '.join(curves.names)}, so it is no reference.")
    depth_m = max((each.depth_m for each in found.values()), key=len)
    nulls = np.full(len(depth_m), np.nan)
    channels = [found.get(each.name) or replace(each, depth_m=depth_m, values=nulls) for each in curves.channels]
    tags = [tag for tag in workspace.tags(other.name) if tag.cause != "label_error"]
    return Records.of(Curves.of(other.name, channels, depth_m), quantity and theirs(quantity))[~within(depth_m, tags)]
