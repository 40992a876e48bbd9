"""Training, and reading prints, on a real Dask scheduler, which the test starts on loopback."""

import socket
import sys

import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

from cemcore import Workspace
from tests.readers.test_prints import bond_print, is_close
from tests.workspace.test_pairs import add_well


def cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture
def wells(workspace):
    for seed, name in enumerate("AB"):
        add_well(workspace, name, seed)
    return workspace


@pytest.mark.slow
def test_two_workers_fit_every_model_and_give_the_same_scores(wells, cemcore, tmp_path, monkeypatch):
    wells.backup(tmp_path / "local.duckdb")
    local = Workspace(tmp_path / "local.duckdb")
    for method in ("default", "paper"):
        local.train(method)
    monkeypatch.setitem(sys.modules, "sklearn.neural_network", None)  # from now on, no network can be fitted here
    with cluster(2) as remote, Client(remote, set_as_default=False) as client:
        done = []
        for method in ("default", "paper"):
            cemcore("train", "--method", method, "--scheduler", remote.scheduler_address)
            done.append(sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()))
        loaded = client.run(lambda: [name in sys.modules for name in ("sklearn.neural_network", "duckdb")])
    assert 0 < done[0] < done[1]
    assert list(loaded.values()) == [[True, False]] * 2  # both fitted, and neither could have written
    for run in (1, 2):
        assert_frame_equal(wells.scores(run), local.scores(run), check_exact=True)
        assert_frame_equal(wells.predictions(run), local.predictions(run))


@pytest.mark.slow
def test_a_cluster_that_cannot_be_used_gets_a_plain_message(wells, cemcore, monkeypatch):
    def message(address):
        return cemcore("train", "--scheduler", address, code=1).stderr

    with cluster(0) as empty:  # before the wait is shortened, since a busy machine may take a second to connect
        assert "has no workers" in message(empty.scheduler_address)
    monkeypatch.setattr("cemcore.learning.study.workers._CONNECT_S", 0.1)
    with socket.socket() as deaf:  # it is ours, and does not listen
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        for wrong in (address, address.replace("tcp", "pigeon"), ""):
            assert f"No Dask scheduler answers at {wrong!r}" in message(wrong)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install 'dask[distributed]'" in message(address)
    assert wells.runs() == []


@pytest.mark.slow
def test_the_workers_read_a_folder_of_prints(workspace, cemcore, tmp_path):
    (folder := tmp_path / "prints").mkdir()
    bond_print().image.save(folder / "bond.png")
    (folder / "cut.png").write_bytes((folder / "bond.png").read_bytes()[:5000])
    with cluster(2) as remote, Client(remote, set_as_default=False) as client:
        said = cemcore("import", folder, "--scheduler", remote.scheduler_address, code=1).output
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert "cut.png: It is damaged" in said
    assert is_close(workspace.case("bond"))
