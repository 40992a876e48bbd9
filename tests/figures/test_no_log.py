import pytest

from cemcore.domain.intervals import Interval
from cemcore.figures.log import still_log


@pytest.mark.filterwarnings("error")
def test_a_case_with_no_log_left_is_drawn_with_no_tracks_and_no_warning():
    assert still_log([], Interval(0, 100), "m", 300)["layout"]["xaxis"]["tickvals"] == [0]
