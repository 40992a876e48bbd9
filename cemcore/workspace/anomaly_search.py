"""Finding where a log departs from the intervals and the wells that are trusted."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cemcore.analysis import anomalies as analysis
from cemcore.analysis.anomalies import Anomalies, AnomalySettings, Records
from cemcore.analysis.anomalies.planning import SearchPlan, plan_search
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
    plan, curves, quantity, wells = _searched(self, summary, settings)
    tags = [tag for tag in self.tags(case) if tag.cause != "label_error" and settings.cause in (None, tag.cause)]
    names = [self.summary(name).name for name in settings.wells]
    settings = replace(settings, sought=plan.sought, signs=by_curve(settings.signs, curves), wells=names)
    found = analysis.find_anomalies(curves, settings, tags, plan.signs, quantity, wells)
    return store_result(self, summary, "anomalies", found, (curves.channels, quantity, wells))


def anomalies(self: "Workspace", case: str) -> Anomalies | None:
    """Return the latest result of `find_anomalies`, or None if there is none that is up to date.

    It is out of date once its curves have changed, or a reference well has been changed, tagged or deleted.

    Args:
        case: The name of the case.
    """

    def inputs(found: Anomalies) -> object:
        _, curves, quantity, wells = _searched(self, self.summary(case), found.settings)
        return curves.channels, quantity, wells

    return stored_result(self, case, "anomalies", Anomalies, inputs)


def _searched(
    workspace: "Workspace", case: CaseSummary, settings: AnomalySettings
) -> tuple[SearchPlan, Curves, Channel | None, list[Records]]:
    """Plan a search, and read its curves, the quantity on which its type is tested, and its reference wells."""
    plan = plan_search(case, workspace.curve_names(case.name), settings)
    curves = curves_to_search(workspace, case, plan.curves)
    quantity = workspace.curves(case.name, [plan.quantity])[0] if plan.quantity else None
    wells = [_trusted_well(workspace, workspace.summary(name), case, curves, quantity) for name in settings.wells]
    return plan, curves, quantity, wells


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
