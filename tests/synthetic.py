"""Small logs with a known answer, written from the physics and independent of `cemcore.simulate`."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cemcore.domain.cases import Case, Channel
from cemcore.domain.scales import FIVE
from cemcore.domain.settings import Setting
from cemcore.learning.method import Dataset
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.rules import draft
from cemcore.learning.physics import assess

TOP_M, BED_M, JOINT_M = 1000, 40, 12.2
STAIRS = (0, 0.25, 0.5, 0.7, 1)  # one bed of each class
CURVES, WAVEFORM = ("amplitude", "transit_time"), ("waveform",)
FREE, FULL = "free_pipe_mv", "full_bond_mv"


@dataclass(frozen=True)
class Well:
    """Beds of 40 m, each with one coverage. Scenarios are (top, bottom) in metres from the top of the log."""

    beds: tuple = STAIRS
    roles: tuple = (*CURVES, *WAVEFORM)
    step_m: float = 0.1524
    seed: int = 0
    fast: tuple = (0, 0)
    off_centre: tuple = (0, 0)
    wet_gap: tuple = (0, 0)
    dry_m: float = 0
    free_mv: float = 62
    unit: str = "mV"
    gain: float = 1
    offset: float = 0
    clip: float = np.inf  # in free-pipe first peaks
    sample_us: float = 4
    delay_us: float = 0
    far_decay: float = 1
    firing_pulse: bool = False
    azimuths: int = 72
    fluid: tuple = (1.5, 0.35)  # MRayl, and its scatter
    cement: tuple = (6.0, 0.55)
    settings: tuple = ()

    @property
    def depth(self):
        return TOP_M + np.arange(self.step_m / 2, BED_M * len(self.beds), self.step_m)

    @property
    def coverage(self):
        return np.array(self.beds, dtype=float)[((self.depth - TOP_M) // BED_M).astype(int)]

    @property
    def collars(self):
        return np.arange(TOP_M + 6, self.depth[-1] - 1, JOINT_M)

    def within(self, span):
        return (self.depth >= TOP_M + span[0]) & (self.depth < TOP_M + span[1])

    def case(self, **values):
        """Keywords replace the values of a role, or add one."""
        makers = {"amplitude": _amplitude, "transit_time": _transit, "waveform": _waveform, "impedance": impedance}
        values = {role: makers[role](self) for role in self.roles} | values
        channels = tuple(
            Channel(role.upper(), self.unit * (role == "amplitude"), self.depth, each.astype(np.float32), role)
            for role, each in values.items()
        )
        return Case("Test", "Test", channels, settings=self.settings)


def user(**values):
    return tuple(Setting(key, value) for key, value in values.items())


def header(**values):
    return tuple(Setting(key, value, "header") for key, value in values.items())


def _wetness(well):
    """0 above the fluid level, rising to 1 over the 12 m below it."""
    return ((well.depth - TOP_M - well.dry_m) / 12).clip(0, 1) if well.dry_m else np.ones(len(well.depth))


def casing_share(well, decay=1):
    bond = np.where(well.within(well.wet_gap), 0.3, well.coverage)
    collar = np.exp(-(((well.depth[:, None] - well.collars) / 0.35) ** 2)).sum(axis=1)
    return 0.05 ** (bond * decay) * (1 - collar / 2) * np.where(well.within(well.off_centre), 0.45, 1) * _wetness(well)


def _slowness(well):
    """Of the formation, in µs/ft."""
    wander = np.sin(well.depth / 3.1) + np.sin(well.depth / 7.7)
    return np.where(well.within(well.fast), 48 + 1.5 * wander, 92 + 8 * wander)


def _amplitude(well):
    noise = np.random.default_rng(well.seed).normal(size=len(well.depth))
    return well.free_mv * (np.maximum(casing_share(well), 0.5 * well.within(well.fast)).clip(0.02) * (1 + 0.03 * noise))


def _transit(well):
    noise = np.random.default_rng(well.seed + 1).normal(0, 0.5, len(well.depth))
    time = 275 + 50 * (casing_share(well) < 0.06) - 9 * well.within(well.off_centre)
    time = np.where(well.within(well.fast), 275 + 3 * (_slowness(well) - 57), time)
    return np.where(_wetness(well) == 0, 1300, time + 60 * (1 - _wetness(well)) + noise)


def _waveform(well):
    time = np.arange(well.delay_us, 1300, well.sample_us)

    def train(start_us, khz, cycles):
        age = ((time - np.reshape(start_us, (-1, 1))) * khz / 1000).clip(0)
        return np.sin(2 * np.pi * age) * (1 - np.exp(-2 * age)) * np.exp(-age / cycles) / 0.4

    coupled = (well.coverage * _wetness(well))[:, None]
    traces = casing_share(well, well.far_decay)[:, None] * train(378 - 9 * well.within(well.off_centre), 20, 6)
    traces += 0.5 * coupled * train(93 + 5 * _slowness(well), 15, 4) + 0.4 * coupled * train(
        93 + 8.5 * _slowness(well), 12, 4
    )
    traces += 0.25 * _wetness(well)[:, None] * train(1020, 9, 3) + well.firing_pulse * train(0, 30, 0.5)
    traces += np.random.default_rng(well.seed + 2).normal(0, 0.008, traces.shape)
    return well.gain * (traces.clip(-well.clip, well.clip) + well.offset)


def impedance(well, fluid=None):
    """The fluid lies in one sector, unless its pixels are given."""
    rng = np.random.default_rng(well.seed + 3)
    shape = (len(well.depth), well.azimuths)
    if fluid is None:
        fluid = (np.arange(well.azimuths) + 0.5) / well.azimuths > well.coverage[:, None]
    image = np.where(fluid, rng.normal(*well.fluid, shape), rng.normal(*well.cement, shape))
    ring = (np.abs(well.depth[:, None] - well.collars) < max(0.2, well.step_m / 2)).any(axis=1)
    image[ring] += rng.normal(0, 2, image[ring].shape)
    return image


def with_galaxy(well, image, centre_m, bearing_deg):
    """Ovals 10 m long and 110° wide."""
    turn = (np.arange(well.azimuths) * 360 / well.azimuths - bearing_deg + 180) % 360 - 180
    radius = np.hypot((well.depth[:, None] - TOP_M - centre_m) / 5, turn / 55)
    return image + 4.5 * np.cos(2 * np.pi * 2.5 * radius) * (radius < 1)


def dataset(case, source, labels=None, scale=FIVE, well="Test"):
    features = assess(case).features
    labels = np.zeros(features[source].height, dtype=int) if labels is None else labels
    return Dataset(well, well, source, features[source], labels, labels, draft(features, scale)[source])


def relabelled(data, labels, well):
    return replace(data, case=well, well=well, labels=labels, targets=labels)


def default_grades(case, source="sonic"):
    """By the default model with no training."""
    return DEFAULT.predict(DEFAULT.fit([], FIVE, 0), dataset(case, source), FIVE)


def rules_grades(case, source="sonic"):
    return draft(assess(case).features, FIVE)[source]


def rows_of(table, top_m, bottom_m):
    """Depths are from the top of the log."""
    return table.filter(pl.col("top_m").is_between(TOP_M + top_m, TOP_M + bottom_m - 1))


def classes(grades, top_m, bottom_m):
    return set(rows_of(grades, top_m, bottom_m)["predicted"])


def by_bed(grades):
    """The class of each bed, or the set of them if its metres differ. Boundaries are left out."""
    found = [classes(grades, top + 2, top + BED_M - 2) for top in range(0, grades.height - 1, BED_M)]
    return [each.pop() if len(each) == 1 else each for each in found]


def detections(case, cause):
    return [each for each in assess(case).detections if each.cause == cause]


def spans(case, cause):
    """In whole metres from the top of the log."""
    return [(round(each.top_m - TOP_M), round(each.bottom_m - TOP_M)) for each in detections(case, cause)]


def reference(case, key):
    (only,) = (each for each in assess(case).references if each.key == key)
    return only
