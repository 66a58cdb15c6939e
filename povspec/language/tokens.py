"""Text to tokens, for expressions and model lines."""

import math
import re
import unicodedata
from dataclasses import dataclass

from povspec import limits
from povspec.errors import PovspecError
from povspec.language.tree import KEYWORDS

_LETTER = r"(?:\w|[^\x00-\x7f\s\u2018-\u201d\u2212])"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?!{_LETTER}|\.))
      | (?P<name>{_LETTER}(?:{_LETTER}|\.)*)
      | (?P<quoted>`(?:[^`]|``)+`)
      | (?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*'|\u201c[^\u201d]*\u201d)
      | (?P<symbol>\*\*|//|[=!<>]=|[-+*/%^<>()\[\],~:.=\u2212])""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "\u2212": "-"}
_CURES = {
    "&": "write and",
    "|": "write or",
    "!": "write not",
    '"': "close the quotes",
    "'": "close the quotes",
    "`": "close the backticks",
}


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, text, symbol or end
    value: str
    start: int


def tokenize(source: str) -> list[Token]:
    if len(source) > limits.EXPRESSION_CHARACTERS:
        raise PovspecError(f"longer than the limit of {limits.EXPRESSION_CHARACTERS:,} characters")
    found, at = [], 0
    while at < len(source):
        if source[at].isspace():
            at += 1
            continue
        match = _TOKEN.match(source, at)
        if not match:
            cure = _CURES.get(source[at], "put an odd name in backticks, and text in quotes")
            raise PovspecError(f"cannot read {source[at : at + 20]!r}: {cure}")
        found.append(_token(str(match.lastgroup), match[0], at))
        at = match.end()
    return [*found, Token("end", "", at)]


def _token(kind: str, spelled: str, start: int) -> Token:
    spelled = unicodedata.normalize("NFC", spelled)
    if kind in ("quoted", "text"):
        inner = spelled[1:-1].replace(spelled[0] * 2, spelled[0])
        return Token("name" if kind == "quoted" else "text", inner, start)
    if kind == "number" and not math.isfinite(float(spelled)):
        raise PovspecError(f"the number {spelled[:20]} is too large")
    if spelled in KEYWORDS and spelled.lower() in ("true", "false"):
        return Token("number", str(int(spelled.lower() == "true")), start)
    if spelled in KEYWORDS:
        return Token("symbol", spelled, start)
    return Token(kind, _SPELLINGS.get(spelled, spelled), start)


class TokenStream:
    """A cursor over the tokens of one text."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = tokenize(source)
        self.at = 0
        self._check_brackets()

    def _check_brackets(self) -> None:
        depth = 0
        for token in self.tokens:
            if token.kind == "symbol":
                depth += (token.value in ("(", "[")) - (token.value in (")", "]"))
            if depth > limits.EXPRESSION_NESTING:
                raise PovspecError(f"brackets nest past the limit of {limits.EXPRESSION_NESTING}")

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def next(self) -> Token:
        token = self.peek()
        self.at += 1
        return token

    def sees(self, *symbols: str, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.kind == "symbol" and token.value in symbols

    def take(self, symbol: str) -> bool:
        seen = self.sees(symbol)
        self.at += seen
        return seen

    def expect(self, symbol: str) -> None:
        if not self.take(symbol):
            raise self.unexpected(f'"{symbol}"')

    def finish(self, expected: str = "an operator") -> None:
        if self.peek().kind != "end":
            raise self.unexpected(expected)

    def unexpected(self, expected: str) -> PovspecError:
        token = self.peek()
        rest = self.source[token.start : token.start + 30]
        where = f'before "{rest}"' if rest else f'at the end of "{self.source.strip()[-40:]}"'
        cure = ""
        if self.sees("="):
            cure = ". To compare, write =="
        elif token.kind == "name" and self.at and self.tokens[self.at - 1].kind == "name":
            cure = ". A name with spaces goes in backticks"
        return PovspecError(f"expected {expected} {where}{cure}")
