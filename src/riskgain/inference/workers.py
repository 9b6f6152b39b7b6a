"""Running tasks on threads, or on whatever joblib backend the caller has set up."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar
from uuid import UUID, uuid4

import numpy as np

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Answer = TypeVar("Answer")

_PATIENCE = 1.5  # seconds before a progress bar is worth showing
# Each task on a whole cohort holds much memory while it runs.
_MOST_THREADS = 4


def spread_over_workers(
    work: Callable[[Shared, Task], Answer],
    shared: Shared,
    tasks: Iterable[Task],
    count: int,
    n_jobs: int | None,
    label: str | None,
) -> Iterator[Answer]:
    """The answers to `count` tasks, in order. `shared` goes to each worker once."""
    parcel = _Parcel(shared)
    # Once it has freed a block this large, glibc stops handing each task's scratch memory back to
    # the system, which would otherwise cost a fifth of the time in page faults (see mallopt(3)).
    np.empty(30_000_000, np.uint8)
    with ExitStack() as stack:
        advance = stack.enter_context(_progress(label, count))
        stack.enter_context(single_threaded_blas())
        if n_jobs == 1 or count == 1:
            answers: Iterable[Answer] = (work(shared, task) for task in tasks)
        else:
            import joblib

            backend, configured = joblib.parallel.get_active_backend(prefer="threads")
            if client := getattr(backend, "client", None):
                stack.enter_context(joblib.parallel_config("dask", client=client, scatter=[parcel]))
            workers = n_jobs or (configured if configured != 1 else None) or -1
            # The multiprocessing backend can hand its answers over only at the end.
            return_as = "generator" if backend.supports_return_generator else "list"
            run = joblib.Parallel(workers, prefer="threads", return_as=return_as)
            answers = run(joblib.delayed(_run)(work, parcel, task) for task in tasks)
        for answer in answers:
            advance()
            yield answer


def on_threads(
    work: Callable[[Task], Answer], tasks: Sequence[Task], n_jobs: int | None
) -> list[Answer]:
    """The answers to tasks that share this process's memory, and so cannot go to a cluster."""
    if n_jobs == 1 or len(tasks) < 2:
        return list(map(work, tasks))
    errors = np.geterr()

    def run(task: Task) -> Answer:
        with np.errstate(**errors):
            return work(task)

    count = min(n_jobs or os.cpu_count() or 1, _MOST_THREADS)
    with single_threaded_blas(), ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, tasks))


@dataclass(eq=False)
class _Parcel:
    """One object, so that Dask sends it whole and knows it again by its identity."""

    contents: Any
    # Dask names data by their hash, and would cancel a run whose twin has just been released.
    token: UUID = field(default_factory=uuid4)


def _run(work: Callable[[Any, Task], Answer], parcel: _Parcel, task: Task) -> Answer:
    with single_threaded_blas():
        return work(parcel.contents, task)


class _BlasLimit:
    """Holds BLAS to one thread for as long as any caller asks, however their calls overlap."""

    def __init__(self) -> None:
        self.lock, self.holders = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.holders:
                self.limit = _thread_pools().limit(limits=1, user_api="blas")
            self.holders += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                self.limit.restore_original_limits()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def single_threaded_blas() -> _BlasLimit:
    """A context in which BLAS neither competes with the workers nor varies with their number."""
    return _BlasLimit()


@contextmanager
def _progress(label: str | None, total: int) -> Iterator[Callable[[], None]]:
    started, done = time.monotonic(), 0
    watched = label is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    bar: Any = None

    def advance() -> None:
        nonlocal bar, done
        done += 1
        if watched and bar is None and time.monotonic() - started > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True)
            bar.add_task(label, total=total)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()
