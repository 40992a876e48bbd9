"""Which channel plays which role: guessed from the names, checked against the values, and put into our units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import ROLES, Case, Channel, Finding, Role
from cemcore.domain.errors import InputError
from cemcore.readers import names, units

CEMENT_ROLES: tuple[Role, ...] = ("amplitude", "waveform", "impedance", "sectors")
TIMING_KEYS = ("sample_us", "delay_us")
FAINTEST_MV = 0.3

# Names in order of preference, as `names.key` gives them.
CURVE_NAMES: dict[Role, str] = {
    "amplitude": "cbl cblf cbl3 dcbl amp3ft am3f amp3 cbla cblamp cblamplitude amp amplitude",
    "transit_time": "tt tt3ft tt3f tt3 tm3 tt2 transittime traveltime",
    "gamma": "gr gk1 ecgrstgc ecgr gredtc gamma gammaray",
    "collars": "ccl cclc cclu wccl collars",
    "eccentering": "ecce eccentering",
    "flags": "uflg flags",
}
ARRAY_NAMES: dict[Role, str] = {
    "waveform": "vdl wf1 msg wmsg wvf5ft waveform wf",
    "impedance": "aibk zc zp impedance",
    "sectors": "amps atc sectors sector amp",
    "flags": "uflg flags",
}


@dataclass(frozen=True)
class Measure:
    """Our unit for a role, and the range in which a median must lie for an unstated unit to be taken as ours."""

    unit: str
    factors: units.Factors
    believable: tuple[float, float]


MEASURES: dict[Role, Measure] = {
    "transit_time": Measure("µs", units.MICROSECONDS, (100, 3000)),
    "impedance": Measure("MRayl", units.MRAYL, (-1, 20)),
}


def is_curve_name(name: str) -> bool:
    return _rank(name, " ".join(CURVE_NAMES.values())) is not None


def is_array_name(name: str) -> bool:
    return _rank(name, " ".join(ARRAY_NAMES.values())) is not None


def role_by_name(name: str, width: int) -> Role | None:
    known = CURVE_NAMES if width == 1 else ARRAY_NAMES
    return next((role for role, spellings in known.items() if _rank(name, spellings) is not None), None)


def shows_a_signal(amplitude: Floats, unit: str) -> bool:
    """Open-hole files carry a CBL channel that idles near zero, and would be graded as perfect bond."""
    return bool((amplitude > FAINTEST_MV / (units.factor(unit, units.MILLIVOLTS) or 1)).any())


def guess_roles(case: Case, chosen: Mapping[Role, str | None]) -> Case:
    """The chosen roles, and a guess for each of the others."""
    case = _assigned(case, chosen)
    for role in ROLES:
        if role in chosen:
            continue
        candidates = [c for c in case.channels if c.role is None and role_by_name(c.name, c.width) == role]
        candidates.sort(key=lambda c: _rank(c.name, (CURVE_NAMES if c.width == 1 else ARRAY_NAMES)[role]) or 0)
        for place, channel in enumerate(candidates, 1):
            try:
                if role == "amplitude" and not shows_a_signal(channel.values, channel.unit):
                    raise InputError(f"{channel.name} is all but zero or null throughout, so it measured no casing.")
                case = _assigned(case, {role: channel.name})
            except InputError as error:
                case = _noting(case, Finding(channel.name, str(error).rstrip("."), f"Not used as the {_title(role)}"))
                continue
            if others := [other.name for other in candidates[place:]]:
                what = f"{names.listing(others)} could also be the {_title(role)}"
                case = _noting(case, Finding(channel.name, what, f"Kept them all, and used {channel.name}"))
            break
    return case


def with_roles(case: Case, roles: Mapping[Role, str | None]) -> Case:
    """The case with these roles given to the named channels, or cleared by None. Other roles stay as they are."""
    changed = _assigned(case, roles)
    before, after = case.channel("waveform"), changed.channel("waveform")
    if before and after and before.width != after.width:
        settings = tuple(s for s in case.settings if s.key not in TIMING_KEYS or s.origin == "user")
        if settings != case.settings:
            what = f"The header's timing was that of {before.name}"
            return _noting(replace(changed, settings=settings), Finding(after.name, what, "Cleared; set sample_us"))
    return changed


def find_name(wanted: str, known: Sequence[str]) -> str:
    """A channel's name as the user typed it, in any letter case."""
    matches = [wanted] if wanted in known else [name for name in known if name.casefold() == wanted.strip().casefold()]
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
    name, values = channel.name, channel.values
    if role not in (CURVE_NAMES if channel.width == 1 else ARRAY_NAMES):
        shape, needed = ("a single curve", "an array") if channel.width == 1 else ("an array", "a single curve")
        raise InputError(f"{name} is {shape}, but the {_title(role)} must be {needed}.")
    if role in CEMENT_ROLES or role in MEASURES:
        lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if np.isnan(highest) or lowest == highest == 0:
            raise InputError(f"{name} is zero or null throughout, so it measured nothing.")
    if role == "amplitude" and "db" in channel.unit.casefold():
        raise InputError(f"{name} is in {channel.unit}, which is an attenuation and not an amplitude.")
    unit, scale = channel.unit, 1.0
    if role in MEASURES:
        unit, scale = MEASURES[role].unit, _scale(channel, MEASURES[role], findings)
    elif role == "amplitude" and (to_millivolts := units.factor(unit, units.MILLIVOLTS)):
        unit, scale = "mV", to_millivolts
    if scale != 1:
        findings.append(Finding(name, f"In {channel.unit}", f"Converted to {unit}"))
        values = values * np.float32(scale)
    return replace(channel, role=role, unit=unit, values=values)


def _scale(channel: Channel, measure: Measure, findings: list[Finding]) -> float:
    if scale := units.factor(channel.unit, measure.factors):
        return scale
    sample = channel.values[:: max(1, len(channel.values) // 2000)]
    readings = sample[np.isfinite(sample) & (sample != 0)]
    stated = f"an unknown unit ({channel.unit})" if channel.unit else "no unit"
    if len(readings) and not measure.believable[0] <= np.median(readings) <= measure.believable[1]:
        raise InputError(f"{channel.name} has {stated}, and its values are not in {measure.unit}. Give its unit.")
    findings.append(Finding(channel.name, f"Has {stated}", f"Taken as {measure.unit}, which its values fit"))
    return 1.0


def _rank(name: str, spellings: str) -> int | None:
    known, key = spellings.split(), names.key(names.original(name))
    return known.index(key) if key in known else None


def _noting(case: Case, finding: Finding) -> Case:
    return replace(case, findings=(*case.findings, finding))


def _title(role: Role) -> str:
    return role.replace("_", " ")
