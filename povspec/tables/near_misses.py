"""A text in a spec that matches no cell: a slip if some cell nearly matches it."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from povspec.errors import PovspecError, some
from povspec.language import words

_MOST_COMPARED = 20_000  # different cells
_BEYOND_ASCII = re.compile(r"(?:[^\x00-\x7f]|\?)+")


def refuse_near_miss(name: str, text: str, answers: Iterable[str], *, strict: bool) -> None:
    """Raise a fault if one of a column's answers is nearly the text.

    Args:
        name: The column's.
        text: What the spec looks for, and no cell has.
        answers: The column's different cells and its labels.
        strict: Whether a similar spelling is near, as in a survey. In a file to be scored, an
            answer may well be absent, so only the same word with other accents or bytes is.
    """
    known = list(dict.fromkeys(filter(None, answers)))[:_MOST_COMPARED]
    close = [answer for answer in known if _differs_by_accents_or_encoding(text, answer)]
    cure = " If the file's accents are misread, name its encoding under data, as encoding: cp1250"
    if not close and strict:
        spelled = {answer.casefold(): answer for answer in known}
        similar = difflib.get_close_matches(text.casefold()[:200], spelled, cutoff=0.8)
        close = [spelled[answer] for answer in similar]
        cure = "" if all(map(str.isascii, [text, *close])) else cure
    if close:
        shown = some([f'"{answer}"' for answer in close])
        raise PovspecError(f'{name} has no answer "{text}". Did you mean {shown}?{cure}')


def _differs_by_accents_or_encoding(text: str, answer: str) -> bool:
    if text.isascii() and answer.isascii():
        return False
    if words.unaccented(text) == words.unaccented(answer):
        return True
    # The wrong encoding changes the letters beyond ASCII, and leaves the others in their places.
    if _BEYOND_ASCII.sub("?", text).lower() != _BEYOND_ASCII.sub("?", answer).lower():
        return False
    other_scripts = _scripts(text) - {"LATIN"}
    return not other_scripts & _scripts(answer)  # or any two Russian words would be near


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha()}
