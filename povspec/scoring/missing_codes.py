"""The codes for no answer that a spec's `indicators` declare for the file being scored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from povspec.files.column import Column
from povspec.files.names import Names
from povspec.language.spec import Indicator


@dataclass(frozen=True)
class MissingCodes:
    """Codes for no answer, by column. They add to those that the tool knows from its survey."""

    by_column: Mapping[str, frozenset[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, indicators: Mapping[str, Indicator], columns: Names) -> "MissingCodes":
        """The codes that these indicators declare. An indicator that the file lacks is ignored."""
        by_column = {}
        for key, indicator in indicators.items():
            if indicator.missing:
                for name in _columns_named(key, columns):
                    by_column[name] = frozenset(indicator.missing)
        return cls(by_column)

    def applied_to(self, column: Column) -> Column:
        """The column, with those codes as blanks."""
        if column.name not in self.by_column:
            return column
        return replace(column, missing=column.missing | self.by_column[column.name])


def _columns_named(key: str, columns: Names) -> list[str]:
    """A key of `indicators` is a name, a pattern such as `s26_*`, or several with commas."""
    parts = [key] if key in columns else [part.strip() for part in key.split(",")]
    named = []
    for part in parts:
        name = part.strip("`")
        if name in columns:
            named.append(columns.resolve(name))
        elif "*" in name:
            named += columns.matching(name)
    return named
