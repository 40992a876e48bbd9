"""Reading and managing cases, and what physics says about them."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from cemcore.domain.cases import Case, CaseSummary, Source
from cemcore.domain.causes import Detection
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.domain.settings import Setting
from cemcore.domain.units import DepthUnit
from cemcore.learning import physics
from cemcore.learning.method import Assessment
from cemcore.store import cases, features
from cemcore.store.sql import Cursor
from cemcore.workspace.base import Base, clean_name
from cemcore.workspace.cache import cached

BATCH_CASES, BATCH_BYTES = 20, 100e6


def check_settings(case: Case) -> None:
    """Refuse settings that contradict each other anywhere in the case."""
    depth_m = np.array([np.nan_to_num(edge) for each in case.settings for edge in (each.top_m, each.bottom_m)])
    for low, high in (("full_bond_mv", "free_pipe_mv"), ("gas_mrayl", "solid_mrayl")):
        if (case.setting_at(low, depth_m) >= case.setting_at(high, depth_m)).any():
            raise InputError(f"{case.name}: {low} must be lower than {high}.")


def check_unused(db: Cursor, name: str) -> None:
    if name.casefold() in {case.name.casefold() for case in cases.summaries(db)}:
        raise InputError(f"There is a case named {name!r} already. Choose another name.")


class Cases(Base):
    def cases(self, archived: bool = False) -> list[CaseSummary]:
        """The cases in use by name or, if asked, the archived ones."""
        return [case for case in self._summaries() if case.archived == archived]

    def summary(self, case: str) -> CaseSummary:
        with self._lease.read() as db:
            return cases.summaries(db, cases.case_id(db, case))[0]

    def case(self, name: str) -> Case:
        """A case with all its signals, depth shifts applied."""
        with self._lease.snapshot() as db:
            return cases.read_case(db, name)

    def header(self, case: str) -> Case:
        """A case with its settings, findings and files, but no signals."""
        with self._lease.snapshot() as db:
            return cases.read_case(db, case, channel_names=(), as_logged=True)

    def update_case(
        self,
        case: str,
        *,
        name: str | None = None,
        well: str | None = None,
        depth_unit: DepthUnit | None = None,
        archived: bool | None = None,
    ) -> None:
        """Rename a case, move it to another well, show it in another unit, or archive or restore it."""
        with self._lease.write() as db:
            old = self.summary(case)
            new = replace(
                old,
                name=old.name if name is None else clean_name(name, "A case's name"),
                well=old.well if well is None else clean_name(well, "A well's name"),
                depth_unit=depth_unit or old.depth_unit,
                archived=old.archived if archived is None else archived,
            )
            if new.name.casefold() != old.name.casefold():
                check_unused(db, new.name)
            # Wells are held out together, so a run made before the move no longer describes the case.
            cases.update_case(db, case, replace(new, revision=old.revision + (new.well != old.well)))

    def set_settings(self, case: str, settings: Sequence[Setting]) -> None:
        """Replace the settings that people have given a case. Those from its files' headers stay beneath them."""
        with self._lease.write() as db:
            header = self.header(case)
            merged = (*(each for each in header.settings if each.origin != "user"), *settings)
            check_settings(replace(header, settings=merged))
            if merged != header.settings:
                cases.replace_settings(db, case, merged)

    def shifts(self, case: str) -> dict[str, float]:
        """How far down each shifted source has been moved, in metres."""
        with self._lease.read() as db:
            return cases.shifts(db, cases.case_id(db, case))

    def suggested_shift(self, case: str, source: Source) -> float | None:
        """How much further down to move a source, in metres, for its collars to meet the other source's."""
        from cemcore.signals.alignment import best_shift
        from cemcore.signals.collars import find_collars

        signals = self.case(case)
        return best_shift(
            find_collars(signals, source), find_collars(signals, "ultrasonic" if source == "sonic" else "sonic")
        )

    def delete_case(self, case: str) -> None:
        """Remove a case with its labels and tags, for good."""
        with self._lease.write() as db:
            cases.delete_case(db, case)

    def assessment(self, case: str, window: Interval = EVERYTHING) -> Assessment:
        """The physical features of a case, the references that they rest on, and the detected scenarios.

        They are computed on first use, and then stored. With a `window`, what lies outside it may be left out.
        """
        return next(self._assessments([case], window))

    def detections(self, case: str) -> list[Detection]:
        """The channels, galaxies, fast formation and other scenarios that the detectors find, from the top down."""
        return sorted(self.assessment(case).detections, key=lambda detection: detection.top_m)

    @cached("cases", "channels", "settings")
    def _summaries(self) -> list[CaseSummary]:
        with self._lease.read() as db:
            return cases.summaries(db)

    def _assessments(self, names: Sequence[str], window: Interval = EVERYTHING) -> Iterator[Assessment]:
        return self._computed(names, "physics", physics.VERSION, physics.assess, window)

    def _computed(
        self,
        names: Sequence[str],
        kind: str,
        version: int,
        compute: Callable[[Case], Assessment],
        window: Interval = EVERYTHING,
    ) -> Iterator[Assessment]:
        """For each case, what is stored, or else is now computed and stored. A batch shares all cores."""
        waiting = deque(names)
        while waiting:
            found: list[Assessment | None] = []
            started: list[tuple[CaseSummary, Future[Assessment]]] = []
            loaded_bytes = 0
            with ThreadPoolExecutor(os.cpu_count()) as threads, self._lease.snapshot() as db:
                while waiting and len(found) < BATCH_CASES and loaded_bytes < BATCH_BYTES:
                    name = waiting.popleft()
                    found.append(features.read(db, cases.case_id(db, name), kind, version, window))
                    if found[-1] is None:
                        case = self.case(name)
                        loaded_bytes += sum(channel.values.nbytes for channel in case.channels)
                        started.append((self.summary(name), threads.submit(compute, case)))
            computed = [future.result() for _, future in started]
            if computed:
                with self._lease.write() as db:
                    unchanged = self._summaries()  # someone may have changed a case meanwhile
                    for (summary, _), assessment in zip(started, computed, strict=True):
                        if summary in unchanged:
                            features.write(db, cases.case_id(db, summary.name), kind, version, assessment)
            yield from (stored or computed.pop(0) for stored in found)
