"""Whose well a log is of, and who logged it when, as its header says."""

from collections.abc import Sequence

from cemcore.readers import names
from cemcore.readers.logs.raw import Parameter

# The names of LAS, then those of DLIS and LIS, then what people type above a table.
SPELLINGS = {
    "COMP": ("COMP", "CN", "COMPANY", "OPERATOR"),
    "FLD": ("FLD", "FN", "FIELD"),
    "UWI": ("UWI", "UWID", "API", "APIN", "WELL ID", "API NUMBER"),
    "LOC": ("LOC", "FL", "LOCATION"),
    "SRVC": ("SRVC",),
    "DATE": ("DATE", "DLAB", "LOG DATE", "DATE LOGGED"),
    "RUN": ("RUN", "RUNN", "RUN NO", "RUN NUMBER"),
}
UNSTATED = (*names.PLACEHOLDERS, "wildcat")  # the last is the default of a DLIS field name
LONGEST = 120


def header_identity(parameters: Sequence[Parameter]) -> dict[str, str]:
    """Pick the facts of the well and the job from a header, by the keys of `IDENTITY_TITLES`."""
    stated = {
        each.name.upper(): " ".join(each.value.partition(" : ")[0].split())[:LONGEST]  # a caption may follow
        for each in reversed(parameters)
        if names.key(each.value) not in UNSTATED
    }
    found = {key: [stated[name] for name in spellings if name in stated] for key, spellings in SPELLINGS.items()}
    return {key: values[0] for key, values in found.items() if values}
