"""Everything that varies from one simulated well to the next."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.errors import InputError
from cemcore.domain.scales import FIVE

Slurry = Literal["neat", "light", "foam"]
SLURRY_MRAYL: dict[Slurry, tuple[float, float]] = {"neat": (5.0, 7.5), "light": (3.0, 4.5), "foam": (2.4, 3.4)}
FREE_PIPE_MV = {4.5: 81.0, 5.5: 72.0, 7.0: 62.0, 7.625: 59.0, 9.625: 51.0, 10.75: 48.0, 13.375: 42.0}
LEAD_MRAYL = 3.8
SHORTEST_LOG_M = 20
LIMITS = {
    "step_m": (0.01, 0.5),
    "ultrasonic_step_m": (0.01, 0.5),
    "wall_in": (0.15, 1),
    "joint_m": (3, 18),
    "dry_m": (0, 5000),
    "bias_mrayl": (0, 2),
    "mud_solids_m": (0, 500),
    "held_m": (0, 500),
    "drift_per_km": (-0.5, 0.5),
    "bump": (0, 0.5),
    "sag": (0, 0.5),
    "fade_m": (0, 5000),
    "lead_share": (0, 1),
    "silent_m": (0, 5000),
    "standing_m": (0, 50),
    "sample_us": (0.5, 20),
    "samples": (50, 4096),
    "azimuths": (18, 360),
    "sectors": (0, 18),
}


@dataclass(frozen=True)
class WellPlan:
    """A well, its tools and what is wrong with its cement. The same plan always gives the same well."""

    name: str = "Simulated"
    seed: int = 0
    top_m: float = 1500.0
    rows: int = 3000
    step_m: float = 0.1524

    casing_od_in: float = 9.625
    wall_in: float = 0.45  # this and the next three count only with `states_job`
    damping: float = 1.0  # the decibels that this cement takes, over what its impedance would have
    floor_share: float = 0.0  # of free pipe: the least that the tool reads
    curing: float = 1.0  # the cement's impedance, over what its density would have
    joint_m: float = 12.2
    fluid_us_ft: float = 200.0  # inside the casing
    fluid_mrayl: float = 1.7  # behind it
    slurry: Slurry = "neat"
    cure: float = 0.5  # places the cement in its slurry's range of impedance, from 0 to 1
    lead_share: float = 0.0  # of the cemented length, at its top: a light slurry ahead of this one
    fade_m: float = 0.0  # over which the cement builds up below the free pipe
    dry_m: float = 0.0  # logged above the fluid level
    mud_solids_m: float = 30.0  # over which weak solids build up in the fluid above the cement

    calibration: float = 1.0  # free-pipe amplitude over the usual one for this casing
    drift_per_km: float = 0.0  # the change of the casing arrival with depth, as a share of it
    bump: float = 0.0  # by which a part of the free pipe is louder
    sag: float = 0.0  # and another quieter
    silent_m: float = 0.0  # of the deepest good bed, which reads under 0.1 mV
    standing_m: float = 0.0  # at the bottom, where the tool lies still
    lag_us: float = 0.0  # arrival time beyond what the geometry explains
    casing_khz: float = 20.0
    far_decay: float = 1.35  # attenuation in dB at the 5 ft receiver over that at 3 ft
    gain: float = 100.0  # waveform units at the first peak of free pipe
    offset: float = 0.0  # waveform baseline, in first peaks of free pipe
    clip: float | None = None  # where the waveform saturates, likewise
    sample_us: float = 4.0
    samples: int = 350
    delay_us: float = 0.0
    azimuths: int = 72
    ultrasonic_step_m: float | None = None  # None shares the sonic depths
    bias_mrayl: float = 0.4  # how far one side of the map reads high in fluid, and the other low
    held_m: float = 0.0  # at the top of the map, where the tool repeats one ring
    noise: float = 1.0  # scales the noise of every tool

    has_amplitude: bool = True
    has_transit_time: bool = True
    has_waveform: bool = True
    has_ultrasonic: bool = True
    has_flags: bool = False
    has_tension: bool = False
    sectors: int = 0

    states_casing: bool = True
    states_free_pipe: bool = False
    states_timing: bool = True
    states_solid: bool = True
    states_job: bool = False  # the casing's size and weight, and each slurry's density. The wall then moves full bond

    class_shares: tuple[float, ...] = (0.15, 0.12, 0.15, 0.18, 0.4)  # weights of classes 1 to 5
    class_cutoffs: tuple[float, ...] | None = None  # of coverage, if those shares are not by the scale's own
    bed_m: float = 22.0  # typical length of one quality of cement
    # Each is a share of the length that can host the scenario.
    wide_channel_share: float = 0.35
    narrow_channel_share: float = 0.1
    galaxy_share: float = 0.08
    fast_formation_share: float = 0.08
    microannulus_share: float = 0.08
    eccentering_share: float = 0.03
    bad_data_share: float = 0.005

    def __post_init__(self) -> None:
        for field, (lowest, highest) in LIMITS.items():
            value = getattr(self, field)
            if value is not None and not lowest <= value <= highest:
                raise InputError(f"{field} must be from {lowest:g} to {highest:g}, not {value:g}.")
        if self.length_m - self.dry_m < SHORTEST_LOG_M:
            raise InputError(
                f"{self.rows} rows of {self.step_m:g} m, with {self.dry_m:g} m above the fluid level, are too few. "
                f"A simulated well needs {SHORTEST_LOG_M} m below the fluid level."
            )
        if len(self.class_shares) != FIVE.size or min(self.class_shares) < 0 or not any(self.class_shares):
            raise InputError(f"class_shares needs five weights, none negative and not all 0, not {self.class_shares}.")
        if self.class_cutoffs is not None:
            replace(FIVE, coverage_cutoffs=self.class_cutoffs)  # which refuses any that do not part five classes
        if self.slurry not in SLURRY_MRAYL:
            raise InputError(f"There is no slurry {self.slurry!r}. The slurries are {', '.join(SLURRY_MRAYL)}.")
        if not (self.has_sonic or self.has_ultrasonic):
            raise InputError("A simulated well needs an amplitude, a waveform or an ultrasonic map.")

    @property
    def length_m(self) -> float:
        return (self.rows - 1) * self.step_m

    @property
    def bottom_m(self) -> float:
        return self.top_m + self.length_m

    @property
    def has_sonic(self) -> bool:
        return self.has_amplitude or self.has_waveform

    @property
    def classes(self) -> list[int]:
        """The classes that the well holds."""
        return [number for number, share in zip(FIVE.numbers, self.class_shares, strict=True) if share]

    @property
    def cement_mrayl(self) -> float:
        return float(np.interp(self.cure, (0, 1), SLURRY_MRAYL[self.slurry]))

    @property
    def solid_mrayl(self) -> float:
        """The threshold that a logging engineer would set for this fluid and slurry."""
        lightest = min(self.cement_mrayl, LEAD_MRAYL) if self.lead_share else self.cement_mrayl
        return round(min(max(2.6, self.fluid_mrayl + 0.7), (self.fluid_mrayl + lightest) / 2), 1)

    @property
    def free_pipe_mv(self) -> float:
        usual_mv = np.interp(self.casing_od_in, list(FREE_PIPE_MV), list(FREE_PIPE_MV.values()))
        return self.calibration * float(usual_mv)

    @property
    def full_bond_mv(self) -> float:
        return self.free_pipe_mv * float(self.full_bond_share(np.array(self.cement_mrayl)))

    @property
    def tail_top_m(self) -> float:
        """Where the lead slurry ends. It is infinitely shallow if there is none."""
        cemented_m = (self.length_m - self.dry_m) * (1 - self.class_shares[0] / sum(self.class_shares))
        return self.bottom_m - (1 - self.lead_share) * cemented_m if self.lead_share else -np.inf

    def cement_mrayl_at(self, depth_m: Floats) -> Floats:
        """The impedance of the slurry at each depth, lead or tail."""
        return np.where(depth_m < self.tail_top_m, LEAD_MRAYL, self.cement_mrayl)

    def density_sg(self, cement_mrayl: float) -> float:
        """The density of the slurry that set to this impedance."""
        return round(float((cement_mrayl / self.curing / 1.5) ** (1 / 2.2)), 2)

    def full_bond_share(self, cement_mrayl: Floats) -> Floats:
        """What a full ring leaves of free pipe. These are not the formulas that the logs are read with."""
        if not self.states_job:
            return 0.04 * (6 / cement_mrayl) ** 1.2  # 4% at 6 MRayl, and 9% at 3
        decibels = 2.4 * self.damping * cement_mrayl**0.88 / self.wall_in**0.9
        return np.hypot(10 ** (-decibels / 20), self.floor_share)

    def depths_m(self, step_m: float | None = None) -> Floats:
        """The logged depths, at the sonic step or at another."""
        step_m = step_m or self.step_m
        return self.top_m + step_m * np.arange(int(self.length_m / step_m + 1e-6) + 1)


def random_plan(seed: int, **overrides: Any) -> WellPlan:
    """A plausible well with both tools and every curve. An override replaces the drawn value of that field."""
    rng = np.random.default_rng(seed)
    uniform = rng.uniform

    def one_of(*options: Any) -> Any:
        return options[rng.integers(len(options))]

    # What other draws depend on is overridden first, so that the plan stays coherent.
    step_m = overrides.get("step_m", one_of(0.1, 0.125, 0.1524, 0.1524))
    rows = overrides.get("rows", round(uniform(350, 800) / step_m))
    slurry = overrides.get("slurry", one_of("neat", "neat", "neat", "neat", "light", "light", "foam"))
    sample_us = overrides.get("sample_us", one_of(2.5, 4.0, 5.0, 5.0, 8.0))
    drawn_shares = rng.dirichlet((2.5, 2, 2, 2.5, 6)) * (one_of(0, 1, 1, 1), 1, 1, 1, 1)
    class_shares = overrides.get("class_shares", tuple((drawn_shares / drawn_shares.sum()).tolist()))
    drawn = WellPlan(
        name=f"Simulated {seed}",
        seed=seed,
        top_m=round(uniform(300, 3500), 1),
        rows=rows,
        step_m=step_m,
        casing_od_in=one_of(*FREE_PIPE_MV),
        joint_m=uniform(9.5, 13.5),
        fluid_us_ft=uniform(185, 230),
        fluid_mrayl=uniform(1.5, 2.4 if slurry == "neat" else 1.9),
        slurry=slurry,
        cure=uniform(),
        dry_m=one_of(0, 0, 0, 1) * uniform(0.03, 0.08) * rows * step_m * (class_shares[0] > 0),
        calibration=uniform(0.88, 1.12),
        lag_us=uniform(-20, 50),
        casing_khz=uniform(17, 23),
        far_decay=uniform(1.15, 1.6),
        gain=10 ** uniform(-0.5, 3.5),
        offset=one_of(0, 0, 1) * uniform(-0.5, 0.5),
        clip=one_of(None, uniform(1.2, 3)),
        sample_us=sample_us,
        samples=int(np.clip(uniform(1250, 2000) / sample_us, 250, 512)),
        delay_us=one_of(0.0, 0.0, 40.0, 100.0),
        azimuths=one_of(36, 60, 72, 72, 90, 120),
        ultrasonic_step_m=one_of(None, None, 0.0762, 0.2),
        noise=uniform(0.6, 1.5),
        has_flags=one_of(False, True),
        sectors=one_of(0, 0, 0, 6, 8),
        states_casing=one_of(False, True, True),
        states_free_pipe=one_of(False, False, True),
        states_solid=one_of(False, True, True),
        class_shares=class_shares,
        bed_m=uniform(16, 32),
        wide_channel_share=uniform(0.1, 0.6),
        narrow_channel_share=uniform(0, 0.2),
        galaxy_share=uniform(0, 0.14),
        fast_formation_share=uniform(0, 0.14),
        microannulus_share=uniform(0, 0.14),
        eccentering_share=uniform(0, 0.06),
        bad_data_share=uniform(0, 0.01),
        mud_solids_m=one_of(0, 1, 1) * uniform(15, 60),
        bias_mrayl=uniform(0.1, 0.6),
        held_m=one_of(0, 0, 0, 1) * uniform(3, 17),
        damping=uniform(0.9, 1.1),
        floor_share=uniform(0, 0.035),
        curing=uniform(0.88, 1.12),
    )
    usual_wall_in = np.interp(overrides.get("casing_od_in", drawn.casing_od_in), (4.5, 13.375), (0.29, 0.5))
    return replace(drawn, **{"wall_in": float(usual_wall_in * uniform(0.85, 1.2)), **overrides})
