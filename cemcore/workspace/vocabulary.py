"""The scales and causes that a team works with."""

import re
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
    """Return what two spellings of one name share. "Good/bad" is "good_bad", but "Field 1.2" is not "Field 12"."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name


def scale_named(self: "Workspace", name: str) -> Scale | None:
    """Return the scale that a name refers to, and which saving under that name would replace.

    Args:
        name: A name, in any spelling.
    """
    return next((scale for scale in self.scales().values() if _key(scale.name) == _key(name)), None)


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
        name = name or store.vocabulary.team_scale(db) or next(iter(store.edits.scales_in_use(db)), FIVE.name)
        if found := self.scale_named(name):
            return found
        raise InputError(f"There is no scale {name!r}. The scales are: {', '.join(self.scales())}.")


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


def set_case_scale(self: "Workspace", case: str, name: str | None) -> None:
    """Give a case a scale of its own, such as its client's. It is labelled, graded and judged on that one.

    Its labels on other scales can then only cast doubt on good cement, until they are mapped.

    Args:
        case: The name of the case.
        name: The name of the scale. None returns the case to the scale of its labels, or else the team's.
    """
    with self._lease.write() as db:
        store.vocabulary.set_case_scale(db, store.cases.case_id(db, case), name and self.scale(name).name)


def save_scale(self: "Workspace", scale: Scale) -> None:
    """Add or change a scale. Once labels use it, its classes are fixed, so that they keep their meaning.

    Args:
        scale: The scale. It replaces a stored one of its name.
    """
    with self._lease.write() as db:
        name = clean_name(scale.name, "A scale's name")
        old = self.scale_named(name)
        if old and old.classes != scale.classes and store.edits.label_revision(db, old.name, tags=False):
            raise InputError(
                f"Labels have been made on {old.name!r}, so its classes cannot change. "
                "Save it under a new name, and map the old labels onto it."
            )
        store.vocabulary.save(db, replace(scale, name=old.name if old else name))


def remove_scale(self: "Workspace", name: str) -> None:
    """Remove one of the team's own scales, or reset a built-in one. It is refused if labels would lose their meaning.

    Args:
        name: The name of the scale.
    """
    with self._lease.write() as db:
        old = self.scale(name)
        store.vocabulary.remove(db, old)
        built_in = self.scales().get(old.name)
        if (not built_in or built_in.classes != old.classes) and store.edits.label_revision(db, old.name, tags=False):
            raise InputError(f"Labels have been made on {old.name!r}, and the history keeps them. So it must stay.")
        if not built_in and store.vocabulary.team_scale(db) == old.name:
            raise InputError(f"{old.name!r} is the team's scale. Choose another for the team first.")
        if not built_in and old.name in store.vocabulary.case_scales(db).values():
            raise InputError(f"A case has {old.name!r} as its own scale. Choose another for that case first.")


def causes(self: "Workspace") -> dict[str, Cause]:
    """Return every cause that a tag can have, by name."""
    with self._lease.read() as db:
        return store.vocabulary.causes(db)


def known_cause(workspace: "Workspace", name: str) -> Cause:
    """Return the cause of this name, and refuse a name that none has."""
    if name not in (known := workspace.causes()):
        raise InputError(f"There is no cause {name!r}. The causes are: {', '.join(known)}.")
    return known[name]


def save_causes(self: "Workspace", causes: Sequence[Cause]) -> None:
    """Add causes, or change the title, colour or meaning of those that have these names.

    Args:
        causes: The causes. One with a blank name is named after its title.
    """
    with self._lease.write() as db:
        for cause in causes:
            title = clean_name(cause.title, "A cause's title")
            name = cause.name or "_".join(title.casefold().split())
            _check_distinct(self, name, title, is_new=not cause.name)
            store.vocabulary.save(db, replace(cause, name=name, title=title))


def remove_cause(self: "Workspace", name: str) -> None:
    """Remove one of the team's own causes, unless a tag has it, or reset a built-in one.

    Args:
        name: The name of the cause.
    """
    with self._lease.write() as db:
        cause = known_cause(self, name)
        store.vocabulary.remove(db, cause)
        if built_in := self.causes().get(name):
            _check_distinct(self, name, built_in.title, is_new=False)
        elif cases := store.vocabulary.cases_tagged(db, name):
            raise InputError(f"{cause.title!r} has tags in {', '.join(cases)}. Remove those first.")


def _check_distinct(workspace: "Workspace", name: str, title: str, is_new: bool) -> None:
    others = [each for each in workspace.causes().values() if is_new or each.name != name]
    if name == UNEXPLAINED or any(name == each.name or _key(title) == _key(each.title) for each in others):
        raise InputError(f"There is a cause like {title!r} already.")
