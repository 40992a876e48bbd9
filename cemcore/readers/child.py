"""Running a native parser in a child process, so that no file can crash, hang or exhaust the one that asked.

The child is a plain Python command and not a `multiprocessing` worker, which would run the caller's script again, or
fork a server that has threads. Starting it takes a third of a second, so one that did its work well is used again.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from cemcore.domain.errors import CemcoreError, InputError
from cemcore.readers import limits

_WATCH_S = 0.02
_READY = b"ready"
_idle: dict[int, "_Child"] = {}  # by the id of the process that started it, as a forked process must start its own


def parse_in_child(
    parser: str,
    path: Path,
    *arguments: object,
    advice: str = "Copy or export it again.",
    least: tuple[int, float] = (0, 0),
) -> Any:
    """Call `module:function` with the path and the arguments, and return its result.

    However the call fails, the caller gets an `InputError`, which ends in `advice` if the child was lost. It has
    at `least` these bytes and seconds, however small the file is.
    """
    size = path.stat().st_size
    most_bytes, most_s = max(limits.parser_bytes(size), least[0]), max(limits.parser_seconds(size), least[1])
    child = _idle.pop(os.getpid(), None)
    if child is None or child.process.poll() is not None:
        child = _Child()
    try:
        result = child.call((parser, (path.absolute(), *arguments), most_s), most_bytes)
        if isinstance(result, Exception):
            raise result
    except BaseException as error:
        child.stop()  # a parser that met a damaged file may have damaged its own memory
        if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise InputError(
                f"It is damaged or too large: reading it crashed, or took more than {most_bytes / 1e9:.1f} GB of "
                f"memory or {most_s:.0f} s. {advice}"
            ) from None
        raise
    if _idle.setdefault(os.getpid(), child) is not child:
        child.stop()
    return result


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path)},
        )
        assert self.process.stdin
        assert self.process.stdout
        self._requests, self._answers = self.process.stdin, self.process.stdout
        if not self._answers.readline().rstrip().endswith(_READY):
            self.stop()
            raise CemcoreError("The process that reads files could not be started. Install cemcore again.")

    def call(self, request: object, most_bytes: int) -> Any:
        done = threading.Event()
        threading.Thread(target=self._watch_memory, args=(most_bytes, done), daemon=True).start()
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            return pickle.load(self._answers)
        finally:
            done.set()

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()

    def _watch_memory(self, most_bytes: int, done: threading.Event) -> None:
        """On Windows, the Python of a virtual environment does its work in a child of its own."""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            family = [process, *process.children()]
            while not done.wait(_WATCH_S):
                if sum(each.memory_info().rss for each in family) > most_bytes:
                    self.process.kill()


@atexit.register
def _stop_idle_child() -> None:
    if child := _idle.pop(os.getpid(), None):
        child.stop()


def serve() -> None:
    """Answer the parent's calls until it ends. This is the child's main function."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a parser prints must not get in among the answers
    answers.write(_READY + b"\n")
    while True:
        answers.flush()
        parser, arguments, most_s = pickle.load(sys.stdin.buffer)
        # This timer also ends a parser that holds the interpreter's lock, and one whose parent was killed.
        faulthandler.dump_traceback_later(most_s, exit=True)
        pickle.dump(_outcome(parser, arguments), answers, protocol=5)  # which sends an array without copying it
        faulthandler.cancel_dump_traceback_later()


def _outcome(parser: str, arguments: tuple[object, ...]) -> object:
    module, _, function = parser.partition(":")
    try:
        return getattr(import_module(module), function)(*arguments)
    except (CemcoreError, ImportError) as error:
        return error
    except Exception as error:
        return InputError(f"It is damaged ({' '.join(str(error).split())[:160]}). Copy or export it again.")
