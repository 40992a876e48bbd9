"""Chooses the type of anomaly to seek and the curves to search, where the settings leave them open."""

from collections.abc import Sequence
from dataclasses import dataclass

from cemcore.analysis.anomalies import AnomalySettings
from cemcore.analysis.anomalies.anomaly_types import TYPES
from cemcore.analysis.curves import measured, rock_curves, usual_curves
from cemcore.domain.cases import CaseSummary
from cemcore.domain.kinds import KINDS, of_kind


@dataclass(frozen=True)
class SearchPlan:
    """What a search for anomalies looks at."""

    sought: str | None  # a key of `TYPES`
    curves: list[str]
    signs: dict[str, int]  # the direction in which that type moves each curve
    quantity: str | None  # the curve on which the type is tested


def plan_search(summary: CaseSummary, names: Sequence[str], settings: AnomalySettings) -> SearchPlan:
    """Plan a search of a case that has the curves and features in `names`."""
    offered = {name: name for name in names}
    offered |= {kind: each.name for kind in KINDS for each in of_kind(measured(summary), kind)[:1]}
    testable = [key for key, each in TYPES.items() if offered.keys() & set(each.quantities)]
    sought = settings.sought or next(iter(testable), None)
    moved = {offered[key]: sign for key, sign in TYPES[sought].signs.items() if key in offered} if sought else {}

    # Against other wells, the curves of the hole would raise the cut-off until a plain bed is missed.
    default = (rock_curves(summary) if settings.wells else []) or usual_curves(summary)
    usual = [*(moved if settings.sought and moved else default), *settings.signs]
    shown_by = [offered[key] for key in TYPES[sought].quantities if key in offered] if sought else []
    return SearchPlan(sought, list(settings.curves or usual), moved, next(iter(shown_by), None))
