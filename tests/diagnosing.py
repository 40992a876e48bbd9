"""Diagnoses made on values, with no workspace."""

from datetime import UTC, datetime
from functools import lru_cache

from cemcore.diagnosis.diagnosis import diagnose
from cemcore.diagnosis.opinion import Statements
from cemcore.diagnosis.pieces import Evidence
from cemcore.domain.causes import Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.scales import FIVE
from cemcore.domain.zones import DEFAULT_RULE, Zone
from cemcore.learning.methods.amplitude_scale import on_scale
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.fusion import fuse
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess
from tests.synthetic import dataset

NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)
assessed = lru_cache(maxsize=32)(assess)


def diagnosed(case, zones=(), rule=DEFAULT_RULE, scale=FIVE, statements=None, by_model=False, **known):
    """Zones may be pairs of depths. `by_model` grades by the untrained default model, and `known` is more evidence."""
    assessment, summary = assessed(case), case.summary()
    features = assessment.features
    if by_model:
        model = DEFAULT.fit([], scale, 0)
        grades = {source: DEFAULT.predict(model, dataset(case, source, scale=scale), scale) for source in features}
        grades["combined"] = fuse(grades, features, scale)
    evidence = Evidence(
        Interval(summary.top_m, summary.bottom_m),
        scale,
        grades if by_model else draft(features, scale),
        {source: on_scale(table, source, scale) for source, table in features.items()},
        assessment.references,
        assessment.detections,
        sections=assessment.sections,
        settings=[*case.settings, *(each.setting() for each in assessment.sections)],
        **known,
    )
    zones = [each if isinstance(each, Zone) else Zone(*each, "Zone") for each in zones]
    return diagnose(summary, None, evidence, zones, rule, statements or Statements())


def judged(case, zone, **options):
    """The computed verdict on one zone."""
    return diagnosed(case, [zone], **options).verdicts[0]


def tag(top_m, bottom_m, cause):
    return Tag(top_m, bottom_m, 1, "Test", cause, "", "Ada", NOW)


def answers(verdict):
    """The questions that are not answered with yes."""
    return {each.question: each.answer for each in verdict.checklist if each.answer != "yes"}
