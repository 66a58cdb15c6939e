"""A model line, split into its target, its terms and its options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from povspec.errors import PovspecError
from povspec.language.tokens import TokenStream

_EXAMPLE = "poor ~ hhsize + tv, method=probit"


@dataclass(frozen=True)
class ModelLine:
    """The three parts of `target ~ terms, name=value`, each still as text."""

    target: str
    terms: str
    options: Mapping[str, str]


@dataclass(frozen=True)
class PluginCall:
    """A selector or a cut-off with its arguments, such as `blind(0.9, fill=mean)`."""

    name: str
    arguments: tuple[str, ...]
    keywords: Mapping[str, str]


def parse_model_line(line: str) -> ModelLine:
    """Split a model line at its ~ and at the commas between its options."""
    formula, *options = _split(line, ",")
    sides = _split(formula, "~")
    if len(sides) != 2 or not sides[1]:
        raise PovspecError(f"a model line is a target, one ~ and terms, as in: {_EXAMPLE}")
    arguments, keywords = _arguments([option for option in options if option])
    if arguments:
        raise PovspecError(
            f'"{arguments[0]}" is not an option. Join terms with +, and write options '
            f"as name=value: {_EXAMPLE}"
        )
    return ModelLine(target=sides[0], terms=sides[1], options=keywords)


def parse_steps(source: str) -> tuple[PluginCall, ...]:
    """The steps of `stepwise(0.1) + roc(25)`."""
    steps = []
    for part in _split(source, "+"):
        call = re.fullmatch(r"(\w+)\s*(?:\((.*)\))?", part, re.DOTALL)
        if not call:
            raise PovspecError(f'cannot read "{part}": expected a name and brackets, as maxr(10)')
        inside = (call[2] or "").strip()
        arguments, keywords = _arguments(_split(inside, ",") if inside else [])
        steps.append(PluginCall(call[1].lower(), arguments, keywords))
    return tuple(steps)


def unquoted(value: str) -> str:
    """An option's value without the quotes or backticks around it."""
    tokens = TokenStream(value).tokens
    return tokens[0].value if len(tokens) == 2 else value


def _arguments(parts: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
    arguments: list[str] = []
    keywords: dict[str, str] = {}
    for part in parts:
        name, *values = _split(part, "=")
        if not values:
            arguments.append(part)
        elif len(values) > 1:
            raise PovspecError(f'"{part}": put a comma between options')
        elif not values[0] or not name:
            raise PovspecError(f'"{part}": write options as name=value')
        elif name.lower() in keywords:
            raise PovspecError(f"the option {name} is given twice")
        else:
            keywords[name.lower()] = values[0]
    return tuple(arguments), keywords


def _split(source: str, symbol: str) -> list[str]:
    """Cut at a symbol, outside brackets and quotes."""
    parts = []
    start = 0
    depth = 0
    for token in TokenStream(source).tokens:
        if token.kind != "symbol":
            continue
        depth += token.nesting
        if token.value == symbol and depth == 0:
            parts.append(source[start : token.start].strip())
            start = token.start + 1
    if depth:
        raise PovspecError(f'the brackets of "{source.strip()[:60]}" do not pair up')
    return [*parts, source[start:].strip()]
