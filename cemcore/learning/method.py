"""What a method is, and the tables that pass between the features, the study and the store."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Case, Source
from cemcore.domain.causes import Detection
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.domain.settings import Reference, Section

Features = Mapping[Source, pl.DataFrame]
"""For each measured source, one row for every segment from its first depth to its last, gaps included.

The columns are `top_m` (Int32), `reason` (why the segment cannot be graded, else null) and Float32 features.
"""

Parameters = Mapping[str, Floats]
"""A fitted model, as plain arrays, so that storing and loading it runs no code."""

Kind = Literal["within", "cross", "held_out", "untrained", "rules", "constant"]
BASELINES: tuple[Kind, ...] = ("untrained", "rules", "constant")

GRADES = pl.Schema(
    {
        "top_m": pl.Int32,
        "predicted": pl.Int8,  # null for "cannot tell"
        "confidence": pl.Float32,  # the probability of the predicted class; null where a method has none
        "reason": pl.String,  # why it cannot tell
        "evidence": pl.String,  # what drove the prediction, in a few plain words
    }
)

PREDICTIONS = pl.Schema(
    {
        "case": pl.String,
        "source": pl.String,
        "kind": pl.String,
        "train": pl.String,  # the case trained on; null for held_out
        "main": pl.Boolean,  # the run's one answer for this case and source
        "label": pl.Int8,  # as it stood when the run was made
    }
)
PREDICTIONS.update(GRADES)
MODEL_NAME = pl.coalesce("on " + pl.col("train"), "kind").alias("model")  # of a prediction or a score


@dataclass(frozen=True, eq=False)
class Assessment:
    """All that physics alone says about a case."""

    features: Features
    references: tuple[Reference, ...] = ()
    detections: tuple[Detection, ...] = ()
    sections: tuple[Section, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """One source of one case. The arrays and `draft` have a row for each row of `features`."""

    case: str
    well: str
    source: Source
    features: pl.DataFrame
    labels: Ints  # to score against; UNLABELLED where there is none
    targets: Ints  # to learn from: the labels, less those that must not train
    draft: pl.DataFrame  # GRADES by `rules`. What it cannot tell, no method can


@dataclass(frozen=True)
class FeatureSet:
    """Features that are computed from a case's signals, and stored. Raise `version` whenever they would differ."""

    name: str
    version: int
    compute: Callable[[Case], Assessment]


@dataclass(frozen=True)
class Method:
    """A way to learn grades from labels. Raise `version` whenever it would answer differently."""

    name: str
    version: int
    fit: Callable[[Sequence[Dataset], Scale, int], Parameters]  # training sets of one source, scale, seed
    predict: Callable[[Parameters, Dataset, Scale], pl.DataFrame]  # GRADES for every row; never reads the labels
    # Just the classes that `predict` gives, 0 for none, by many models at once. Scoring pairs of cases needs no more.
    classify: Callable[[Sequence[Parameters], Dataset, Scale], Sequence[Ints]]
    folds: Literal["shuffled", "blocks"]  # how a case is split to be tested on itself
    pooled: bool  # whether it also trains on all the other wells together
    fit_s: float  # about how long one fit takes, which decides whether starting workers pays
    features: FeatureSet | None = None  # what it learns from, if not the physical features
    about: str = ""  # a line for the person who chooses a method
    needs_labels: bool = True  # false if it can grade with nothing to learn from
    thread_safe: bool = False  # whether two fits may run in one process at once


@dataclass(frozen=True, eq=False)
class CaseGrades:
    """A method's grades of one case, per source. `run` is None when they are the `rules` draft."""

    run: Run | None
    scale: Scale
    grades: dict[Source, pl.DataFrame]

    @property
    def method(self) -> str:
        return self.run.method if self.run else "rules"
