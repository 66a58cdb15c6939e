"""SQL for PostgreSQL."""

import re
from collections.abc import Iterable

from povspec.export.databases.standard import Database


def _ascii_lower(name: str) -> str:
    return name.encode().lower().decode()


class PostgreSQL(Database):
    """PostgreSQL 13 or later, in any encoding. It puts a name without quotes in lower case."""

    double = "float8"
    fence = " OFFSET 0"

    def table(self, name: str) -> str:
        return self.name(_ascii_lower(name) if re.fullmatch(r"[\w$]+", name) else name)

    def text(self, text: str) -> str:
        """Escapes read the same under any setting, and in psql on Windows, which expects cp1252."""
        quoted = super().text(text)
        escaped = quoted.encode("unicode_escape").decode()
        # PostgreSQL would read \xe9 as a byte.
        escaped = re.sub(r"\\(.)", lambda m: r"\u00" if m[1] == "x" else m[0], escaped)
        return quoted if escaped == quoted else f"E{escaped}"

    def number(self, value: float) -> str:
        return f"{float(value)!r}::float8"

    def columns(self, table: str, names: dict[str, str]) -> str:
        """HHSize is the column of just that name if there is one, and otherwise hhsize.

        A name means the column in the nearest query that has one. So an outer query offers the
        lower-case column under the other name, and one further out offers an error.
        """
        lowered = {name: _ascii_lower(name) for name in names.values()}
        lowered = {name: lower for name, lower in lowered.items() if lower != name}
        if not lowered:
            return super().columns(table, names)
        # With current_user the cast is no constant, so it fails only if it is used.
        errors = ", ".join(
            f"CAST({self.text(f'there is no column {name}')} || left(current_user, 0) AS int) "
            f"AS {self.name(lower)}"
            for lower, name in {lower: name for name, lower in lowered.items()}.items()
        )
        others = ", ".join(
            f"{self.name(lower)} AS {self.name(name)}" for name, lower in lowered.items()
        )
        listed = ", ".join(f"{self.name(name)} AS {alias}" for alias, name in names.items())
        return (
            "-- A name with capitals is looked for as it is, and then in lower case.\n"
            f"SELECT povspec_exact.* FROM (SELECT {errors}) AS povspec_absent,\n"
            f"  LATERAL (SELECT povspec_table AS povspec_row, {others}\n"
            f"    FROM {table} AS povspec_table) AS povspec_lower,\n"
            f"  LATERAL (SELECT {listed}\n"
            "    FROM (SELECT (povspec_lower.povspec_row).*) AS povspec_cells) AS povspec_exact"
        )

    def _composed(self, text: str) -> str:
        is_unicode = "getdatabaseencoding() = 'UTF8'"
        return f"CASE WHEN {is_unicode} THEN normalize({text}, NFC) ELSE {text} END"

    def _any_of(self, characters: Iterable[str]) -> str:
        return "[" + "".join(rf"\u{ord(character):04x}" for character in characters) + "]"

    def _matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.text(pattern)}"
