"""A detector for each cause with enough tags, learned from the texture of the tagged depths.

Nobody has said that an untagged depth lacks the cause. So such depths only show what is usual, and the threshold is the
one that finds most of the tags while marking least of the log.

No depth is ever judged by a detector that saw a tag on it. The tags of a well are left out together, and only where the
other wells have too few does a well learn from its own, at other depths.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.causes import Detection, Tag
from cemcore.domain.intervals import covered_share, runs
from cemcore.learning.patterns.tables import Texture, Whitening, running_means
from cemcore.learning.patterns.texture import TEXTURE, log_of

_Item = TypeVar("_Item")

VERSION = 1
FEWEST_TAGS = 3  # two to learn from, and one to score on
NO_PATTERN = ("label_error", "unknown")  # these say nothing of the log, and the first would give the labels away
LOG_TITLES = {"map": "map", "vdl": "VDL", "curve": "curves"}

_SAME_PLACE_M = 4  # tags this close share the texture of some depths, so they count as one
_FOUND_SHARE = 1 / 3  # of a tag, as for the built-in detectors
# These were chosen on patterns planted in simulated wells.
_SMOOTHED_M = 3
_STRONGEST = 1.5  # of the tags' usual departure: no more of one number can make up for the lack of the others
_THRESHOLDS = np.linspace(0.3, 0.7, 9)  # where ordinary depth scores 0, and the usual tag 1
_SOFTNESS = 0.1
_NEGLIGIBLE = 0.01  # of the largest weight
_EMPHASIS = 2  # a departure counts by this power of its size
_LEAST_MARKED = 0.01  # of the log: to mark even less is no gain
_LEAST_FOUND, _MOST_MARKED = 0.5, 0.25  # for a detector's suggestions to be worth a look. Our choice
_SHORTEST_M = 2
_WELL_FOLDS = 5
_SAMPLED = 20  # cases or places: enough to show what is usual


@dataclass(frozen=True, eq=False)
class _Place:
    """The metres of one or more tags that lie together."""

    case: str
    well: str
    tops_m: Ints
    departures: Floats


@dataclass(frozen=True, eq=False)
class _Template:
    """A fitted detector, as plain arrays."""

    departure: Floats
    weights: Floats
    threshold: float = 0.5

    @classmethod
    def of(cls, departures: Floats) -> "_Template":
        """Weigh each number by how far some places depart in it, and by how well they agree on that."""
        mean = departures.mean(axis=0)
        weights = np.abs(mean) ** _EMPHASIS / np.sqrt(1 + departures.var(axis=0))
        weights[weights < _NEGLIGIBLE * weights.max()] = 0
        return cls(mean, weights / (weights.sum() or 1))

    def scores(self, departures: Floats) -> Floats:
        used = self.weights > 0
        return (departures[:, used] / self.departure[used]).clip(-_STRONGEST, _STRONGEST) @ self.weights[used]

    def strength(self, departures: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh((self.scores(departures) - self.threshold) / (2 * _SOFTNESS))


def teaching_tags(tags: Iterable[Tag]) -> dict[str, list[Tag]]:
    """Return the tags of each cause that has enough of them for a detector."""
    by_cause: dict[str, list[Tag]] = {}
    for tag in sorted(tags, key=lambda tag: (tag.cause, tag.case, tag.top_m)):
        by_cause.setdefault(tag.cause, []).append(tag)
    return {cause: own for cause, own in by_cause.items() if cause not in NO_PATTERN and len(own) >= FEWEST_TAGS}


def tags_digest(tags: Iterable[Tag]) -> str:
    """Return a text that changes whenever the detectors that these tags teach would. With none, it is empty."""
    taught = sorted((tag.id, tag.top_m, tag.bottom_m) for own in teaching_tags(tags).values() for tag in own)
    return hashlib.sha256(repr((VERSION, TEXTURE.version, taught)).encode()).hexdigest() if taught else ""


class Examples:
    """The cases that have tags. They show what is usual, so a case with no tags changes no detector."""

    def __init__(self, textures: Sequence[Texture]) -> None:
        self.textures = {each.case: each for each in textures if each.names}
        self.names = sorted({name for each in textures for name in each.names})
        self._whitening = Whitening.of(
            [self._smoothed(each) for each in _some(list(self.textures.values()))], self.names
        )
        self._known = {name: self._whitening.departures(self._smoothed(each)) for name, each in self.textures.items()}

    def departures(self, texture: Texture) -> Floats:
        """Return metres by `names` for any case."""
        if texture.case in self._known:
            return self._known[texture.case]
        return self._whitening.departures(self._smoothed(texture))

    def _smoothed(self, texture: Texture) -> Floats:
        margin = _SMOOTHED_M // 2
        padded = np.pad(texture.columns(self.names), ((margin, margin), (0, 0)), constant_values=np.nan)
        return running_means(padded, _SMOOTHED_M)


class LearnedDetector:
    """What the tags of one cause have taught."""

    def __init__(self, cause: str, tags: Sequence[Tag], examples: Examples) -> None:
        self.cause, self._examples = cause, examples
        self._places = [place for each in examples.textures.values() for place in self._places_in(each, tags)]
        wells = sorted({place.well for place in self._places})
        self._fold_of = {well: number % _WELL_FOLDS for number, well in enumerate(wells)}
        self._templates: dict[tuple[_Place, ...], _Template] = {}

    @property
    def tags(self) -> int:
        """The number of separate places that are tagged."""
        return len(self._places)

    @property
    def wells(self) -> int:
        return len({place.well for place in self._places})

    @property
    def own_wells(self) -> list[str]:
        """The wells that are judged by their own tags, since the others have too few."""
        return [well for well in dict.fromkeys(place.well for place in self._places) if not self._of_others(well)]

    @property
    def log(self) -> str:
        """The log that it reads most, as a word for people."""
        logs, weights = np.array([log_of(name) for name in self._examples.names]), self._template(self._places).weights
        return LOG_TITLES[max(LOG_TITLES, key=lambda log: weights[logs == log].sum())]

    @cached_property
    def found(self) -> int:
        """How many of the tagged places it finds when it has not seen them."""
        marks, tops_m = self._marks, {name: each.tops_m for name, each in self._examples.textures.items()}
        shares = [marks[place.case][place.tops_m - tops_m[place.case][0]].mean() for place in self._places]
        return int(np.sum(np.array(shares) >= _FOUND_SHARE))

    @cached_property
    def marked(self) -> float:
        """The share of the other depths of its cases that it marks. They may be false alarms, or untagged finds."""
        others = [self._marks[name][self._untagged(name)] for name in self._marks]
        return float(sum(each.sum() for each in others) / max(1, sum(map(len, others))))

    @property
    def suggests(self) -> bool:
        """Whether it does well enough, on tags that it has not seen, to suggest its cause."""
        return self.found >= _LEAST_FOUND * self.tags and self.marked <= _MOST_MARKED

    def strength(self, texture: Texture) -> Floats:
        """Return for each metre how much it looks like the tags, from 0 to 1. The detector fires from one half."""
        if not texture.names:
            return np.zeros(len(texture.tops_m))
        departures = self._examples.departures(texture)
        if others := self._of_others(texture.well):
            return self._template(others).strength(departures)
        # Each depth is judged without the well's nearest tag, in whichever of its passes.
        own = [place for place in self._places if place.well == texture.well]
        nearest = np.argmin([np.abs(texture.tops_m[:, None] - place.tops_m).min(axis=1) for place in own], axis=0)
        strength = np.zeros(len(departures))
        for number, left_out in enumerate(own):
            rest = [place for place in self._places if place not in own or _apart(place, left_out)]
            if rest:
                strength[nearest == number] = self._template(rest).strength(departures[nearest == number])
        return strength

    def detections(self, texture: Texture) -> list[Detection]:
        """Return the stretches of a case on which it fires."""
        strength = self.strength(texture)
        evidence = f"On the {self.log}, it looks like the {self.tags} places that your team tagged with this cause."
        edges_m = np.append(texture.tops_m, texture.tops_m[-1:] + 1).astype(float).tolist()
        return [
            Detection(edges_m[start], edges_m[stop], self.cause, float(strength[start:stop].mean()), evidence)
            for start, stop in zip(*runs(strength >= 0.5), strict=True)
            if stop - start >= _SHORTEST_M
        ]

    @cached_property
    def _marks(self) -> dict[str, Mask]:
        cases = dict.fromkeys(place.case for place in self._places)
        return {name: self.strength(self._examples.textures[name]) >= 0.5 for name in cases}

    def _places_in(self, texture: Texture, tags: Sequence[Tag]) -> list[_Place]:
        own = [tag for tag in tags if tag.case == texture.case]
        middles_m = [(tag.top_m + tag.bottom_m) // 2 for tag in own]  # so that even a thin tag has a metre
        tagged = (covered_share(own, texture.tops_m) >= 0.5) | np.isin(texture.tops_m, middles_m)
        rows = np.flatnonzero(tagged & np.isfinite(texture.values).any(axis=1))
        departures = self._examples.departures(texture)
        groups = np.split(rows, np.flatnonzero(np.diff(rows) > _SAME_PLACE_M) + 1) if len(rows) else []
        return [_Place(texture.case, texture.well, texture.tops_m[each], departures[each]) for each in groups]

    def _of_others(self, well: str) -> list[_Place]:
        others = [place for place in self._places if self._fold_of[place.well] != self._fold_of.get(well)]
        return others if len(others) >= FEWEST_TAGS - 1 else []

    def _untagged(self, case: str) -> Mask:
        tagged = [top_m for place in self._places if place.case == case for top_m in place.tops_m]
        return ~np.isin(self._examples.textures[case].tops_m, tagged)

    def _template(self, places: Sequence[_Place]) -> _Template:
        if (key := tuple(places)) not in self._templates:
            self._templates[key] = self._fit(places)
        return self._templates[key]

    def _fit(self, places: Sequence[_Place]) -> _Template:
        """Fit a template, and choose its threshold by how each place scores when it is left out."""
        means = np.array([place.departures.mean(axis=0) for place in places], float)
        template, textures = _Template.of(means), self._examples.textures
        tagged = [
            _Template.of(np.delete(means, number, axis=0) if len(places) > 1 else means).scores(place.departures)
            for number, place in _some(list(enumerate(places)))
        ]
        cases = _some(list(dict.fromkeys(place.case for place in places)))
        everywhere = [template.scores(self._examples.departures(textures[name])) for name in cases]
        recall, marked = ((np.concatenate(each)[:, None] >= _THRESHOLDS).mean(axis=0) for each in (tagged, everywhere))
        # Precision is recall over what is marked, times an unknown constant. So this is precision times recall.
        return replace(template, threshold=float(_THRESHOLDS[np.argmax(recall**2 / (marked + _LEAST_MARKED))]))


def _some(items: Sequence[_Item]) -> Sequence[_Item]:
    return items[:: 1 + len(items) // _SAMPLED]


def _apart(one: _Place, other: _Place) -> bool:
    return bool(max(one.tops_m[0] - other.tops_m[-1], other.tops_m[0] - one.tops_m[-1]) > _SAME_PLACE_M)


def learn_detectors(tags: Sequence[Tag], textures: Sequence[Texture]) -> list[LearnedDetector]:
    """Learn a detector for each cause with enough tags, given the textures of the cases that they are in."""
    if not any(each.names for each in textures):
        return []
    examples = Examples(textures)
    detectors = [LearnedDetector(cause, own, examples) for cause, own in teaching_tags(tags).items()]
    return [each for each in detectors if each.tags >= FEWEST_TAGS]
