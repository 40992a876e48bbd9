from tests.screens import charts, metrics, words


def test_it_lists_the_cases_and_marks_them_as_simulated(demo, open_page):
    app = open_page("overview")
    table = app.dataframe[0].value
    assert list(table["Case"]) == [f"Simulated {letter}" for letter in "ABCDE"]
    assert table["Signals"][0] == "CBL, TT, VDL, Map, GR"
    assert table["Sonic labelled"].min() > 0.9
    assert metrics(app)["Cases"] == "5"
    assert "-badge[Simulated]" in words(app)


def test_a_missing_class_stands_out(demo, open_page):
    app = open_page("overview")
    sonic = app.dataframe[1].value.set_index("Case")
    assert sonic.loc["Simulated A", "1 Free pipe"] == "⚠ none"
    assert "none" not in " ".join(sonic.loc["Simulated B"])
    assert "missing in 4 of 5 cases" in words(app)
    assert [bar["name"] for bar in charts(app)[0]["data"]][-1] == "5 Good"


def test_an_empty_workspace_says_what_to_do(open_page):
    assert "Import a log" in words(open_page("overview", workspace="own"))
