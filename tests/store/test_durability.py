import random
import shutil
import signal
import sqlite3
import subprocess
from dataclasses import replace

import duckdb
import numpy as np
import pytest

from cemcore import Workspace, WorkspaceError
from cemcore.domain.cases import Channel
from cemcore.store import signals
from tests.crashes import ACTIVITIES, LABELS, crash
from tests.screens import words
from tests.small_workspace import build, contents, small_case


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return build(tmp_path_factory.mktemp("base") / "base.duckdb").path


@pytest.fixture
def small(base, tmp_path):
    return Workspace(shutil.copy(base, tmp_path))


class Disk:
    """A real file system that holds one workspace."""

    def __init__(self, base, folder):
        self.folder, self.workspace = folder, Workspace(shutil.copy(base, folder))

    def remount(self, option):
        subprocess.run(["mount", "-o", f"remount,{option}", self.folder], check=True)

    def leave_free(self, kilobytes):
        self.remount(f"size={shutil.disk_usage(self.folder).used + 1024 * kilobytes}")


@pytest.fixture
def disk(base, tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if not shutil.which("mount") or subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder]).returncode:
        pytest.skip("this user may not mount a file system")
    yield Disk(base, folder)
    subprocess.run(["umount", folder], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("activity", ACTIVITIES)
def test_sigkill_loses_nothing_and_leaves_nothing_half_done(activity, base, tmp_path):
    crash(activity, base, tmp_path, signal.SIGKILL, random.Random(activity).uniform(1, 3))


def test_ctrl_c_in_an_import_changes_nothing(small, monkeypatch):
    before, write_axis = contents(small.path), signals.write_axis

    def interrupted(*arguments):
        write_axis(*arguments)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(signals, "write_axis", interrupted)
    with pytest.raises(KeyboardInterrupt):
        small.add_case(small_case("East"))
    assert contents(small.path) == before


def test_a_full_disk_refuses_the_import_and_the_rest_can_still_be_read(disk, base):
    disk.leave_free(8)
    with pytest.raises(WorkspaceError, match=r"the disk is full\. Nothing was changed"):
        disk.workspace.add_case(small_case("East"))
    assert contents(disk.workspace.path) == contents(base)
    disk.leave_free(20_000)
    assert disk.workspace.add_case(small_case("East")).outcome == "created"


def test_a_full_disk_leaves_no_half_made_workspace(disk):
    disk.leave_free(4)
    new = Workspace(disk.folder / "new.duckdb")
    with pytest.raises(WorkspaceError, match="the disk is full"):
        new.cases()
    disk.leave_free(20_000)
    assert new.cases() == []


def test_a_commit_that_just_fits_counts_and_reaches_a_backup(disk, tmp_path):
    noise = np.random.default_rng(0).random((2000, 2500), dtype=np.float32)  # one row group, so it is logged
    large = replace(small_case("Large"), channels=(Channel("VDL", "", np.arange(2000) / 10, noise, "waveform"),))
    disk.leave_free(26_000)  # room for the log, but not for the file to take it in as well
    with disk.workspace.held():
        disk.workspace.add_case(large)
        edit = disk.workspace.add_labels("North", LABELS)
    assert disk.workspace.path.with_suffix(".duckdb.wal").exists()

    disk.workspace.backup(tmp_path / "rescued.duckdb")
    assert [path.name for path in tmp_path.glob("rescued*")] == ["rescued.duckdb"]
    rescued = Workspace(tmp_path / "rescued.duckdb")
    assert rescued.revision() == edit
    np.testing.assert_array_equal(rescued.case("Large").channels[0].values, noise)


def test_a_backup_that_does_not_fit_names_its_own_disk_and_leaves_nothing(disk, small):
    disk.leave_free(100)
    with pytest.raises(WorkspaceError, match=r"copy\.duckdb cannot be written: the disk is full"):
        small.backup(disk.folder / "copy.duckdb")
    assert not list(disk.folder.glob("copy*"))


def test_a_read_only_folder_gets_a_plain_message(disk, cemcore):
    disk.remount("ro")
    assert "where you may not write" in cemcore("cases", "--db", disk.workspace.path, code=1).stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"Not a workspace. " * 1000,
        lambda data: data[:20] + b"scratch" + data[27:],
        lambda data: data[:12288] + bytes(byte ^ 1 for byte in data[12288:]),
    ],
    ids=["empty", "cut short", "text", "header", "blocks"],
)
def test_a_damaged_file_gets_a_plain_message_and_is_left_alone(damage, small, cemcore):
    damaged = damage(small.path.read_bytes())
    small.path.write_bytes(damaged)
    assert "is damaged or is not a cemcore workspace." in cemcore("errors", "--db", small.path, code=1).stderr
    assert small.path.read_bytes() == damaged


def test_the_dashboard_explains_a_damaged_file_too(workspace, open_page):
    workspace.path.write_text("Not a workspace. " * 1000)
    assert "Restore a backup" in words(open_page("overview"))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("labels.csv", lambda path: path.write_text("top_m,bottom_m\n1,2\n")),
        ("other.duckdb", lambda path: duckdb.connect(path).execute("CREATE TABLE wells (name TEXT)").close()),
        ("other.db", lambda path: sqlite3.connect(path).execute("CREATE TABLE wells (name)").connection.close()),
    ],
)
def test_another_kind_of_file_is_never_written_to(name, make, tmp_path):
    make(tmp_path / name)
    with pytest.raises(WorkspaceError, match="is not a cemcore workspace"):
        Workspace(tmp_path / name).add_case(small_case("East"))
