"""Training in a process of its own, so that it holds up nobody's page and outlives the tab that started it."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cemcore.domain.errors import InputError
from cemcore.learning.methods import METHODS

_JOBS: dict[Path, "TrainingJob"] = {}
_STARTING = threading.Lock()


class TrainingJob:
    """Runs `cemcore train`, and follows the progress that it prints."""

    def __init__(self, workspace: Path, method: str, options: list[str]) -> None:
        self.method, self.done, self.doing, self.error = method, 0.0, "Starting", ""
        self._cancelled = False
        command = [sys.executable, "-X", "utf8", "-m", "cemcore", "train", f"--db={workspace}", f"--method={method}"]
        self._process = subprocess.Popen(
            [*command, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        if sys.platform != "win32":
            with suppress(OSError):  # a lower priority keeps the pages responsive
                os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    @property
    def running(self) -> bool:
        return self._reader.is_alive()

    @property
    def succeeded(self) -> bool:
        return self._process.returncode == 0

    def cancel(self) -> None:
        self._cancelled = True
        self._process.terminate()

    def _follow(self) -> None:
        said = []
        with self._process:
            for line in self._process.stderr or ():
                if progress := re.match(r"\[ *(\d+)%\] (.*)", line):
                    self.done, self.doing = int(progress[1]) / 100, progress[2]
                else:
                    said.append(line)
        if self._process.returncode and not self._cancelled:
            sys.stderr.writelines(said)
            plain = [line.removeprefix("Error: ").strip() for line in said if line.startswith("Error: ")]
            self.error = plain[-1] if plain else "It stopped unexpectedly. The server's log has the details."


def training(workspace: Path) -> TrainingJob | None:
    """Return the latest training job on a workspace, whether it is running or has ended."""
    return _JOBS.get(workspace)


def start_training(
    workspace: Path, method: str, scale: str | None = None, blind_only: bool = False, curves: Sequence[str] = ()
) -> None:
    """Start a training job, unless one is already running on the workspace."""
    if method not in METHODS:  # the command would import any other name, and a page must never make it do that
        raise InputError(f"A page can train only these methods: {', '.join(METHODS)}.")
    options = ([f"--scale={scale}"] if scale else []) + (["--blind-only"] if blind_only else [])
    options += [f"--curve={name}" for name in curves]
    with _STARTING:
        if not (job := training(workspace)) or not job.running:
            _JOBS[workspace] = TrainingJob(workspace, method, options)
