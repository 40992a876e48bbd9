"""The collars as one source sees them. Comparing two sources shows a depth shift between them."""

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case, Source
from cemcore.signals.sections import casing_sections
from cemcore.signals.sonic import read_sonic
from cemcore.signals.ultrasonic import read_map


def find_collars(case: Case, source: Source) -> Floats:
    """Find the depths of the collars, from the top down. There are none if the case lacks the source."""
    read = read_sonic if source == "sonic" else read_map
    found = [read(section).collars_m for section in casing_sections(case) if source in section.sources]
    return np.concatenate([np.empty(0), *found])
