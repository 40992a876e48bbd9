"""A full disk, a swapped workspace, a kill and Ctrl-C leave nothing half done, and tell the truth."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from cemcore import InputError, Workspace, WorkspaceError
from cemcore.workspace.base import save
from tests.cases import sonic_case
from tests.jobs import job_file

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it takes POSIX signals and limits")

INTERRUPTED_IMPORT = """
import signal, sys
from cemcore.__main__ import run
from cemcore.store import file, signals

module, name = {{"writing": (signals, "write_axis"), "committing": (file, "commit")}}["{moment}"]
step = getattr(module, name)

def interrupted(*arguments):
    result = step(*arguments)
    if name == "write_axis" or arguments[0].sql("FROM cases").fetchall():
        signal.raise_signal(signal.SIGINT)
    return result

setattr(module, name, interrupted)
run()
"""
INTERRUPTED_TRAINING = """
import signal
from cemcore.__main__ import run
from cemcore.workspace import Workspace, training

owner, name = {{"studying": (training, "run_study"), "stored": (Workspace, "scores")}}["{moment}"]
step = getattr(owner, name)

def interrupted(*arguments, **options):
    signal.raise_signal(signal.SIGINT)
    if name == "scores":
        signal.raise_signal(signal.SIGTERM)
    return step(*arguments, **options)

setattr(owner, name, interrupted)
run()
"""
INTERRUPTED_AFTER_A_COMMIT = """
import signal
from cemcore.__main__ import run
from cemcore.store import file

def interrupted(db, commit=file.commit):
    result = commit(db)
    if db.sql("FROM {table}").fetchall():
        signal.raise_signal(signal.SIGINT)
    return result

file.commit = interrupted
run()
"""
UNRULY_LIBRARY = """
import signal, threading
from cemcore.interrupts import ignore_interrupts, quiet_interrupts, stop_on_terminate

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.{stop})

with quiet_interrupts():
    stop_on_terminate()
    Finalised()
    thread = threading.Thread(target=dict().pop, args=["a job that was dropped"])
    thread.start()
    thread.join()
    ignore_interrupts()
    print("stored")
"""
BUSY_WORKERS = """
import time
from cemcore.interrupts import quiet_interrupts
from cemcore.learning.study.workers import LOCAL

def work():
    print("working", flush=True)
    time.sleep(100)

def train():  # as in a study, the results are local: a global would keep its jobs running until the exit
    results = LOCAL.map(work, [()] * 4, job_s=100)
    print("starting", flush=True)
    list(results)

with quiet_interrupts():
    train()
"""


def test_a_file_that_does_not_fit_leaves_the_one_before_it(workspace, tmp_path):
    import resource

    workspace.add_case(sonic_case())
    (folder := tmp_path / "out").mkdir()
    workspace.export("A", out := folder / "grades.csv")
    before, limits = out.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**26, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot be written"):
            save(out, bytes(2**26 + 1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (out.read_bytes(), list(folder.iterdir())) == (before, [out])


def test_a_rewritten_file_keeps_its_permissions_and_its_links(tmp_path):
    (tmp_path / "report.pdf").touch(0o600)
    (tmp_path / "link.pdf").symlink_to("report.pdf")
    save(tmp_path / "link.pdf", b"new")
    assert ((tmp_path / "report.pdf").read_bytes(), (tmp_path / "report.pdf").stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_run_is_not_stored_in_a_file_that_was_swapped_in_though_it_be_a_backup(workspace, tmp_path):
    workspace.add_case(sonic_case())
    workspace.backup(tmp_path / "backup.duckdb")

    def swap(done, doing):
        if not done:
            shutil.copy(tmp_path / "backup.duckdb", workspace.path)

    with pytest.raises(WorkspaceError, match="was replaced during the training"):
        workspace.train(progress=swap)
    assert Workspace(workspace.path).runs() == []


@pytest.mark.slow
@pytest.mark.parametrize(("moment", "is_stored"), [("writing", False), ("committing", True)])
def test_ctrl_c_says_aborted_only_of_an_import_that_was_not_stored(workspace, tmp_path, moment, is_stored):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT.format(moment=moment), "import", job_file(tmp_path, "cbl.las")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    told = ("Aborted" not in result.stderr, "imported as" in result.stdout, not result.returncode)
    assert (*told, bool(workspace.cases())) == (is_stored,) * 4


@pytest.mark.slow
@pytest.mark.parametrize(("moment", "is_stored"), [("studying", False), ("stored", True)])
def test_ctrl_c_says_aborted_only_of_a_run_that_was_not_stored(workspace, moment, is_stored):
    workspace.add_case(sonic_case())
    command = [sys.executable, "-c", INTERRUPTED_TRAINING.format(moment=moment), "train"]
    result = subprocess.run(command, capture_output=True, text=True)
    told = ("Aborted" not in result.stderr, "Run 1" in result.stdout, not result.returncode)
    assert (*told, bool(workspace.runs())) == (is_stored,) * 4


@pytest.mark.slow
def test_ctrl_c_does_not_say_aborted_of_a_short_command_whose_change_is_stored(workspace):
    workspace.add_case(sonic_case())
    script = INTERRUPTED_AFTER_A_COMMIT.format(table="settings WHERE value = 47")
    command = [sys.executable, "-c", script, "calibrate", "A", "--set", "free_pipe_mv=47"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "Aborted" in result.stderr, "47 mV" in result.stdout) == (0, False, True)


def test_ctrl_c_still_stops_a_command_that_has_only_filled_caches(workspace, cemcore, monkeypatch, tmp_path):
    workspace.add_case(sonic_case())
    changes = []
    monkeypatch.setattr("cemcore.cli.shell.ignore_interrupts", lambda: changes.append("stored"))
    cemcore("diagnose", "--all")
    cemcore("report", "A", "--out", tmp_path / "A.html")
    assert not changes
    cemcore("train")
    assert changes == ["stored"]


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "word"), [("SIGINT", "Aborted!"), ("SIGTERM", "Cancelled.")])
def test_a_stop_is_one_word_though_a_finaliser_swallows_it_and_a_thread_fails(stop, word):
    result = subprocess.run([sys.executable, "-c", UNRULY_LIBRARY.format(stop=stop)], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (1, "", f"{word}\n")


@pytest.mark.slow
@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="one core gets no workers")
@pytest.mark.parametrize(("stop", "when"), [(signal.SIGKILL, "working"), (signal.SIGINT, "starting")])
def test_workers_end_with_their_parent_and_print_no_traceback(stop, when):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", BUSY_WORKERS]
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        assert any(when in line for line in process.stdout)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal interrupts the whole group
        _, said = process.communicate(timeout=60)  # it ends once no process holds the pipes
    assert "Traceback" not in said
