"""The team's scales and causes."""

from cemcore.ui.page import start_page
from cemcore.ui.settings import vocabulary
from cemcore.ui.shared.links import choose

PARTS = {
    "scales": ("Scales", vocabulary.scales),
    "mapping": ("Map labels onto a scale", vocabulary.mapping),
    "causes": ("Causes", vocabulary.causes),
}

page = start_page("settings", signs=True)
with page.controls:
    _, form = choose("Part", "part", PARTS, lambda part: part[0], buttons=True)
form(page.workspace)
