"""Opening the file takes most of a short call's time, so these workspaces linger, as the dashboard's do.

Call `linger(False)` before a test reads the file itself.
"""

import shutil

import pytest


def lingering(workspace):
    workspace.linger()
    yield workspace
    workspace.linger(False)


@pytest.fixture
def workspace(workspace, built_once):
    shutil.copy(built_once("empty", lambda empty: empty.cases()), workspace.path)
    yield from lingering(workspace)


@pytest.fixture
def demo(demo):
    yield from lingering(demo)
