"""Resampling blocks of depth: ROC bands by training size, and the test of an anomaly's type."""

from dataclasses import dataclass

import numpy as np
import scipy

from cemcore.analysis.anomalies.one_class import CLASSIFIERS, classify
from cemcore.domain.arrays import Floats, Ints, Mask

DRAWS = 1000
TRAINING_SIZES = (10, 15, 20, 25, 50, 100)
FALSE_RATES = np.linspace(0, 1, 21)
_TESTED = 40  # regular records in each draw, and as many anomalous ones
_LEAST_BLOCKS = 10
_UNRELATED = 0.1  # the autocorrelation is summed up to the first lag at which it falls to this
_BAND = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Roc:
    """One classifier at one training size. Each field is the 0.1, 0.5 and 0.9 quantiles over the draws."""

    classifier: str
    size: int
    auc: list[float]
    found: list[list[float]]  # the share of the tagged records found, at each of FALSE_RATES


@dataclass(frozen=True)
class TypeTest:
    """The mean of the characteristic quantity in the detected and the trusted records."""

    quantity: str
    unit: str
    detected: float
    trusted: float
    p_value: float


def block_rows(values: Floats) -> int:
    """Choose a block long enough to be independent of the next: three times the integrated autocorrelation."""
    centred = values - values.mean(axis=0)
    power = np.abs(np.fft.rfft(centred, 2 * len(centred), axis=0)) ** 2
    lagged = np.fft.irfft(power, axis=0)[: len(centred)]
    related = lagged[1:] / (lagged[0] + 1e-12)
    memory = 1 + 2 * (related * np.cumprod(related > _UNRELATED, axis=0)).sum(axis=0)
    return int(np.clip(3 * memory.max(), 1, max(1, len(values) // _LEAST_BLOCKS)))


def roc_bands(regular: Floats, anomalous: Floats, signs: Ints, block: int) -> list[Roc]:
    """Bootstrap a ROC curve for each classifier and training size.

    Each draw trains on some blocks of the regular records, and tests on other blocks and on anomalous ones.
    """
    rng = np.random.default_rng(0)
    order = rng.permuted(np.tile(np.arange(len(regular) // block), (DRAWS, 1)), axis=1)
    halves = np.array_split(order, 2, axis=1)
    length = max(1, min(block, len(anomalous) // _LEAST_BLOCKS))
    tagged = rng.integers(len(anomalous) // length, size=(DRAWS, min(len(anomalous) // length, _TESTED)))

    def records(values: Floats, blocks: Ints, rows: int, count: int) -> Floats:
        picked = np.take_along_axis(blocks, rng.integers(blocks.shape[1], size=(DRAWS, count)), axis=1)
        return values[picked * rows + rng.integers(rows, size=(DRAWS, count))]

    def mixed() -> Floats:
        return np.hstack([records(regular, halves[1], block, _TESTED), records(anomalous, tagged, length, _TESTED)])

    unknown, tested, bands = mixed(), mixed(), []
    for size in (size for size in TRAINING_SIZES if size <= max(len(regular) // 2, TRAINING_SIZES[0])):
        scores = classify(records(regular, halves[0], block, size), unknown, tested, signs)
        bands += [_roc(name, size, scores[name][:, :_TESTED], scores[name][:, _TESTED:]) for name in CLASSIFIERS]
    return bands


def _roc(classifier: str, size: int, regular: Floats, anomalous: Floats) -> Roc:
    above, tied = (compare(regular[:, None], anomalous[..., None]).sum(axis=2) for compare in (np.greater, np.equal))
    false_rate = (above + tied / 2) / _TESTED  # at which each anomalous record is found
    found = (false_rate[..., None] <= FALSE_RATES + 1e-9).mean(axis=1)
    auc = np.quantile(1 - false_rate.mean(axis=1), _BAND)
    return Roc(classifier, size, auc.tolist(), np.quantile(found, _BAND, axis=0).round(3).tolist())


def type_p_value(quantity: Floats, flagged: Mask, trusted: Mask, block: int) -> float:
    """Return the one-sided p-value for the flagged records having more of the quantity than the trusted ones.

    A classifier flags records for their values, so even false alarms lean its way. The departure of the flagged
    records is therefore set against that of the false alarms among the trusted ones. Its spread comes from the draws.
    """
    # Trusted and examined rows that lie side by side share their rock, so a block holds both and is drawn as one.
    block = max(block, len(quantity) // DRAWS)
    starts = np.flatnonzero(np.diff(trusted.cumsum() // block + (~trusted).cumsum() // block, prepend=-1))
    weights = np.vstack([np.ones(len(starts)), np.random.default_rng(0).exponential(size=(DRAWS, len(starts)))])

    def means(rows: Mask) -> Floats:
        """Average the quantity, the flag and their product: over the rows as they are, and then in each draw."""
        columns = np.column_stack([rows, rows * quantity, rows * flagged, rows * quantity * flagged])
        totals = weights @ np.add.reduceat(columns, starts)
        return (totals[:, 1:] / totals[:, :1]).T

    (usual, alarms, alarm_sum), (_, found, found_sum) = means(trusted), means(~trusted)
    departure, lean = found_sum - found * usual, alarm_sum - alarms * usual
    excess, unseen = departure - lean, 0.0
    blocks, examined = max(trusted.sum() // block, 2), max((~trusted).sum() / block, 1)
    if examined < _LEAST_BLOCKS / 2:
        # So few blocks cannot show how much they would vary, so the trusted ones show it: how much the mean of a
        # flagged bed wanders, and how much the false alarms of ordinary rock do.
        wander, alarming = (blocks / examined * each[1:].var() for each in (found[0] * usual, lean))
        unseen = max(wander, alarming - departure[1:].var())
    spread = np.sqrt((excess[1:].var() + unseen) * (blocks + 1) / (blocks - 1)) + 1e-12
    p_value = max(float(scipy.special.stdtr(blocks - 1, -excess[0] / spread)), 1 / (DRAWS + 1))
    return p_value if departure[0] > 0 else max(p_value, 0.5)
