"""How far experts agree with each other and with a model. No model can be shown to beat the experts' own agreement."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from cemcore.domain.arrays import Ints
from cemcore.domain.cases import Source
from cemcore.domain.intervals import covered_share
from cemcore.domain.labels import SETTLED, UNLABELLED, Label, segment_labels, settled
from cemcore.domain.scales import Scale
from cemcore.learning.review.stretches import stretches
from cemcore.learning.study.metrics import confusion_matrix, summarise, weighted_kappa

AGREEMENT = pl.Schema(
    {
        **dict.fromkeys(("kind", "first", "second"), pl.String()),
        "n": pl.Int64(),
        **dict.fromkeys(("err", "err_normalized", "kappa"), pl.Float64()),
    }
)
CONFIDENT = 0.8


def classes_by_expert(layers: Sequence[Label], source: Source, tops_m: Ints) -> dict[str, Ints]:
    """Return each expert's own class for every metre, leaving out unsure labels and accepted drafts."""
    own = [each for each in layers if each.source == source and each.author != SETTLED and not each.assisted]
    authors = sorted({label.author for label in own})
    return {
        author: segment_labels([each for each in own if each.author == author and not each.unsure], tops_m)
        for author in authors
    }


def agreement_table(experts: dict[str, Ints], model: tuple[str, Ints], scale: Scale) -> pl.DataFrame:
    """Score each pair of experts, and the model against each expert, over the metres that both graded."""
    pairs = [("experts", *pair) for pair in combinations(experts.items(), 2)]
    pairs += [("model", model, expert) for expert in experts.items()]
    rows = []
    for kind, (first, a), (second, b) in pairs:
        if (both := (a != UNLABELLED) & (b != UNLABELLED)).any():
            confusion = confusion_matrix(a[both], b[both], scale)
            names = {"kind": kind, "first": first, "second": second}
            rows.append({**names, **summarise(confusion, scale), "kappa": weighted_kappa(confusion)})
    return pl.DataFrame(rows, AGREEMENT)


def disputes(layers: Sequence[Label], source: Source, tops_m: Ints) -> pl.DataFrame:
    """Return the intervals on which experts differ, the widest gap first, with who says what and if it is settled."""
    experts = classes_by_expert(layers, source, tops_m)
    classes = np.array(list(experts.values()), dtype=int).reshape(len(experts), len(tops_m))
    spread = classes.max(axis=0, initial=0) - classes.min(axis=0, initial=127, where=classes != UNLABELLED)
    rows = np.flatnonzero(spread > 0)
    views = [[{"author": name, "label": int(said[row])} for name, said in experts.items() if said[row]] for row in rows]
    table = pl.DataFrame(
        {"top_m": tops_m[rows], "spread": spread[rows], "settled": _is_settled(layers, source, tops_m)[rows]}
    ).with_columns(views=pl.Series(views, dtype=pl.List(pl.Struct({"author": pl.String, "label": pl.Int8}))))
    merged = stretches(table, "views", "spread", settled=pl.col("settled").all())
    return merged.sort("spread", pl.col("bottom_m") - pl.col("top_m"), descending=True, maintain_order=True)


def contradictions(layers: Sequence[Label], source: Source, grades: pl.DataFrame) -> pl.DataFrame:
    """Return the unsettled labels that a model which never saw them confidently contradicts, gravest first."""
    tops_m = grades["top_m"].to_numpy()
    table = grades.with_columns(label=segment_labels(settled(layers, source), tops_m)).filter(
        ~_is_settled(layers, source, tops_m),
        pl.col("label") != UNLABELLED,
        pl.col("label") != pl.col("predicted"),
        pl.col("confidence") >= CONFIDENT,
    )
    merged = stretches(table, "label", "predicted", confidence=pl.col("confidence").mean())
    weight = (pl.col("label") - pl.col("predicted")).abs() * (pl.col("bottom_m") - pl.col("top_m"))
    return merged.sort(weight, descending=True, maintain_order=True)


def _is_settled(layers: Sequence[Label], source: Source, tops_m: Ints) -> np.ndarray:
    return covered_share((each for each in settled(layers, source) if each.author == SETTLED), tops_m) >= 0.5
