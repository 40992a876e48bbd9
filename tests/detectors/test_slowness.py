from dataclasses import replace

import numpy as np
import pytest

from cemcore.domain.cases import Channel
from tests.synthetic import CURVES, Well, classes, default_grades, detections

FAST = (70, 90)
WELL = Well((0, 1, 1), CURVES, fast=FAST)


def with_slowness(well, name, in_the_bed, unit="us/ft"):
    case, values = well.case(), np.where(well.within(FAST), in_the_bed, np.fmax(in_the_bed, 90))
    return replace(case, channels=(*case.channels, Channel(name, unit, well.depth, values.astype(np.float32))))


def confidence(case):
    (only,) = detections(case, "fast_formation")
    return only.confidence


def test_fast_rock_supports_a_detection_and_a_synthesised_curve_counts_for_less():
    measured, made = with_slowness(WELL, "DTCO", 50), with_slowness(WELL, "DTC (synthesised)", 50)
    assert confidence(measured) > confidence(made) > confidence(WELL.case())
    assert "DTCO agrees: it reads 50 µs/ft" in detections(measured, "fast_formation")[0].evidence
    assert confidence(with_slowness(WELL, "AC", 50 / 0.3048, "us/m")) == pytest.approx(confidence(measured))


def test_only_measured_slow_rock_takes_the_excuse_away():
    assert confidence(with_slowness(WELL, "DTC (synthesised)", 95)) < confidence(WELL.case())
    slow = with_slowness(WELL, "DT", 95)
    assert not detections(slow, "fast_formation")
    assert max(classes(default_grades(slow), 72, 88)) <= 2


@pytest.mark.parametrize("value", [np.nan, 275])
def test_a_curve_that_is_null_there_or_is_no_slowness_changes_nothing(value):
    assert confidence(with_slowness(WELL, "DT", value)) == confidence(WELL.case())


def test_fast_rock_alone_makes_no_bad_cement_good():
    well = Well((0, 0.25, 1), CURVES)
    case = with_slowness(well, "DTC", 45)
    assert not detections(case, "fast_formation")
    assert default_grades(case).equals(default_grades(well.case()))
