"""The team's scales and causes."""

from cemcore.ui.page import start_page
from cemcore.ui.settings import causes, fitting, mapping, scales
from cemcore.ui.shared.links import choose

PARTS = {
    "scales": ("Scales", scales.scales),
    "fitting": ("Fit the scale to our labels", fitting.fitting),
    "mapping": ("Map labels onto a scale", mapping.mapping),
    "causes": ("Causes", causes.causes),
}

page = start_page("settings", signs=True)
with page.controls:
    _, form = choose("Part", "part", PARTS, lambda part: part[0], buttons=True)
form(page.workspace)
