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
    rf"""(?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?![0-9.]))
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?!{_LETTER}|\.))
      | (?P<name>{_LETTER}(?:{_LETTER}|\.)*)
      | (?P<quoted>`(?:[^`]|``)+`)
      | (?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*'|\u201c[^\u201d]*\u201d)
      | (?P<symbol>\*\*|//|[=!<>]=|[-+*/%^<>()\[\],~:.=\u2212])""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "\u2212": "-"}
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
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
    """A number, name, quoted text or symbol, with its position in the source."""

    kind: str  # number, name, text, symbol or end
    value: str
    start: int

    @property
    def nesting(self) -> int:
        """The change in depth of brackets: 1 if it opens one, -1 if it closes one, or 0."""
        return _BRACKETS.get(self.value, 0) if self.kind == "symbol" else 0


def tokenize(source: str) -> list[Token]:
    """The tokens of an expression or model line. The last has the kind "end"."""
    if len(source) > limits.EXPRESSION_CHARACTERS:
        raise PovspecError(f"longer than the limit of {limits.EXPRESSION_CHARACTERS:,} characters")
    tokens = []
    position = 0
    while position < len(source):
        if source[position].isspace():
            position += 1
            continue
        match = _TOKEN.match(source, position)
        if not match:
            cure = _CURES.get(source[position], "put an odd name in backticks, and text in quotes")
            raise PovspecError(f"cannot read {source[position : position + 20]!r}: {cure}")
        tokens.append(_token(str(match.lastgroup), match[0], position))
        position = match.end()
    return [*tokens, Token("end", "", position)]


def _token(kind: str, spelled: str, start: int) -> Token:
    spelled = unicodedata.normalize("NFC", spelled)
    if kind == "date":  # a date is text, in a spec as in a file
        return Token("text", spelled, start)
    if kind in ("quoted", "text"):
        inner = spelled[1:-1].replace(spelled[0] * 2, spelled[0])
        return Token("name" if kind == "quoted" else "text", inner, start)
    if kind == "number" and not math.isfinite(float(spelled)):
        raise PovspecError(f"the number {spelled[:20]} is too large")
    if spelled in KEYWORDS and spelled.lower() in ("true", "false"):
        return Token("number", "1" if spelled.lower() == "true" else "0", start)
    if spelled in KEYWORDS:
        return Token("symbol", spelled, start)
    return Token(kind, _SPELLINGS.get(spelled, spelled), start)


class TokenStream:
    """A cursor over the tokens of one text."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = tokenize(source)
        self.position = 0
        self._check_brackets()

    def _check_brackets(self) -> None:
        depth = 0
        for token in self.tokens:
            depth += token.nesting
            if depth > limits.EXPRESSION_NESTING:
                raise PovspecError(f"brackets nest past the limit of {limits.EXPRESSION_NESTING}")

    def peek(self, ahead: int = 0) -> Token:
        """The next token, or the one `ahead` places after it, without consuming it."""
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def next(self) -> Token:
        """Consume the next token and return it."""
        token = self.peek()
        self.position += 1
        return token

    def sees(self, *symbols: str, ahead: int = 0) -> bool:
        """Whether the token that `peek` gives is one of these symbols."""
        token = self.peek(ahead)
        return token.kind == "symbol" and token.value in symbols

    def take(self, symbol: str) -> bool:
        """Consume the next token if it is this symbol, and say whether it was."""
        seen = self.sees(symbol)
        if seen:
            self.position += 1
        return seen

    def expect(self, symbol: str) -> None:
        """Consume this symbol. Any other token is a fault."""
        if not self.take(symbol):
            raise self.unexpected(f'"{symbol}"')

    def finish(self, expected: str = "an operator") -> None:
        """Raise a fault if any token is left."""
        if self.peek().kind != "end":
            raise self.unexpected(expected)

    def unexpected(self, expected: str) -> PovspecError:
        """The fault for meeting the next token in place of what was `expected`."""
        token = self.peek()
        rest = self.source[token.start : token.start + 30]
        where = f'before "{rest}"' if rest else f'at the end of "{self.source.strip()[-40:]}"'
        cure = ""
        if self.sees("="):
            cure = ". To compare, write =="
        elif (
            token.kind == "name" and self.position and self.tokens[self.position - 1].kind == "name"
        ):
            cure = ". A name with spaces goes in backticks"
        return PovspecError(f"expected {expected} {where}{cure}")
