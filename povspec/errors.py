"""Faults in the user's input: each gives the place, the cause and the cure."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self


class PovspecError(Exception):
    """One or more faults that the user can mend. The command line prints them and exits with 2."""

    @property
    def faults(self) -> tuple[str, ...]:
        """One message for each fault."""
        return self.args

    @property
    def tracebacks(self) -> list[str]:
        """The tracebacks of any unexpected exceptions behind the faults, kept as notes."""
        return getattr(self, "__notes__", [])

    def with_tracebacks(self, tracebacks: Iterable[str]) -> Self:
        """This error, carrying these tracebacks too."""
        for text in tracebacks:
            self.add_note(text)
        return self

    def __str__(self) -> str:
        return "\n".join(self.faults)


class AlreadyReported(PovspecError):
    """Raised by whatever depends on something faulty, so that one cause gives one message."""


class RepeatedIdsWarning(UserWarning):
    """Some rows of the data to be scored share an id."""


class WordingWarning(UserWarning):
    """A question, an answer or a message has no wording in the language that is wanted."""


class Faults:
    """Gathers faults so that the user sees them all at once."""

    def __init__(self, messages: Iterable[str] = ()) -> None:
        self.messages = list(messages)
        self._tracebacks: list[str] = []

    @contextmanager
    def collect(self, place: str = "") -> Iterator[None]:
        """Note any fault raised in the block, and carry on after it."""
        try:
            with located(place):
                yield
        except PovspecError as error:
            self.messages += [fault for fault in error.faults if fault not in self.messages]
            self._tracebacks += [text for text in error.tracebacks if text not in self._tracebacks]

    def stop(self) -> None:
        """Raise all the faults gathered so far, if there are any."""
        if self.messages:
            raise PovspecError(*self.messages).with_tracebacks(self._tracebacks)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before any fault raised in the block."""
    try:
        yield
    except PovspecError as error:
        if not place:
            raise
        placed = type(error)(*(f"{place}: {fault}" for fault in error.faults))
        raise placed.with_tracebacks(error.tracebacks) from None


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The choice most like `word`, ignoring case, if its similarity (0 to 1) reaches `cutoff`."""
    spelled = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold()[:200], spelled, n=1, cutoff=cutoff)
    return spelled[close[0]] if close else None


def unknown(kind: str, word: str, choices: Iterable[str]) -> PovspecError:
    """The fault for a misspelt name, with the likeliest cure."""
    known = list(choices)
    close = nearest(word, known)
    if close:
        return PovspecError(f"no {kind} {word}. Did you mean {close}?")
    cure = f" There are: {some(known, 14)}." if known else ""
    return PovspecError(f"no {kind} {word}.{cure}")


def some(examples: Iterable[object], most: int = 3) -> str:
    """The first few examples, and how many are not shown."""
    shown = [str(example) for example in examples]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def printable(text: str, keep: str = "") -> str:
    """The text with a space for each control character that is not in `keep`."""
    return "".join(
        character if character.isprintable() or character in keep else " " for character in text
    )


def one_line(error: BaseException) -> str:
    """A library's complaint, short enough to quote."""
    return " ".join(printable(str(error)).split())[:200] or type(error).__name__
