"""The five questions, a function each. Cement is sure only where all five are answered yes.

Each function lists its findings with the pieces on which they hold. Any no or not known outweighs every yes, and among
findings of one answer the first is the one that is named.
"""

from collections.abc import Iterator

import numpy as np

from cemcore.diagnosis import ranges
from cemcore.diagnosis.findings import Finding, Question, Step
from cemcore.diagnosis.grading import Graded
from cemcore.diagnosis.pieces import NOT_LOGGED, Evidence, Pieces, cover
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Source
from cemcore.signals.casing import CHART_SPREAD, FREE_PIPE_MV_BY_OD_IN, usual_time_us
from cemcore.signals.depth import running_median
from cemcore.signals.scale import ScaleCheck

Findings = Iterator[tuple[Mask, Finding]]

LOOK = Step("Look at the log", "Look at the log there, and label the cement or answer the question.")
LOG_AGAIN = Step("Import another log", "Import another log of those depths, or correct the zone.")
ADD_MAP = Step("Import a map", "Import an impedance map of those depths, or label the cement.")
CONFIRM = Step(
    "Confirm the calibration", "Check the tool's calibration record, and confirm it under your name.", "confirmation"
)

UNLOGGED = Finding("measured", "no", NOT_LOGGED, LOG_AGAIN)
FAST = Finding("measured", "not_known", "fast formation hides the casing", ADD_MAP, yields_to_labels=True)
UNMEASURED = Finding("good", "not_known", "nothing was measured", LOG_AGAIN)
CLOSE_CALL = Finding("good", "not_known", "it reads too near the cut-off", LOOK, yields_to_labels=True)
NARROW = Finding("good", "not_known", "the ends of the good cement are not sharp enough", LOOK)
UNDER_STANDARD = Finding("good", "no", "it reads under the standard")
BY_LABELS = Finding("good", "yes", "it is labelled good, which the log alone does not show", rests_on="labels")
ABOVE_OWN_TOP = Finding("place", "no", "above the interpreter's top of cement")
CHANNEL = Finding("agreed", "no", "a channel runs through it")
TAGGED_CHANNEL = Finding("agreed", "no", "a channel is tagged")
_CHECKED_BY = {
    ScaleCheck.FREE_PIPE: "the pipe rings freely in the same run",
    ScaleCheck.MAP: "the full rings of the map tie its gain",
    ScaleCheck.WAVEFORM: "the waveform bears out the weak casing arrival",
    ScaleCheck.ATTENUATION: "an attenuation is a ratio, which has no gain to set",
}

_REFERENCES = {"sonic": ("free_pipe", "full_bond"), "ultrasonic": ("cement_mrayl", "solid_mrayl")}
_LOUD_SECTOR = 0.3  # how far its bond index is under the median sector's. Set on our simulator
_SHORTEST_PATH = 0.8  # of the casing's size: a thick wall and a fast brine together shorten the time by less
_ROCKLESS_M = 25.0  # two joints. The bands of an even bed run as straight as the casing's, for a shorter length
_COARSE_STEP_M = 0.5  # rings further apart give a metre one reading of its own
_COARSE_WINDOW_M = 5  # on such a map a break is sure only if it fills most of this length


