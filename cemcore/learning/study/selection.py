"""Which cases a study takes, and what its reader should know about them."""

from collections.abc import Iterator, Sequence

from cemcore.domain.cases import CaseSummary
from cemcore.domain.units import format_length
from cemcore.learning.study.datasets import StudyCase


def trainable(summaries: Sequence[CaseSummary]) -> list[CaseSummary]:
    """Return the cases that have a cement log. Simulated cases never train a model beside real ones."""
    measured = [case for case in summaries if case.sources]
    return [case for case in measured if not case.simulated] or measured


def selection_notes(everything: Sequence[CaseSummary], used: Sequence[StudyCase]) -> Iterator[str]:
    """Say which cases were left out, and which have labels that flatter a model."""
    names, units = {case.name for case in used}, {case.name: case.depth_unit for case in everything}
    for summary in everything:
        if summary.name not in names:
            yield f"{summary.name} is left out: " + ("it is simulated." if summary.sources else "it has no cement log.")
    for case in used:
        if accepted := sum(label.length_m for found in case.labels.values() for label in found if label.assisted):
            length = format_length(round(accepted), units[case.name])
            yield f"{case.name}: {length} of its labels are accepted drafts, which flatter a model."
