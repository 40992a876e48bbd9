"""What to enter to settle a verdict that turns on a reference, in the interpreter's terms."""

import math
from collections.abc import Sequence

import polars as pl

from cemcore.diagnosis.ledger import UNCHECKED
from cemcore.domain.intervals import Interval
from cemcore.domain.scales import Scale
from cemcore.domain.settings import Reference

UNCHECKED_SCALE = (
    "Nothing checks the mV scale, and a curve recorded at too low a gain looks like good cement: "
    "confirm the calibration, or enter the free-pipe amplitude."
)


def remedy(
    open_pieces: pl.DataFrame, references: Sequence[Reference], sized: Sequence[Interval], passes_from_mv: float | None
) -> list[str]:
    """Word the remedy for the pieces of a ledger that turn on a reference. There may be none."""

    def unknown(*keys: str) -> Reference | None:
        top_m, bottom_m = open_pieces["top_m"][0], open_pieces["bottom_m"][-1]
        near = (each for each in references if each.top_m < bottom_m and each.bottom_m > top_m)
        return next((each for each in near if each.key in keys and each.plausible and each.origin != "measured"), None)

    sources = set(open_pieces["turns_on"])
    sentences = open_pieces.filter(turns_on="unread")["unread"].unique(maintain_order=True).to_list()
    if not open_pieces.filter(pl.col("turns_on") == "sonic", pl.col("reason") != UNCHECKED).is_empty():
        free, full = unknown("free_pipe_mv", "free_pipe_db_ft"), unknown("full_bond_mv", "full_bond_db_ft")
        if passes_from_mv:
            sentences.append(f"It passes if full bond is {_rounded_up(passes_from_mv):g} mV or more.")
        sentences += [_taken(each) for each in (full, free) if each]
        wanted = ["the slurry's full-bond value"] if full or not free else []
        if free:
            tops_m = open_pieces["top_m"]
            is_sized = all(any(each.top_m <= top_m < each.bottom_m for each in sized) for top_m in tops_m)
            size = "the casing size or " if free.unit == "mV" and not is_sized else ""
            wanted.append(f"{size}the free-pipe value")
        sentences.append(f"Enter {', or '.join(wanted)}.")
    if open_pieces["unchecked"].any():
        sentences.append(UNCHECKED_SCALE)
    if "ultrasonic" in sources:
        sentences.append("It turns on the map's threshold: enter the impedance above which a solid counts as cement.")
    return sentences


def requirement(ledger: pl.DataFrame, references: Sequence[Reference], scale: Scale) -> str:
    """Say what amplitude or attenuation the isolating class needs. It is empty for a log in neither mV nor dB."""
    title, needed = f"Class {scale.title(scale.isolates_from)}", ledger["isolating_mv"].drop_nulls().sort()
    if len(needed):
        low, high = (f"{each:.1f}" for each in (needed[0], needed[-1]))
        if low == high:
            return f"{title} needs an amplitude of {low} mV or less."
        return f"{title} needs an amplitude of at most {low} to {high} mV, as the references change with depth."
    first = {each.key: each.value for each in reversed(references)}
    if not {"free_pipe_db_ft", "full_bond_db_ft"} <= first.keys():
        return ""
    free, full = first["free_pipe_db_ft"], first["full_bond_db_ft"]
    return (
        f"{title} needs an attenuation of {free + scale.isolating_cutoff('sonic') * (full - free):.1f} dB/ft or more."
    )


def _taken(reference: Reference) -> str:
    value = f"{reference.value:.3g} {reference.unit}".strip()
    return f"{reference.title} is taken as {value}, and may be {reference.plausible}."


def _rounded_up(value_mv: float) -> float:
    """Round up to a tenth, so that the value as printed does pass."""
    return math.ceil(10 * value_mv) / 10
