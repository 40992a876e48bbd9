import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cemcore import Workspace, WorkspaceError
from cemcore.store import lease
from cemcore.store.sql import scalar
from tests.crashes import LABELS
from tests.small_workspace import small_case


@pytest.fixture
def north(workspace):
    workspace.add_case(small_case("North"))
    return workspace


@contextmanager
def python(code, path):
    """Another process, which has printed a line and waits for its input to close."""
    command = [sys.executable, "-c", f"import sys; path = sys.argv[1]\n{code}", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


@contextmanager
def in_use(workspace):
    """Three people label without a pause, so that the file is never idle. Yields the edits acknowledged so far."""
    stop, started, edits = threading.Event(), threading.Event(), []

    def label(person):
        while not stop.is_set():
            edits.append(workspace.add_labels("North", LABELS, author=f"{person} {len(edits)}"))
            started.set()

    with ThreadPoolExecutor() as pool:
        people = [pool.submit(label, person) for person in "ABC"]
        try:
            assert started.wait(60)
            yield edits
        finally:
            stop.set()
    for person in people:
        person.result()


def test_simultaneous_writers_each_get_an_edit_of_their_own(north):
    with ThreadPoolExecutor(4) as pool:
        edits = pool.map(lambda number: north.add_labels("North", LABELS, author=str(number)), range(12))
    assert sorted(edits) == list(range(1, 13))


def test_a_failure_takes_back_the_writes_nested_in_it(north):
    def fail():
        with lease.lease_of(north.path).write():
            north.add_labels("North", LABELS)
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()
    assert north.revision() == 0


def test_a_snapshot_does_not_see_later_writes(north):
    with lease.lease_of(north.path).snapshot() as db, ThreadPoolExecutor() as pool:
        assert scalar(db, "SELECT count(*) FROM edits") == 0
        pool.submit(north.add_labels, "North", LABELS).result()
        assert scalar(db, "SELECT count(*) FROM label_events") == 0
    assert north.revision() == 1


@pytest.mark.slow
@pytest.mark.parametrize("by", ["the command", "a thread"])
def test_a_backup_of_a_busy_workspace_restores(by, north, tmp_path):
    target = tmp_path / "backup.duckdb"
    with in_use(north) as edits:
        acknowledged = max(edits)
        if by == "a thread":
            north.backup(target)
        else:
            subprocess.run([sys.executable, "-m", "cemcore", "backup", target], check=True)
    restored = Workspace(target)
    assert restored.revision() >= acknowledged
    assert len(restored.layers("North")) == restored.revision() * len(LABELS)
    assert restored.add_labels("North", LABELS) == restored.revision()


def test_a_backup_is_as_private_as_the_workspace(north, tmp_path):
    north.path.chmod(0o600)
    north.backup(tmp_path / "backup.duckdb")
    assert (tmp_path / "backup.duckdb").stat().st_mode & 0o777 == 0o600


def test_a_backup_inside_a_hold_is_refused_at_once(north, tmp_path):
    with north.held(), pytest.raises(WorkspaceError, match="while this thread holds"):
        north.backup(tmp_path / "backup.duckdb")


@pytest.mark.slow
def test_a_holder_that_never_lets_go_gets_a_message_and_its_death_frees_the_file(north, monkeypatch):
    monkeypatch.setattr(lease, "TIMEOUT_S", 0.2)
    hold = "from cemcore import Workspace\nwith Workspace(path).held(): print(flush=True); sys.stdin.read()"
    with python(hold, north.path) as holder:
        with pytest.raises(WorkspaceError, match="has been busy"):
            north.cases()
        holder.kill()
    assert len(north.cases()) == 1


@pytest.mark.slow
def test_a_file_that_is_open_in_another_program_gets_a_message(north):
    hold = "import duckdb; db = duckdb.connect(path); print(flush=True); sys.stdin.read()"
    with python(hold, north.path), pytest.raises(WorkspaceError, match="open in another program"):
        north.cases()


@pytest.mark.slow
def test_a_lingering_workspace_is_opened_once_for_a_series_of_calls(north, monkeypatch):
    opened, connect = [], lease.file.connect
    monkeypatch.setattr(lease.file, "connect", lambda path: opened.append(path) or connect(path))
    monkeypatch.setattr(lease, "TURN_S", 60)
    north.linger()
    north.add_labels("North", LABELS)
    assert north.revision() == 1
    assert len(opened) == 1
    north.linger(False)
    with python("import duckdb; duckdb.connect(path); print(flush=True)", north.path):
        assert not north.path.with_name(f"{north.path.name}.wal").exists()


@pytest.mark.slow
@pytest.mark.parametrize("afterwards", ["sys.stdin.read()", "while True: workspace.cases()"])
def test_a_lingering_workspace_lets_another_process_in(afterwards, north, monkeypatch):
    monkeypatch.setattr(lease, "TIMEOUT_S", 20)
    linger = "from cemcore import Workspace; workspace = Workspace(path); workspace.linger(); workspace.cases()"
    with python(f"{linger}; print(flush=True)\n{afterwards}", north.path) as other:
        try:
            assert north.add_labels("North", LABELS) == 1
        finally:
            other.kill()


def test_a_lingering_workspace_is_backed_up_whole(north, tmp_path):
    north.linger()
    north.add_labels("North", LABELS)
    north.backup(tmp_path / "backup.duckdb")
    assert Workspace(tmp_path / "backup.duckdb").revision() == 1


@pytest.mark.slow
def test_ctrl_c_in_a_query_is_a_keyboard_interrupt_and_takes_back_the_write(north):
    interrupted = """
import os, signal, threading
from cemcore import Workspace
try:
    with Workspace()._lease.write() as db:
        db.execute("DELETE FROM cases")
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        while True:
            db.execute("SELECT sleep_ms(1000)").fetchall()
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", interrupted], text=True, timeout=60) == "interrupted\n"
    assert len(north.cases()) == 1


@pytest.mark.slow
def test_a_connection_that_found_the_disk_full_does_not_linger(north, monkeypatch):
    monkeypatch.setattr(lease, "TURN_S", 60)
    monkeypatch.setattr(lease.file, "commit", lambda db: db.commit() and False)
    north.linger()
    north.add_labels("North", LABELS)
    with python("import duckdb; duckdb.connect(path); print(flush=True)", north.path):
        north.linger(False)
