"""Scores of predictions against labels. Every metric is a function of a confusion matrix, label by prediction."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import SOURCES, Source
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.scales import Scale

METRICS = ("err", "err_normalized", "exact", "within_one", "balanced", "false_good")
SERIES = ("source", "kind", "train", "test")
SCORES = pl.Schema(
    {
        **dict.fromkeys(SERIES, pl.String()),
        "n": pl.Int32(),  # metres with both a label and a prediction; with none, every metric is null
        **{name + end: pl.Float64() for name in METRICS for end in ("", "_low", "_high")},
        "confusion": pl.List(pl.Int32),  # row-major, label by prediction
    }
)

BLOCK_M = 20  # neighbouring metres err together, so they are resampled together
_FEWEST_BLOCKS = 5  # shorter series get shorter blocks
_DRAWS = 500


def confusion_matrix(labels: Ints, predicted: Ints, scale: Scale) -> Ints:
    """Count the metres that have each label (rows) and each prediction (columns)."""
    return _confusions(np.zeros(len(labels), dtype=int), labels, predicted, scale)[0]


def summarise(confusion: ArrayLike, scale: Scale) -> dict[str, float | None]:
    """Return `n` and the six metrics of one confusion matrix, flat or square. An undefined metric is None."""
    return _summary(np.reshape(confusion, (scale.size, scale.size)), scale)


def weighted_kappa(confusion: ArrayLike) -> float | None:
    """Return Cohen's kappa with linear weights, or None if chance alone would never disagree."""
    matrix = _square(confusion).astype(float)
    distance = _distances(len(matrix))
    by_chance = (np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) * distance).sum()
    return _number(1 - _share((matrix * distance).sum() * matrix.sum(), by_chance))


def score_table(predictions: pl.DataFrame, scale: Scale, seed: int = 0) -> pl.DataFrame:
    """Return SCORES for each series of PREDICTIONS, with 95% intervals from a bootstrap over depth blocks."""
    scored = (pl.col("label") != UNLABELLED) & pl.col("predicted").is_not_null()
    series = (
        predictions.rename({"case": "test"})
        .group_by(SERIES, maintain_order=True)
        .agg(pl.col("top_m", "label", "predicted").filter(scored))
    )
    columns = zip(series["top_m"], series["label"], series["predicted"], strict=True)
    rows = [
        names | score(tops.to_numpy(), labels.to_numpy(), predicted.to_numpy(), scale, seed)
        for names, (tops, labels, predicted) in zip(series.select(SERIES).to_dicts(), columns, strict=True)
    ]
    return pl.DataFrame(rows, schema=SCORES)


def labelled_sources(scores: pl.DataFrame) -> list[Source]:
    """List the sources in which a run had labels to be scored on. With one tool, `combined` only repeats it."""
    labelled = [source for source in SOURCES if scores.filter(source=source)["n"].sum()]
    return labelled if scores["source"].n_unique() == len(SOURCES) else labelled[:1]


