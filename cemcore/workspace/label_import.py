"""Bringing labels in from a table. It is read whole before anything is stored."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cemcore import readers
from cemcore.domain.cases import Source
from cemcore.readers import LabelTable
from cemcore.readers.tables.labels import stated_scale
from cemcore.workspace.base import AnyPath

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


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
    wells: Mapping[str, str] | None = None,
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
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    scale = scale or stated_scale(path, encoding)
    with self.held():
        used, known, case = self.scale(scale), self.cases(), case and self.summary(case).name
    return readers.read_labels(
        path, used, known, source, classes, exact_bottoms, case=case, columns=columns, encoding=encoding, wells=wells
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
    wells: Mapping[str, str] | None = None,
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
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    scale = self.scale(scale or stated_scale(path, encoding)).name
    table = self.read_labels(path, case, source, scale, columns, exact_bottoms, classes, encoding, wells)
    with self._lease.write():
        for name, labels in table.labels.items():
            self.add_labels(name, labels, scale, author)
    return table
