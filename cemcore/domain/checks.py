"""Checks that a case is consistent as a whole."""

import numpy as np

from cemcore.domain.cases import Case
from cemcore.domain.errors import InputError
from cemcore.domain.settings import QUANTITIES


def check_settings(case: Case) -> None:
    """Refuse settings that contradict each other anywhere in the case."""
    depth_m = np.array([np.nan_to_num(edge) for each in case.settings for edge in (each.top_m, each.bottom_m)])
    for low, high in (
        ("full_bond_mv", "free_pipe_mv"),
        ("free_pipe_db_ft", "full_bond_db_ft"),
        ("gas_mrayl", "solid_mrayl"),
    ):
        if (case.setting_at(low, depth_m) >= case.setting_at(high, depth_m)).any():
            raise InputError(f"{case.name}: “{QUANTITIES[low].title}” must be lower than “{QUANTITIES[high].title}”.")
