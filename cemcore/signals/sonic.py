"""The sonic channels of a case on one depth axis, from the amplitude or attenuation curve, the waveform or both."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case, Role
from cemcore.domain.settings import Reference
from cemcore.signals import faults, sectors
from cemcore.signals.amplitude import LOUDER, UNRESOLVED_MV, BondCurve, Gauge, bond_curve
from cemcore.signals.bands import read_bands
from cemcore.signals.depth import (
    SHORTEST_JOINT_M,
    SPAN_M,
    bridge,
    distance_m,
    middle_m,
    quantile,
    resample,
    rows_in,
    running_median,
    step_m,
)
from cemcore.signals.gate import Gate, find_gate
from cemcore.signals.holds import moving, stuck
from cemcore.signals.joints import sonic_collars
from cemcore.signals.repeats import isolated, last_digit, repeated
from cemcore.signals.tension import slack
from cemcore.signals.timing import BELIEVABLE_US, CYCLE_US, casing_time_us, vouched_lead_us
from cemcore.signals.waveform import measure

_PERIOD_FACTOR = 1.7  # a period is within this of a cycle, unless the sample interval is another channel's
COLLAR_M = 0.7  # a collar disturbs every reading for which it lies between the transmitter and the 3 ft receiver
_LEAST_CORRELATION = 0.9  # of the logarithms of a curve and a waveform that agree. Set on our simulator
_FINE_US = 0.25  # a live transit time with a smaller last digit does not repeat for a metre


@dataclass(frozen=True, eq=False)
class SonicLog:
    """One value for each depth; NaN where the case has nothing to give it."""

    depth_m: Floats
    amplitude: Floats
    bridged: Floats  # the amplitude without the dips at collars
    digit: Floats  # the step in which it was stored or drawn
    gauge: Gauge
    faults: Mapping[str, Mask]  # the rows that are no measurement, whatever the references, for each reason
    sound: Mask  # the other rows
    collars_m: Floats
    in_collar: Mask
    transit_us: Floats
    time_held: Mask  # it holds one value, though it is stored finely enough to show its jitter
    due_us: Floats  # the transit time of the casing arrival
    lead_us: Floats  # how early the first arrival is, from the transit time or the waveform
    formation: Floats  # these three are as in `Arrivals`
    loudness: Floats
    ringing: Floats
    wander: Floats  # these two are as `read_bands` gives them
    opening: Floats
    sector_excess: Floats  # rows by sectors: the logarithm of each one's amplitude over that of the quiet ones
    loudest_excess: Floats  # that of the loudest sector over the usual one
    references: tuple[Reference, ...]

    @property
    def from_waveform(self) -> bool:
        """Whether the amplitude was read on the waveform, and so has its arbitrary gain."""
        return self.gauge.kind == "waveform"


def read_sonic(case: Case) -> SonicLog:
    """Read a case that has a sonic source and one size of casing."""
    curve, waveform = bond_curve(case), case.channel("waveform")
    axes = [each.depth_m for each in (curve, waveform) if each]
    depth = _axis(axes or [each.depth_m for each in case.channels if each.role == "amplitude"])
    casing, wave_lead, formation, loudness, ringing, wander, opening = np.full((7, len(depth)), np.nan)
    gate = find_gate(waveform.depth_m, waveform.values) if waveform else None
    references = []
    if waveform and gate:
        arrivals = measure(waveform.depth_m, waveform.values, gate)
        casing, wave_lead, formation, loudness, ringing = (
            resample(waveform.depth_m, values, depth) for values in vars(arrivals).values()
        )
        # The few grey levels of a print shift its first peak with the amplitude, so it cannot be timed.
        wave_lead *= np.nan if waveform.traced else _period_us(case, gate, middle_m(depth))
        wander, opening = read_bands(waveform.depth_m, waveform.values, gate, depth)
        references.append(_gate_reference(case, gate, middle_m(depth)))
    if curve and (waveform is None or np.isfinite(curve.amplitude).any()):
        gauge, amplitude = curve.gauge, _patched(depth, resample(curve.depth_m, curve.amplitude, depth), casing)
    else:
        curve, gauge, amplitude = None, Gauge("waveform", waveform.unit.strip() if waveform else ""), casing
    faint = _too_faint_to_time(gauge, depth, amplitude)
    wave_lead[faint] = np.nan

    transit = _curve(case, "transit_time", depth)
    time_held = _time_held(case, depth, transit)
    invalid = _faults(case, curve, depth, amplitude, transit, time_held, loudness)
    sound = ~np.logical_or.reduce(list(invalid.values()))
    collars = sonic_collars(depth, np.where(sound, amplitude, np.nan), _curve(case, "collars", depth), transit)
    in_collar = distance_m(depth, collars) <= COLLAR_M

    believable = np.where((transit > BELIEVABLE_US[0]) & (transit < BELIEVABLE_US[1]), transit, np.nan)
    # Fast formation can be the loudest and steadiest thing on a log, but it is off the gate.
    lead_rows = rows_in(depth, 1.5 * SPAN_M)
    at_gate = sound & ~(np.abs(running_median(wave_lead, lead_rows)) > CYCLE_US / 5)
    untimed = faint | _time_off_scale(case, transit)  # such rows set the casing's time only if no others do
    strength = np.where(untimed, amplitude.clip(max=UNRESOLVED_MV), amplitude)
    due = casing_time_us(depth, believable, strength * at_gate)
    if np.isfinite(due).any():
        references.append(
            Reference("casing_time", round(quantile(due), 1), "µs", "measured", "The time that the log keeps.")
        )
    wave_lead += casing_time_us(depth, -wave_lead, np.sqrt(casing) * at_gate)
    time_lead, wave_lead = (
        running_median(bridge(depth, lead, in_collar), lead_rows) for lead in (due - believable, wave_lead)
    )
    sector_excess = sectors.sector_excess(case, depth, amplitude)
    return SonicLog(
        depth_m=depth,
        amplitude=amplitude,
        bridged=np.exp(bridge(depth, np.log(amplitude), in_collar)),
        digit=np.nan_to_num(resample(curve.depth_m, curve.digit, depth)) if curve else np.zeros(len(depth)),
        gauge=gauge,
        faults=invalid,
        sound=sound,
        collars_m=collars,
        in_collar=in_collar,
        transit_us=transit,
        time_held=time_held,
        due_us=due,
        lead_us=np.fmax(vouched_lead_us(depth, time_lead, amplitude, wave_lead), wave_lead),
        formation=formation,
        loudness=loudness,
        ringing=ringing,
        wander=wander,
        opening=opening,
        sector_excess=sector_excess,
        loudest_excess=sectors.loudest_excess(case, depth, sector_excess),
        references=tuple(references),
    )


def _too_faint_to_time(gauge: Gauge, depth_m: Floats, amplitude: Floats) -> Mask:
    """Mark where next to no casing arrival is left, or may be, as the curve stays on a floor at which it is clipped."""
    limit = np.fmax(UNRESOLVED_MV, quantile(amplitude, 0))
    return (running_median(amplitude, rows_in(depth_m, 1.5 * SPAN_M)) <= limit) & gauge.is_absolute


def _time_off_scale(case: Case, transit_us: Floats) -> Mask:
    """Mark where a printed time stays at an edge of its track, and so looks steadier than the casing's own."""
    channel = case.channel("transit_time")
    return channel.traced.saturated(transit_us) if channel and channel.traced else np.zeros(len(transit_us), dtype=bool)


