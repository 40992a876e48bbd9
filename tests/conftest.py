import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from cemcore import Workspace
from cemcore.cli import main
from cemcore.simulate import demo_wells
from cemcore.workspace.demo import add_wells
from tests.needs import require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A run in the background ignores Ctrl-C, and would pass that on to the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).parent.parent


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser" or "open_page" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def shared_folder(name):
    folder = ROOT.parent / "shared" / name
    require(folder.is_dir(), f"there is no folder ../shared/{name}")
    return folder


@pytest.fixture(scope="session")
def logs():
    """Public field logs. They are other people's data, so they are kept beside the checkout, not in it."""
    return shared_folder("logs")


@pytest.fixture(scope="session")
def shared_cases():
    """Small files that each show one fault. They are kept beside the checkout too."""
    return shared_folder("cases")


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test can touch the workspaces in data/."""
    monkeypatch.delenv("CEMCORE_DB", raising=False)
    monkeypatch.setenv("CEMCORE_DATA", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Gives the path of a workspace that `fill` has filled, once for all the processes of this run. Use a copy."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder

    def build(name, fill):
        path = folder / f"{name}.duckdb"
        with FileLock(folder / f"{name}.building"):
            if not path.exists():
                draft = Workspace(tmp_path_factory.mktemp(name) / path.name)
                draft.linger()
                fill(draft)
                draft.linger(False)
                draft.path.rename(path)
        return path

    return build


@pytest.fixture
def workspace(data_folder):
    """The user's own workspace, empty."""
    return Workspace()


@pytest.fixture(scope="session")
def built_demo(built_once):
    def fill(workspace):
        add_wells(workspace, demo_wells())
        workspace.train()

    return built_once("demo", fill)


@pytest.fixture
def demo(built_demo, data_folder):
    """The demo before its review, with one run and no tags, where the dashboard and the commands look for it."""
    return Workspace(shutil.copy(built_demo, data_folder))


@pytest.fixture
def cemcore():
    """Runs a command, and checks its exit code."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def open_page(monkeypatch):
    """Runs a page under AppTest, with these parameters in its address."""
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.testing.v1 import AppTest, local_script_runner

    # AppTest leaves the script as the main module, which any process spawned later would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])

    def wait(runner, timeout, polled=local_script_runner.require_widgets_deltas):
        runner._script_thread.join(timeout)  # AppTest alone looks every millisecond, which slows the page
        polled(runner, 1)

    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", wait)

    def run(name, author="Tester", **parameters):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app._bidi_component_manager = BidiComponentManager()  # or it searches every installed package for components
        app.session_state["author"] = author
        app.switch_page(f"pages/{name}.py")
        app.query_params.update(parameters)
        app.run()
        assert not app.exception
        return app

    return run