def was_it_measured(log: Graded) -> Findings:
    """The tool was alive, moving and in fluid, and a map sees the whole ring."""
    pieces = log.pieces
    yield pieces.tagged("bad_data"), Finding("measured", "no", "tagged as bad data", LOG_AGAIN)
    faults = pieces.at(pieces.evidence.grades["combined"])["reason"].fill_null("invalid data").to_numpy()
    for fault in dict.fromkeys(faults[~log.measured]):
        yield ~log.measured & (faults == fault), Finding("measured", "no", fault, LOG_AGAIN)
    yield log.measured & log.too_fast, FAST
    step = Step("Answer the question", "If the print shows a live tool in fluid there, answer the question.")
    yield log.measured & pieces.evidence.is_picture, Finding("measured", "not_known", "it is graded by eye", step)
    dry = log.measured & log.sonic_alone & (pieces.feature("sonic", "in_fluid") < 0.5)
    step = Step(
        "Import the transit time", "Import the transit time or the VDL, or say that the well was full of fluid."
    )
    yield dry, Finding("measured", "not_known", "nothing shows that the tool was in fluid", step)
    yield log.sonic_alone & pieces.tagged("eccentering"), _doubt("measured", "tagged as eccentering")
    partial = log.measured & pieces.valid("ultrasonic") & ~log.whole_ring & ~_sonic_holds(log)
    yield partial, _doubt("measured", "the map leaves an arc unseen, which could hide a channel", ADD_MAP)

    all_round = log.whole_ring | np.isfinite(pieces.feature("sonic", "sector_spread"))
    step = Step("Import a map", "The rule asks for coverage all round: import a map or sector curves.")
    why = "no map or sectors show the whole ring"
    yield log.measured & ~all_round, Finding("measured", "not_known", why, step, demand="all_round")
    yield log.measured & ~all_round, Finding("measured", "yes", "by sonic alone, so narrow channels cannot be seen")
    yield log.measured, Finding("measured", "yes", "the tool reads all round the pipe")


def is_the_scale_checked(log: Graded) -> Findings:
    """Something ties down the gain of the amplitude, as too low a gain looks like good cement."""
    unchecked = np.where(log.measured & log.pieces.evidence.is_picture, 1, log.pieces.feature("sonic", "unchecked"))
    check = log.pieces.feature("sonic", "scale_check")
    step = Step(
        "Enter the casing size",
        "Enter the casing size, or give the 3 ft amplitude and its time their roles.",
        "context",
    )
    far = (check == ScaleCheck.FAR_RECEIVER) & ~log.whole_ring
    yield far, Finding("scale", "not_known", "the amplitude seems to be the 5 ft receiver's", step)
    doubted = (unchecked > 0.5) & ~log.whole_ring
    why = "the amplitude drops between two rows, as at a splice"
    yield doubted & (check == ScaleCheck.OTHER_GAIN), Finding("scale", "not_known", why, CONFIRM)
    step = Step("Import a VDL", "Import the VDL, or rule out gas, an off-centre tool and a low gain, and answer.")
    why = "nothing bears out so low an amplitude"
    yield doubted & (check == ScaleCheck.TOO_QUIET), Finding("scale", "not_known", why, step)
    yield doubted, Finding("scale", "not_known", "nothing checks the mV scale", CONFIRM)
    for each, why in _CHECKED_BY.items():
        yield (check == each) & ~log.whole_ring, Finding("scale", "yes", why)
    yield (unchecked <= 0.5) & ~log.whole_ring, Finding("scale", "yes", "the log bears out its own gain")
    yield log.pieces.valid("ultrasonic"), Finding("scale", "yes", "the map reads impedance, which has no gain to set")


def is_it_good_enough(log: Graded) -> Findings:
    """It reads within the standard, whichever plausible values the references have."""
    pieces, scale = log.pieces, log.pieces.evidence.scale
    readable = log.measured & ~log.too_fast
    yield log.expert & ~log.good, Finding("good", "no", "it is labelled under the standard")
    yield ~log.expert & ~log.good & ~readable, UNMEASURED
    yield from _short_of_good(log, readable)
    yield from _doubts_of_good(log, log.measured & log.reads_good)
    by_model = (pieces.grade("combined") >= scale.isolates_from) & ~(log.thin & log.expert)
    yield log.measured & log.reads_good & ~by_model, BY_LABELS
    yield log.measured, Finding("good", "yes", f"it reads as class {scale.title(scale.isolates_from)} or better")


