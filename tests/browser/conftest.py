import pytest
from playwright.sync_api import expect

from tests.dashboard import CHROMIUM, Server, chromium, visitor
from tests.needs import require

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM, "Chromium is not on the PATH; install it, or name it in CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """Opens tabs. The test fails if a script in one throws, or if one calls any address but this machine's."""
    opened, faults = [], []

    def new(*arguments, **options):
        page = visitor(browser, *arguments, **options)
        local = ("http://127.0.0.1:", "data:", "blob:")
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        opened.append(page)
        return page

    yield new
    for page in opened:
        page.context.close()
    assert not faults


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """One server for many tests, since starting it takes seconds. Its data folder is a link."""
    link = tmp_path_factory.mktemp("server") / "data"
    link.symlink_to(tmp_path_factory.mktemp("nothing"))
    with Server(link) as running:
        yield running, link


@pytest.fixture
def server(shared_server, data_folder):
    """A running server of this test's data folder. The test may kill it."""
    running, link = shared_server
    link.unlink()
    link.symlink_to(data_folder)
    return running if running.process.poll() is None else running.start()
