"""Each run has its own gain, and each size of casing its own gate and free pipe, so each is read alone."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from cemcore.domain.cases import Case
from cemcore.domain.settings import Origin, Reference, Setting

_SPLITTING = ("run_number", "casing_od_in", "sample_us", "delay_us")


def casing_sections(case: Case) -> list[Case]:
    """The case cut, at whole metres, wherever the run, the casing size or the waveform's timing changes."""
    bounds = {edge for each in case.settings if each.key in _SPLITTING for edge in (each.top_m, each.bottom_m)}
    edges = np.array(sorted(edge for edge in bounds if np.isfinite(edge)))
    changes = np.zeros(len(edges), dtype=bool)
    for key in _SPLITTING:
        changes |= case.setting_at(key, edges - 1e-6, -1) != case.setting_at(key, edges, -1)
    cuts = [-np.inf, *np.unique(edges[changes].round()), np.inf]
    return [_crop(case, top_m, bottom_m) for top_m, bottom_m in pairwise(cuts)]


def stated(case: Case, key: str, origin: Origin) -> Case:
    """The case with only the settings of this key that have this origin."""
    return replace(case, settings=tuple(each for each in case.settings if (each.key, each.origin) == (key, origin)))


def as_reference(setting: Setting, unit: str) -> Reference:
    """A setting as it is shown among the references."""
    note = "Set by the user." if setting.origin == "user" else "From the file."
    return Reference(
        setting.key, setting.value, unit, setting.origin, note, top_m=setting.top_m, bottom_m=setting.bottom_m
    )


def _crop(case: Case, top_m: float, bottom_m: float) -> Case:
    channels = []
    for channel in case.channels:
        first, last = np.searchsorted(channel.depth_m, [top_m, bottom_m])
        if last > first:
            channels.append(replace(channel, depth_m=channel.depth_m[first:last], values=channel.values[first:last]))
    settings = tuple(each for each in case.settings if each.top_m < bottom_m - 0.5 and each.bottom_m > top_m + 0.5)
    return replace(case, channels=tuple(channels), settings=settings)
