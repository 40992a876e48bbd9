"""A print with what was found drawn over it, where its depths and tracks are corrected. See `web/print.js`."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import streamlit as st
from PIL import Image

from cemcore.domain.prints import Anchor, PrintTrack, Survey
from cemcore.readers import LogOptions
from cemcore.readers.prints.names import KINDS
from cemcore.ui.server.viewer_routes import Strips
from cemcore.ui.viewer.modules import web_component

ROLE_TITLES = {"waveform": "VDL", "amplified": "Amplitude, amplified", "sectors": "Sector map"}


def print_editor(
    strips: Strips, shrink: int, survey: Survey | None, options: LogOptions, on_fix: Callable[[LogOptions], None]
) -> None:
    """Draw the editor. `on_fix` gets the options with the depths and the tracks that the user has given."""

    def fixed() -> None:
        given = st.session_state[key]["fixed"]
        depth_at = tuple(Anchor(**each) for each in given["depth_at"])
        tracks = tuple(_track(**each) for each in given["tracks"])
        on_fix(replace(options, depth_at=depth_at, tracks=tracks, depth_unit=given["depth_unit"], pass_number=None))

    key, sizes = f"print-{strips.id}", [Image.open(io.BytesIO(each)).size for each in strips.files]
    data = {
        "url": strips.url,
        "width": sizes[0][0] * shrink,
        "heights": [height * shrink for _, height in sizes],
        "sections": survey.sections if survey else [],
        "main": survey.main if survey else 0,
        "given": {"depth_at": options.depth_at, "tracks": options.tracks, "depth_unit": options.depth_unit},
        "roles": [
            {"role": role, "title": ROLE_TITLES.get(role, role.replace("_", " ").capitalize()), "shape": kind.shape}
            for role, kind in KINDS.items()
        ],
    }
    # Through JSON, a scale that is not known yet becomes null.
    data = msgspec.json.decode(msgspec.json.encode(data, enc_hook=float))
    web_component("print", "print")(key=key, data=data, on_fixed_change=fixed)


def _track(low: float | None, high: float | None, **rest: Any) -> PrintTrack:
    """Make a track. Unless both ends of its scale are given, they are to be read from the print."""
    ends: Sequence[float] = (math.nan, math.nan) if low is None or high is None else (low, high)
    return PrintTrack(low=ends[0], high=ends[1], **rest)
