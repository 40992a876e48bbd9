"""What the tools recorded at one depth: the waveform, and the ring of impedance around the pipe."""

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Channel
from cemcore.figures import pictures
from cemcore.figures.log import GRID, Spec
from cemcore.figures.signal_tracks import BLUE, Excerpt, waveform_times, without_failed_fits


def probe_figures(excerpt: Excerpt, depth_m: float) -> list[Spec]:
    figures = []
    for role, draw in (("waveform", _trace), ("impedance", _ring)):
        channel = next((each for each in excerpt.case.channels if each.role == role and len(each.depth_m)), None)
        if channel:
            figures.append(draw(excerpt, channel, int(np.abs(channel.depth_m - depth_m).argmin())))
    return figures


def _listed(values: Floats) -> list[float | None]:
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in values]


def _trace(excerpt: Excerpt, waveform: Channel, row: int) -> Spec:
    times, unit = waveform_times(excerpt.case, waveform, waveform.depth_m[row])
    about = excerpt.about(waveform)
    margin = (about.high - about.low) / 2
    return {
        "data": [{"x": _listed(times), "y": _listed(waveform.values[row]), "line": {"color": BLUE, "width": 1.2}}],
        "layout": {
            "xaxis": {"title": {"text": f"Time ({unit})", "standoff": 2}, "gridcolor": GRID, "zeroline": False},
            "yaxis": {"range": [about.low - margin, about.high + margin], "visible": False},
            "margin": {"l": 4, "r": 4, "t": 4, "b": 34},
        },
    }


def _ring(excerpt: Excerpt, impedance: Channel, row: int) -> Spec:
    mrayl = without_failed_fits(impedance).values[row]
    solid, gas = excerpt.thresholds(impedance.depth_m[row : row + 1])
    step = 360 / impedance.width
    bars = {
        "type": "barpolar",
        "r": _listed(np.clip(mrayl, 0.4, pictures.HIGHEST_MRAYL)),
        "theta0": step / 2,
        "dtheta": step,
        "width": step,
        "marker": {
            "color": np.select([mrayl < gas, mrayl < solid], [pictures.GAS, pictures.LIQUID], pictures.SOLID).tolist(),
            "line": {"width": 0},
        },
    }
    radial = {
        "range": [0, pictures.HIGHEST_MRAYL],
        "tickvals": [8],
        "ticksuffix": " MRayl",
        "angle": 45,
        "tickangle": 45,
    }
    return {
        "data": [bars],
        "layout": {
            "polar": {
                "hole": 0.35,
                "bgcolor": "rgba(0,0,0,0)",
                "angularaxis": {"direction": "clockwise", "dtick": 90, "gridcolor": GRID, "linecolor": GRID},
                "radialaxis": {**radial, "showline": False, "gridcolor": GRID},
            },
            "margin": {"l": 4, "r": 4, "t": 20, "b": 20},
        },
    }
