"""The curves and features that the analyses read, and the results that they keep."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from cemcore.analysis.anomalies.anomaly_types import POISSON, poissons_ratio
from cemcore.analysis.curves import resolve
from cemcore.domain.cases import CaseSummary, Channel
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import of_kind
from cemcore.store import analyses, cases
from cemcore.workspace.review import Review

Result = TypeVar("Result")


def _slownesses(case: CaseSummary) -> list[str]:
    """The compressional and the shear slowness, if the case has both."""
    names = [each.name for kind in ("slowness", "shear") for each in of_kind(case.channels, kind)[:1]]
    return names if len(names) == 2 else []


class CurveReading(Review):
    def curve_names(self, case: str) -> list[str]:
        """All that an analysis can take: the curves, Poisson's ratio, and features such as `sonic.bond_index`."""
        summary = self.summary(case)
        logged = [each.name for each in summary.channels if each.width == 1]
        features = self.assessment(case, Interval(summary.top_m, summary.top_m + 1)).features if summary.sources else {}
        derived = [
            f"{source}.{name}" for source, table in features.items() for name in table.drop("top_m", "reason").columns
        ]
        return list(dict.fromkeys([*logged, *([POISSON] if _slownesses(summary) else []), *derived]))

    def curves(self, case: str, names: Sequence[str]) -> list[Channel]:
        """The curves of these names, in any letter case. A feature has a row at the middle of each metre."""
        summary = self.summary(case)
        logged = [each.name for each in summary.channels if each.width == 1]
        # The features take long to compute the first time, so they are looked at only if need be.
        plain = {name.strip().casefold() for name in names} <= {name.casefold() for name in logged}
        names = resolve(names, logged if plain else self.curve_names(case), summary.name)
        pair = _slownesses(summary) if POISSON in names else []
        with self._lease.snapshot() as db:
            found = {each.name: each for each in cases.read_case(db, case, [*names, *pair]).channels}
        if pair:
            found.setdefault(POISSON, poissons_ratio(found[pair[0]], found[pair[1]]))
        for source, table in self.assessment(case).features.items() if set(names) - set(found) else ():
            for column in table.drop("top_m", "reason"):
                name, depth_m = f"{source}.{column.name}", table["top_m"].to_numpy() + 0.5
                found.setdefault(name, Channel(name, "", depth_m, column.to_numpy().astype(np.float32)))
        return [found[name] for name in names]

    def _tagged(self, case: str, cause: str) -> list[Interval]:
        return [tag for tag in self.tags(case) if tag.cause == cause]

    def _stored(self, case: str, kind: str, shape: type[Result]) -> Result | None:
        with self._lease.snapshot() as db:
            return analyses.read(db, cases.case_id(db, case), kind, self.summary(case).revision, shape)

    def _keep(self, case: CaseSummary, kind: str, result: Result) -> Result:
        """Under the revision that the analysis saw, so that a change made meanwhile leaves it out of date."""
        with self._lease.write() as db:
            analyses.write(db, cases.case_id(db, case.name), kind, case.revision, result)
        return result
