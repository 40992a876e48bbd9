"""The scales and causes that a team works with."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.causes import Cause
from cemcore.domain.errors import InputError
from cemcore.domain.scales import FIVE, Scale
from cemcore.learning.review.errors import UNEXPLAINED
from cemcore.workspace.base import clean_name

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def scales(self: "Workspace") -> dict[str, Scale]:
    """Return every scale, by name."""
    with self._lease.read() as db:
        return store.vocabulary.scales(db)


def scale(self: "Workspace", name: str | None = None) -> Scale:
    """Return one scale.

    Args:
        name: Its name. The default is the team's scale: the one chosen, else the first that was labelled on.
    """
    with self._lease.read() as db:
        scales = self.scales()
        name = name or store.vocabulary.team_scale(db) or next(iter(store.edits.scales_in_use(db)), FIVE.name)
    for scale in scales.values():
        if _key(scale.name) == _key(name):
            return scale
    raise InputError(f"There is no scale {name!r}. The scales are: {', '.join(scales)}.")


def scales_in_use(self: "Workspace") -> list[str]:
    """Return the names of the scales that have labels: the team's, and then in the order of first use."""
    with self._lease.read() as db:
        team = self.scale().name
        return sorted(store.edits.scales_in_use(db), key=lambda name: name != team)


def use_scale(self: "Workspace", name: str) -> None:
    """Make a scale the team's, so that labelling, training and diagnosis use it wherever none is named.

    Args:
        name: The name of the scale.
    """
    with self._lease.write() as db:
        store.vocabulary.set_team_scale(db, self.scale(name).name)


def save_scale(self: "Workspace", scale: Scale) -> None:
    """Add or change a scale. Once labels use it, its classes are fixed, so that they keep their meaning.

    Args:
        scale: The scale. It replaces a stored one of its name.
    """
    with self._lease.write() as db:
        name = clean_name(scale.name, "A scale's name")
        old = next((each for each in self.scales().values() if _key(each.name) == _key(name)), None)
        if old and old.classes != scale.classes and store.edits.label_revision(db, old.name, tags=False):
            raise InputError(
                f"Labels have been made on {old.name!r}, so its classes cannot change. "
                "Save it under a new name, and map the old labels onto it."
            )
        store.vocabulary.save(db, replace(scale, name=old.name if old else name))


def causes(self: "Workspace") -> dict[str, Cause]:
    """Return every cause that a tag can have, by name."""
    with self._lease.read() as db:
        return store.vocabulary.causes(db)


def save_causes(self: "Workspace", causes: Sequence[Cause]) -> None:
    """Add causes, or change the title, colour or meaning of those that have these names.

    Args:
        causes: The causes. One with a blank name is named after its title.
    """
    with self._lease.write() as db:
        for cause in causes:
            title = clean_name(cause.title, "A cause's title")
            name = cause.name or "_".join(title.casefold().split())
            others = [each for each in self.causes().values() if each.name != cause.name]
            if name == UNEXPLAINED or any(name == each.name or _key(title) == _key(each.title) for each in others):
                raise InputError(f"There is a cause like {title!r} already.")
            store.vocabulary.save(db, replace(cause, name=name, title=title))
