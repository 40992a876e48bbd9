"""A case's texture as one matrix, and the whitening that shows how unusual a stretch of it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Source
from cemcore.learning.method import Features
from cemcore.learning.patterns.texture import log_of

# These were chosen on patterns planted in simulated wells.
_LEAST_SPREAD = 0.1  # a tenth in an amplitude is no difference, however even the logs are
_OWN_SHARE = 0.5  # of how a case's usual texture differs from all cases': this much is put down to its tool
_RIDGE = 0.3  # a variance, which keeps what hardly varies from counting for much
_SAMPLED_ROWS = 300  # enough for a case's usual texture


@dataclass(frozen=True, eq=False)
class Texture:
    """`values` is metres by `names`, and NaN where nothing was logged."""

    case: str
    well: str
    tops_m: Ints
    names: list[str]
    sources: list[Source]  # of each name
    values: Floats

    @classmethod
    def of(cls, case: str, well: str, features: Features) -> "Texture":
        """Join the tables that `texture` gives."""
        if not features:
            return cls(case, well, np.zeros(0, int), [], [], np.zeros((0, 0)))
        tables = {source: table.drop("top_m", "reason") for source, table in sorted(features.items())}
        joined = pl.DataFrame([column for table in tables.values() for column in table])
        sources = [source for source, table in tables.items() for _ in table.columns]
        tops_m = next(iter(features.values()))["top_m"].to_numpy()
        return cls(case, well, tops_m, joined.columns, sources, joined.to_numpy(order="c"))

    def columns(self, names: Sequence[str]) -> Floats:
        """Return metres by these names, with NaN for those that the case lacks."""
        places = {name: place for place, name in enumerate(self.names)}
        padded = np.column_stack([self.values, np.full(len(self.values), np.nan, np.float32)])
        return padded[:, [places.get(name, -1) for name in names]]


@dataclass(frozen=True, eq=False)
class Whitening:
    """Turns a case's texture into departures from the usual, in standard deviations.

    What usually goes together is taken out, so a departure is something that the rest of its log does not explain.
    """

    centre: Floats
    spread: Floats
    matrix: Floats

    @classmethod
    def of(cls, cases: Sequence[Floats], names: Sequence[str]) -> "Whitening":
        """Measure what is usual in some cases, each of them rows by `names`."""
        samples = [_sampled(each) for each in cases if len(each)]
        low, centre, high = column_quantiles(np.concatenate(samples), 0.1, 0.5, 0.9)
        spread = np.hypot((high - low) / 2.56, _LEAST_SPREAD)  # 80% of a normal distribution spans 2.56 deviations
        plain = cls(centre, spread, np.eye(len(names), dtype=np.float32))
        standard = np.concatenate([plain.departures(each) for each in samples])
        logs = np.array([log_of(name) for name in names])
        # Each log stands alone, so a case that lacks one is simply usual in it.
        variances, axes = np.linalg.eigh(standard.T @ standard / len(standard) * (logs[:, None] == logs))
        return cls(centre, spread, (axes / np.sqrt(variances + _RIDGE) @ axes.T).astype(np.float32))

    def departures(self, case: Floats) -> Floats:
        """Return the departures of all the rows of one case. What is missing does not depart."""
        if not len(case):
            return case
        centre = self.centre + _OWN_SHARE * np.nan_to_num(column_quantiles(_sampled(case), 0.5)[0] - self.centre)
        standard = (case - centre) / self.spread
        return np.where(np.isnan(standard), 0, standard).astype(np.float32) @ self.matrix


def running_means(values: Floats, length: int) -> Floats:
    """Return the mean of each run of so many rows. It is NaN where more than half of them are."""
    known = np.isfinite(values)
    totals, counts = (
        np.pad(each.cumsum(axis=0, dtype=float), ((1, 0), (0, 0))) for each in (np.where(known, values, 0), known)
    )
    count = counts[length:] - counts[:-length]
    return ((totals[length:] - totals[:-length]) / np.where(2 * count >= length, count, np.nan)).astype(np.float32)


def _sampled(rows: Floats) -> Floats:
    return rows[:: 1 + len(rows) // _SAMPLED_ROWS]


def column_quantiles(values: Floats, *shares: float) -> Floats:
    """Return shares by columns, nulls aside. NumPy's own takes a column at a time if there are any."""
    rows = np.outer(shares, np.isfinite(values).sum(axis=0) - 1).round().astype(int)
    return np.take_along_axis(np.sort(values, axis=0), rows, axis=0)
