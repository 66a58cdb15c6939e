"""Shares a few large tasks between this process and one on each spare core.

Fitting and drawing are mostly Python, which threads cannot share. The command line starts the other
processes first of all, so that they load their libraries while this one reads the data. This one
never waits for them to be ready, and does any task that they fail at, so only the time changes.
"""

import gc
import multiprocessing
import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any, Generic, Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 5  # one for each of the usual folds
_READY_CHECK_SECONDS = 0.01


def usable_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _serve(connection: Connection, modules: Sequence[str]) -> None:
    """A spare process: it works until the other end of its pipe is closed, or anything fails."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C
    gc.set_threshold(100_000)  # or importing the libraries sets off hundreds of sweeps
    with suppress(Exception), connection:
        for module in modules:
            import_module(module)
        connection.send("ready")
        while True:
            new_work, item = connection.recv()
            if new_work:
                work = pickle.loads(new_work)
            connection.send(work(item))


class _SpareProcess:
    """This process's end of a spare one. Only the holder of its lock may use it."""

    def __init__(self, modules: Sequence[str]) -> None:
        context = multiprocessing.get_context("spawn")  # as on Windows and macOS
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, modules), daemon=True)
        self.process.start()
        theirs.close()
        self.lock = Lock()
        self._is_ready = False
        self._work: bytes | None = None

    def is_ready(self) -> bool:
        if not self._is_ready and self.connection.poll(_READY_CHECK_SECONDS):
            self._is_ready = self.connection.recv() == "ready"
        return self._is_ready

    def run(self, work: bytes, item: Any) -> Any:
        self.connection.send((None if work is self._work else work, item))  # it keeps the last
        self._work = work
        return self.connection.recv()


_spare: ContextVar[Sequence[_SpareProcess]] = ContextVar("spare processes", default=())


@contextmanager
def using_spare_cores(modules: Sequence[str]) -> Iterator[None]:
    """Within the block, `SharedWork` has other processes, which start by importing `modules`."""
    processes = []
    with suppress(OSError):  # the machine may allow no more
        for _ in range(min(usable_cores() - 1, MOST_PROCESSES)):
            processes.append(_SpareProcess(modules))
    token = _spare.set(processes)
    try:
        yield
    finally:
        _spare.reset(token)
        for spare in processes:
            spare.process.kill()


class SharedWork(Generic[Item, Result]):
    """`work(item)` for each item. Spare processes start at once, and this one at `results`.

    For them to help, the function, the items and the results must pickle.
    """

    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self._work = work
        self._items = items
        self._waiting = deque(range(len(items)))
        self._results: dict[int, Result] = {}
        self._threads: list[Thread] = []

    def __enter__(self) -> Self:
        if _spare.get() and self._items:
            with suppress(Exception):  # a plugin's function need not pickle
                work = pickle.dumps(self._work)
                self._threads = [
                    Thread(target=self._feed, args=[spare, work], daemon=True)
                    for spare in _spare.get()
                ]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._waiting.clear()

    def _next(self) -> Iterator[int]:
        with suppress(IndexError):  # popping is atomic, and asking first would not be
            while True:
                yield self._waiting.popleft()

    def _feed(self, spare: _SpareProcess, work: bytes) -> None:
        with spare.lock, suppress(Exception):
            while self._waiting and not spare.is_ready():
                pass
            for position in self._next():
                self._results[position] = spare.run(work, self._items[position])

    def results(self, on_start: Callable[[int], None] = lambda done: None) -> list[Result]:
        """Do what is left, and give every result in order. `on_start` is told how many are done."""
        for position in self._next():
            on_start(len(self._results))
            self._results[position] = self._work(self._items[position])
        for thread in self._threads:
            thread.join()
        for position, item in enumerate(self._items):
            if position not in self._results:
                self._results[position] = self._work(item)
        return [self._results[position] for position in range(len(self._items))]
