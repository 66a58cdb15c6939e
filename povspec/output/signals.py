"""What happens when a run is told to stop while it writes."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

# Sent by `kill`, by a closed terminal, and by Ctrl-Break on Windows.
_TERMINATIONS = [
    number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let a short block finish before Ctrl-C or a termination takes effect."""
    caught: list[int] = []
    # Python gives None for the handler of a host such as R or Stata, and cannot put it back.
    signals = [
        number for number in (signal.SIGINT, *_TERMINATIONS) if signal.getsignal(number) is not None
    ]
    try:
        with _handling(signals, caught.append):
            yield
    finally:
        for number in caught:
            signal.raise_signal(number)


@contextmanager
def on_termination(clean_up: Callable[[], None]) -> Iterator[None]:
    """Call `clean_up` before a signal ends the process, which would skip every `finally`.

    A signal that the calling program handles or ignores, as under `nohup`, is left to it.
    """

    def terminate(number: int) -> None:
        clean_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # the first process of a container survives the signal

    with _handling(
        [number for number in _TERMINATIONS if signal.getsignal(number) == signal.SIG_DFL],
        terminate,
    ):
        yield


@contextmanager
def _handling(signals: Iterable[int], handler: Callable[[int], None]) -> Iterator[None]:
    """Python lets only the main thread set handlers, so in another this does nothing."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in signals:
                earlier = signal.signal(number, lambda received, _frame: handler(received))
                stack.callback(signal.signal, number, earlier)
        yield