def overall(scores: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """Pool the scores into one row per source and kind, in which every metre counts alike. It has no intervals."""
    rows = []
    counts = scores.select("source", "kind", "confusion")
    for (source, kind), group in counts.group_by("source", "kind", maintain_order=True):
        matrix = _square(group["confusion"].explode().to_numpy().reshape(group.height, -1).sum(axis=0))
        rows.append({"source": source, "kind": kind, **_summary(matrix, scale), "confusion": matrix.ravel().tolist()})
    return pl.DataFrame(rows, schema={name: SCORES[name] for name in ("source", "kind", "n", *METRICS, "confusion")})


def on_unseen_wells(scores: pl.DataFrame, wells: Mapping[str, str]) -> pl.DataFrame:
    """Keep the scores that say how a new well would fare. `wells` gives the well of each case.

    They are the held-out ones or, for a method that has none, those between cases of different wells.
    """
    trained, tested = (pl.col(name).replace(dict(wells)) for name in ("train", "test"))
    held_out = pl.col("kind") == "held_out"
    between_wells = (pl.col("kind") == "cross") & (trained != tested) & ~held_out.any().over("source")
    return scores.filter(pl.col("n") > 0).filter(held_out | between_wells, tested.n_unique().over("source") > 1)


def without_lone_held_out(scores: pl.DataFrame, wells: Mapping[str, str]) -> pl.DataFrame:
    """Drop the held-out scores of a source that has only one labelled well. `wells` gives the well of each case.

    Runs of cemcore 0.2 and earlier have them. Holding that well out left nothing to learn from.
    """
    is_scored = pl.col("n") > 0
    labelled_wells = pl.col("test").replace(dict(wells)).filter(is_scored).n_unique().over("source")
    return scores.remove((pl.col("kind") == "held_out") & is_scored & (labelled_wells == 1))


def _summary(matrix: Ints, scale: Scale) -> dict[str, float | None]:
    return {"n": int(matrix.sum())} | {name: _number(value) for name, value in _metrics(matrix, scale).items()}


def score(tops_m: Ints, labels: Ints, predicted: Ints, scale: Scale, seed: int) -> dict[str, object]:
    """Return the numbers of one row of SCORES, from metres that all have a label and a prediction."""
    block_m = min(BLOCK_M, max(1, len(tops_m) // _FEWEST_BLOCKS))
    blocks = _confusions(np.unique(tops_m // block_m, return_inverse=True)[1], labels, predicted, scale)
    matrix = blocks.sum(axis=0)
    row: dict[str, object] = {**_summary(matrix, scale), "confusion": matrix.ravel().tolist()}
    for name, draws in _metrics(np.tensordot(_draws(len(blocks), seed), blocks.astype(float), 1), scale).items():
        ordered = np.sort(draws[~np.isnan(draws)])
        if len(ordered):
            tail = len(ordered) // 40
            row[f"{name}_low"], row[f"{name}_high"] = ordered[tail], ordered[-1 - tail]
    return row


@lru_cache(maxsize=64)
def _draws(blocks: int, seed: int) -> Floats:
    """Draw how often each resample takes each block. Series over the same metres share them, to compare fairly."""
    return np.random.default_rng(seed).multinomial(blocks, np.full(blocks, 1 / blocks), _DRAWS).astype(float)


def _confusions(block: Ints, labels: Ints, predicted: Ints, scale: Scale) -> Ints:
    """Return a confusion matrix for each block, and at least one."""
    shape = (block.max(initial=0) + 1, scale.size, scale.size)
    cells = np.ravel_multi_index((block, labels - 1, predicted - 1), shape)
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)


def _metrics(confusions: Ints | Floats, scale: Scale) -> dict[str, Floats]:
    """Return the metrics of one matrix or of a stack of them, NaN where undefined."""
    distance = _distances(scale.size)
    labelled = confusions.sum(axis=-1)
    n = labelled.sum(axis=-1)
    not_isolating = labelled[..., : scale.isolates_from - 1].sum(axis=-1)
    recalls = confusions.diagonal(axis1=-2, axis2=-1) / np.maximum(labelled, 1)

    def mean(per_cell: ArrayLike) -> Floats:
        return _share(confusions.reshape(*n.shape, -1) @ np.ravel(per_cell), n)

    return {
        "err": mean(distance > 0),
        "err_normalized": mean(distance) / (scale.size - 1),
        "exact": mean(distance == 0),
        "within_one": mean(distance <= 1),
        "balanced": _share(recalls.sum(axis=-1), (labelled > 0).sum(axis=-1)),
        "false_good": _share(confusions[..., scale.false_good].sum(axis=-1), not_isolating),
    }


def _distances(size: int) -> Ints:
    return np.abs(np.subtract.outer(np.arange(size), np.arange(size)))


def _square(confusion: ArrayLike) -> Ints:
    cells = np.asarray(confusion)
    return cells.reshape(math.isqrt(cells.size), -1)


def _share(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.divide(part, whole)


def _number(value: Floats) -> float | None:
    return None if np.isnan(value) else float(value)
