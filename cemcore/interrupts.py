"""Ctrl-C: the first stops a command in good order, a second at once, and none a result that is being stored."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_LAST_WORDS = {signal.SIGINT.value: "Aborted!", signal.SIGTERM.value: "Cancelled."}
_received: list[int] = []


def _stop(number: int, _frame: object) -> NoReturn:
    _received.append(number)
    # What a library's threads and finalisers raise while their work is torn down is no news to the user.
    threading.excepthook = lambda _: None
    sys.unraisablehook = lambda _: None
    if number == signal.SIGINT:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        raise KeyboardInterrupt
    sys.exit(_LAST_WORDS[number])


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """End the process with one word on Ctrl-C, even if a library turns the interrupt into an error of its own."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job goes on ignoring it
        signal.signal(signal.SIGINT, _stop)
    try:
        yield
    except SystemExit:
        raise
    except BaseException:
        stop_if_interrupted()
        raise
    finally:
        _ignore_signals()


def stop_on_terminate() -> None:
    """Have SIGTERM stop the command in good order too, which also stops its workers."""
    signal.signal(signal.SIGTERM, _stop)


def stop_if_interrupted() -> None:
    """Stop now if an interrupt was swallowed, as it is when it arrives in a finaliser."""
    if _received:
        sys.exit(_LAST_WORDS[_received[0]])


def ignore_interrupts() -> None:
    """Let the command run to its end from here on, since what it is doing can no longer be taken back."""
    stop_if_interrupted()
    _ignore_signals()


def _ignore_signals() -> None:
    if signal.getsignal(signal.SIGINT) is _stop:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    if signal.getsignal(signal.SIGTERM) is _stop:
        signal.signal(signal.SIGTERM, lambda *_: None)  # with SIG_IGN, later child processes would ignore it too
