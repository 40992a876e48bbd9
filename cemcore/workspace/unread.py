"""Cement measurements that a case holds but that cannot be graded, since their unit or their role is not known."""

from typing import TYPE_CHECKING

import numpy as np

from cemcore import store
from cemcore.diagnosis.pieces import Unread
from cemcore.domain import units
from cemcore.domain.cases import CaseSummary, ChannelSummary, Role
from cemcore.domain.roles import ROLES
from cemcore.readers.logs.roles import role_by_name
from cemcore.signals.depth import step_m, stretches

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def unread_channels(case: CaseSummary) -> dict[str, tuple[Role, str]]:
    """Return the role that each unread channel would have and what to enter for it, by the channel's name."""
    return {each.name: found for each in case.channels if (found := _unread(each))}


def unread_stretches(workspace: "Workspace", case: CaseSummary) -> list[Unread]:
    """Return the depths at which each unread channel has readings."""
    if not (unread := unread_channels(case)):
        return []
    with workspace._lease.snapshot() as db:
        channels = store.cases.read_case(db, case.name, unread).channels
    found = []
    for each in channels:
        (role, remedy), depth_m, half_m = unread[each.name], each.depth_m, step_m(each.depth_m) / 2
        tool = ROLES[role].tool
        assert tool, "Only a tool's measurement is graded."
        logged = np.isfinite(np.fmax.reduce(each.values.reshape(len(depth_m), -1), axis=1))
        found += [
            Unread(float(depth_m[rows.start] - half_m), float(depth_m[rows.stop - 1] + half_m), tool, remedy)
            for rows in stretches(depth_m, logged)
        ]
    return found


def _unread(channel: ChannelSummary) -> tuple[Role, str] | None:
    """Judge one channel. One that could have had its role was left without it on purpose, and is not unread."""
    name, role = channel.name, role_by_name(channel.name, channel.width)
    if channel.role or channel.low == channel.high == 0:
        return None
    if role is None and channel.width > 1 and units.factor(channel.unit, units.MRAYL):
        return "impedance", f"{name} may be an impedance map: give it that role on the Cases page."
    # An amplitude is graded in any unit, and a waveform has none.
    if role is None or role == "amplitude" or not (ROLES[role].graded and ROLES[role].in_units):
        return None
    if any(units.factor(channel.unit, factors) for factors in ROLES[role].in_units.values()):
        return None
    lowest, highest = ROLES[role].believable or (np.nan, np.nan)
    if not units.is_stated(channel.unit) and lowest <= channel.low and channel.high <= highest:
        return None
    usual_unit = next(iter(ROLES[role].in_units))
    return role, (
        f"{name} is not read, as its unit is not known: import its file again with the true unit, such as "
        f"{usual_unit}, typed in the table of channels on the Import page or given as --unit {name}=UNIT."
    )
