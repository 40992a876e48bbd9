"""Fits models, each at most once: a fit is named by what it learns from, so a stored one can stand in for it."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from cemcore.domain.arrays import Ints
from cemcore.domain.scales import Scale
from cemcore.learning.method import Dataset, Method, Parameters

_WORTH_WORKERS_S = 6.0  # starting workers costs about 2 s, and on two cores they save half of the rest


@dataclass(frozen=True, eq=False)
class Lesson:
    """A dataset to train on, with a digest of its inputs that its folds share."""

    dataset: Dataset
    inputs: bytes

    @classmethod
    def of(cls, dataset: Dataset) -> "Lesson":
        digest = hashlib.sha256(repr((dataset.case, dataset.well, dataset.source, dataset.features.columns)).encode())
        for frame in (dataset.features, dataset.draft):
            digest.update(frame.select(pl.selectors.numeric()).cast(pl.Float32).to_numpy().tobytes())
        digest.update(dataset.features["reason"].is_null().to_numpy().tobytes())
        return cls(dataset, digest.digest()).showing(dataset.targets)

    def showing(self, targets: Ints) -> "Lesson":
        """The same inputs with these labels alone, so that a method cannot see the ones it is tested on."""
        return replace(self, dataset=replace(self.dataset, labels=targets, targets=targets))

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.inputs + self.dataset.targets.astype(np.int8).tobytes()).digest()


class Fits:
    """The fits that a study asks for, by key."""

    def __init__(self, method: Method, scale: Scale, seed: int) -> None:
        self.method, self.scale, self.seed = method, scale, seed
        self.wanted: dict[str, list[Dataset]] = {}

    def want(self, lessons: Iterable[Lesson]) -> str | None:
        """The key of the model of these lessons. Only a pooled method has one when there is nothing to learn from."""
        lessons = [lesson for lesson in lessons if lesson.dataset.targets.any()]
        if not lessons and not self.method.pooled:
            return None
        recipe = repr((self.method.name, self.method.version, self.scale, self.seed)).encode()
        key = hashlib.sha256(recipe + b"".join(lesson.digest for lesson in lessons)).hexdigest()
        self.wanted[key] = [lesson.dataset for lesson in lessons]
        return key

    def missing(self, stored: Mapping[str, Parameters]) -> list[str]:
        return [key for key in self.wanted if key not in stored]

    def run(self, keys: list[str]) -> Iterator[tuple[str, Parameters]]:
        """Fits here while the fits are quick, and on all cores as soon as that pays."""
        # The largest go last here and first on the workers, so that no core is left waiting at the end.
        waiting = sorted(keys, key=lambda key: sum(np.count_nonzero(each.targets) for each in self.wanted[key]))
        seconds: list[float] = []
        # The first fit also loads libraries, so it takes two slow ones in a row to tell.
        while waiting and (len(seconds) < 2 or min(seconds[-2:]) * len(waiting) < _WORTH_WORKERS_S):
            key, start = waiting.pop(0), time.perf_counter()
            model = self.method.fit(self.wanted[key], self.scale, self.seed)
            seconds.append(time.perf_counter() - start)
            yield key, model
        if waiting:
            from joblib import Parallel, delayed

            waiting.reverse()
            jobs = (delayed(self.method.fit)(self.wanted[key], self.scale, self.seed) for key in waiting)
            yield from zip(waiting, Parallel(n_jobs=-1, return_as="generator")(jobs), strict=True)
