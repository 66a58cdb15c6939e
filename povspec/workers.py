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

Progress = Callable[
    [str, int, int | None], None
]  # the work in hand, how much is done, and of how much

_WAIT_SECONDS = 5
_THREADS = min(os.cpu_count() or 1, 4)


def no_progress(work: str, done: int, total: int | None) -> None:
    """Progress that nobody hears."""


@dataclass(frozen=True)
class Workers:
    cluster: Executor | None = None
    width: int = _THREADS

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Only a few items are in flight at once, so memory stays flat."""
        with ExitStack() as stack:
            executor = self.cluster or stack.enter_context(ThreadPoolExecutor(self.width))
            running: deque[Future[Result]] = deque()
            for item in items:
                running.append(executor.submit(work, item))
                if len(running) > self.width:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


_in_use: ContextVar[Workers | None] = ContextVar("workers", default=None)


def current_workers() -> Workers:
    """Those of the `using_workers` that we are inside, or else threads."""
    return _in_use.get() or Workers()


@contextmanager
def using_workers(scheduler: str | None) -> Iterator[Workers]:
    """Threads by default; `local` starts a Dask cluster, and an address joins one."""
    with ExitStack() as stack:
        workers = Workers() if scheduler is None else _on_dask(scheduler, stack)
        stack.callback(_in_use.reset, _in_use.set(workers))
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
    return Workers(client.get_executor(pure=False), 2 * max(sum(client.nthreads().values()), 1))


def _check_cluster(client: Any, scheduler: str) -> None:
    """Without workers a task would wait for ever, and other versions fail obscurely or differ."""
    versions = client.get_versions()
    ours = versions["client"]["packages"]["distributed"]
    for process in (versions["scheduler"], *versions["workers"].values()):
        theirs = process["packages"]["distributed"]
        if theirs != ours:
            raise _other_version(scheduler, "Dask", theirs, ours)
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except TimeoutError:
        raise PovspecError(
            f"the Dask scheduler at {scheduler} has no workers. Start one with "
            f"`dask worker {scheduler}`, or leave out --scheduler"
        ) from None
    # The standard library's own function, which a worker without povspec can still run.
    for theirs in client.run(version, "povspec", on_error="return").values():
        if theirs != release():
            raise _other_version(scheduler, "povspec", theirs, release())


def _other_version(scheduler: str, package: str, theirs: object, ours: str) -> PovspecError:
    has = f"{package} {theirs}" if isinstance(theirs, str) else f"no {package}"
    return PovspecError(
        f"the cluster at {scheduler} has {has}, and this machine has {ours}. "
        "Install the same version on its scheduler and on every worker"
    )


def local_cluster(processes: int | None = None) -> Any:
    """Dask opens an HTTP port even without a dashboard, so that too is held to loopback."""
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=processes or os.cpu_count(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
