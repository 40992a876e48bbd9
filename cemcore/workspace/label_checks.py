"""Setting labels against each other and against the model."""

from typing import TYPE_CHECKING

import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.labels import UNLABELLED
from cemcore.learning.method import GRADES
from cemcore.learning.review import agreement as label_agreement
from cemcore.learning.review.live_draft import draft_intervals

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def agreement(self: "Workspace", case: str, source: Source, scale: str | None = None) -> pl.DataFrame:
    """Return `err`, `err_normalized` and weighted `kappa` between experts, and between the model and each.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        scale: The name of a scale. The default is the team's.
    """
    case_grades, tops_m = self.reading(case, scale=scale), self.summary(case).tops_m
    grades = pl.DataFrame({"top_m": tops_m}).cast(pl.Int32)
    grades = grades.join(case_grades.grades.get(source, GRADES.to_frame()), "top_m", "left", maintain_order="left")
    model = f"Method {case_grades.method}", grades["predicted"].fill_null(UNLABELLED).to_numpy()
    experts = label_agreement.classes_by_expert(self.layers(case, scale), source, tops_m)
    return label_agreement.agreement_table(experts, model, case_grades.scale)


def disputes(self: "Workspace", case: str, source: Source, scale: str | None = None) -> pl.DataFrame:
    """Return the intervals on which experts differ. A label in the `SETTLED` layer settles one.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        scale: The name of a scale. The default is the team's.
    """
    return label_agreement.disputes(self.layers(case, scale), source, self.summary(case).tops_m)


def contradictions(self: "Workspace", case: str, source: Source, scale: str | None = None) -> pl.DataFrame:
    """Return the labels that the latest `default` run contradicts with confidence.

    Each is judged by a model that did not train on it.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        scale: The name of a scale. The default is the team's.
    """
    grades = self.reading(case, scale=scale).grades.get(source, GRADES.to_frame())
    return label_agreement.contradictions(self.layers(case, scale), source, grades)


def drafts(self: "Workspace", case: str, source: Source, author: str, scale: str | None = None) -> pl.DataFrame:
    """Return the draft's intervals where an author has no label yet. It follows their labels, and needs no training.

    Those that are `suggested` would teach it most, and come first. The others follow from the most uncertain.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        author: The person whose labels the draft follows.
        scale: The name of a scale. The default is the team's.
    """
    return draft_intervals(self.live_draft(case, source, author, scale))
