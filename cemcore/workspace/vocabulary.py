"""The scales and causes that a team works with."""

from collections.abc import Sequence
from dataclasses import replace

from cemcore.domain.causes import Cause
from cemcore.domain.errors import InputError
from cemcore.domain.scales import FIVE, Scale
from cemcore.learning.review.errors import UNEXPLAINED
from cemcore.store import edits, vocabulary
from cemcore.workspace.base import Base, clean_name


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


class Vocabulary(Base):
    def scales(self) -> dict[str, Scale]:
        with self._lease.read() as db:
            return vocabulary.scales(db)

    def scale(self, name: str | None = None) -> Scale:
        """A scale by name or, with none, the team's: the one chosen, else the first that was labelled on."""
        with self._lease.read() as db:
            scales = self.scales()
            name = name or vocabulary.team_scale(db) or next(iter(edits.scales_in_use(db)), FIVE.name)
        for scale in scales.values():
            if _key(scale.name) == _key(name):
                return scale
        raise InputError(f"There is no scale {name!r}. The scales are: {', '.join(scales)}.")

    def scales_in_use(self) -> list[str]:
        """The names of the scales that have labels: the team's, and then in the order they were first used."""
        with self._lease.read() as db:
            team = self.scale().name
            return sorted(edits.scales_in_use(db), key=lambda name: name != team)

    def use_scale(self, name: str) -> None:
        """Make a scale the team's: the one for labelling, training and diagnosis wherever none is named."""
        with self._lease.write() as db:
            vocabulary.set_team_scale(db, self.scale(name).name)

    def save_scale(self, scale: Scale) -> None:
        """Add or change a scale. Once labels use it, its classes are fixed, so labels keep their meaning."""
        with self._lease.write() as db:
            name = clean_name(scale.name, "A scale's name")
            old = next((each for each in self.scales().values() if _key(each.name) == _key(name)), None)
            if old and old.classes != scale.classes and edits.label_revision(db, old.name, tags=False):
                raise InputError(
                    f"Labels have been made on {old.name!r}, so its classes cannot change. "
                    "Save it under a new name, and map the old labels onto it."
                )
            vocabulary.save(db, replace(scale, name=old.name if old else name))

    def causes(self) -> dict[str, Cause]:
        with self._lease.read() as db:
            return vocabulary.causes(db)

    def save_causes(self, causes: Sequence[Cause]) -> None:
        """Add causes, or change the title, colour or meaning of those with these names. A blank name is made up."""
        with self._lease.write() as db:
            for cause in causes:
                title = clean_name(cause.title, "A cause's title")
                name = cause.name or "_".join(title.casefold().split())
                others = [each for each in self.causes().values() if each.name != cause.name]
                if name == UNEXPLAINED or any(name == each.name or _key(title) == _key(each.title) for each in others):
                    raise InputError(f"There is a cause like {title!r} already.")
                vocabulary.save(db, replace(cause, name=name, title=title))
