import pytest

from cemcore.readers import LogOptions, read_log
from tests.readers.small_files import contents, las_text


@pytest.fixture
def write(tmp_path):
    def write(content, name):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Reads text or bytes as a log file."""
    return lambda content, name="log.las", **options: read_log(write(content, name), LogOptions(**options))


@pytest.fixture
def clean(read):
    """What every other spelling of the small log must come to."""
    return contents(read(las_text(), "clean.las"))
