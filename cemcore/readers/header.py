"""Settings from a header's parameters. Headers are full of zeros and leftovers, so only believable values count."""

import re
from collections import Counter
from collections.abc import Sequence

from cemcore.domain.cases import Finding
from cemcore.domain.settings import QUANTITIES, Setting
from cemcore.readers import units
from cemcore.readers.raw import Parameter, Timing
from cemcore.readers.roles import TIMING_KEYS

SETTINGS: dict[str, tuple[str, units.Factors]] = {
    "CSIZ": ("casing_od_in", units.INCHES),
    "CWEI": ("casing_weight_lb_ft", units.POUNDS_PER_FOOT),
    "THNO": ("casing_wall_in", units.INCHES),
    "CBRA": ("free_pipe_mv", units.MILLIVOLTS),
    "MSA": ("full_bond_mv", units.MILLIVOLTS),
    "DSIN": ("sample_us", units.MICROSECONDS),
    "DDEL": ("delay_us", units.MICROSECONDS),
}
SAMPLE_COUNT = "DWCO"
PARAMETER_NAMES = (*SETTINGS, SAMPLE_COUNT)
# 7, 9.625, 9,625, 9 5/8 or 9-5/8, and perhaps a unit.
_QUANTITY = re.compile(r"([-+]?\d*[.,]?\d+(?:e[-+]?\d+)?)(?:\.|[ -]+(\d+)/([1-9]\d*))?\s*(\D*)", re.IGNORECASE)


def header_settings(parameters: Sequence[Parameter], findings: list[Finding]) -> list[Setting]:
    """All but the waveform's timing, which depends on the channel."""
    settings = _settings(parameters, findings, timing=False)
    free_mv = min((s.value for s in settings if s.key == "free_pipe_mv"), default=float("inf"))
    if any(s.key == "full_bond_mv" and s.value >= free_mv for s in settings):
        findings.append(Finding("Header", "MSA (full bond) is not below CBRA (free pipe)", "Neither is used"))
        return [s for s in settings if s.key not in ("free_pipe_mv", "full_bond_mv")]
    return settings


def waveform_settings(
    parameters: Sequence[Parameter], width: int, own: Timing | None, findings: list[Finding]
) -> list[Setting]:
    """The waveform's own axis comes first. The header's DSIN describes a waveform of DWCO samples."""
    timing = {setting.key: setting.value for setting in _settings(parameters, findings, timing=True)}
    count = next((_quantity(p)[0] for p in parameters if p.name.upper() == SAMPLE_COUNT), None)
    if own and _is_believable("sample_us", own.sample_us):
        timing["sample_us"] = own.sample_us
        if own.delay_us is not None and _is_believable("delay_us", own.delay_us):
            timing["delay_us"] = own.delay_us
    elif "sample_us" in timing and count and count > 0 and abs(width - 2 * count) <= 0.05 * width:
        timing["sample_us"] /= 2
        what = f"The waveform has {width} samples, twice the {count:g} of DWCO"
        findings.append(Finding("Header", what, "Took half of DSIN as its sample interval"))
    elif "sample_us" in timing and count and count > 0 and abs(width - count) > 0.05 * width:
        del timing["sample_us"]
        findings.append(Finding("Header", f"DSIN is for {count:g} samples, but the waveform has {width}", "Not used"))
    return [Setting(key, value, "header") for key, value in timing.items() if _is_believable(key, value)]


def _settings(parameters: Sequence[Parameter], findings: list[Finding], timing: bool) -> list[Setting]:
    settings = []
    for parameter in parameters:
        key, factors = SETTINGS.get(parameter.name.upper(), ("", {}))
        if not key or not parameter.value or (key in TIMING_KEYS) != timing:
            continue
        number, unit = _quantity(parameter)
        scale = units.factor(unit, factors) if unit else 1.0
        value = None if number is None or scale is None else float(f"{number * scale:.6g}")
        if value is not None and _is_believable(key, value):
            settings.append(Setting(key, value, "header", parameter.top_m, parameter.bottom_m))
        elif number != 0:
            stated = f"{parameter.name} is {parameter.value} {parameter.unit}".strip()
            findings.append(Finding("Header", f"{stated}, which is not believable for {key}", "Not used"))
    distinct = list(dict.fromkeys(settings))
    stated_times = Counter((s.key, s.top_m, s.bottom_m) for s in distinct)
    unclear = dict.fromkeys(key for (key, _, _), times in stated_times.items() if times > 1)
    findings += [Finding("Header", f"It gives several values for {key}", "None is used") for key in unclear]
    return [setting for setting in distinct if setting.key not in unclear]


def _quantity(parameter: Parameter) -> tuple[float | None, str]:
    match = _QUANTITY.fullmatch(parameter.value.strip())
    if not match:
        return None, ""
    fraction = int(match[2]) / int(match[3]) if match[2] else 0
    return float(match[1].replace(",", ".")) + fraction, match[4] or parameter.unit


def _is_believable(key: str, value: float) -> bool:
    return QUANTITIES[key].lowest <= value <= QUANTITIES[key].highest and value not in (-999.25, -999)
