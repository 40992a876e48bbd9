"""Bringing logs and labels in. Files are read before the workspace is touched, and stored in one transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal

from cemcore.domain.cases import Case, Finding, Role, Source
from cemcore.readers import LabelTable, LogOptions, merge_cases, read_labels, read_log, with_roles
from cemcore.readers.labels import stated_scale
from cemcore.store import cases
from cemcore.workspace.base import AnyPath, clean_name
from cemcore.workspace.cases import check_settings
from cemcore.workspace.labelling import Labelling


@dataclass(frozen=True)
class Imported:
    """What became of a log: a new case, more of an existing one, or nothing, as it was there already."""

    case: str
    outcome: Literal["created", "extended", "unchanged"]
    findings: tuple[Finding, ...]

    @property
    def sentence(self) -> str:
        verb = {"created": "imported as", "extended": "added to", "unchanged": "nothing new for"}[self.outcome]
        return f"{verb} {self.case}."


class Importing(Labelling):
    def import_log(self, path: AnyPath, options: LogOptions | None = None) -> Imported:
        """Read a log file, and add it as `add_case` does."""
        return self.add_case(read_log(Path(path), options or LogOptions()))

    def add_case(self, case: Case) -> Imported:
        """Store a case. If its name is taken, it adds its new channels or depths to that case, whose labels stay.

        A log that measures the same thing over the same depths is another pass, and becomes a new case of that well.
        """
        name, well = clean_name(case.name, "A case's name"), clean_name(case.well, "A well's name")
        check_settings(case)
        with self._lease.write() as db:
            taken = {each.name.casefold() for each in cases.summaries(db)}
            candidates = (name if number == 1 else f"{name} (pass {number})" for number in count(1))
            while (candidate := next(candidates)).casefold() in taken:
                existing = cases.read_case(db, candidate, as_logged=True)
                merged = merge_cases(existing, case) if existing.simulated == case.simulated else None
                if merged is existing:
                    return Imported(existing.name, "unchanged", ())
                if merged is not None:
                    check_settings(merged)
                    cases.replace_case(db, merged)
                    return Imported(existing.name, "extended", merged.findings[len(existing.findings) :])
                well = existing.well
            cases.add_case(db, replace(case, name=candidate, well=well))
        return Imported(candidate, "created", case.findings)

    def set_roles(self, case: str, roles: Mapping[Role, str | None]) -> None:
        """Say which channel plays each role, or None for no channel."""
        with self._lease.write() as db:
            cases.replace_case(db, with_roles(cases.read_case(db, case, as_logged=True), roles))

    def read_labels(
        self,
        path: AnyPath,
        case: str | None = None,
        source: Source | None = None,
        scale: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> LabelTable:
        """What `import_labels` would store."""
        scale = scale or stated_scale(Path(path))
        with self.held():
            used, known, case = self.scale(scale), self.cases(), case and self.summary(case).name
        return read_labels(Path(path), used, known, case=case, source=source, columns=columns)

    def import_labels(
        self,
        path: AnyPath,
        case: str | None = None,
        source: Source | None = None,
        scale: str | None = None,
        author: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> LabelTable:
        """Store a table of labelled intervals: all of it or, on any fault, none."""
        scale = self.scale(scale or stated_scale(Path(path))).name
        table = self.read_labels(path, case, source, scale, columns)
        with self._lease.write():
            for name, labels in table.labels.items():
                self.add_labels(name, labels, scale, author)
        return table
