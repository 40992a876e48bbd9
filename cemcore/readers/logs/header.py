"""Settings from a header's parameters. Headers are full of zeros and leftovers, so only believable values count."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.domain.settings import QUANTITIES, Setting
from cemcore.readers.logs.raw import Parameter, Timing
from cemcore.readers.numbers import split_quantity, typed_number
from cemcore.signals.casing import STEEL_LB_FT_PER_IN2

SETTINGS: dict[str, tuple[str, units.Factors]] = {
    "CSIZ": ("casing_od_in", units.INCHES),
    "CDIA": ("casing_od_in", units.INCHES),
    "CWEI": ("casing_weight_lb_ft", units.POUNDS_PER_FOOT),
    "THNO": ("casing_wall_in", units.INCHES),
    "CBRA": ("free_pipe_mv", units.MILLIVOLTS),
    "MSA": ("full_bond_mv", units.MILLIVOLTS),
    "ZTCM": ("solid_mrayl", units.MRAYL),
    "ZTGS": ("gas_mrayl", units.MRAYL),
    "ZMUD": ("mud_mrayl", units.MRAYL),
    "DSIN": ("sample_us", units.MICROSECONDS),
    "DDEL": ("delay_us", units.MICROSECONDS),
}
SAMPLE_COUNT, INNER_DIAMETER = "DWCO", "CSID"
PARAMETER_NAMES = (*SETTINGS, SAMPLE_COUNT, INNER_DIAMETER)
_TIMING = ("DSIN", "DDEL")
# Pairs of parameters of which the first must be the lower.
_ORDERED = {
    ("full_bond_mv", "free_pipe_mv"): "MSA (full bond) is not below CBRA (free pipe)",
    ("gas_mrayl", "solid_mrayl"): "ZTGS (gas) is not below ZTCM (solid)",
}
_COUNT_TOLERANCE = 0.05  # a waveform may have a few samples more or fewer than DWCO, as 511 for twice 250
_NULLS = (-999.25, -999)


def header_settings(parameters: Sequence[Parameter], findings: list[Finding]) -> list[Setting]:
    """Read every setting but the waveform's timing, which depends on the channel."""
    # CDIA is the same size as CSIZ, and often rounded.
    passed_over = (*_TIMING, "CDIA") if _settings(_named(parameters, "CSIZ"), []) else _TIMING
    settings = _settings(_named(parameters, *SETTINGS.keys() - passed_over), findings)
    for (low, high), what in _ORDERED.items():
        ceiling = min((s.value for s in settings if s.key == high), default=math.inf)
        if any(s.key == low and s.value >= ceiling for s in settings):
            findings.append(Finding("Header", what, "Neither is used"))
            settings = [s for s in settings if s.key not in (low, high)]
    return settings + _from_inner_diameter(parameters, settings)


def _from_inner_diameter(parameters: Sequence[Parameter], stated: list[Setting]) -> list[Setting]:
    """Work out the casing's size and wall where the header leaves them out, but has the bore and one more figure."""
    bores = _settings([replace(each, name="CSIZ") for each in _named(parameters, INNER_DIAMETER)], [])
    keys = {setting.key for setting in stated}
    known = next((key for key in ("casing_wall_in", "casing_od_in", "casing_weight_lb_ft") if key in keys), None)
    derived = (each for bore in bores for other in stated if other.key == known for each in _casing(bore, other))
    return [setting for setting in derived if setting.key not in keys]


def _casing(bore: Setting, other: Setting) -> Iterator[Setting]:
    if other.key == "casing_wall_in":
        wall_in = other.value
    elif other.key == "casing_od_in":
        wall_in = (other.value - bore.value) / 2
    else:
        wall_in = (math.sqrt(bore.value**2 + 4 * other.value / STEEL_LB_FT_PER_IN2) - bore.value) / 2
    top_m, bottom_m = max(bore.top_m, other.top_m), min(bore.bottom_m, other.bottom_m)
    values = {"casing_od_in": round(bore.value + 2 * wall_in, 3), "casing_wall_in": round(wall_in, 3)}
    if top_m < bottom_m and all(_is_believable(key, value) for key, value in values.items()):
        yield from (Setting(key, value, "header", top_m, bottom_m) for key, value in values.items())


def waveform_settings(
    parameters: Sequence[Parameter], width: int, own: Timing | None, findings: list[Finding]
) -> list[Setting]:
    """Find the timing of a waveform: from its own axis, or else from DSIN, which describes one of DWCO samples."""
    timing = {each.key: each.value for each in _settings(_named(parameters, *_TIMING), findings)}
    count = next((_quantity(each)[0] for each in _named(parameters, SAMPLE_COUNT)), 0)
    if own and _is_believable("sample_us", own.sample_us):
        timing["sample_us"] = own.sample_us
        if own.delay_us is not None and _is_believable("delay_us", own.delay_us):
            timing["delay_us"] = own.delay_us
    elif "sample_us" in timing and count > 0 and abs(width - 2 * count) <= _COUNT_TOLERANCE * width:
        timing["sample_us"] /= 2
        what = f"The waveform has {width} samples, twice the {count:g} of DWCO"
        findings.append(Finding("Header", what, "Took half of DSIN as its sample interval"))
    elif "sample_us" in timing and count > 0 and abs(width - count) > _COUNT_TOLERANCE * width:
        del timing["sample_us"]
        findings.append(Finding("Header", f"DSIN is for {count:g} samples, but the waveform has {width}", "Not used"))
    return [Setting(key, value, "header") for key, value in timing.items() if _is_believable(key, value)]


def _named(parameters: Sequence[Parameter], *names: str) -> list[Parameter]:
    return [each for each in parameters if each.value and each.name.upper() in names]


def _settings(parameters: Sequence[Parameter], findings: list[Finding]) -> list[Setting]:
    settings = []
    for parameter in parameters:
        (key, factors), (number, unit) = SETTINGS[parameter.name.upper()], _quantity(parameter)
        scale = (units.factor(unit, factors) or math.nan) if unit else 1
        value = float(f"{number * scale:.6g}")
        if _is_believable(key, value) and (value or key == "delay_us"):
            settings.append(Setting(key, value, "header", parameter.top_m, parameter.bottom_m))
        elif number != 0:
            stated = f"{parameter.name} is {parameter.value} {parameter.unit}".strip()
            findings.append(Finding("Header", f"{stated}, which is not believable for the {_title(key)}", "Not used"))
    distinct = list(dict.fromkeys(settings))
    stated_times = Counter((s.key, s.top_m, s.bottom_m) for s in distinct)
    unclear = dict.fromkeys(key for (key, _, _), times in stated_times.items() if times > 1)
    findings += [Finding("Header", f"It gives several values for the {_title(key)}", "None is used") for key in unclear]
    return [setting for setting in distinct if setting.key not in unclear]


def _quantity(parameter: Parameter) -> tuple[float, str]:
    number, unit = split_quantity(parameter.value)
    return typed_number(number, highest=0), unit or parameter.unit  # a header's comma marks decimals


def _title(key: str) -> str:
    return QUANTITIES[key].title.lower()


def _is_believable(key: str, value: float) -> bool:
    return QUANTITIES[key].lowest <= value <= QUANTITIES[key].highest and value not in _NULLS
