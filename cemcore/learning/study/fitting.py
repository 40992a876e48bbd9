"""Fits models, each at most once: a fit is named by what it learns from, so a stored one can stand in for it."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from cemcore.domain.arrays import Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset, Method, Parameters
from cemcore.learning.study.workers import Workers


def inputs_digest(method: Method, dataset: Dataset) -> str:
    """Return a hash of all that decides a dataset's grades, apart from the model."""
    reasons = dataset.features["reason"].to_list()
    digest = hashlib.sha256(repr((method.name, method.version, dataset.features.columns, reasons)).encode())
    for frame in (dataset.features, dataset.draft):
        numbers = frame.select(pl.selectors.numeric()).cast(pl.Float32).to_numpy()
        digest.update(np.where(np.isnan(numbers), np.nan, numbers + 0).tobytes())  # storing may drop the sign of 0
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class HashedDataset:
    """A dataset to train on, with a digest of its inputs that its folds share."""

    dataset: Dataset
    inputs: str

    def with_labels(self, targets: Ints) -> "HashedDataset":
        """Return the same inputs with these labels alone, so that a method cannot see those it is tested on."""
        return replace(self, dataset=replace(self.dataset, labels=targets, targets=targets))

    @cached_property
    def digest(self) -> bytes:
        names = repr((self.dataset.case, self.dataset.well, self.dataset.source, self.inputs))
        return hashlib.sha256(names.encode() + self.dataset.labels.astype(np.int8).tobytes()).digest()


class Fits:
    """The fits that a study asks for, by key."""

    def __init__(self, method: Method, scale: Scale, seed: int) -> None:
        self.method, self.scale, self.seed = method, scale, seed
        self.wanted: dict[str, list[Dataset]] = {}
        self._settings = repr((method.name, method.version, scale, seed)).encode()

    def want(self, training_sets: Iterable[HashedDataset]) -> str | None:
        """Ask for a model of these datasets, and return its key. Without labels, most methods have none."""
        training_sets = [training_set for training_set in training_sets if training_set.dataset.targets.any()]
        if not training_sets and self.method.needs_labels:
            return None
        key = hashlib.sha256(
            self._settings + b"".join(training_set.digest for training_set in training_sets)
        ).hexdigest()
        self.wanted[key] = [training_set.dataset for training_set in training_sets]
        return key

    def run(self, keys: Iterable[str], workers: Workers) -> Iterator[tuple[str, Parameters]]:
        """Fit the models with these keys. The largest go first, so that no core is left waiting at the end."""
        keys = sorted(keys, key=lambda key: -sum(np.count_nonzero(each.targets) for each in self.wanted[key]))
        jobs = [(self.wanted[key], self.scale, self.seed) for key in keys]
        models = workers.map(self.method.fit, jobs, self.method.fit_s, self.method.thread_safe)
        return zip(keys, models, strict=True)
