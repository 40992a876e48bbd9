"""What DLIS and LIS share: dlisio's settings and its errors."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dlisio import common

from cemcore.domain.errors import InputError

_LOCK = threading.Lock()
# With no handler, Python would print dlisio's many warnings about objects that we never use.
logging.getLogger("dlisio").addHandler(logging.NullHandler())


@contextmanager
def using_dlisio(format_name: str) -> Iterator[None]:
    """dlisio's encodings are set for the whole process, so reads take turns and put them back."""
    with _LOCK:
        before = common.get_encodings()
        common.set_encodings(["cp1252", "latin_1"])
        try:
            yield
        except (RuntimeError, EOFError, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            problem = re.search(r"Problem:\s*(.+)", str(error))
            detail = " ".join((problem[1] if problem else str(error)).split())[:160]
            raise InputError(
                f"It is cut short, damaged or not a {format_name} file ({detail}). Copy or export it again."
            ) from error
        finally:
            common.set_encodings(before)


def text(value: object) -> str:
    """A name or a unit without its padding. Any of them may be absent."""
    return "" if value is None else str(value).strip(" \0")