def _time_held(case: Case, depth_m: Floats, transit_us: Floats) -> Mask:
    channel = case.channel("transit_time")
    is_coarse = bool(channel and channel.traced) or last_digit(transit_us) >= _FINE_US
    return repeated(depth_m, transit_us) & (not is_coarse)


def _faults(
    case: Case,
    curve: BondCurve | None,
    depth_m: Floats,
    amplitude: Floats,
    transit_us: Floats,
    time_held: Mask,
    loudness: Floats,
) -> dict[str, Mask]:
    """Mark the rows that are no measurement. Each bears the first reason that applies to it."""
    held, impossible = np.zeros((2, len(depth_m)), dtype=bool)
    if (waveform := case.channel("waveform")) and not waveform.traced:  # straight bands repeat on a print
        # A blank trace is a missing one, which does not speak against the curve.
        held = (resample(waveform.depth_m, repeated(waveform.depth_m, waveform.values), depth_m) > 0) & (loudness > 0)
    if curve:
        held |= stuck(curve, depth_m, time_held, alive=moving(depth_m, transit_us) | moving(depth_m, loudness))
        impossible = resample(curve.depth_m, curve.impossible, depth_m) > 0
    reasons = {
        faults.FALSE_ZERO: np.full(len(depth_m), bool(curve and curve.has_false_zero)),
        faults.IMPOSSIBLE: impossible,
        faults.NO_DATA: np.isnan(amplitude),
        faults.SPARSE: isolated(depth_m),
        faults.STANDING: slack(case, depth_m),
        faults.REPEATED: held,
    }
    taken = np.zeros(len(depth_m), dtype=bool)
    for rows in reasons.values():
        rows &= ~taken
        taken |= rows
    return reasons


def _axis(axes: list[Floats]) -> Floats:
    """The depths of the first axis, and those of the second that lie outside it."""
    depth = axes[0].astype(float)
    return np.union1d(depth, axes[-1][distance_m(axes[-1], depth) > step_m(depth)])


def _curve(case: Case, role: Role, depth_m: Floats) -> Floats:
    channel = case.channel(role)
    if channel is None or channel.width > 1:
        return np.full(len(depth_m), np.nan)
    values = resample(channel.depth_m, channel.values.ravel(), depth_m)
    return np.where(np.isfinite(values), values, np.nan)


def _patched(depth_m: Floats, amplitude: Floats, casing: Floats) -> Floats:
    """Fill gaps in the curve from the waveform, if the two agree where both exist."""
    both = np.isfinite(amplitude) & np.isfinite(casing)
    if both.sum() < max(3, rows_in(depth_m, SHORTEST_JOINT_M)) or not (np.isnan(amplitude) & np.isfinite(casing)).any():
        return amplitude
    curve, wave = np.log(amplitude[both]), np.log(casing[both])
    if min(curve.std(), wave.std()) < np.log(LOUDER) or np.corrcoef(curve, wave)[0, 1] < _LEAST_CORRELATION:
        return amplitude
    return np.where(np.isnan(amplitude), np.exp(np.interp(np.log(casing), np.sort(wave), np.sort(curve))), amplitude)


def _period_us(case: Case, gate: Gate, depth_m: float) -> float:
    """The casing's period. A stated sample interval that puts it far from 20 kHz belongs to another channel."""
    sample = case.holding("sample_us", depth_m)
    period = gate.period * sample.value if sample else CYCLE_US
    return period if 1 / _PERIOD_FACTOR < period / CYCLE_US < _PERIOD_FACTOR else CYCLE_US


def _gate_reference(case: Case, gate: Gate, depth_m: float) -> Reference:
    sample, delay = case.holding("sample_us", depth_m), case.holding("delay_us", depth_m)
    note = "The first peak that keeps its time from depth to depth."
    if sample is None:
        return Reference("casing_gate", round(gate.peak, 1), "samples", "measured", note)
    time_us = gate.peak * sample.value + (delay.value if delay else 0)
    return Reference("casing_gate", round(time_us, 1), "µs", "measured", note)
