"""Ctrl-C: the first stops a command in good order, a second at once, and none a result that is being stored."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


def _interrupt(*_: object) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """End the process with one word on Ctrl-C, even if a library turns the interrupt into an error of its own."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job goes on ignoring it
        signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    except SystemExit:
        raise
    except BaseException:
        if signal.getsignal(signal.SIGINT) is not signal.SIG_DFL:
            raise
        sys.exit("Aborted!")
    finally:
        ignore_interrupts()


def ignore_interrupts() -> None:
    """Let the command run to its end from here on, since what it is doing can no longer be taken back."""
    if signal.getsignal(signal.SIGINT) is _interrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
