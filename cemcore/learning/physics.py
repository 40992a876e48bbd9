"""All that physics says about a case, with no labels: features by the metre, references and detections."""

from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from cemcore.diagnosis.collar import detect_collars
from cemcore.diagnosis.microannulus import detect_microannulus
from cemcore.diagnosis.slowness import formation_slowness
from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import MEASURED_BY, Case, Channel, Source
from cemcore.domain.causes import Detection
from cemcore.domain.intervals import segments
from cemcore.domain.settings import Reference
from cemcore.domain.units import format_range
from cemcore.learning.feature_table import on_segments
from cemcore.learning.map_features import assess_map
from cemcore.learning.method import Assessment
from cemcore.learning.sonic_features import assess_sonic
from cemcore.signals.sections import casing_sections
from cemcore.signals.sonic import read_sonic
from cemcore.signals.ultrasonic import read_map

VERSION = 10
"""Raise it whenever `assess` would answer differently, so that stored assessments are made again."""


def assess(case: Case) -> Assessment:
    """The map is assessed first and alone, as it shows where the sonic log reads free pipe and full bond."""
    sections, slowness = casing_sections(case), formation_slowness(case)
    features: dict[Source, pl.DataFrame] = {}
    collars: dict[Source, Floats] = {}
    references: dict[Source, list[Reference]] = {source: [] for source in case.sources}
    detections: list[Detection] = []
    for source in reversed(case.sources):
        logged = [section for section in sections if source in section.sources]
        if not (read := [_assess(section, source, slowness, features.get("ultrasonic")) for section in logged]):
            continue
        parts = [part for part, _ in read]
        collars[source] = np.concatenate([depths for _, depths in read])
        features[source] = on_segments(pl.concat(part.features[source] for part in parts), _segments(case, source))
        for part in parts:
            references[source] += _located(case, part, source) if len(parts) > 1 else part.references
            detections += part.detections
    detections += detect_collars(collars)
    if len(features) == 2:
        tops = features["sonic"]["top_m"].to_numpy()
        ultrasonic = on_segments(features["ultrasonic"], tops)
        detections += detect_microannulus(tops.astype(float), features["sonic"], ultrasonic)
    return Assessment(
        dict(reversed(features.items())),
        tuple(chain.from_iterable(references.values())),
        tuple(sorted(detections, key=lambda each: each.top_m)),
    )


def _assess(
    section: Case, source: Source, slowness: Channel | None, ultrasonic: pl.DataFrame | None
) -> tuple[Assessment, Floats]:
    if source == "sonic":
        log = read_sonic(section)
        return assess_sonic(section, log, slowness, ultrasonic), log.collars_m
    image = read_map(section)
    return assess_map(section, image), image.collars_m


def _segments(case: Case, source: Source) -> Ints:
    axes = [each.depth_m for each in case.channels if each.role in MEASURED_BY[source] and len(each.depth_m)]
    return segments(np.array([min(axis[0] for axis in axes), max(axis[-1] for axis in axes)]))


def _located(case: Case, part: Assessment, source: Source) -> tuple[Reference, ...]:
    tops = part.features[source]["top_m"]
    where = format_range(tops[0], tops[-1] + 1, case.depth_unit)
    return tuple(replace(each, note=f"{where}: {each.note}") for each in part.references)
