import polars as pl

from cemcore import Workspace
from cemcore.simulate.demo import DEMO_CUTOFFS, REVIEWED_CASES
from tests.screens import words


def test_the_demo_shows_what_labels_and_a_review_teach(data_folder, open_page):
    demo = Workspace(data_folder / "demo.duckdb")
    demo.build_demo()
    tags = demo.tags()
    assert {"label_error", "microannulus"} < {tag.cause for tag in tags}
    assert all(tag.author == "simulated" and tag.note.startswith("Simulated tag") for tag in tags)
    changes = demo.run_changes(1, 2).filter(pl.col("case").is_in(REVIEWED_CASES))
    assert changes["fixed"].sum() > 2 * changes["broken"].sum()
    assert not demo.changes_since(demo.run())

    scores = demo.scores().filter(source="sonic")
    error = dict(scores.group_by("kind").agg(pl.col("err_normalized").mean()).rows())
    assert error["held_out"] < 0.75 * error["untrained"]
    by_row = scores.filter(kind="cross").group_by("test").agg(pl.col("err_normalized").max() - pl.min("err_normalized"))
    assert by_row["err_normalized"].max() > 0.02

    app = open_page("causes", source="ultrasonic", view="What the labels taught")
    assert "The labels have changed" in words(app)
    assert any("<svg" in each.value and "Solid coverage (%)" in each.value for each in app.markdown)
    rules = app.dataframe[-1].value["Where"].str.extract(r"^Solid coverage ≥ (\d+)%")[0].astype(float)
    assert (rules[::-1] / 100 - list(DEMO_CUTOFFS)).abs().max() <= 0.06

    demo.build_demo()
    assert (demo.tags(), len(demo.runs())) == (tags, 2)
