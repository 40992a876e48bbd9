import polars as pl
import pytest

from cemcore.domain.causes import Cause
from cemcore.figures.review_tables import explained_table
from cemcore.learning.review.errors import UNEXPLAINED


@pytest.mark.parametrize("title", ["Source", "Not tagged"])
def test_a_cause_may_be_titled_like_another_column(title):
    explained = pl.DataFrame(
        {"case": "A", "source": "sonic", "cause": ["own", UNEXPLAINED], "metres": [1, 3], "share": [0.25, 0.75]}
    )
    table = explained_table(explained, {"own": Cause("own", title, "#000000", "")})
    assert table.rows() == [("A", "Sonic", 4, "25%", "75%")]
