"""A second process, which loads scikit-learn while the command is still measuring the logs.

Loading it takes longer than all the fits of a small study. A thread would gain nothing, as both jobs hold the GIL.
"""

import os
import signal
import sys
import threading
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from multiprocessing import parent_process


def spare_process() -> AbstractContextManager[Executor | None]:
    """Only before NumPy is loaded, since a process with threads cannot be forked safely."""
    if "numpy" in sys.modules:
        return nullcontext()
    spare = ProcessPoolExecutor(1, initializer=_follow_the_command)
    spare.submit(_load)
    return spare


def _follow_the_command() -> None:
    """Ctrl-C is the command's to answer, and if the command is killed this process ends too."""

    def outlive_nobody() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=outlive_nobody, daemon=True).start()


def _load() -> None:
    for name in ("sklearn.linear_model", "cemcore.learning.methods.default"):
        import_module(name)
