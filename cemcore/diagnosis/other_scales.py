"""What labels on other scales than the diagnosis's own contribute to it."""

from collections.abc import Mapping, Sequence

from cemcore.domain.cases import SOURCES
from cemcore.domain.labels import Label, settled
from cemcore.domain.scales import Scale


def poor_labels(layers: Mapping[str, Sequence[Label]], scales: Mapping[str, Scale]) -> list[Label]:
    """Return the settled labels that do not isolate on their own scale. Both mappings are by the scale's name."""
    return [
        label
        for name, labels in layers.items()
        for source in SOURCES
        for label in settled(labels, source)
        if label.label < scales[name].isolates_from
    ]
