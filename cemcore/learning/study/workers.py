"""Where fits run: on this machine's cores, or on a Dask cluster. Workers only compute, and never open a workspace."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from itertools import starmap
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from cemcore.domain.errors import InputError
from cemcore.learning.study.local_workers import deaf_to_interrupts, end_with

Answer = TypeVar("Answer")

_WORTH_WORKERS_S = 4.0  # starting workers costs about 2 s, and on two cores they save half of the rest
_THREADS = 2  # about half of a fit holds Python's lock, so more would only wait for it
_CONNECT_S = 5
_CORES = {"backend": "loky", "inner_max_num_threads": 1}  # the matrices are too small to gain from BLAS threads


@dataclass(frozen=True)
class Workers:
    """Runs jobs on the workers of a Dask client or, if there is none, on this machine's cores."""

    client: object = None  # of a Dask scheduler

    def map(
        self, work: Callable[..., Answer], jobs: Sequence[tuple[Any, ...]], job_s: float, thread_safe: bool = False
    ) -> Iterator[Answer]:
        """`work(*job)` for each job, in order. Work that would be done before local workers had started gets none."""
        if not self.client and len(jobs) * job_s < _WORTH_WORKERS_S:
            return _in_threads(work, jobs) if thread_safe else starmap(work, jobs)
        from joblib import Parallel, delayed, parallel_config

        local = {**_CORES, "initializer": end_with, "initargs": (os.getpid(),)}
        backend = {"backend": "dask", "client": self.client} if self.client else local
        with parallel_config(**backend), nullcontext() if self.client else deaf_to_interrupts():
            return Parallel(n_jobs=-1, return_as="generator")(delayed(work)(*job) for job in jobs)


LOCAL = Workers()


def _in_threads(work: Callable[..., Answer], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Answer]:
    with ThreadPoolExecutor(_THREADS) as threads:
        yield from threads.map(lambda job: work(*job), jobs)


@contextmanager
def workers_at(scheduler: str | None) -> Iterator[Workers]:
    """The workers of the Dask scheduler at an address or, with none, this machine's cores."""
    if scheduler is None:
        with threadpool_limits(1, "blas"):
            yield LOCAL
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("Working on a cluster needs Dask: pip install 'dask[distributed]'") from None

    try:
        if not scheduler.strip():  # Dask would start a cluster of its own
            raise ValueError("no address")
        client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Check that it is running, and that the address looks like "
            "tcp://HOST:8786. Without --scheduler, this machine does the work."
        ) from error
    with client:
        _check_workers(client, scheduler)
        try:
            yield Workers(client)
        except (OSError, CancelledError, KilledWorker) as error:
            raise InputError(f"The cluster at {scheduler} stopped working. Nothing was stored. Try again.") from error


def _check_workers(client: Any, scheduler: str) -> None:
    def installed() -> str | None:  # a nested function travels whole, so it runs where cemcore is missing too
        try:
            return version("cemcore")
        except PackageNotFoundError:
            return None

    try:
        client.wait_for_workers(1, timeout=_CONNECT_S)
    except TimeoutError:
        raise InputError(f"The scheduler at {scheduler} has no workers. Start one: dask worker {scheduler}") from None
    if odd := [worker for worker, found in client.run(installed).items() if found != installed()]:
        raise InputError(f"The worker at {odd[0]} does not have cemcore {installed()}. Install it on every worker.")
