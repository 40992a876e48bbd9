"""Bringing logs and labels in. Files are read before the workspace is touched, and stored in one transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cemcore import readers, store
from cemcore.domain.cases import Case, Finding, Role, Source
from cemcore.domain.checks import check_settings
from cemcore.readers import LabelTable, LogOptions, merge_cases, read_log, with_roles
from cemcore.readers.labels import stated_scale
from cemcore.workspace.base import AnyPath, clean_name

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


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


def import_log(self: "Workspace", path: AnyPath, options: LogOptions | None = None) -> Imported:
    """Read a log file, and store it as `add_case` does.

    Args:
        path: The file to read.
        options: What the file does not say itself, such as the name of the case or the unit of its depths.

    Example:
        >>> from pathlib import Path
        >>> rows = "".join(f"{1000 + n},{50 - n / 4}\\n" for n in range(100))
        >>> _ = Path("bond.csv").write_text("Depth (m),CBL (mV)\\n" + rows)
        >>> workspace.import_log("bond.csv").outcome
        'created'
    """
    return self.add_case(read_log(Path(path), options or LogOptions()))


def add_case(self: "Workspace", case: Case) -> Imported:
    """Store a case, and return what became of it.

    If its name is taken, its new channels or depths are added to that case, whose labels stay. A log that measures the
    same thing over the same depths is another pass, and becomes a new case of that well.

    Args:
        case: The case, as a reader or the simulator gives it.
    """
    name, well = clean_name(case.name, "A case's name"), clean_name(case.well, "A well's name")
    check_settings(case)
    with self._lease.write() as db:
        taken = {each.name.casefold() for each in store.cases.summaries(db)}
        candidates = (name if number == 1 else f"{name} (pass {number})" for number in count(1))
        while (candidate := next(candidates)).casefold() in taken:
            existing = store.cases.read_case(db, candidate, as_logged=True)
            merged = merge_cases(existing, case) if existing.simulated == case.simulated else None
            if merged is existing:
                return Imported(existing.name, "unchanged", ())
            if merged is not None:
                check_settings(merged)
                store.cases.replace_case(db, merged)
                return Imported(existing.name, "extended", merged.findings[len(existing.findings) :])
            well = existing.well
        store.cases.add_case(db, replace(case, name=candidate, well=well))
    return Imported(candidate, "created", case.findings)


def set_roles(self: "Workspace", case: str, roles: Mapping[Role, str | None]) -> None:
    """Say which channel of a case measures what.

    Args:
        case: The name of the case.
        roles: The name of the channel for each role to change, or None for no channel.
    """
    with self._lease.write() as db:
        store.cases.replace_case(db, with_roles(store.cases.read_case(db, case, as_logged=True), roles))


def read_labels(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    source: Source | None = None,
    scale: str | None = None,
    columns: Mapping[str, str] | None = None,
    exact_bottoms: bool = False,
    classes: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> LabelTable:
    """Return what `import_labels` would store, without storing it.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
        source: The source of the rows, for a file that does not name it.
        scale: The name of a scale. The default is the one that the file states, else the team's.
        columns: The file's column for each field that is not recognised, such as `{"label": "Grade"}`.
        exact_bottoms: Whether to keep the bottoms as typed even if they look inclusive, as in 150-177, 178-187.
        classes: The class, by number or name, that each of the file's own words means, such as `{"bueno": "5"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
    """
    scale = scale or stated_scale(path, encoding)
    with self.held():
        used, known, case = self.scale(scale), self.cases(), case and self.summary(case).name
    return readers.read_labels(
        Path(path),
        used,
        known,
        case=case,
        source=source,
        columns=columns,
        exact_bottoms=exact_bottoms,
        classes=classes,
        encoding=encoding,
    )


def import_labels(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    source: Source | None = None,
    scale: str | None = None,
    author: str | None = None,
    columns: Mapping[str, str] | None = None,
    exact_bottoms: bool = False,
    classes: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> LabelTable:
    """Store a table of labelled intervals, and return it. If any row has a fault, nothing is stored.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
        source: The source of the rows, for a file that does not name it.
        scale: The name of a scale. The default is the one that the file states, else the team's.
        author: Who makes the change. The default is the name of the account.
        columns: The file's column for each field that is not recognised, such as `{"label": "Grade"}`.
        exact_bottoms: Whether to keep the bottoms as typed even if they look inclusive, as in 150-177, 178-187.
        classes: The class, by number or name, that each of the file's own words means, such as `{"bueno": "5"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
    """
    scale = self.scale(scale or stated_scale(path, encoding)).name
    table = self.read_labels(path, case, source, scale, columns, exact_bottoms, classes, encoding)
    with self._lease.write():
        for name, labels in table.labels.items():
            self.add_labels(name, labels, scale, author)
    return table
