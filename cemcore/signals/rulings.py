"""What each stretch of a sonic log is: no measurement, and why; free pipe; or else cement of some quality.

Only a quiet stretch can be mistaken for good cement, so only a quiet one has to show that it was measured. Where it can
be, a stretch is compared with the rest of its own log, since tools and recorders differ in their noise.
"""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.signals import faults
from cemcore.signals.amplitude import FAINT_SHARE, LOUDER
from cemcore.signals.depth import LONGEST_JOINT_M, SHORTEST_JOINT_M, STEADY_M
from cemcore.signals.stretches import CALM, Stretches
from cemcore.signals.timing import CYCLE_US, EARLY_US, LONGEST_SKIP_US, STEADY_US, STRETCH_US, is_a_cycle

# Shares of free pipe, from the field logs.
QUIET_SHARE = 0.15  # their dry tops read 0.03, and light cement can be good up to this
GOOD_SHARE = 0.11  # their good cement reads under this, and louder cement can still ring at its collars
_RINGING_SHARE = 0.8  # their free pipe stays over this
_CEMENT_SHARE = 0.5  # louder pipe is nearly flat from collar to collar, even while the tool moves
_UNHEARD_SHARE = 0.005  # the best bond can read under this, and so does a tool that is switched off

# `Stretches.beds` is 1 for white noise, up to 2.5 in the dry tops of the field logs, and 2 to 10 in their cement.
_NOISE_BEDS = 1.4  # the most that noise shows over half a joint. Over more, it comes nearer to 1
_CLEAR_BEDS = 2.8
_LEAST_RELIEF = 0.06  # a moving tool changes by more from one metre to the next at least once a joint
_HEARD_LOUDNESS = 0.06  # set on our simulator: a wet tool hears at least this share of its loud traces
_CYCLE_SPREAD = 0.2  # a skipped cycle takes 42 to 60 µs on the field logs
_WITNESS_M = 2 * LONGEST_JOINT_M  # so much pipe can speak for what is usual on a log


def unmeasured(each: Stretches, free: Floats) -> dict[str, Mask]:
    """Mark the stretches that are no measurement. Each bears the first reason that applies to it."""
    share = each.level / free
    quiet, long = share < QUIET_SHARE, each.length_m >= SHORTEST_JOINT_M / 2
    heard = each.loudness > _HEARD_LOUDNESS
    timed = (each.untimed < 0.5) & ~((each.late_us > LONGEST_SKIP_US) & (each.time_spread_us < STEADY_US))
    lost = np.isfinite(each.untimed) & ~timed & ~heard
    cement = share < _CEMENT_SHARE
    still = long & ~(each.lead_us > EARLY_US) & _still(each, cement)
    dry, slowed = _above_fluid(each, share, timed, heard), quiet & (each.slowed > 0.5)
    table = [
        (faults.ABOVE_FLUID, dry.any() & np.logical_and.accumulate(dry | slowed)),  # entering the fluid is a glide too
        (faults.NO_SIGNAL, quiet & ~timed & (each.loudness < FAINT_SHARE)),
        (faults.NO_SIGNAL, (share < _UNHEARD_SHARE) & ~timed & ~heard),
        (faults.NO_SIGNAL, quiet & long & lost & _unlike_timed_cement(each, timed)),
        (faults.GAS, _gas_cut(each, share, cement & ~still & (share > _UNHEARD_SHARE))),
        (faults.STANDING, still),
        (faults.GAS, slowed),
        (faults.NO_SIGNAL, quiet & long & (share > _UNHEARD_SHARE) & _hiss(each, cement, heard)),
        (faults.NO_SIGNAL, quiet & long & ~heard & (share > _UNHEARD_SHARE) & _unlike_quiet_cement(each, quiet)),
    ]
    first = np.select([rows for _, rows in table], [reason for reason, _ in table], "")
    # The metres in which a fault begins and ends make short stretches of their own.
    for beside in (np.r_[first[1:], [""]], np.r_[[""], first[:-1]]):
        first = np.where((first == "") & quiet & ~long, beside, first)
    return {reason: first == reason for reason, _ in table}


