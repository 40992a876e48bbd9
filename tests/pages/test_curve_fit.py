from cemcore.analysis.fitting import FitSettings
from cemcore.workspace import trust
from tests.openhole import case_of, rock
from tests.screens import charts, press, viewer, words


def test_one_click_fits_and_another_synthesises(workspace, open_page):
    workspace.add_case(case_of(rock()))
    app = open_page("curve_fit")
    assert workspace.curve_fit("Well") is None
    press(app, "Fit")
    assert "predicts DTS with an error of" in words(app)
    assert len(app.dataframe[0].value) == 7
    press(app, "Add the curve")
    assert "Not measured" in words(app)
    assert viewer(app)["scene"]["bands"]["Reliability"]
    press(app, "Remove")
    assert len(workspace.summary("Well").channels) == 5

    assert "agrees with least squares" in words(open_page("curve_fit", part="line"))
    assert "against the 0.76 that" in words(open_page("curve_fit", part="reliability"))
    axes = viewer(open_page("curve_fit", part="log"))["log"]["tracks"][-2]["axes"]
    assert [axis["name"] for axis in axes] == ["DTS", "Predicted"]


def test_a_score_is_not_shown_under_a_form_that_asks_for_another_fit(workspace, open_page):
    workspace.add_case(case_of(rock()))
    workspace.fit_curve("Well", FitSettings("DTC", ["NPHI", "GR"], model="linear"))
    app = open_page("curve_fit")
    assert "predicts DTC" in words(app)
    app.multiselect[0 if app.multiselect[0].label == "From" else 1].unselect("NPHI").run()
    assert "predicts DTC" not in words(app)
    assert "not the choices of the last fit" in words(app)


def test_the_steps_are_shown_and_divergence_is_explained(workspace, open_page):
    workspace.add_case(case_of({"*x*": [2, 3, 4], "y": [11, 14, 17]}))
    workspace.fit_curve("Well", FitSettings("y", ["*x*"], rate=0.01))
    app = open_page("curve_fit")
    assert "y = 3 × *x* + 5" in words(app)
    assert app.dataframe[0].value["Cost J"][:2].round(2).tolist() == [101, 80.81]
    assert charts(app)[1]["data"][0]["y"][0] == 101
    next(each for each in app.number_input if each.label == "Learning rate").set_value(1.0)
    press(app, "Fit")
    assert "diverges" in app.error[0].value


def test_the_reliability_tab_measures_the_source_that_a_diagnosis_left_unmeasured(demo, open_page):
    trust._reliability(demo, demo.run(), "sonic", "main")  # as diagnosing a well with only a sonic log does
    app = open_page("cross_case", source="ultrasonic", details="Reliability")
    assert "Fewer than two wells" not in words(app)
    assert list(demo.stored_reliability()) == ["sonic"]
    press(app, "Measure reliability")
    best = demo.stored_reliability()["ultrasonic"].reliability.best
    assert f"**{best.correlation:.2f}**, against the 0.76" in words(app)
    assert app.dataframe[-1].value["Reliability"].tolist() == ["Reliable", "Intermediate", "Unreliable"]
