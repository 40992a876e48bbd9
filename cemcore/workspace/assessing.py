"""What physics says about a case. It is computed on first use, and stored."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import CaseSummary
from cemcore.domain.causes import Detection
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.learning import physics
from cemcore.learning.method import Assessment, FeatureSet
from cemcore.workspace.cache import once_a_snapshot
from cemcore.workspace.catalogue import all_summaries

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

BATCH_CASES, BATCH_BYTES = 20, 100e6


@once_a_snapshot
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


def assessments(workspace: "Workspace", names: Sequence[str], window: Interval = EVERYTHING) -> Iterator[Assessment]:
    """Yield the physical assessment of each case in turn."""
    return stored_features(workspace, names, FeatureSet("physics", physics.VERSION, physics.assess), window)


def store_assessments(workspace: "Workspace", names: Sequence[str]) -> None:
    """Compute and store the assessments that are missing, without reading the others."""
    with workspace._lease.read() as db:
        keys = {name: store.cases.case_id(db, name) for name in names}
        missing = [name for name in names if not store.features.is_stored(db, keys[name], "physics", physics.VERSION)]
    list(assessments(workspace, missing))


def stored_features(
    workspace: "Workspace",
    names: Sequence[str],
    features: FeatureSet,
    window: Interval = EVERYTHING,
) -> Iterator[Assessment]:
    """Yield each case's stored features, computing and storing any that are missing. A batch shares all cores."""
    waiting = deque(names)
    while waiting:
        found: list[Assessment | None] = []
        started: list[tuple[CaseSummary, Future[Assessment]]] = []
        loaded_bytes = 0
        with ThreadPoolExecutor(os.cpu_count()) as threads, workspace._lease.snapshot() as db:
            while waiting and len(found) < BATCH_CASES and loaded_bytes < BATCH_BYTES:
                name = waiting.popleft()
                found.append(
                    store.features.read(db, store.cases.case_id(db, name), features.name, features.version, window)
                )
                if found[-1] is None:
                    case = store.cases.read_case(db, name, without=store.cases.spare_arrays(db, name))
                    loaded_bytes += sum(channel.values.nbytes for channel in case.channels)
                    started.append((workspace.summary(name), threads.submit(features.compute, case)))
        computed = [future.result() for _, future in started]
        if computed:
            with workspace._lease.write() as db:
                unchanged = all_summaries(workspace)  # someone may have changed a case meanwhile
                for (summary, _), assessment in zip(started, computed, strict=True):
                    if summary in unchanged:
                        store.features.write(
                            db, store.cases.case_id(db, summary.name), features.name, features.version, assessment
                        )
        yield from (stored or computed.pop(0) for stored in found)
