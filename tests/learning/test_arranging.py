import numpy as np
import polars as pl

from cemcore.learning.review.arranging import arrange, error_matrix
from cemcore.learning.study.metrics import SCORES

CASES = ["North 1", "South 1", "North 2", "South 2", "North 3", "New"]
HELD_OUT = dict(zip(CASES, [0.1, 0.4, 0.2, 0.3, 0.0, None], strict=True))


def row(kind, train, test, error, false_good=0.0):
    return {"kind": kind, "train": train, "test": test, "n": 100 * (test != "New")} | (
        {} if test == "New" else {"err_normalized": error, "false_good": false_good}
    )


def error(train, test):
    """A model carries over within its own side of the field only."""
    return 0.05 if train[0] == test[0] else 0.5


TABLE = pl.DataFrame(
    [row("within" if a == b else "cross", a, b, error(a, b)) for a in CASES[:5] for b in CASES]
    + [row("held_out", None, case, error, 0.1 * (case == "North 2")) for case, error in HELD_OUT.items()]
    + [row("rules", None, case, 0.25) for case in CASES],
    SCORES,
)


def arranged(order="name", only="all", names="", scores=TABLE):
    return arrange(scores, CASES, order, only, names)


def test_the_matrix_holds_the_rows_and_columns_asked_for():
    matrix = error_matrix(TABLE, "err_normalized", ["held_out", "on North 1", "on New"], ["South 1", "North 2", "New"])
    np.testing.assert_array_equal(matrix, [[0.4, 0.2, np.nan], [0.5, 0.05, np.nan], [np.nan] * 3])


def test_orders():
    assert arranged() == CASES
    assert arranged("error") == ["South 1", "South 2", "North 2", "North 1", "North 3", "New"]
    assert arranged("error", scores=TABLE.filter(pl.col("kind") != "held_out"))[:2] == ["South 1", "South 2"]
    sides = "".join(name[0] for name in arranged("likeness", "labelled"))
    assert sides in ("NNNSS", "SSNNN")
    assert sorted(arranged("likeness")) == sorted(CASES)


def test_filters():
    assert arranged(only="false_good") == ["North 2"]
    assert arranged(only="worse") == ["South 1", "South 2"]
    assert arranged(names=" south , 3,") == ["South 1", "South 2", "North 3"]
    assert arranged("likeness", names=".*") == []
