"""Files that other people wrote."""

import numpy as np
import pytest

from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.scales import GOOD_BAD, SIX
from cemcore.readers import LogOptions, list_passes, read_labels, read_log
from tests.readers.small_files import said

REFUSED = {
    "header_only.las": "no log data",
    "null_policy_runon.las": "FT for the curve but M for STRT",
    "15_9-19A-CORE.csv": "has no unit",
    "pdda-real_test_result.csv": "--depth-unit rows",
    "pdda-test.csv": "--depth-unit rows",
    "pdda-train.csv": "--depth-unit rows",
}


def named(case, name):
    return next(channel for channel in case.channels if channel.name == name)


def test_every_file_with_no_cement_log_comes_in_as_curves_or_says_why_not(logs):
    for path in [*(logs / "formats").iterdir(), *(logs / "openhole").iterdir()]:
        if path.name in REFUSED:
            with pytest.raises(InputError, match=REFUSED[path.name]):
                read_log(path)
            continue
        case = read_log(path)
        assert "Imported as curves only" in said(case), path.name
        assert len({channel.name for channel in case.channels}) == len(case.channels)
        for channel in case.channels:
            assert (np.diff(channel.depth_m) > 0).all()
            assert not np.isin(channel.values, [-999.25, -9999]).any()


def test_the_bond_log(logs):
    case = read_log(logs / "cement" / "29757-CBL.las")
    amplitude = case.channel("amplitude")
    assert (case.name, case.depth_unit, case.findings) == ("Packineau USA 21-3H", "ft", ())
    assert [channel.name for channel in case.channels if channel.role] == ["TT3FT", "GK1", "CCL", "AMP3FT"]
    assert (len(amplitude.values), amplitude.depth_m[-1], amplitude.values[0]) == (20_201, 3078.48, np.float32(1.4349))


def test_frames_in_mixed_units_line_up(logs):
    path = logs / "formats" / "Sample2.dlis"
    case = read_log(path)
    assert len(list_passes(path)) == 3
    assert named(case, "BSIM").width == 56
    assert (named(case, "BSIM").depth_m[0], named(case, "DEVI").depth_m[0]) == (-29.80944, -29.8704)


def test_lis_with_mixed_rates(logs):
    case = read_log(logs / "formats" / "DILLSON-1_WELL_LOGS_FILE-013.LIS")
    assert np.diff(named(case, "GR").depth_m) == pytest.approx(0.1524)
    assert np.diff(named(case, "MSFL").depth_m) == pytest.approx(0.0508)


def test_values_that_run_together(logs):
    case = read_log(logs / "formats" / "null_policy_runon.las", LogOptions(depth_unit="ft"))
    assert named(case, "C05").values.tolist() == pytest.approx([4182.679, 116238.453, -19508.961, 101130.188, 4648.011])


def test_tables_that_need_an_option(logs):
    core = read_log(logs / "openhole" / "15_9-19A-CORE.csv", LogOptions(depth_unit="m"))
    assert np.isfinite(named(core, "CKHG").values + named(core, "CPOR").values).sum() == 557
    train = read_log(logs / "openhole" / "pdda-train.csv", LogOptions(depth_unit="rows"))
    assert not any((channel.values == -999).any() for channel in train.channels)


@pytest.mark.parametrize(("name", "scale"), [("volve-bond-quality.csv", SIX), ("volve-isolation.csv", GOOD_BAD)])
def test_the_volve_labels(logs, name, scale):
    cases = [CaseSummary(well, well, 100, 3200) for well in ("F-9", "F-11", "F-12")]
    labels = read_labels(logs / "cement" / name, scale, cases).labels
    assert [sum(label.length_m for label in labels[well]) for well in ("F-9", "F-11")] == [696, 671]