def is_it_in_the_right_place(
    middles_m: Floats, failing: Mask, evidence: Evidence, top_m: float | None, is_overruled: bool
) -> Findings:
    """It is not above the top of cement, inside an outer casing or across perforations.

    This question is asked last, since the top of cement rests on the grades. `failing` marks what is no barrier anyway.
    """
    above = middles_m < (-np.inf if top_m is None else top_m)
    if is_overruled:
        yield above, ABOVE_OWN_TOP
    else:
        step = Step("Check the top of cement", "If the cement does reach this high, correct the top of cement.")
        yield above & failing, Finding("place", "no", "above the top of cement")
        yield above & ~failing, Finding("place", "not_known", "above the top of cement", step)
    step = Step("Find the outer log", "Find a log of the outer casing's own cement, which is what seals the rock.")
    outer = cover(evidence.inside_outer_casing, middles_m) > 0
    yield outer, Finding("place", "not_known", "inside an outer casing", step)
    step = Step("Check the perforations", "Say whether the perforations were squeezed, or move the zone.")
    yield cover(evidence.perforated, middles_m) > 0, Finding("place", "not_known", "across perforations", step)
    yield ~above, Finding("place", "yes", "no outer casing or perforation is known there")


def does_nothing_disagree(log: Graded) -> Findings:
    """No channel, loud sector, failed check or other source contradicts it, and a VDL shows the rock."""
    pieces = log.pieces
    explained = log.expert & pieces.tagged("galaxy", "microannulus")
    yield pieces.tagged("channel"), TAGGED_CHANNEL
    yield (pieces.detected("channel") > 0) & ~explained & ~log.invalid, CHANNEL
    yield from _between_sources(log)
    yield from _failed_checks(pieces, log.measured & log.sonic_alone)
    loud = log.sonic_alone & (pieces.feature("sonic", "sector_spread") > _LOUD_SECTOR)
    yield loud & log.good, _doubt("agreed", "one sector is loud, as over a channel", ADD_MAP)
    for source in ("ultrasonic", "sonic"):
        for remedy, unread in pieces.unread(source).items():
            step = Step("Read the other log", remedy)
            yield unread & ~log.map_is_labelled, Finding("agreed", "not_known", "another measurement is not read", step)

    rock = pieces.feature("sonic", "rock")
    rockless = pieces.sustained(rock < 0.5, _ROCKLESS_M)
    yield log.measured & log.good & rockless, _doubt("agreed", "the VDL does not show the rock")
    step = Step("Import a VDL", "The rule asks for bond to the rock: import a VDL of those depths.")
    unseen = log.measured & ~(rock >= 0.5)
    yield unseen, Finding("agreed", "not_known", "no VDL shows the rock", step, demand="to_rock")
    yield log.measured & (rock >= 0.5), Finding("agreed", "yes", "the VDL shows the rock")
    yield log.measured, Finding("agreed", "yes", "bond to the rock is not assessed")


def _doubt(question: Question, why: str, step: Step = LOOK) -> Finding:
    """Make a doubt that a person's label settles."""
    return Finding(question, "not_known", why, step, yields_to_labels=True)


def _sonic_holds(log: Graded) -> Mask:
    return ranges.tried(log.pieces, "sonic").holds & ~(log.pieces.feature("sonic", "fast_formation") > 0)


