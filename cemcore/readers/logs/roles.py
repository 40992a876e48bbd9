"""Which channel plays which role: guessed from the names, checked against the values, and put into our units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cemcore.domain import units
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case, Channel, Finding, Role
from cemcore.domain.errors import InputError
from cemcore.domain.roles import ROLES
from cemcore.readers import names
from cemcore.signals.offset import offset_unit

CEMENT_ROLES = tuple(role for role, each in ROLES.items() if each.of_cement)
TIMING_KEYS = ("sample_us", "delay_us")
FAINTEST_MV = 0.3  # above what the idle CBL channel of an open-hole file reads, and under any cased hole's loudest
_SAMPLED_ROWS = 2000  # enough for a median


def role_by_name(name: str, width: int) -> Role | None:
    """Find the role that a channel's name and shape suggest, before its values are looked at."""
    return next((role for role, each in ROLES.items() if _rank(name, each.names(width)) is not None), None)


def shows_a_signal(amplitude: Floats, unit: str) -> bool:
    """Tell a real amplitude from the CBL channel of an open-hole file, which idles near zero like perfect bond."""
    return bool((amplitude > FAINTEST_MV / (units.factor(unit, units.MILLIVOLTS) or 1)).any())


def guess_roles(case: Case, chosen: Mapping[Role, str | None]) -> Case:
    """Assign the chosen roles, and guess each of the others from the channels' names."""
    case = _assigned(case, chosen)
    for role in ROLES:
        if role in chosen:
            continue
        ranks = {c: _rank(c.name, ROLES[role].names(c.width)) for c in case.channels if c.role is None}
        candidates = sorted((c for c in ranks if ranks[c] is not None), key=lambda c: ranks[c] or 0)
        for place, channel in enumerate(candidates, 1):
            try:
                if role == "amplitude" and not shows_a_signal(channel.values, channel.unit):
                    raise InputError(f"{channel.name} is all but zero or null throughout, so it measured no casing.")
                case = _assigned(case, {role: channel.name})
            except InputError as error:
                what, _, advice = str(error).rstrip(".").partition(". ")
                case = _noting(case, Finding(channel.name, what, f"Not used as the {_title(role)}", advice))
                continue
            if others := [other.name for other in candidates[place:]]:
                what = f"{names.listing(others)} could also be the {_title(role)}"
                case = _noting(case, Finding(channel.name, what, f"Kept them all, and used {channel.name}"))
            break
    return case


def with_roles(case: Case, roles: Mapping[Role, str | None]) -> Case:
    """Give these roles to the named channels, or clear them with None. Other roles stay as they are."""
    changed = _assigned(case, roles)
    before, after = case.channel("waveform"), changed.channel("waveform")
    if before and after and before.width != after.width:
        settings = tuple(s for s in case.settings if s.key not in TIMING_KEYS or s.origin == "user")
        if settings != case.settings:
            what = f"The header's timing was that of {before.name}"
            return _noting(
                replace(changed, settings=settings),
                Finding(after.name, what, "Cleared", "Enter this one's sample interval"),
            )
    return changed


def find_name(wanted: str, known: Sequence[str]) -> str:
    """Find the channel that the user means, whatever the letter case, and with or without its unit."""
    typed = (wanted.strip(), names.split_unit(wanted.strip())[0])
    matches = [wanted] if wanted in known else [n for each in typed for n in known if n.casefold() == each.casefold()]
    if not matches:
        raise InputError(f"There is no channel {wanted!r}. The channels are {names.listing(list(known), 40)}.")
    return matches[0]


def _assigned(case: Case, roles: Mapping[Role, str | None]) -> Case:
    role_of: dict[str, Role] = {}
    for role, wanted in roles.items():
        if role not in ROLES:
            raise InputError(f"There is no role {role!r}. The roles are {', '.join(ROLES)}.")
        if wanted is not None:
            name = find_name(wanted, [channel.name for channel in case.channels])
            if role_of.setdefault(name, role) != role:
                raise InputError(f"{name} cannot be both the {_title(role_of[name])} and the {_title(role)}.")
    channels, findings = [], list(case.findings)
    for channel in case.channels:
        if channel.name in role_of and channel.role != role_of[channel.name]:
            channel = _in_role(channel, role_of[channel.name], findings)
        elif channel.name not in role_of and channel.role in roles:
            channel = replace(channel, role=None)
        channels.append(channel)
    return replace(case, channels=tuple(channels), findings=tuple(findings))


def _in_role(channel: Channel, role: Role, findings: list[Finding]) -> Channel:
    name, values, about = channel.name, channel.values, ROLES[role]
    if not about.names(channel.width):
        shape, needed = ("a single curve", "an array") if channel.width == 1 else ("an array", "a single curve")
        raise InputError(f"{name} is {shape}, but the {_title(role)} must be {needed}.")
    if about.of_cement or about.believable or about.offered:
        lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if np.isnan(highest) or lowest == highest == 0:
            raise InputError(f"{name} is zero or null throughout, so it measured nothing.")
    if role == "amplitude" and "db" in channel.unit.casefold():
        raise InputError(f"{name} is in {channel.unit}, which is an attenuation and not an amplitude.")
    converted = channel.in_unit_of(role)
    if converted.values is not values:
        findings.append(Finding(name, f"In {channel.unit}", f"Converted to {converted.unit}"))
    if about.in_units and converted.unit not in about.in_units:
        converted = _without_known_unit(channel, role, findings)
    return replace(converted, role=role)


def _without_known_unit(channel: Channel, role: Role, findings: list[Finding]) -> Channel:
    """Let the values show the unit where they can. Otherwise read the channel so that it cannot flatter the cement."""
    stated = f"an unknown unit ({channel.unit})" if units.is_stated(channel.unit) else "no unit"
    if role == "amplitude":
        if channel.unit:
            findings.append(Finding(channel.name, f"Has {stated}", "Not taken for mV: graded against free pipe alone"))
        return channel
    if role == "eccentering":
        findings.append(Finding(channel.name, f"Has {stated}", f"Taken as {offset_unit(channel)}", "Check that"))
        return channel
    remedy = f"Give its unit (--unit {channel.name}=UNIT)."
    (unit,), believable = ROLES[role].in_units, ROLES[role].believable
    if not believable:
        raise InputError(f"{channel.name} has {stated}, and its values cannot show that it is in {unit}. {remedy}")
    if units.is_stated(channel.unit):  # it may be half or twice ours, which the values would not show
        raise InputError(f"{channel.name} has {stated}, so it cannot check the cement. {remedy}")
    lowest, highest = believable
    sample = channel.values[:: max(1, len(channel.values) // _SAMPLED_ROWS)]
    readings = sample[np.isfinite(sample) & (sample != 0)]
    if len(readings) and not lowest <= np.median(readings) <= highest:
        raise InputError(f"{channel.name} has {stated}, and its values are not in {unit}. {remedy}")
    findings.append(Finding(channel.name, f"Has {stated}", f"Taken as {unit}, which its values fit"))
    return replace(channel, unit=unit)


def _rank(name: str, spellings: str) -> int | None:
    known, key = spellings.split(), names.key(names.original(name))
    return known.index(key) if key in known else None


def _noting(case: Case, finding: Finding) -> Case:
    return replace(case, findings=(*case.findings, finding))


def _title(role: Role) -> str:
    return role.replace("_", " ")
