"""A second process, which loads scikit-learn while the command is still measuring the logs.

Loading it takes longer than all the fits of a small study. A thread would gain nothing, as both jobs hold the GIL.
"""

import signal
import sys
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.pool import Pool


def spare_process() -> AbstractContextManager["Pool | None"]:
    """Only before NumPy is loaded, since a process with threads cannot be forked safely."""
    if "numpy" in sys.modules:
        return nullcontext()
    from multiprocessing import Pool

    pool = Pool(1, _leave_signals_to_the_command)
    pool.apply_async(_load)
    return pool


def _leave_signals_to_the_command() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # if the command is killed, end without a word


def _load() -> None:
    for name in ("sklearn.linear_model", "cemcore.learning.default"):
        import_module(name)
