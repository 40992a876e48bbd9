import json
import os
import signal
import subprocess
import sys

import lasio
import numpy as np
import polars as pl
import pytest

from cemcore.simulate import random_plan, simulate_well
from tests.dlis_files import write_dlis, write_labels_csv

WELL = "Packineau USA 21-3H"


def between_ft(table, top_ft, bottom_ft):
    return table.filter(pl.col("top_m") >= top_ft * 0.3048, pl.col("bottom_m") <= bottom_ft * 0.3048)


@pytest.mark.slow
def test_dlis_wells_go_from_import_to_export(cemcore, tmp_path):
    wells = [simulate_well(random_plan(seed, rows=1500)) for seed in (11, 12, 13)]
    cemcore("import", *(write_dlis(well.case, tmp_path / f"{n}.dlis") for n, well in enumerate(wells)))
    for well in wells[:2]:
        cemcore("import-labels", write_labels_csv(well, tmp_path / "labels.csv"), "--author", "simulated")

    listed = json.loads(cemcore("cases", "--json").stdout)
    assert [(case["name"], case["sources"]) for case in listed] == [
        (w.case.name, ["sonic", "ultrasonic"]) for w in wells
    ]
    waveform = next(each for each in listed[0]["channels"] if each["role"] == "waveform")
    assert list(waveform) == ["name", "role", "unit", "rows", "width", "nulls"]
    assert (waveform["rows"], waveform["width"]) == wells[0].case.channel("waveform").values.shape

    trained = json.loads(cemcore("train", "--json").stdout)
    assert (trained["run"], trained["method"]) == (1, "default")
    assert {score["kind"] for score in trained["scores"]} == {"within", "cross", "held_out"}
    assert [error["rank"] for error in json.loads(cemcore("errors", "--json").stdout)][:2] == [1, 2]

    assert "default method" in cemcore("export", wells[2].case.name, "--out", tmp_path / "out.parquet").stdout
    table = (
        pl.read_parquet(tmp_path / "out.parquet").cast({"top_m": pl.Int32}).join(wells[2].truth.segments, on="top_m")
    )
    assert table["sonic_label"].is_null().all()
    assert ((table["combined_predicted"] - table["label"]).abs() <= 1).mean() > 0.9


def test_the_real_log_gets_a_draft_with_no_options(cemcore, logs, tmp_path):
    cemcore("import", logs / "cement" / "29757-CBL.las")
    assert "rules method" in cemcore("export", WELL, "--out", tmp_path / "out.csv").stdout
    table = pl.read_csv(tmp_path / "out.csv", infer_schema_length=None)
    dry = between_ft(table, 0, 385)
    assert dry["sonic_predicted"].is_null().all()
    assert dry["reason"].str.contains("fluid level").all()
    assert between_ft(table, 460, 2045)["sonic_predicted"].to_list() == [1] * between_ft(table, 460, 2045).height
    assert (between_ft(table, 6920, 7280)["sonic_predicted"].fill_null(0) == 5).mean() > 0.97


def test_the_bond_index_matches_the_logging_companys(cemcore, logs, tmp_path):
    file = logs / "cement" / "29757-CBL.las"
    cemcore("import", file, "--set", "free_pipe_mv=81.95", "--set", "full_bond_mv=1")
    cemcore("export", WELL, "--out", tmp_path / "out.parquet")
    with file.open() as text:
        las = lasio.read(text)
    theirs = pl.DataFrame({"top_m": np.floor(las.index * 0.3048).astype(np.int32), "theirs": las["BONDIX"]})
    theirs = theirs.filter(pl.col("theirs").is_between(0.02, 0.9).all().over("top_m")).group_by("top_m").mean()
    both = (
        pl.read_parquet(tmp_path / "out.parquet")
        .cast({"top_m": pl.Int32})
        .join(theirs, on="top_m")
        .drop_nulls("bond_index")
    )
    assert both.height > 2800
    assert (both["bond_index"] - both["theirs"]).abs().quantile(0.99) < 0.01


def test_one_bad_file_does_not_stop_the_others(cemcore, workspace, tmp_path):
    (tmp_path / "bad.las").write_text("")
    (tmp_path / "good.csv").write_text("Depth (m),CBL (mV)\n" + "".join(f"{100 + n / 4},50\n" for n in range(80)))
    result = cemcore("import", tmp_path / "bad.las", tmp_path / "good.csv", code=1)
    assert "bad.las" in result.stderr
    assert [case.name for case in workspace.cases()] == ["good"]


def test_a_dry_run_and_a_bad_file_make_no_workspace(cemcore, workspace, tmp_path):
    (tmp_path / "good.csv").write_text("Depth (m),CBL (mV)\n100,50\n100.5,50\n")
    assert "amplitude" in cemcore("import", tmp_path / "good.csv", "--dry-run").stdout
    cemcore("import", tmp_path / "missing.las", code=1)
    assert not workspace.path.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import", "x.las", "--set", "free_pipe"], "KEY=VALUE"),
        (["import", "x.las", "--set", "free_pipe=80"], "no setting 'free_pipe'"),
        (["import", "x.las", "--set", "casing_od_in=9 5/8"], "must be a number"),
        (["errors", "Nowhere"], "The cases are: Simulated A,"),
        (["errors", "--run", "7"], "no run 7"),
        (["train", "--scale", "seven"], "The scales are: five"),
        (["export", "Simulated A", "--out", "out.doc"], ".csv"),
        (["export", "Simulated A", "--out", "no/such/folder.csv"], "cannot be written"),
        (["cases", "--db", "typo.duckdb"], "no workspace at"),
    ],
)
def test_bad_input_gets_one_plain_message(cemcore, demo, arguments, message):
    result = cemcore(*arguments, code=1)
    assert message in result.stderr
    assert not result.stdout


def test_commands_use_the_demo_until_there_are_wells_and_say_so(cemcore, demo):
    result = cemcore("causes", "Simulated B", "--json")
    assert str(demo.path) in result.stderr
    assert set(json.loads(result.stdout)[0]) == {"top_m", "bottom_m", "cause", "confidence", "evidence"}
    assert "not field accuracy" in cemcore("train").stdout


@pytest.mark.slow
def test_help_loads_no_heavy_library():
    heavy = "{'numpy', 'polars', 'duckdb', 'streamlit'}"
    code = f"import sys, cemcore.cli; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_stopped_training_leaves_no_process_and_no_traceback(demo, stop):
    command = [sys.executable, "-m", "cemcore", "train", "--seed=1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert "Workspace" in process.stderr.readline()
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal interrupts the whole group
        _, said = process.communicate(timeout=60)  # it ends once no process holds the pipe
    assert "Traceback" not in said
    assert len(demo.runs()) == 1
