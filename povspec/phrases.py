"""A report's text: English strings that remember how they were made, and so can be translated.

Write `phrase("{model} reaches {reach:.1f}%.", model=name, reach=reach)` in place of an f-string.
Each template is a whole sentence or heading, typed in the call, where `make translations` finds it.
A plain string is taken to be the user's own text, and is never translated.
"""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Protocol, Self, runtime_checkable

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")  # a name, and any format for its value


class Speaker(Protocol):
    """What a translation needs of a language."""

    @property
    def catalogue(self) -> Mapping[str, str]:
        """Each English template's translation."""

    def grouped(self, numeral: str) -> str:
        """A number such as 1,234.5, with this language's marks."""


@runtime_checkable
class Translatable(Protocol):
    """A value that can write itself in another language."""

    def in_language(self, language: Any) -> str:
        """Its text in this language."""


class Phrase(str):
    """English text, with its template and values. Added to another string, it is still a phrase."""

    template: str
    values: Mapping[str, object]

    def __new__(cls, english: str, template: str, values: Mapping[str, object]) -> Self:
        text = super().__new__(cls, english)
        text.template, text.values = template, values
        return text

    def __getnewargs__(self) -> tuple[str, str, Mapping[str, object]]:  # type: ignore[override]
        return self[:], self.template, self.values

    def __str__(self) -> str:
        return self

    def __add__(self, other: str) -> "Phrase":
        return joined([self, other], "")

    def __radd__(self, other: str) -> "Phrase":
        return joined([other, self], "")

    def in_language(self, language: Speaker) -> str:
        """Its translation. With none, the template stays English, and its values are translated."""

        def filled(placeholder: re.Match[str]) -> str:
            if placeholder[1] not in self.values:
                return placeholder[0]
            return _formatted(self.values[placeholder[1]], placeholder[2] or "", language)

        return PLACEHOLDER.sub(filled, language.catalogue.get(self.template, self.template))


class Numeral(str):
    """A number that is already written out, as 1,234.5. A translation changes only its marks."""

    def __str__(self) -> str:
        return self

    def in_language(self, language: Speaker) -> str:
        """With this language's marks."""
        return language.grouped(self)


def _formatted(value: object, style: str, language: Speaker) -> str:
    if isinstance(value, Translatable):
        return value.in_language(language)
    text = format(value, style)
    return language.grouped(text) if isinstance(value, Real) else text


def in_language(text: str, language: Speaker) -> str:
    """A phrase or a numeral in this language. Any other text stays as it is."""
    return _formatted(text, "", language)


def phrase(template: str, /, **values: object) -> Phrase:
    """The template with each `{name}` or `{name:format}` filled in.

    A value is a number, a `Figure`, another phrase, or the user's own text.
    """
    return Phrase(template.format_map(values), template, values)


def plural(count: float, one: str, many: str, /, **values: object) -> Phrase:
    """The template for one or the template for any other count, with `{count}` among the values."""
    template = one if count == 1 else many
    values = {"count": count, **values}
    return Phrase(template.format_map(values), template, values)


def joined(texts: Iterable[str], separator: str = " ") -> Phrase:
    """As `separator.join(texts)`, which would lose their translations."""
    parts = {f"part{number}": text for number, text in enumerate(texts)}
    template = separator.join(f"{{{name}}}" for name in parts)
    return Phrase(separator.join(parts.values()), template, parts)


def pieces_of(text: str) -> list[str]:
    """The texts that were `joined` with spaces to make this one, at any depth; or else itself."""
    if not isinstance(text, Phrase) or text.template != " ".join(f"{{{n}}}" for n in text.values):
        return [text]
    parts = text.values.values()
    if not all(isinstance(part, str) for part in parts):
        return [text]
    return [piece for part in parts for piece in pieces_of(str(part))]


def template(text: str) -> str:
    """Marks a template for translation, where it is typed apart from its values."""
    return text