def _short_of_good(log: Graded, readable: Mask) -> Findings:
    """Cement that reads under the standard fails, unless a fact that is missing could lift it."""
    pieces, isolates = log.pieces, log.pieces.evidence.scale.isolates_from
    short = readable & ~log.reads_good & ~(log.expert & ~log.good)
    is_open = short & ~log.expert & ~(log.drafted < isolates)

    # Where a source reads too low, a more favourable reference must lift it, unless the fusion has excused it.
    combined = pieces.grade("combined")
    low_sonic = (pieces.grade("sonic") < isolates) & (pieces.grade("sonic") >= combined)
    low_map = log.thin | (~log.by_map & (pieces.grade("ultrasonic") >= combined))
    sonic_could = ~low_sonic | ranges.tried(pieces, "sonic").could_be_good
    map_could = ~low_map | ranges.tried(pieces, "ultrasonic").could_be_good
    in_range = is_open & sonic_could & map_could
    reprieves = [
        *_in_range(pieces, "ultrasonic", in_range & low_map),
        *_in_range(pieces, "sonic", in_range & low_sonic),
    ]

    for other in pieces.evidence.other_passes:
        closes = is_open & low_sonic & map_could & other.is_higher & (pieces.other_grade(other) >= isolates)
        step = Step("Judge the pressured pass", f"Judge the zone on {other.name}, or answer the question.")
        reprieves.insert(
            0, (closes, Finding("good", "not_known", "a micro-annulus, which closes under pressure", step))
        )
    # A map can excuse a poor sonic reading, as in light cement or a micro-annulus, but not free pipe.
    for remedy, unread in pieces.unread("ultrasonic").items():
        step = Step("Read the other log", remedy)
        reprieves.insert(0, (is_open & unread & (log.grade > 1), _doubt("good", "a map of it is not read", step)))
    step = Step("Import a finer map", "Import the map at its full depth resolution, or label the cement.")
    coarse = is_open & sonic_could & _lone_on_a_coarse_map(pieces)
    reprieves.append((coarse, _doubt("good", "the map is too coarse to show an unbroken length", step)))

    fails = short & ~np.any([mask for mask, _ in reprieves], axis=0)
    yield fails & ~log.good, UNDER_STANDARD
    yield fails & log.good, Finding("good", "no", "the map reads under the cut-off")
    yield from reprieves


def _doubts_of_good(log: Graded, good: Mask) -> Findings:
    """Cement that reads good is in doubt if anybody objects, or if it would not on other plausible references."""
    pieces, evidence = log.pieces, log.pieces.evidence
    settle = Step("Settle the labels", "Settle the labels that differ, on the Label page.")
    yield good & log.disputed, Finding("good", "not_known", "the interpreters disagree", settle)
    unsure = [each for each in evidence.labels if each.unsure and each.label < evidence.scale.isolates_from]
    yield good & (pieces.count(unsure) > 0), _doubt("good", "labelled lower, though unsure")
    yield good & (pieces.count(evidence.poor_on_other_scales) > 0), _doubt("good", "labelled lower on another scale")
    lenient = good & log.lenient
    yield lenient & log.patchy, _doubt("good", "patchy gas on the map, which only the model calls good")
    fit = Step("Fit the scale", "To adopt the standard of your labels, fit the scale to them in Settings.")
    yield lenient, _doubt("good", "the model is more lenient than the scale", fit)

    sonic, ultrasonic, by_sonic = ranges.tried(pieces, "sonic"), ranges.tried(pieces, "ultrasonic"), _sonic_holds(log)
    holds, good = by_sonic | ultrasonic.holds, good & (not evidence.is_picture)
    yield from _in_range(pieces, "ultrasonic", good & ~holds & log.by_map)
    yield from _in_range(pieces, "sonic", good & ~holds & ~log.by_map)
    certain = (by_sonic & sonic.certain) | (ultrasonic.holds & ultrasonic.certain)
    yield good & holds & ~certain, CLOSE_CALL
    yield from _typed_references(pieces, "sonic", good & log.sonic_alone)
    yield from _typed_references(pieces, "ultrasonic", good & log.by_map & ~by_sonic)


def _in_range(pieces: Pieces, source: Source, near: Mask) -> Findings:
    """Ask for the fact that would narrow the references, and never for the value that would pass."""
    wanted = np.full(len(near), "", dtype=object)
    for each in (reference for reference in pieces.references(*_REFERENCES[source]) if reference.wanted):
        wanted[pieces.count([each]) > 0] = each.wanted
    for fact in dict.fromkeys(wanted[near]):
        asking = _doubt("good", f"it turns on {fact}", Step(f"Enter {fact}", f"Enter {fact}.", "context"))
        yield near & (wanted == fact), asking if fact else CLOSE_CALL


