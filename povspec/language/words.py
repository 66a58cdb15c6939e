"""When two spellings mean the same name, code or answer."""

import re
import unicodedata
from functools import lru_cache

NUMERAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
BLANKS = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "null"})
# T is not among these: it is also Indonesian for no. See `Column.meaning`.
YES = frozenset({"yes", "y", "true", "si", "sí", "oui", "sim", "ja", "verdadero", "vrai"})
NO = frozenset({"no", "n", "false", "f", "non", "não", "nao", "nein", "falso", "faux"})

_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")
_WHOLE = re.compile(r"([+-]?)0*([0-9]+)(?:\.0*)?")
_NUMBERING = re.compile(r"^[0-9]+ ?[.)] ?(?=[^0-9 ])")
_NO_ANSWER = re.compile(
    r"((don'?t|do not|does not|doesn'?t) know|not known|no answer|no response|non-?response"
    r"|not (stated|specified|reported|answered|applicable|in universe)|declined? to"
    r"|no (sabe|responde|contesta|especificado)|ne sait pas|não sabe)\b"
    # These words also start real answers, such as "refuse pit", so they must stand alone.
    r"|(refus(ed?|al|é)?|unknown|missing|dk|niu|nsp|ns ?/ ?n[rc]|ignorado|manquant)"
    r"( to \w+| de répondre| values?| data)? ?($|[/,;(:.-])"
)


@lru_cache(maxsize=65_536)
def fold(text: str) -> str:
    """Text without differences of case, spacing or Unicode form."""
    plain = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return " ".join(plain.casefold().split())


def code(value: str | float) -> str:
    """The one spelling of an answer's code: 1, 1.0 and "01" are all "1"."""
    text = fold(value) if isinstance(value, str) else repr(float(value))
    whole = _WHOLE.fullmatch(text)
    if whole:
        sign, digits = whole.groups()
        return f"-{digits}" if sign == "-" and digits != "0" else digits
    return repr(float(text)).removesuffix(".0") if is_numeral(text) else text


def is_numeral(text: str) -> bool:
    """Whether the text is a number, with a decimal point and no thousands marks."""
    return re.fullmatch(NUMERAL, text) is not None


def gist(label: str) -> str:
    """A label without its numbering, and with one word each for yes and no."""
    text = _NUMBERING.sub("", fold(label))
    if text in YES:
        return "yes"
    return "no" if text in NO else text


def truth(label: str) -> bool | None:
    """True for a word that means yes, False for one that means no, and otherwise None."""
    return {"yes": True, "no": False}.get(gist(label))


def means_no_answer(label: str) -> bool:
    """Whether a value label is a "don't know" or a refusal."""
    return all(_NO_ANSWER.match(part) for part in gist(label).strip("[(<").split(" or "))
