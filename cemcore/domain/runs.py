"""The records of what was done in a workspace: runs of a study, and edits to labels and tags."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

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
    """What one undo takes back. `place` says where it was made.

    It has no `summary` if it changed nothing that can be undone. An undo then only passes it.
    """

    id: str
    summary: str
    place: Mapping[str, Any]
    taken_back: bool

    @property
    def title(self) -> str:
        """What undoing or redoing it does."""
        if not self.summary:
            return "Your save changed nothing that can be undone or redone, so this only steps past it"
        return f"{'Redo' if self.taken_back else 'Undo'}: {self.summary}"
