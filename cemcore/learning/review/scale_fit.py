"""Fitting a scale's cut-offs to a team's labels, so that the team can adopt the standard that it really grades by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.errors import InputError
from cemcore.domain.scales import AmplitudeUnit, Scale
from cemcore.learning.method import Dataset
from cemcore.learning.methods.amplitude_scale import amplitude_in, usual_amplitudes
from cemcore.learning.methods.default import UNTRAINED, classify
from cemcore.learning.methods.default.thresholds import best_thresholds, over_cuts
from cemcore.learning.study.datasets import StudyCase, datasets_of

SonicMeasure = Literal["bond_index"] | AmplitudeUnit
SONIC_MEASURES: dict[SonicMeasure, str] = {"bond_index": "Bond index", "%": "Per cent of free pipe", "mV": "mV"}

FEWEST_M = 10  # labelled on each side of a cut-off, for it to be moved: about one stretch. Our choice
_INDEX_STEP = 0.01  # cut-offs are rounded to this, and kept this far apart
_AMPLITUDE_STEP = 0.1  # likewise, in mV or per cent


@dataclass(frozen=True, eq=False)
class ScaleFit:
    """A scale with fitted cut-offs, which is not stored until it is saved.

    `agreement` has a row for each labelled `source`: its labelled `metres`, and the share of them that the cut-offs
    grade as labelled, `before` and `after`. It was fitted on those metres, so new wells will agree a little less.
    """

    scale: Scale
    agreement: pl.DataFrame


def fit_scale(cases: Sequence[StudyCase], scale: Scale, measure: SonicMeasure) -> ScaleFit:
    """Move each cut-off to where it best separates the labels. One without labels on both sides stays."""
    if measure not in SONIC_MEASURES:
        raise InputError(f"Sonic cut-offs are in {', '.join(map(repr, SONIC_MEASURES))}, not in {measure!r}.")
    by_index = replace(scale, amplitude_cutoffs=())
    sonic, ultrasonic = (_labelled(cases, by_index, source) for source in MEASURED_BY)
    if not sonic and not ultrasonic:
        raise InputError(f"No cement log has labels on the scale {scale.name}. Label a well, or import labels.")
    fitted = replace(by_index, bond_cutoffs=_index_cutoffs(sonic, scale.bond_cutoffs)) if sonic else scale
    fitted = replace(fitted, coverage_cutoffs=_index_cutoffs(ultrasonic, scale.coverage_cutoffs))
    if sonic and measure != "bond_index":
        fitted = replace(fitted, amplitude_cutoffs=_amplitude_cutoffs(sonic, fitted, measure), amplitude_unit=measure)
    rows = [
        {
            "source": source,
            "metres": sum(int(np.count_nonzero(each.targets)) for each in datasets),
            "before": _agreement(cases, scale, source),
            "after": _agreement(cases, fitted, source),
        }
        for source, datasets in zip(MEASURED_BY, (sonic, ultrasonic), strict=True)
        if datasets
    ]
    return ScaleFit(fitted, pl.DataFrame(rows))


def _labelled(cases: Sequence[StudyCase], scale: Scale, source: str) -> list[Dataset]:
    datasets = (each for case in cases for each in datasets_of(case, scale)[0])
    return [each for each in datasets if each.source == source and each.targets.any()]


def _agreement(cases: Sequence[StudyCase], scale: Scale, source: str) -> float:
    datasets = _labelled(cases, scale, source)
    same = [(classify([UNTRAINED], each, scale)[0] == each.targets)[each.targets > 0] for each in datasets]
    return float(np.concatenate(same).mean()) if same else np.nan


def _index_cutoffs(datasets: Sequence[Dataset], old: tuple[float, ...]) -> tuple[float, ...]:
    if not datasets:
        return old
    values = np.concatenate([each.features["context"].to_numpy() for each in datasets])
    found = _thresholds(values, np.concatenate([each.targets for each in datasets]), np.array(old))
    return _spaced(found, _INDEX_STEP, _INDEX_STEP, 1 - _INDEX_STEP)


def _amplitude_cutoffs(datasets: Sequence[Dataset], scale: Scale, unit: AmplitudeUnit) -> tuple[float, ...]:
    amplitude = np.concatenate([amplitude_in(each.features, unit) for each in datasets])
    labels = np.concatenate([each.targets for each in datasets])
    if np.isnan(amplitude[labels > 0]).all():
        raise InputError("No labelled sonic log is in mV. Fit the cut-offs in per cent of free pipe, or in bond index.")
    free_pipe = np.nanmedian(amplitude / np.concatenate([amplitude_in(each.features, "%") for each in datasets])) * 100
    usual = np.array(usual_amplitudes(scale.bond_cutoffs, float(free_pipe)))
    found = _thresholds(-amplitude, labels, -usual)
    return tuple(-each for each in _spaced(found, _AMPLITUDE_STEP, -np.inf, -_AMPLITUDE_STEP))


def _thresholds(values: Floats, labels: Ints, old: Floats) -> Floats:
    """Return the best threshold at each cut, on values that rise with the class, or the old one where there is none."""
    known = np.flatnonzero((labels > 0) & np.isfinite(values))
    rows = known[values[known].argsort()]
    is_over = over_cuts(labels[rows], len(old) + 1)
    found, over_m = best_thresholds(values[rows], is_over)[0], is_over.sum(axis=1)
    return np.where((np.minimum(over_m, len(rows) - over_m) >= FEWEST_M) & np.isfinite(found), found, old)


def _spaced(values: Floats, step: float, lowest: float, highest: float) -> tuple[float, ...]:
    """Round to a step, and make the values rise within the limits. Where they clash, the stricter one stays."""
    order = np.arange(len(values))
    steps = np.maximum.accumulate(np.round(values.clip(lowest) / step) - order)
    steps = steps.clip(max=round(highest / step) - order[-1]) + order
    return tuple((steps * step).round(6).tolist())
