"""Scales: the ordered classes in which cement is graded, from the worst to the best."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.errors import InputError

AmplitudeUnit = Literal["%", "mV"]  # the first is per cent of free pipe


@dataclass(frozen=True)
class Scale:
    """Classes are numbered from 1. Each cut-off is the value at which the next class starts.

    With `amplitude_cutoffs`, which fall from class to class, the sonic log is graded by those. If they are in
    mV, `bond_cutoffs` still serve for a log that is not.
    """

    name: str
    classes: tuple[str, ...]
    colours: tuple[str, ...] = field(compare=False)  # a new colour puts no run out of date
    bond_cutoffs: tuple[float, ...]
    coverage_cutoffs: tuple[float, ...]
    isolates_from: int
    amplitude_cutoffs: tuple[float, ...] = ()
    amplitude_unit: AmplitudeUnit = "%"

    def __post_init__(self) -> None:
        if self.size < 2 or len({name.strip().casefold() for name in self.classes} - {""}) < self.size:
            raise InputError("A scale needs at least two classes, each with a name of its own.")
        if len(self.colours) != self.size or not all(re.fullmatch("#[0-9a-fA-F]{6}", c) for c in self.colours):
            raise InputError("Each class needs a colour, written like #2166ac.")
        for cutoffs in (self.bond_cutoffs, self.coverage_cutoffs):
            if len(cutoffs) != self.size - 1 or not all(a < b for a, b in pairwise((0, *cutoffs, 1))):
                raise InputError(f"{self.size} classes need {self.size - 1} rising cut-offs between 0 and 1.")
        falling = all(a > b for a, b in pairwise((np.inf, *self.amplitude_cutoffs, 0)))
        if len(self.amplitude_cutoffs) not in (0, self.size - 1) or not falling:
            raise InputError(f"{self.size} classes need {self.size - 1} amplitudes above 0, each lower than the last.")
        if self.amplitude_unit not in get_args(AmplitudeUnit):
            raise InputError(f"Amplitude cut-offs are in '%' of free pipe or in 'mV', not in {self.amplitude_unit!r}.")
        if not 2 <= self.isolates_from <= self.size:
            raise InputError(f"The class from which cement isolates must be from 2 to {self.size}.")

    @property
    def size(self) -> int:
        return len(self.classes)

    @property
    def numbers(self) -> range:
        return range(1, self.size + 1)

    def title(self, number: int) -> str:
        """For example `2 Bad`."""
        return f"{number} {self.classes[number - 1]}"

    def cutoffs(self, source: str) -> tuple[float, ...]:
        """Sonic is graded on the bond index, the other sources on solid coverage."""
        return self.bond_cutoffs if source == "sonic" else self.coverage_cutoffs

    def stated_cutoffs(self, source: str) -> tuple[str, tuple[float, ...]]:
        """Return the measure that a source is graded by, in words, and its cut-offs as the team wrote them."""
        if source == "sonic" and self.amplitude_cutoffs:
            return "Amplitude in mV" if self.amplitude_unit == "mV" else "Per cent of free pipe", self.amplitude_cutoffs
        return "Bond index" if source == "sonic" else "Solid coverage", self.cutoffs(source)

    def isolating_cutoff(self, source: str) -> float:
        return self.cutoffs(source)[self.isolates_from - 2]

    def grade(self, values: Floats, source: str) -> Ints:
        """The class of each bond index or solid coverage. The values must not be NaN."""
        return np.digitize(values, self.cutoffs(source)) + 1

    @property
    def last_bad(self) -> int:
        """Classes up to this one are the bad side of the scale: 1 and 2 of five, 1 of two."""
        return self.size // 2

    @property
    def first_good(self) -> int:
        """Classes from this one are the good side of the scale: 4 and 5 of five, 2 of two."""
        return self.size - self.size // 2 + 1

    @property
    def false_good(self) -> Mask:
        """Labels by grades: whether that grade for that label is "bad called good".

        It is so if the label does not isolate and the grade does, or if it takes the bad side for the good side.
        """
        label, grade = np.meshgrid(self.numbers, self.numbers, indexing="ij")
        crosses = (label <= self.last_bad) & (grade >= self.first_good)
        return (label < self.isolates_from) & ((grade >= self.isolates_from) | crosses)


# Red to blue, so that the order survives red-green colour blindness.
FIVE = Scale(
    name="five",
    classes=("Free pipe", "Bad", "Medium to bad", "Medium to good", "Good"),
    colours=("#a50f26", "#ef6c42", "#fdd380", "#8fc3dd", "#2a5fa5"),
    bond_cutoffs=(0.1, 0.4, 0.6, 0.8),
    coverage_cutoffs=(0.1, 0.4, 0.6, 0.85),
    isolates_from=5,
)
GOOD_BAD = Scale(
    name="good_bad",
    classes=("Bad", "Good"),
    colours=("#ef6c42", "#2a5fa5"),
    bond_cutoffs=(0.8,),
    coverage_cutoffs=(0.85,),
    isolates_from=2,
)
SIX = Scale(
    name="six",
    classes=("Free pipe", "Poor", "Moderate to poor", "Moderate", "Moderate to good", "Good"),
    colours=("#a50f26", "#ef6c42", "#fdd380", "#d9ecf2", "#8fc3dd", "#2a5fa5"),
    bond_cutoffs=(0.1, 0.35, 0.5, 0.65, 0.8),
    coverage_cutoffs=(0.1, 0.35, 0.5, 0.7, 0.85),
    isolates_from=6,
)
BUILT_IN_SCALES = (FIVE, GOOD_BAD, SIX)
