"""Runs a function on each part of a table, in order, on threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar

from povspec.errors import PovspecError, one_line
from povspec.resources import release

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with the name of the task, the amount done, and the total if it is known.
Progress = Callable[[str, int, int | None], None]

_WAIT_SECONDS = 5
THREADS = min(os.cpu_count() or 1, 4)


def no_progress(work: str, done: int, total: int | None) -> None:
    """The default Progress, which shows nothing."""


def in_background(work: Callable[[Item], Result], item: Item) -> Future[Result]:
    """Start `work(item)` on a thread of its own."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(work, item)
    thread.shutdown(wait=False)
    return future


@dataclass(frozen=True)
class Workers:
    """A Dask cluster, or else local threads, that runs about `width` tasks at a time."""

    cluster: Executor | None = None
    width: int = THREADS

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Apply `work` to each item, in order. Few are in flight at once, so memory stays flat."""
        with ExitStack() as stack:
            executor = self.cluster or stack.enter_context(ThreadPoolExecutor(self.width))
            running: deque[Future[Result]] = deque()
            for item in items:
                running.append(executor.submit(work, item))
                if len(running) > self.width:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


_current: ContextVar[Workers | None] = ContextVar("workers", default=None)


def current_workers() -> Workers:
    """The workers of the enclosing `using_workers` block, or else local threads."""
    return _current.get() or Workers()


@contextmanager
def using_workers(scheduler: str | None) -> Iterator[Workers]:
    """Threads by default; `local` starts a Dask cluster, and an address joins one."""
    with ExitStack() as stack:
        workers = Workers() if scheduler is None else _on_dask(scheduler, stack)
        token = _current.set(workers)
        stack.callback(_current.reset, token)
        yield workers


def _on_dask(scheduler: str, stack: ExitStack) -> Workers:
    try:
        from distributed import Client
    except ImportError:
        raise PovspecError("--scheduler needs Dask: install povspec's dask extra") from None
    address = stack.enter_context(local_cluster()) if scheduler == "local" else scheduler
    try:
        client = stack.enter_context(Client(address, timeout=_WAIT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise PovspecError(f"no Dask scheduler at {scheduler}: {one_line(error)}") from None
    _check_cluster(client, scheduler)
    threads = max(sum(client.nthreads().values()), 1)
    return Workers(cluster=client.get_executor(pure=False), width=2 * threads)


def _check_cluster(client: Any, scheduler: str) -> None:
    """Without workers a task would wait for ever, and other versions fail obscurely or differ."""
    versions = client.get_versions()
    local_version = versions["client"]["packages"]["distributed"]
    for process in (versions["scheduler"], *versions["workers"].values()):
        remote_version = process["packages"]["distributed"]
        if remote_version != local_version:
            raise _other_version(scheduler, "Dask", remote_version, local_version)
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except TimeoutError:
        raise PovspecError(
            f"the Dask scheduler at {scheduler} has no workers. Start one with "
            f"`dask worker {scheduler}`, or leave out --scheduler"
        ) from None
    # The standard library's own function, which a worker without povspec can still run.
    for remote_version in client.run(version, "povspec", on_error="return").values():
        if remote_version != release():
            raise _other_version(scheduler, "povspec", remote_version, release())


def _other_version(
    scheduler: str, package: str, remote_version: object, local_version: str
) -> PovspecError:
    has = f"{package} {remote_version}" if isinstance(remote_version, str) else f"no {package}"
    return PovspecError(
        f"the cluster at {scheduler} has {has}, and this machine has {local_version}. "
        "Install the same version on its scheduler and on every worker"
    )


def local_cluster(processes: int | None = None) -> Any:
    """A Dask cluster of processes on this machine.

    Dask opens an HTTP port even without a dashboard, so that too is held to loopback.
    """
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=processes or os.cpu_count(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