def in_fluid(each: Stretches, free: Floats) -> Mask:
    """Mark the stretches at or below the first sign that the tool is in fluid: loud pipe, a time or a waveform."""
    signs = (each.level > QUIET_SHARE * free) | (each.untimed < 0.5) | (each.loudness > _HEARD_LOUDNESS)
    return np.logical_or.accumulate(signs)


def early_among_skips_us(each: Stretches, free: Floats, measured: Mask) -> Floats:
    """Give how early each quiet stretch is that skips a cycle, as an off-centre tool makes it; NaN for the others.

    A weak arrival crosses the detector's level later than a strong one. So a steady time that is earlier than that of
    louder pipe has a shorter path through the fluid.
    """
    skipping = measured & (each.late_us > CYCLE_US / 3) & ((each.late_us < CYCLE_US) | is_a_cycle(each.late_us))
    judged = measured & (each.level < QUIET_SHARE * free) & (each.length_m >= SHORTEST_JOINT_M)
    bottoms_m, early_us = each.length_m.cumsum(), np.full(len(free), np.nan)
    tops_m = bottoms_m - each.length_m
    for one in np.flatnonzero(judged & (each.time_spread_us < STEADY_US) & (each.late_us > EARLY_US)):
        near = (bottoms_m > tops_m[one] - STEADY_M) & (tops_m < bottoms_m[one] + STEADY_M)
        if each.total_m(louder := near & skipping & (each.level > LOUDER * each.level[one])) > LONGEST_JOINT_M:
            early_us[one] = each.usual(each.late_us, louder) - each.late_us[one]
    return np.where(early_us > EARLY_US + STEADY_US, early_us, np.nan)


def mistimed(each: Stretches) -> Mask:
    """Mark the stretches whose time is late by more than a weak peak or skipped cycles explain, yet follows no rock."""
    cycles = np.round(each.late_us / CYCLE_US)
    skips = np.abs(each.late_us / CYCLE_US - cycles) < np.minimum(cycles, 2) * _CYCLE_SPREAD
    kept = skips & (each.late_us < LONGEST_SKIP_US) & (each.time_spread_us < STEADY_US / cycles.clip(1))
    return (each.late_us > STRETCH_US) & ~kept & (each.time_beds < _NOISE_BEDS)


def _above_fluid(each: Stretches, share: Floats, timed: Mask, heard: Mask) -> Mask:
    """The quiet top of a log, down to the first stretch that shows the tool in fluid.

    As the tool nears the fluid its time falls steadily, through values that resemble a skipped cycle.
    """
    sinking = (each.time_trend < -0.5) & (each.time_spread_us > STEADY_US)
    wet = (share > QUIET_SHARE) | heard | (timed & ~sinking)
    # Handling the tool, or a collar, can make a few metres of a dry log look wet, so the lengths vote.
    votes_m = np.r_[0, np.where(wet, -each.length_m, each.length_m).cumsum()]
    settled = np.logical_or.accumulate(np.maximum.accumulate(votes_m) - votes_m > LONGEST_JOINT_M)
    top = np.arange(len(wet)) < votes_m[~settled].argmax()
    if np.isnan(each.untimed[top]).all() and np.isnan(each.loudness[top]).all():
        # With the amplitude alone, the only sign is that the pipe rings freely just below, which cement would prevent.
        just_below = ~top & (np.cumsum(each.length_m * ~top) - each.length_m < _WITNESS_M)
        return top & (share[just_below] > _RINGING_SHARE).any()
    return top


