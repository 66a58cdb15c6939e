"""SQL for SQLite."""

from povspec.export.databases.standard import (
    MINUS_SIGN,
    SPACES,
    STAND_INS,
    Database,
    Step,
    with_accents_apart,
)
from povspec.files.column import PADDING


class SQLite(Database):
    """SQLite, which has no regular expressions, and limits how deeply calls are nested."""

    fence = " LIMIT -1 OFFSET 0"
    _NESTED = 12

    def trimmed(self, cell: str) -> str:
        return f"trim({self._as_text(cell)}, char({', '.join(str(ord(c)) for c in PADDING)}))"

    def folding(self) -> list[Step]:
        changes = [*((space, " ") for space in SPACES if space != " "), *STAND_INS.items()]

        def replacing(some_changes: list[tuple[str, str]]) -> Step:
            def step(text: str) -> str:
                plain = text
                for character, stand_in in some_changes:
                    plain = f"replace({plain}, char({ord(character)}), {self.text(stand_in)})"
                return f"CASE WHEN {text} GLOB '*[^ -~]*' THEN {plain} ELSE {text} END"

            return step

        def with_single_spaces(text: str) -> str:
            """Each space gets a tab after it. Then a tab before a space goes, with that space."""
            marked = f"replace({text}, ' ', ' ' || char(9))"
            return f"lower(trim(replace(replace({marked}, char(9) || ' ', ''), char(9), '')))"

        starts = range(0, len(changes), self._NESTED)
        return [*(replacing(changes[i : i + self._NESTED]) for i in starts), with_single_spaces]

    def forms(self, spelling: str) -> list[str]:
        return with_accents_apart(super().forms(spelling))

    def parsed(self, cell: str, text: str) -> str:
        """A text equals its cast only if it is all number. A stored number keeps its digits."""
        text = f"replace({text}, char({ord(MINUS_SIGN)}), '-')"
        number = f"CAST({text} AS REAL)"
        return (
            f"CASE WHEN {number} = {text} AND {text} GLOB '*[0-9]*' AND abs({number}) < 1e100 "
            f"THEN CASE typeof({cell}) WHEN 'real' THEN {cell} ELSE {number} END END"
        )
