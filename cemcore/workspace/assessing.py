"""What physics says about a case. It is computed on first use, and stored."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from cemcore import detectors, store
from cemcore.domain.cases import Case
from cemcore.domain.causes import Detection
from cemcore.domain.digests import answer_digest, digest
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.learning import physics
from cemcore.learning.method import Assessment, FeatureSet
from cemcore.learning.study.workers import LOCAL
from cemcore.store.sql import Cursor

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

BATCH_CASES, BATCH_BYTES = 20, 100e6  # a batch ends at either, which bounds its memory and how long others wait
_CASE_S = 0.1  # that a real bond log takes to assess
Started = TypeVar("Started")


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
    list(assessed_in_turn(workspace, names))


def assessed_in_turn(workspace: "Workspace", names: Sequence[str]) -> Iterator[str]:
    """Yield each name once that case's assessment is stored."""
    features = _physics()
    with workspace._lease.read() as db:
        keys = store.cases.case_ids(db, names)
        stored = store.features.stored(db, features.name, _digests(db, keys, features))
    missing = [name for name, key in zip(names, keys, strict=True) if key not in stored]
    computed = _computed(workspace, missing, features)
    for name in names:
        if name in missing:
            next(computed)
        yield name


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


def one_ahead(started: Iterator[Started]) -> Iterator[Started]:
    """Yield each piece of work once the next has been started, so that workers go on while its results are used."""
    waiting = list(islice(started, 1))
    while waiting:
        waiting.extend(islice(started, 1))
        yield waiting.pop(0)


def _computed(workspace: "Workspace", names: Sequence[str], features: FeatureSet) -> Iterator[Assessment]:
    """Compute, store and yield each case's features."""
    for digests, results in one_ahead(_started(workspace, names, features)):
        computed = dict(zip(digests, results, strict=True))
        with workspace._lease.write(incidental=True) as db:
            now = _digests(db, list(digests), features)  # somebody may have changed or deleted a case meanwhile
            valid = {key: each for key, each in computed.items() if now.get(key) == digests[key]}
            store.features.write(db, features.name, digests, valid)
        yield from computed.values()


def _started(
    workspace: "Workspace", names: Sequence[str], features: FeatureSet
) -> Iterator[tuple[dict[int, str], Iterator[Assessment]]]:
    """Read as many cases as fit in a batch, and give them to all cores. Yield their digests and what is to come."""
    all_s = _CASE_S * len(names)
    while names:
        cases: list[Case] = []
        with workspace._lease.snapshot() as db:
            keys = store.cases.case_ids(db, names[:BATCH_CASES])
            digests = _digests(db, keys, features)
            for case in store.cases.read_cases(db, keys):
                cases.append(case)
                if sum(channel.values.nbytes for each in cases for channel in each.channels) >= BATCH_BYTES:
                    break
        results = LOCAL.map(features.compute, [(each,) for each in cases], all_s / len(cases), thread_safe=True)
        yield {key: digests[key] for key in keys[: len(cases)]}, results
        names = names[len(cases) :]
