"""Tying the worker processes on this machine to the process that trains."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

POLL_S = 0.2


def end_with(parent: int) -> None:
    """Have this worker end as soon as its parent has, since a parent that is killed cannot stop it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(POLL_S)
        os._exit(1)

    if os.name == "posix":  # only there does a process get a new parent
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def deaf_to_interrupts() -> Iterator[None]:
    """Make the workers that start in this block ignore Ctrl-C, which a terminal sends to all. It is the parent's."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # a new process inherits only this kind of handler
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
