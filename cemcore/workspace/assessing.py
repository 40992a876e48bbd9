"""What physics says about a case. It is computed on first use, and stored."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from cemcore import detectors, store
from cemcore.domain.causes import Detection
from cemcore.domain.digests import answer_digest, digest
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.learning import physics
from cemcore.learning.method import Assessment, FeatureSet
from cemcore.store.sql import Cursor

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

BATCH_CASES, BATCH_BYTES = 20, 100e6  # a batch ends at either, which bounds its memory and how long others wait


def assessment(self: "Workspace", case: str, window: Interval = EVERYTHING) -> Assessment:
    """Return the physical features of a case, the references that they rest on, and the detections.

    They are computed on first use, and then stored.

    Args:
        case: The name of the case.
        window: The depths that are needed. What lies outside them may be left out.

    Example:
        >>> assessment = workspace.assessment("Simulated A")
        >>> "bond_index" in assessment.features["sonic"].columns
        True
    """
    return next(assessments(self, [case], window))


def detections(self: "Workspace", case: str) -> list[Detection]:
    """Return the channels, fast formation and other scenarios that the detectors find, from the top down.

    Args:
        case: The name of the case.
    """
    return sorted(self.assessment(case).detections, key=lambda detection: detection.top_m)


def _physics() -> FeatureSet:
    return FeatureSet("physics", physics.VERSION, physics.assess)


def assessments(workspace: "Workspace", names: Sequence[str], window: Interval = EVERYTHING) -> Iterator[Assessment]:
    """Yield the physical assessment of each case in turn."""
    return stored_features(workspace, names, _physics(), window)


def store_assessments(workspace: "Workspace", names: Sequence[str]) -> None:
    """Compute and store the assessments that are missing, without reading the others."""
    features = _physics()
    with workspace._lease.read() as db:
        keys = store.cases.case_ids(db, names)
        stored = store.features.stored(db, features.name, _digests(db, keys, features))
    list(_computed(workspace, [name for name, key in zip(names, keys, strict=True) if key not in stored], features))


def stored_features(
    workspace: "Workspace",
    names: Sequence[str],
    features: FeatureSet,
    window: Interval = EVERYTHING,
) -> Iterator[Assessment]:
    """Yield each case's stored features, computing and storing any that are missing."""
    for start in range(0, len(names), BATCH_CASES):
        batch = names[start : start + BATCH_CASES]
        with workspace._lease.snapshot() as db:
            keys = store.cases.case_ids(db, batch)
            found = store.features.read(db, features.name, _digests(db, keys, features), window)
        missing = [name for name, key in zip(batch, keys, strict=True) if key not in found]
        computed = _computed(workspace, missing, features)
        yield from (found.get(key) or next(computed) for key in keys)


def _digests(db: Cursor, keys: Sequence[int], features: FeatureSet) -> dict[int, str]:
    """Return the digest of what each case's features are computed from. Their notes are worded in its depth unit."""
    shared = answer_digest(features, detectors.DETECTORS)
    return {key: digest(shared, stamp, unit) for key, (stamp, unit, *_) in store.cases.stamps(db, keys).items()}


def _computed(workspace: "Workspace", names: Sequence[str], features: FeatureSet) -> Iterator[Assessment]:
    """Compute, store and yield each case's features. As many cases as fit in a batch share all cores."""
    while names:
        started: list[Future[Assessment]] = []
        loaded_bytes = 0
        with ThreadPoolExecutor(os.cpu_count()) as threads, workspace._lease.snapshot() as db:
            keys = store.cases.case_ids(db, names[:BATCH_CASES])
            digests = _digests(db, keys, features)
            for case in store.cases.read_cases(db, keys):
                started.append(threads.submit(features.compute, case))
                loaded_bytes += sum(channel.values.nbytes for channel in case.channels)
                if loaded_bytes >= BATCH_BYTES:
                    break
        computed = [future.result() for future in started]
        with workspace._lease.write(incidental=True) as db:
            now = _digests(db, keys, features)  # somebody may have changed or deleted a case meanwhile
            valid = {key: each for key, each in zip(keys, computed, strict=False) if now.get(key) == digests[key]}
            store.features.write(db, features.name, digests, valid)
        yield from computed
        names = names[len(computed) :]
