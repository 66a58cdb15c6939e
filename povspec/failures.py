"""Parts of a run that failed without stopping the rest."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from povspec.errors import PovspecError, one_line


@dataclass
class Failures:
    """Why each part failed, by its name. Tracebacks are text, so they pickle and hold no data."""

    reasons: dict[str, str] = field(default_factory=dict)
    tracebacks: dict[str, str] = field(default_factory=dict)  # of unexpected exceptions only

    @contextmanager
    def noting(self, part: str) -> Iterator[None]:
        """Note any exception raised in the block, and carry on after it."""
        try:
            yield
        except Exception as error:
            self.add(part, error)

    def add(self, part: str, error: BaseException) -> None:
        """Note that this part failed."""
        self.reasons[part] = reason_for(error)
        self.keep_traceback(part, error)

    def keep_traceback(self, part: str, error: BaseException) -> None:
        """Keep the traceback of an unexpected exception, or those that a fault carries."""
        if not isinstance(error, PovspecError):
            self.tracebacks[part] = "".join(traceback.format_exception(error))
        elif error.tracebacks:
            self.tracebacks[part] = "\n".join(error.tracebacks)

    def include(self, place: str, others: "Failures") -> None:
        """Add the failures of `others`, with `place` before the name of each."""
        self.reasons |= {f"{place}: {part}": why for part, why in others.reasons.items()}
        self.tracebacks |= {f"{place}: {part}": text for part, text in others.tracebacks.items()}

    def as_error(self) -> PovspecError:
        """One error with every reason, to raise when no part of the run succeeded."""
        return PovspecError(*self.reasons.values()).with_tracebacks(self.tracebacks.values())


def reason_for(error: BaseException) -> str:
    """A fault in its own words; any other exception as its type and one line."""
    if isinstance(error, PovspecError):
        return str(error)
    return f"{type(error).__name__}: {one_line(error)}"