def _typed_references(pieces: Pieces, source: Source, good: Mask) -> Findings:
    """A typed reference that flatters the cement beyond its expected range counts only with a reason."""
    for each in filter(ranges.flatters, pieces.references(*_REFERENCES[source])):
        holds, name = good & (pieces.count([each]) > 0), f"the value typed for “{each.title}”"
        typed = f"{name}, {each.value:g} {each.unit}, is outside the expected {ranges.expected(each)}"
        if reason := pieces.evidence.reasons.get((each.key, each.value)):
            yield holds, Finding("good", "yes", f"{typed} ({reason})", rests_on="a typed reference")
        else:
            step = Step("Give the reason", f"Give the reason why {typed}, or remove it.", "reason")
            yield holds, _doubt("good", f"{name} is outside its expected range", step)


def _failed_checks(pieces: Pieces, by_sonic: Mask) -> Findings:
    """Hold the log against what is usual for its casing, wherever a difference would flatter the cement."""
    evidence, size_in = pieces.evidence, pieces.size_in()
    step = Step("Check the casing size", "Correct the casing size if it is wrong, or answer the question.", "context")
    early = pieces.reference("casing_time") < usual_time_us(_SHORTEST_PATH * size_in)
    yield by_sonic & early, Finding("agreed", "not_known", "the transit time is too early for this casing", step)

    # A low gain cancels out of the bond index, unless a value in true mV is held against it.
    in_mv = pieces.count(each for each in pieces.references("full_bond_mv") if each.origin == "header") > 0
    in_mv |= bool(evidence.scale.amplitude_cutoffs) and evidence.scale.amplitude_unit == "mV"
    sizes_in, levels_mv = list(FREE_PIPE_MV_BY_OD_IN), list(FREE_PIPE_MV_BY_OD_IN.values())
    usual_mv = np.nan_to_num(np.interp(size_in, sizes_in, levels_mv), nan=min(levels_mv))
    weak = pieces.feature("sonic", "free_pipe_mv") < usual_mv / CHART_SPREAD
    yield by_sonic & in_mv & weak, Finding("agreed", "not_known", "free pipe reads too low for this casing", step)


def _between_sources(log: Graded) -> Findings:
    """At a micro-annulus one source reads good and the other does not. A pass at another pressure can settle that."""
    pieces, isolates = log.pieces, log.pieces.evidence.scale.isolates_from
    sonic = pieces.grade("sonic")
    either_low = np.fmin(sonic, pieces.grade("ultrasonic")) < isolates
    disagree = log.measured & log.good & ((pieces.detected("microannulus") > 0) | (log.beside_a_gap & either_low))
    for other in pieces.evidence.other_passes:
        theirs = pieces.other_grade(other)
        if other.is_higher:
            closes = disagree & (sonic < isolates) & (theirs >= isolates)
            stays = disagree & (sonic < isolates) & (theirs <= sonic)
            why = "the sonic log reads as poor under pressure, against the map"
            yield stays, Finding("agreed", "no", why, yields_to_labels=True)
            disagree = disagree & ~closes & ~stays
            why = f"a micro-annulus closes under pressure in {other.name}"
        else:
            closes = log.measured & (sonic >= isolates) & (theirs < isolates)
            why = f"the pressure closes a micro-annulus that {other.name} shows"
        yield closes, Finding("agreed", "yes", why, rests_on="pressure closing a micro-annulus")
    step = Step("Log under pressure", "Import a pass at a higher pressure, or answer the question.")
    yield disagree, _doubt("agreed", "the sonic log and the map disagree, as at a micro-annulus", step)


def _lone_on_a_coarse_map(pieces: Pieces) -> Mask:
    """Mark where the metres around read good, on a map so coarse that one noisy ring decides a metre."""
    coarse = pieces.feature("ultrasonic", "ring_step_m") > _COARSE_STEP_M
    if not coarse.any():
        return coarse
    metres = pieces.evidence.features["ultrasonic"]
    around = running_median(metres["corrected"].to_numpy(), _COARSE_WINDOW_M)
    cover_around = pieces.at(metres.select("top_m", "reason", around=around))["around"].to_numpy()
    return coarse & (cover_around >= pieces.evidence.scale.isolating_cutoff("ultrasonic"))
