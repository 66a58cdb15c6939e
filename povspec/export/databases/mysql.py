"""SQL for MySQL and MariaDB."""

from collections.abc import Iterable

from povspec.export.databases.standard import Database, with_accents_apart


class MySQL(Database):
    """MySQL and MariaDB. Their usual collations would take Thiès for Thies, so none is used."""

    integer = "SIGNED"
    floor = "(floor({}) + 0e0)"  # or it may be an integer, whose quotients keep four decimals
    fence = " LIMIT 18446744073709551615"

    def name(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def text(self, text: str) -> str:
        """What a backslash means depends on the server's mode, so such a text is in hexadecimal."""
        if "\\" in text or not text.isprintable():
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return f"_utf8mb4 {super().text(text)}"

    def joined(self, texts: Iterable[str]) -> str:
        return f"concat({', '.join(texts)})"

    def forms(self, spelling: str) -> list[str]:
        return with_accents_apart(super().forms(spelling))

    def _as_text(self, cell: str) -> str:
        return f"coalesce(CONVERT({cell} USING utf8mb4), _utf8mb4 '') COLLATE utf8mb4_bin"

    def _composed(self, text: str) -> str:
        return text

    def _any_of(self, characters: Iterable[str]) -> str:
        return f"[{''.join(characters)}]"

    def _matches(self, text: str, pattern: str) -> str:
        return f"{text} REGEXP {self.text(pattern)}"

    def _replaced(self, text: str, pattern: str, by: str) -> str:
        return f"regexp_replace({text}, {self.text(pattern)}, {self.text(by)})"
