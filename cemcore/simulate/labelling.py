"""Simulated labels: the true condition, in the long strokes and with the small mistakes of a person."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Source
from cemcore.domain.intervals import runs
from cemcore.domain.labels import UNLABELLED, Label
from cemcore.domain.scales import FIVE
from cemcore.simulate.annulus import Annulus
from cemcore.simulate.fields import smooth
from cemcore.simulate.plan import WellPlan

AUTHOR = "simulated"
GRID_M = 0.1
SHORTEST_M = 3.0
JITTER_M = 0.8
SLIP_SHARE = 0.04
SLIP_M = 5.0
WEAK_CLASS = 3


@dataclass(frozen=True)
class Standard:
    """How a simulated team grades, where that differs from the five-class scale."""

    cutoffs: tuple[float, ...] | None = None  # the solid coverage at which each of the classes 2 to 5 starts
    weak_mrayl: float = 0.0  # cement under this impedance is never graded better than `WEAK_CLASS`


USUAL = Standard()


def label_source(plan: WellPlan, annulus: Annulus, source: Source, standard: Standard, rng: Generator) -> list[Label]:
    """Label one source. With the plan's own cut-offs, a class that the plan lacks is not used."""
    edges_m = np.arange(np.ceil(plan.top_m / GRID_M), plan.bottom_m / GRID_M) * GRID_M
    rows = annulus.rows_at(edges_m[:-1] + GRID_M / 2)
    coverage = smooth(annulus.coverage, annulus.depth_m, 1.0)[rows]
    used = np.array(plan.classes if standard.cutoffs == plan.class_cutoffs else FIVE.numbers)
    scale = standard.cutoffs or FIVE.cutoffs(source)
    cutoffs = np.array([(scale[worse - 1] + scale[better - 2]) / 2 for worse, better in pairwise(used)])
    ranks = _strokes(np.digitize(coverage, cutoffs), rng)
    if len(cutoffs):
        _slip(ranks, coverage, cutoffs, used, rng)
    best = WEAK_CLASS if plan.cement_mrayl < standard.weak_mrayl else FIVE.size
    classes = np.where(annulus.valid[rows], np.minimum(used[ranks], best), UNLABELLED)
    labels = [
        Label(round(float(edges_m[start]), 1), round(float(edges_m[stop]), 1), source, number, AUTHOR, blind=True)
        for number in FIVE.numbers
        for start, stop in zip(*runs(classes == number), strict=True)
    ]
    return sorted(labels, key=lambda label: label.top_m)


def _strokes(ranks: Ints, rng: Generator) -> Ints:
    """Runs too short to label go to their neighbours, and every boundary is placed by eye."""
    starts = np.flatnonzero(np.diff(ranks, prepend=-1))
    stops = np.append(starts[1:], len(ranks))
    kept = stops - starts >= min(SHORTEST_M / GRID_M, (stops - starts).max())
    starts, stops = starts[kept], stops[kept]
    boundaries = (stops[:-1] + starts[1:]) / 2 + rng.normal(0, JITTER_M / GRID_M, len(starts) - 1)
    return ranks[starts][np.searchsorted(np.sort(boundaries), np.arange(len(ranks)))]


def _slip(ranks: Ints, coverage: Floats, cutoffs: Floats, classes: Ints, rng: Generator) -> None:
    """Move some stretches across their nearest cut-off, most often where it is close, and never by two classes."""
    nearest = np.abs(coverage[:, None] - cutoffs).argmin(axis=1)
    other = np.where(coverage < cutoffs[nearest], nearest + 1, nearest)
    open_to_slip = np.abs(classes[other] - classes[ranks]) == 1
    # Nobody sees cement in an empty annulus, or flaws in a perfect one.
    mixed = np.clip(np.minimum(coverage, 1 - coverage) / 0.08, 0, 1)
    doubt = open_to_slip * mixed * np.exp(-np.abs(coverage - cutoffs[nearest]) / 0.06)
    if not doubt.any():
        return
    before = ranks.copy()
    count = rng.poisson(SLIP_SHARE * (open_to_slip * mixed).sum() * GRID_M / SLIP_M)
    for centre in rng.choice(len(ranks), count, p=doubt / doubt.sum()):
        reach = round(rng.uniform(0.6, 1.6) * SLIP_M / GRID_M / 2)
        stretch = slice(max(0, centre - reach), centre + reach)
        ranks[stretch][before[stretch] == before[centre]] = other[centre]
