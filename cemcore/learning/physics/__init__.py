"""All that physics says about a case, with no labels: features by the metre, references and detections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from cemcore.detectors import detect
from cemcore.detectors.detector import Found, Logs
from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import MEASURED_BY, Case, Source
from cemcore.domain.causes import Detection
from cemcore.domain.intervals import EVERYTHING, Interval, segments
from cemcore.domain.settings import Reference, Section, references_over, resolved, values_at
from cemcore.domain.units import format_range
from cemcore.learning.method import Assessment
from cemcore.learning.physics.feature_table import on_segments
from cemcore.learning.physics.sonic import rings_at, sonic_features
from cemcore.learning.physics.ultrasonic import map_features
from cemcore.signals.expected import impedance_references
from cemcore.signals.measured import measure_map, measure_sonic
from cemcore.signals.sections import casing_sections
from cemcore.signals.sonic import read_sonic
from cemcore.signals.strings import with_liners

VERSION = 12
"""Raise it whenever `assess` would answer differently, so that stored assessments are made again."""


def assess(case: Case) -> Assessment:
    """Measure a case. Its map is assessed first and alone, as it shows where the sonic log reads its references."""
    case, suggested = with_liners(case)
    sections = casing_sections(case)
    features: dict[Source, pl.DataFrame] = {}
    collars: dict[Source, Floats] = {}
    references: dict[Source, list[Reference]] = {source: [] for source in case.sources}
    detections: list[Detection] = []
    ends_m = np.sort([end for each in case.channels for end in (*each.depth_m[:1], *each.depth_m[-1:])])
    slurries = impedance_references(case, segments(ends_m) + 0.5) if len(ends_m) else []
    for source in reversed(case.sources):
        parts = [_assess(Logs(each, features=features), source) for each in sections if source in each.sources]
        if not parts:
            continue
        collars[source] = np.concatenate([part.collars_m for part in parts])
        table = on_segments(pl.concat(part.features for part in parts), _segments(case, source))
        expected = values_at(slurries, "slurry_mrayl", table["top_m"].to_numpy() + 0.5)
        expected_mrayl = pl.when(pl.col("reason").is_null()).then(
            pl.Series(expected, dtype=pl.Float32, nan_to_null=True)
        )
        features[source] = table.with_columns(expected_mrayl=expected_mrayl)
        edges_m = [-np.inf, *(float(part.features["top_m"][0]) for part in parts[1:]), np.inf]
        for part, reach in zip(parts, pairwise(edges_m), strict=True):
            references[source] += _located(case, part, Interval(*reach))
            detections += _detections(part.found)
            suggested += part.sections
    detections += _detections(detect("case", Logs(case, features=features, collars_m=collars)))
    return Assessment(
        dict(reversed(features.items())),
        (*chain.from_iterable(references.values()), *slurries),
        tuple(sorted(detections, key=lambda each: each.top_m)),
        tuple(sorted(suggested, key=lambda each: each.top_m)),
    )


@dataclass(frozen=True, eq=False)
class _Part:
    """One source of one casing section, assessed."""

    features: pl.DataFrame
    references: tuple[Reference, ...]
    found: Mapping[str, Found]
    collars_m: Floats
    sections: Sequence[Section] = ()


def _assess(logs: Logs, source: Source) -> _Part:
    if source == "sonic":
        log = read_sonic(logs.case)
        rings = rings_at(log.depth_m, logs.features.get("ultrasonic"))
        sonic = measure_sonic(logs.case, log, rings)
        found = detect("sonic", replace(logs, measured=sonic))
        references = (*sonic.free.references, *sonic.full.references, *log.references)
        return _Part(sonic_features(sonic, rings, found), references, found, log.collars_m, sonic.slurries)
    measured = measure_map(logs.case)
    found = detect("ultrasonic", replace(logs, measured=measured))
    return _Part(map_features(measured, found), measured.materials.references, found, measured.image.collars_m)


def _detections(found: Mapping[str, Found]) -> list[Detection]:
    return [detection for each in found.values() for detection in (*each.detections, *each.unrelated)]


def _segments(case: Case, source: Source) -> Ints:
    axes = [each.depth_m for each in case.channels if each.role in MEASURED_BY[source] and len(each.depth_m)]
    return segments(np.array([min(axis[0] for axis in axes), max(axis[-1] for axis in axes)]))


def _located(case: Case, part: _Part, reach: Interval) -> list[Reference]:
    """Give each depth one reference of each key. One that holds for only a part of the log names its depths."""
    logged = Interval(float(part.features["top_m"][0]), float(part.features["top_m"][-1] + 1))
    located = []
    for each in references_over(resolved(part.references), logged):
        own = reach.intersection(Interval(each.top_m, each.bottom_m))
        shown = logged.intersection(own)
        where = format_range(shown.top_m, shown.bottom_m, case.depth_unit)
        note = each.note if (shown, reach) == (logged, EVERYTHING) else f"{where}: {each.note}"
        located.append(replace(each, note=note, top_m=own.top_m, bottom_m=own.bottom_m))
    return located
