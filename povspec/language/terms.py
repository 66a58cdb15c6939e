"""The right side of a model line.

formulaic does the term algebra, but sees only placeholder names: it would run anything else.
"""

import math
from collections.abc import Callable, Sequence

from povspec import limits
from povspec.errors import PovspecError
from povspec.language.expressions import TERM_FUNCTIONS, read_expression
from povspec.language.tokens import TokenStream
from povspec.language.tree import PRECEDENCE, Call, Name, Number, Tree, names

Product = tuple[Tree, ...]  # the factors of one term; none for the intercept
Bind = Callable[[Tree], Tree]


def parse_terms(source: str, dot: Sequence[str] | None, bind: Bind) -> list[Product]:
    """Expand a formula's right side, such as `a * b + .`, into terms, as R does.

    Args:
        dot: The indicators that `.` stands for.
        bind: Gives the names in a factor the spelling that the data has.
    """
    parser = _Parser(TokenStream(source), dot, bind)
    algebra, _ = parser.sum()
    if parser.tokens.sees("/"):
        raise PovspecError("/ does not divide terms. For a ratio, write I(a / b)")
    parser.tokens.finish("+ between terms (for arithmetic, write I(...))")
    factors = list(parser.factors)
    if not set(algebra) & set("*:-^"):  # a plain sum needs no algebra, nor its import time
        return [(factor,) for factor in factors]

    from formulaic import Formula

    expanded = Formula(f"0 + {algebra}")
    return [tuple(factors[int(factor.expr[1:])] for factor in term.factors) for term in expanded]


def parse_weighted_terms(source: str, bind: Bind) -> dict[Product, float]:
    """Read a typed formula, `1.2 - 0.3 * hhsize`, as terms with their coefficients."""
    tokens = TokenStream(source)
    waiting = [(1.0, bind(read_expression(tokens, TERM_FUNCTIONS)))]
    tokens.finish()
    coefficients: dict[Product, float] = {}
    while waiting:
        scale, tree = waiting.pop()
        match tree:
            case Call("+" | "-" as op, (left, right)):
                waiting += [(scale if op == "+" else -scale, right), (scale, left)]
            case Call("neg", (inner,)):
                waiting.append((-scale, inner))
            case Call("*", (Number(value), other)) | Call("*", (other, Number(value))):
                waiting.append((scale * value, other))
            case Call("*", (Call("*", (Number(value), left)), right)):
                waiting.append((scale * value, Call("*", (left, right))))
            case Number(value):
                coefficients[()] = coefficients.get((), 0.0) + scale * value
            case _ if not names(tree):
                raise PovspecError("write each coefficient as a plain number")
            case _:
                coefficients[tree,] = coefficients.get((tree,), 0.0) + scale
    return coefficients


class _Parser:
    """Each rule gives the algebra it read, and a ceiling on the terms that this expands to."""

    def __init__(self, tokens: TokenStream, dot: Sequence[str] | None, bind: Bind) -> None:
        self.tokens = tokens
        self.dot = dot
        self.bind = bind
        self.factors: dict[Tree, str] = {}

    def sum(self) -> tuple[str, int]:
        parts = []
        size = 0
        sign = "-" if self.tokens.take("-") else "+"
        while True:
            if self.tokens.peek().kind == "number" and not self.tokens.sees("*", ahead=1):
                self._intercept(sign)
            else:
                algebra, other_size = self.product()
                parts.append(f"{sign} {algebra}")
                size = _within_limit(size + other_size)
            if not self.tokens.sees("+", "-"):
                return " ".join(parts).removeprefix("+ ") or "1", size
            sign = self.tokens.next().value

    def _intercept(self, sign: str) -> None:
        if float(self.tokens.next().value) != 1 or sign == "-":
            raise PovspecError(
                "a tool always has an intercept, and terms are not numbers. "
                "For a formula with its coefficients, use method=fixed"
            )

    def product(self) -> tuple[str, int]:
        algebra, size = self.interaction()
        while self.tokens.take("*"):
            other, other_size = self.interaction()
            algebra = f"{algebra} * {other}"
            size = _within_limit(size + other_size + size * other_size)
        return algebra, size

    def interaction(self) -> tuple[str, int]:
        algebra, size = self.atom()
        while self.tokens.take(":"):
            other, other_size = self.atom()
            algebra = f"{algebra} : {other}"
            size = _within_limit(size * other_size)
        return algebra, size

    def atom(self) -> tuple[str, int]:
        tokens = self.tokens
        if tokens.take("."):
            if not self.dot:
                raise PovspecError('"." means the spec\'s indicators, and it lists none')
            placeholders = [self._factor(Name(name)) for name in self.dot]
            return self._crossed(" + ".join(placeholders), len(self.dot))
        if tokens.take("("):
            algebra, size = self.sum()
            tokens.expect(")")
            if not size:
                raise PovspecError("these brackets hold no term")
            return self._crossed(algebra, size)
        if tokens.peek().kind == "number":
            raise PovspecError("terms take no coefficients, except under method=fixed")
        if tokens.peek().kind != "name":
            raise tokens.unexpected("an indicator")
        return self._factor(read_expression(tokens, TERM_FUNCTIONS, PRECEDENCE["^"])), 1

    def _crossed(self, algebra: str, size: int) -> tuple[str, int]:
        """`(a + b + c)^2` is all terms and their pairs, as in R."""
        if not self.tokens.take("^"):
            return f"({algebra})", size
        degree = self.tokens.next().value
        if degree not in ("2", "3", "4") or size == 1:
            raise PovspecError("(a + b)^n crosses terms, for n of 2 to 4. For a power, use I(...)")
        crossed = sum(math.comb(size, order) for order in range(1, int(degree) + 1))
        return f"({algebra})^{degree}", _within_limit(crossed)

    def _factor(self, tree: Tree) -> str:
        bound = self.bind(tree)
        if not names(bound):
            raise PovspecError("a term must use a column")
        return self.factors.setdefault(bound, f"f{len(self.factors)}")


def _within_limit(size: int) -> int:
    if size > limits.TERMS:
        raise PovspecError(f"expands to more than the limit of {limits.TERMS:,} terms")
    return size
