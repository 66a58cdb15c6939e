"""When two spellings mean the same name, code or answer."""

import re
import unicodedata
from functools import lru_cache

NUMERAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
UNANSWERED_NUMBER, UNANSWERED_TEXT = "-999999999", "##n/a##"  # as Survey Solutions exports them
BLANKS = frozenset(
    {"", ".", "na", "n/a", "#n/a", "nan", "null", UNANSWERED_NUMBER, UNANSWERED_TEXT}
)
# T is not among these: it is also Indonesian for no. See `Column.meaning`.
YES = frozenset({"yes", "y", "true", "si", "sí", "oui", "sim", "ja", "verdadero", "vrai"})
NO = frozenset({"no", "n", "false", "f", "non", "não", "nao", "nein", "falso", "faux"})

PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")
_STROKED = str.maketrans("\u0142\u0111\u00f8\u0131", "ldoi")  # which Unicode does not decompose
_WHOLE = re.compile(r"([+-]?)0*([0-9]+)(?:\.0*)?")
_NUMBERING = re.compile(r"^[0-9]+ ?[.)] ?(?=[^0-9 ])")
_TRAILING_ZERO = re.compile(r"[0-9]+\.[0-9]*[1-9]0+")
_NO_ANSWER_PHRASE = (
    r"((don'?t|do not|does not|doesn'?t) know|not known|no answer|no response|non-?response"
    r"|not (stated|specified|reported|answered|applicable|in universe)|declined?|refus(ed?|al)?"
    r"|unknown|missing|dk|niu|nsp|ns ?/ ?n[rc]|no (sabe|responde|contesta|especificado)|ignorado"
    r"|ne (sait|sais) pas|manquant|non declare|sans reponse|nao (sabe|respondeu)|sem resposta)"
)
# These words also start real answers, such as "refuse pit" or "does not know how to read". So only
# another such phrase may follow, or words for what is not known.
_NO_ANSWER = re.compile(
    rf"{_NO_ANSWER_PHRASE}( (and|y|o|ni|et|ou|e)? ?{_NO_ANSWER_PHRASE})?"
    r"( to \w+| de repondre| values?| data| (the )?(age|amount|answer|number)| how (many|much))?"
    r" ?($|[/,;(:.\])>-])"
)


@lru_cache(maxsize=65_536)
def fold(text: str) -> str:
    """Text without differences of case, spacing or Unicode form."""
    plain = unicodedata.normalize("NFKC", text).translate(PUNCTUATION)
    return " ".join(plain.casefold().split())


def unaccented(text: str) -> str:
    """Folded text whose Latin letters have no accents. In other scripts, a mark makes a letter."""
    letters = unicodedata.normalize("NFD", fold(text).translate(_STROKED))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", letters))


def loosely(text: str) -> str:
    """Text without differences of accents, case or spacing between words."""
    return re.sub(r" (?!\d)|(?<!\d) ", "", unaccented(text))


def code(value: str | float) -> str:
    """The one spelling of an answer's code: 1, 1.0 and "01" are "1", but "1.10" is not "1.1"."""
    text = fold(value) if isinstance(value, str) else repr(float(value))
    if _TRAILING_ZERO.fullmatch(text):
        return text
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
    text = unaccented(gist(label)).strip("[(<")
    return all(_NO_ANSWER.match(part) for part in text.split(" or "))
