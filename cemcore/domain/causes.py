"""Why a model was wrong: the causes, a detector's suggestion of one, and an expert's tag."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval, overlapping, paint

REJECTED = "(rejected outlier)"
"""The cause of a tag event which says that odd values are real. It is no tag, but erases earlier ones of bad data."""


@dataclass(frozen=True)
class Cause:
    name: str
    title: str
    colour: str
    meaning: str

    def __post_init__(self) -> None:
        if not re.fullmatch("#[0-9a-fA-F]{6}", self.colour):
            raise InputError("A cause needs a colour, written like #2166ac.")


# After Paul Tol's "muted" palette, which colour-blind readers can tell apart. Its greens would read as a pass.
BUILT_IN_CAUSES = (
    Cause("galaxy", "Galaxy", "#aa4499", "Oval fringes on the map, echoed from the next interface"),
    Cause("channel", "Channel", "#882255", "A stripe of fluid, connected along the pipe"),
    Cause("fast_formation", "Fast formation", "#ddcc77", "The formation arrives before the casing"),
    Cause("microannulus", "Micro-annulus", "#44aa99", "A hairline gap between the casing and the cement"),
    Cause("eccentering", "Eccentering", "#332288", "The tool is off centre, which imitates good bond"),
    Cause("collar", "Collar", "#88ccee", "A casing joint disturbs the measurement"),
    Cause("bad_data", "Bad data", "#8c510a", "The measurement is faulty; it is left out of training"),
    Cause("label_error", "Label error", "#cc6677", "The model was right and the label was wrong"),
    Cause("unknown", "Unknown", "#999999", "Looked at, with no cause found"),
)


@dataclass(frozen=True)
class Detection(Interval):
    """A scenario that a detector found. It is a suggestion, and never becomes a tag by itself."""

    cause: str
    confidence: float
    evidence: str


@dataclass(frozen=True)
class Tag(Interval):
    """A cause that a person put on an interval of a case. It outlives runs.

    `earlier` holds the tags that it hides and that still have something to say: another person's name, or a note.
    """

    id: int
    case: str
    cause: str
    note: str
    author: str
    time: datetime
    earlier: tuple["Tag", ...] = ()


def standing_tags(events: Iterable[Tag]) -> list[Tag]:
    """Return what is left of the events, oldest first, once each has covered the earlier ones of its case."""
    by_case: dict[str, list[Tag]] = {}
    for event in events:
        by_case.setdefault(event.case, []).append(event)
    return sorted((tag for own in by_case.values() for tag in _standing(own)), key=lambda tag: tag.id)


def with_earlier(tags: Iterable[Tag]) -> list[Tag]:
    """List tags with those that they hide, each once. The note of a hidden one says if its cause no longer stands."""
    listed = []
    for tag in tags:
        for old in tag.earlier:
            since = "" if old.cause == tag.cause else "(Since tagged with another cause.)"
            listed.append(replace(old, note=f"{old.note} {since}".strip()))
        listed.append(tag)
    return list(dict.fromkeys(listed))


def _standing(events: Sequence[Tag]) -> Iterator[Tag]:
    """Yield what is visible of one case's tags."""
    tags = list(_not_erased(events))
    visible = paint(tags)
    shown = {tag.id for tag in visible}
    hidden: list[list[Tag]] = [[] for _ in visible]
    for tag in (each for each in tags if each.id not in shown):
        for beneath in hidden[overlapping(visible, tag)]:
            beneath.append(tag)
    for tag, beneath in zip(visible, hidden, strict=True):
        kept = (old for old in beneath if not any(_supersedes(new, old) for new in (*beneath, tag)))
        yield replace(tag, earlier=tuple(kept)) if beneath else tag


def _supersedes(new: Tag, old: Tag) -> bool:
    """Tell whether a person has put a tag in place of their own. A note gives way only to another note."""
    return new.id > old.id and new.author == old.author and bool(new.overlap_m(old) and (new.note or not old.note))


def _not_erased(events: Sequence[Tag]) -> Iterator[Tag]:
    """Yield the tags of one case in order, without the parts of bad data that a later rejection erased."""
    rejections = [each for each in events if each.cause == REJECTED]
    for tag in events:
        erasing = [each for each in rejections if each.id > tag.id] if tag.cause == "bad_data" else []
        yield from (part for part in paint([tag, *erasing]) if part.cause != REJECTED)