def _unlike_timed_cement(each: Stretches, timed: Mask) -> Mask:
    """Good bond can lose the transit time too, but it shows beds, or reads no better than cement that keeps it."""
    best_timed = np.fmin.reduce(each.level, where=timed & (each.length_m > SHORTEST_JOINT_M), initial=np.inf)
    believable = np.where(each.level * LOUDER > best_timed, _NOISE_BEDS, _CLEAR_BEDS)
    return ~(each.beds > believable)


def _still(each: Stretches, cement: Mask) -> Mask:
    """Mark what is far calmer than a moving tool leaves the same log, unless its time or waveform follows the rock.

    That is a stand, or a line drawn across a gap.
    """
    moving = np.exp(each.louder(np.log(each.noise), each.noise > 0))
    calmness = each.noise / np.minimum(moving, np.nan_to_num(each.usual(each.noise, ~cement), nan=np.inf))
    noiseless = ((calmness < CALM) & (each.beds < _NOISE_BEDS)) | ((calmness < CALM**2) & (each.roughness > 0))
    joints = cement & (each.length_m > LONGEST_JOINT_M)
    lively = joints & (each.relief > _LEAST_RELIEF) & ((each.beds > _NOISE_BEDS) | each.shows_collars(joints))
    featureless = joints & (each.relief < np.minimum(_LEAST_RELIEF, CALM * each.usual(each.relief, lively)))
    return (noiseless | (featureless & (each.beds < _NOISE_BEDS))) & ~(each.time_beds > _CLEAR_BEDS)


def _hiss(each: Stretches, cement: Mask, heard: Mask) -> Mask:
    """Mark bare noise, where the log's other cement shows beds or where louder pipe has less of it."""
    by_chance = 1 + (_NOISE_BEDS - 1) * np.sqrt(SHORTEST_JOINT_M / 2 / each.length_m.clip(1))
    bare, hiss = each.beds < by_chance, each.noise * each.level
    bare &= ~each.shows_collars(bare)
    noisier = CALM * hiss > np.exp(each.louder(np.log(hiss), cement & (hiss > 0)))
    bedded = cement & (each.beds > _CLEAR_BEDS) & (each.length_m > LONGEST_JOINT_M)
    bare &= ~heard & ~(each.time_beds > _CLEAR_BEDS) & each.resolves_noise
    telling = each.length_m > SHORTEST_JOINT_M
    telling[[0, -1]] = True  # a tool most often stands at an end, so there less is enough
    return (noisier & (each.beds < _NOISE_BEDS)) | (bare & telling & (each.total_m(bedded) > _WITNESS_M))


def _unlike_quiet_cement(each: Stretches, quiet: Mask) -> Mask:
    """Mark what is too short to be known for noise by itself, but stands out from the log's other quiet pipe.

    It has far more noise, or its amplitude and its time both stop following the rock.
    """
    noise, hiss, beds, time_beds = (
        each.usual(values, quiet) for values in (each.noise, each.noise * each.level, each.beds, each.time_beds)
    )
    noisier = (CALM**2 * each.noise > noise) & (CALM * each.noise * each.level > hiss) & (each.beds < _CLEAR_BEDS)
    stopped = (np.maximum(each.beds, each.time_beds) < _NOISE_BEDS) & (np.minimum(beds, time_beds) > _CLEAR_BEDS)
    return (noisier | stopped) & ~(each.time_beds > _CLEAR_BEDS) & each.resolves_noise


def _gas_cut(each: Stretches, share: Floats, cement: Mask) -> Mask:
    """Gas damps and delays all that the tool hears, so the collars keep the deep dips that cement would smother."""
    free_dip, suspect = each.dip(share > _RINGING_SHARE), (share < GOOD_SHARE) & (each.late_us > EARLY_US)
    dips = each.dips(suspect)  # bonded collars inside an outer casing dip far more than free ones
    rings = each.shows_collars(suspect) & (dips > _RINGING_SHARE * free_dip) & (dips < LOUDER**2 * free_dip)
    others = cement & ~rings & (each.length_m > _WITNESS_M)
    return rings & (others & ~(each.dips(others) > free_dip / 2)).any()
