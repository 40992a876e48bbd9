"""Reading many files at once. A print takes seconds, so prints are read side by side, here or on a cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from cemcore.domain.cases import Case
from cemcore.domain.errors import InputError
from cemcore.readers import LOG_SUFFIXES, Incoming, LogOptions, read_log
from cemcore.readers.assembly.spill import spilled
from cemcore.readers.prints import is_print
from cemcore.workspace.base import AnyPath

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def read_logs(
    self: "Workspace", paths: Sequence[AnyPath], options: LogOptions | None = None, scheduler: str | None = None
) -> list[Case | InputError]:
    """Read files for `import_logs`, and return for each its case, or the error that says why there is none.

    Args:
        paths: Files, or folders, each of which stands for the logs and prints in it.
        options: What the files do not say themselves.
        scheduler: The address of a Dask scheduler whose workers read the prints. The default is this machine's cores.
    """
    return [
        each for each in read_each(self, paths, options or LogOptions(), scheduler) if not isinstance(each, Incoming)
    ]


def read_each(
    workspace: "Workspace", logs: Sequence[AnyPath | Case | Incoming], options: LogOptions, scheduler: str | None
) -> Iterator[Case | Incoming | InputError]:
    """Read the files among these logs, and pass the others on."""
    given = [each for log in logs for each in ([log] if isinstance(log, Case | Incoming) else _files_in(Path(log)))]
    prints = [each for each in given if isinstance(each, Path) and is_print(each)]
    options = replace(options, layouts=tuple(workspace.print_layouts())) if prints else options
    traced = _on_cores(prints, options) if scheduler is None else _on_cluster(prints, options, scheduler)
    for each in given:
        if isinstance(each, Path):
            read = next(traced) if each in prints else _attempt(each, options)
            yield spilled(read) if isinstance(read, Case) and len(given) > 1 else read
        else:
            yield each


def _files_in(path: Path) -> list[Path]:
    """A folder without logs is passed on as it is, and the reader says what is wrong with it."""
    listed = sorted(path.glob("[!.]*")) if path.is_dir() else []
    return [each for each in listed if each.suffix.lower() in LOG_SUFFIXES] or [path]


def _attempt(path: Path, options: LogOptions) -> Case | InputError:
    try:
        return read_log(path, options)
    except InputError as error:
        return error


def _on_cores(prints: Sequence[Path], options: LogOptions) -> Iterator[Case | InputError]:
    """Each thread only waits for a child process of its own."""
    from joblib import cpu_count

    threads = ThreadPoolExecutor(cpu_count())
    try:
        yield from threads.map(lambda path: _attempt(path, options), prints)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _on_cluster(prints: Sequence[Path], options: LogOptions, scheduler: str) -> Iterator[Case | InputError]:
    """The files travel to the workers, which need not share this machine's disks."""
    from cemcore.learning.study.workers import workers_at

    with workers_at(scheduler) as workers:
        read = list(workers.map(_attempt_copy, [(path.name, path.read_bytes(), options) for path in prints], job_s=0))
    return iter(read)


def _attempt_copy(name: str, content: bytes, options: LogOptions) -> Case | InputError:
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return _attempt(Path(folder, name), options)
