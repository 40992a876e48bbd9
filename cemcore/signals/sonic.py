"""The sonic channels of a case on one depth axis, from the amplitude curve, the waveform or both."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import Case, Channel, Role
from cemcore.domain.settings import Reference
from cemcore.signals.depth import bridge, distance_m, quantile, resample, rows_in, running_median, step_m
from cemcore.signals.gate import Gate, find_gate
from cemcore.signals.joints import sonic_collars
from cemcore.signals.offset import eccentering_in
from cemcore.signals.timing import casing_time_us, vouched_lead_us
from cemcore.signals.waveform import measure

_CASING_PERIOD_US = 50.0
_BELIEVABLE_TIME_US = (150, 600)
_OFF_GATE_US = 10.0
_CHEVRON_M = 2.5  # how far the echo from a collar reaches


@dataclass(frozen=True, eq=False)
class SonicLog:
    """One value for each depth; NaN where the case has nothing to give it."""

    depth_m: Floats
    amplitude: Floats
    bridged: Floats  # the amplitude without the dips at collars
    unit: str
    from_waveform: bool  # the amplitude has the waveform's arbitrary gain
    collars_m: Floats
    in_collar: Mask
    transit_us: Floats
    due_us: Floats  # the transit time of the casing arrival
    lead_us: Floats  # how early the first arrival is, from the transit time or the waveform
    formation: Floats  # these three are as in `Arrivals`
    loudness: Floats
    ringing: Floats
    sector_excess: Floats  # rows by sectors: the logarithm of each one's amplitude over that of the quiet ones
    loudest_excess: Floats  # that of the loudest sector over the usual one
    eccentering_in: Floats
    references: tuple[Reference, ...]


def read_sonic(case: Case) -> SonicLog:
    """The case must have a sonic source and one size of casing."""
    curve, waveform = case.channel("amplitude"), case.channel("waveform")
    depth = _axis([channel for channel in (curve, waveform) if channel])
    amplitude = _curve(case, "amplitude", depth)
    amplitude[amplitude <= 0] = np.nan
    gate = find_gate(waveform.depth_m, waveform.values) if waveform else None
    casing, wave_lead, formation, loudness, ringing = np.full((5, len(depth)), np.nan)
    references = []
    if waveform and gate:
        arrivals = measure(waveform.depth_m, waveform.values, gate)
        casing, wave_lead, formation, loudness, ringing = (
            resample(waveform.depth_m, values, depth) for values in vars(arrivals).values()
        )
        wave_lead *= _period_us(case, gate)
        references.append(_gate_reference(case, gate))
    from_waveform = waveform is not None and not np.isfinite(amplitude).any()
    amplitude = casing if from_waveform else _patched(amplitude, casing)

    collars = sonic_collars(depth, amplitude, _curve(case, "collars", depth))
    # A collar disturbs every reading for which it lies between the transmitter and the receiver.
    to_collar = distance_m(depth, collars)
    in_collar = to_collar <= (0.9 if from_waveform else 0.7)
    formation, ringing = (bridge(depth, values, to_collar <= _CHEVRON_M) for values in (formation, ringing))

    transit = _curve(case, "transit_time", depth)
    believable = np.where((transit > _BELIEVABLE_TIME_US[0]) & (transit < _BELIEVABLE_TIME_US[1]), transit, np.nan)
    # Fast formation can be the loudest and steadiest thing on a log, but it is off the gate and does not ring.
    at_gate = ~(np.abs(running_median(wave_lead, rows_in(depth, 1.5))) > _OFF_GATE_US)
    like_casing = at_gate * np.nan_to_num(ringing, nan=1).clip(0.1)
    due = casing_time_us(depth, believable, amplitude * like_casing)
    if np.isfinite(due).any():
        references.append(
            Reference("casing_time", round(quantile(due), 1), "µs", "measured", "The time that the log keeps.")
        )
    wave_lead += casing_time_us(depth, -wave_lead, np.sqrt(casing) * like_casing)
    time_lead, wave_lead = (
        running_median(bridge(depth, lead, in_collar), rows_in(depth, 1.5)) for lead in (due - believable, wave_lead)
    )
    sector_excess = _sector_excess(case, depth, amplitude)
    return SonicLog(
        depth_m=depth,
        amplitude=amplitude,
        bridged=np.exp(bridge(depth, np.log(amplitude), in_collar)),
        unit=(waveform.unit if waveform and from_waveform else curve.unit if curve else "").strip(),
        from_waveform=from_waveform,
        collars_m=collars,
        in_collar=in_collar,
        transit_us=transit,
        due_us=due,
        lead_us=np.fmax(vouched_lead_us(depth, time_lead, amplitude, wave_lead), wave_lead),
        formation=formation,
        loudness=loudness,
        ringing=ringing,
        sector_excess=sector_excess,
        loudest_excess=_loudest_excess(case, depth, sector_excess),
        eccentering_in=eccentering_in(case, depth),
        references=tuple(references),
    )


def _axis(channels: list[Channel]) -> Floats:
    """The depths of the first channel, and those of the second that lie outside it."""
    depth = channels[0].depth_m.astype(float)
    extra = channels[-1].depth_m[distance_m(channels[-1].depth_m, depth) > step_m(depth)]
    return np.union1d(depth, extra)


def _curve(case: Case, role: Role, depth_m: Floats) -> Floats:
    channel = case.channel(role)
    if channel is None or channel.width > 1:
        return np.full(len(depth_m), np.nan)
    values = resample(channel.depth_m, channel.values.ravel(), depth_m)
    return np.where(np.isfinite(values), values, np.nan)


def _patched(amplitude: Floats, casing: Floats) -> Floats:
    """Fills gaps in the curve from the waveform, if the two agree where both exist."""
    both = np.isfinite(amplitude) & np.isfinite(casing)
    if both.sum() < 50 or not (np.isnan(amplitude) & np.isfinite(casing)).any():
        return amplitude
    curve, wave = np.log(amplitude[both]), np.log(casing[both])
    if min(curve.std(), wave.std()) < 0.3 or np.corrcoef(curve, wave)[0, 1] < 0.9:
        return amplitude
    return np.where(np.isnan(amplitude), np.exp(np.interp(np.log(casing), np.sort(wave), np.sort(curve))), amplitude)


def _period_us(case: Case, gate: Gate) -> float:
    """A stated sample interval that puts the casing far from 20 kHz belongs to another channel."""
    sample = case.setting("sample_us")
    period = gate.period * sample.value if sample else _CASING_PERIOD_US
    return period if 0.6 < period / _CASING_PERIOD_US < 1.7 else _CASING_PERIOD_US


def _gate_reference(case: Case, gate: Gate) -> Reference:
    sample, delay = case.setting("sample_us"), case.setting("delay_us")
    note = "The first peak that keeps its time from depth to depth."
    if sample is None:
        return Reference("casing_gate", round(gate.peak, 1), "samples", "measured", note)
    time_us = gate.peak * sample.value + (delay.value if delay else 0)
    return Reference("casing_gate", round(time_us, 1), "µs", "measured", note)


def _sector_excess(case: Case, depth_m: Floats, amplitude: Floats) -> Floats:
    """Attenuation is known by its unit or its name, or by falling where the amplitude rises."""
    channel = case.channel("sectors") or case.channel("attenuation_sectors")
    if channel is None or channel.width < 3:
        return np.full((len(depth_m), 1), np.nan)
    sectors = np.column_stack([resample(channel.depth_m, sector, depth_m) for sector in channel.values.T])
    sectors[~np.isfinite(sectors) | (sectors < 0)] = np.nan
    middle = _known_mean(sectors)
    together = np.nansum((middle - quantile(middle)) * (amplitude - quantile(amplitude)))
    varied = quantile(amplitude, 0.95) > 2 * quantile(amplitude, 0.05)
    if "db" in channel.unit.lower() or channel.name.upper().startswith("AT") or (varied and together < 0):
        three_feet = 0.9144 * (
            units.factor(channel.unit, units.DECIBELS_PER_METRE) or units.DECIBELS_PER_METRE["db/ft"]
        )
        levels = -sectors * three_feet * np.log(10) / 20
    else:
        levels = np.log(np.where(sectors > 0, sectors, np.nan))
    # A dead pad says nothing of its own arc, and must not silence the others.
    quiet = np.quantile(np.where(np.isnan(levels), _known_mean(levels)[:, None], levels), 0.3, axis=1, keepdims=True)
    return np.where(np.isnan(levels), quiet, levels) - quiet


def _known_mean(sectors: Floats) -> Floats:
    known = np.isfinite(sectors).sum(axis=1)
    return np.nansum(sectors, axis=1) / np.where(known, known, np.nan)


def _loudest_excess(case: Case, depth_m: Floats, sector_excess: Floats) -> Floats:
    """Many files of a radial tool hold only the summaries of its sectors."""
    curves = {each.name.upper(): each for each in case.channels if each.width == 1}
    loudest, usual = curves.get("AMPMAX"), curves.get("AMPAVG") or curves.get("AMPMIN")
    if sector_excess.shape[1] > 1 or not (loudest and usual):
        return sector_excess.max(axis=1) - np.median(sector_excess, axis=1)
    high, low = (resample(each.depth_m, each.values, depth_m) for each in (loudest, usual))
    return np.log(np.where((high > 0) & (low > 0), high, np.nan) / low)
