"""The records of what was done in a workspace: runs of a study, and edits to labels and tags."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from cemcore.domain.scales import Scale


@dataclass(frozen=True)
class Run:
    """One study, which never changes afterwards. `cases` maps each case to the revision that the run saw."""

    id: int
    time: datetime
    method: str
    scale: Scale
    seed: int
    blind_only: bool
    label_revision: int
    cases: Mapping[str, int]
    notes: tuple[str, ...]
    versions: Mapping[str, str]  # of the code and the libraries that made it
    features: tuple[str, ...] = ()  # the extra ones: curves, the user's functions and learned detectors
    tags_digest: str = ""  # of the tags that taught those detectors

    @property
    def title(self) -> str:
        return f"Run {self.id}: {self.method.rpartition(':')[2]}, {self.time.astimezone():%d %b %H:%M}"


@dataclass(frozen=True)
class Edit:
    """One change that is stored and undone as a whole: some labels, or a tag."""

    id: int
    time: datetime
    author: str
    summary: str
    undone: bool
    scale: str | None = None  # of its labels


@dataclass(frozen=True)
class Step:
    """What one undo in the log viewer takes back: an edit, with those that follow it up.

    `id` is the edit's token if it has one, else its number. The depths are None if it changed many intervals.
    """

    id: int | str
    summary: str
    top_m: float | None
    bottom_m: float | None
    taken_back: bool
