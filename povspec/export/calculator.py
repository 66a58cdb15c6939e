"""The tool as a workbook with drop-downs and live formulas, for one household and for a list."""

import io
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import Field

from povspec.export import wording
from povspec.export.printing import Dialect
from povspec.export.program import Program, lower
from povspec.questions.question import Question
from povspec.report.writers.spreadsheet import workbook
from povspec.tool.tool import Tool

_PATTERNS = {
    "==": "({}={})", "!=": "({}<>{})", "and": "AND({},{})", "or": "OR({},{})",
    "ifelse": "IF({},{},{})", "^": "POWER({},{})", "log": "LN({})", "floor": "INT({})",
    **{name: f"{name.upper()}({{}})" for name in ("exp", "sqrt", "abs")},
}  # fmt: skip
_FIRST = 3  # the row of the first question on the one-household sheet, from 0


def xlsx(
    tool: Tool,
    suffix: str,
    *,
    ask: str = "",
    hide_points: bool = False,
    rows: Annotated[int, Field(ge=1, le=20_000)] = 1000,
) -> bytes:
    """A calculator with drop-downs and live formulas, for one household and a list of `rows`."""
    program = lower(tool, ask, form=True, cells="labels")
    with workbook(buffer := io.BytesIO()) as book:
        calculator = _Calculator(book, tool, program, hide_points)
        calculator.one_household()
        calculator.many(rows)
    return buffer.getvalue()


class _Calculator:
    """Each household has a row on the Workings sheet, with a column for each step."""

    def __init__(self, book: Any, tool: Tool, program: Program, hide_points: bool) -> None:
        from xlsxwriter.utility import xl_col_to_name

        self.letters, self.book, self.tool, self.program = xl_col_to_name, book, tool, program
        self.single, self.list, self.workings, self.tables = (
            book.add_worksheet(name) for name in ("Household", "List", "Workings", "Tables")
        )
        self.stored: dict[tuple[Any, ...], str] = {}
        self.outputs = [
            name
            for name in program.outputs
            if not (hide_points and name in ("score", "probability"))
        ]
        self.entry = {
            "bg_color": "#FFF9E5",
            "border": 1,
            "border_color": "#BBBBBB",
            "locked": False,
        }
        self.header = book.add_format(
            {"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"}
        )
        shapes = {"score": "0" if tool.decision.points else "0.000", "probability": "0.0%"}
        self.shapes = {
            n: book.add_format({"num_format": shapes.get(n, "0"), "align": "left"})
            for n in self.outputs
        }
        self.templates = self._templates()
        for sheet in (self.workings, self.tables):
            sheet.protect()
            if hide_points:
                sheet.very_hidden()

    def _range(self, cells: Sequence[str | float]) -> str:
        """Those constants as a column of the Tables sheet."""
        if (key := tuple(cells)) not in self.stored:
            at = len(self.stored)
            for row, cell in enumerate(cells):
                (self.tables.write_string if isinstance(cell, str) else self.tables.write_number)(
                    row, at, cell
                )
            self.stored[key] = f"Tables!${self.letters(at)}$1:${self.letters(at)}${len(cells)}"
        return self.stored[key]

    def _templates(self) -> dict[str, str]:
        """Each formula, with {row} for the household's row and {0}, {1}... for its answers."""
        place = {name: self.letters(at + 1) for at, name in enumerate(self.program.steps)}

        def cell(part: str, at: int) -> str:
            raw = f"{{{at}}}"
            text = f'IF(ISLOGICAL({raw}),IF({raw},"true","false"),LOWER(TRIM({raw})))'
            if part == "spelling":
                # MATCH would read * and ? in an answer as wildcards.
                spellings = [f"_{own}" for own in self.program.asked[at].spellings]
                places = self._range(range(1, len(spellings) + 1))
                return f'SUMPRODUCT(EXACT({self._range(spellings)},"_"&{text})*{places})'
            # VALUE alone would take a date or a percentage for a number.
            digits = text
            for character in "0123456789.":
                digits = f'SUBSTITUTE({digits},"{character}","")'
            parsed = f'_xlfn.NUMBERVALUE({text},".")'
            plain = f'OR({digits}="",{digits}="-"),{text}<>"",{text}<>".",{text}<>"-"'
            typed = f'AND({plain},ISNUMBER(IFERROR({parsed},"")))'
            stored = f"AND(ISNUMBER({raw}),NOT(ISLOGICAL({raw})))"
            one, other = (raw, parsed) if part == "number" else (1, 1)
            return f"IF({stored},{one},IF({typed},{other},0))"

        def pick(index: str, values: Sequence[float]) -> str:
            return f"INDEX({self._range(values)},{index}+1)"

        here = Dialect(_PATTERNS, lambda name: f"{place[name]}{{row}}", pick, cell)
        there = Dialect(_PATTERNS, lambda name: f"Workings!{place[name]}{{row}}", pick, cell)
        used, fault = "Workings!A{row}", there.print(self.program.fault)
        found = {
            name: f"=IF(A{{row}},{here.print(tree)},0)" for name, tree in self.program.steps.items()
        }
        for name in self.outputs:
            found[name] = f'=IF(AND({used},{fault}=0),{there.print(self.program.outputs[name])},"")'
        reasons, which = self.program.reasons, there.print(self.program.reason)
        texts = self._range([reason.text for reason in reasons] or [""])
        endings = self._range([reason.ending for reason in reasons] or [""])
        quoting = self._range([0 if r.asked is None else r.asked + 1 for r in reasons] or [0])
        # A household's answers lie side by side, so INDEX finds the one that a reason quotes.
        place_quoted = f"INDEX({quoting},{which})"
        quote = f"TRIM(INDEX({{answers}},{place_quoted}))&INDEX({endings},{which})"
        sentence = f'INDEX({texts},{which})&IF({place_quoted}>0,{quote},"")'
        found["reason"] = f'=IF(AND({used},{which}>0),{sentence},"")'
        return found

    def _work(self, row: int, inputs: str, answers: Sequence[str]) -> Callable[[str], str]:
        """Writes one household's workings, and gives the formula of any of its outputs."""
        together = f"{answers[0]}:{answers[-1].partition('!')[2]}" if answers else inputs

        def formula(name: str) -> str:
            return self.templates[name].format(*answers, row=row + 1, answers=together)

        self.workings.write_formula(row, 0, f"=COUNTA({inputs})>0", None, False)
        for at, name in enumerate(self.program.steps, 1):
            self.workings.write_formula(row, at, formula(name))
        return formula

    def _restrict(self, sheet: Any, cells: tuple[int, int, int, int], question: Question) -> None:
        """A number only draws a warning: it may be a code for no answer, and else has a reason."""
        allowed = question.allowed
        rule: dict[str, Any] = {
            "validate": "integer" if allowed.whole else "decimal",
            "criteria": "between",
            "minimum": -1e15 if allowed.low is None else allowed.low,
            "maximum": 1e15 if allowed.high is None else allowed.high,
            "error_type": "warning",
            "error_message": f"Allowed: {allowed}."[:255],
        }
        if question.kind != "number":
            rule = {"validate": "list", "source": "=" + self._range(wording.choices_of(question))}
        sheet.data_validation(*cells, rule)

    def _entry_format(self, question: Question | None) -> Any:
        """Text cells keep an id's zeros, and keep an answer such as "1-2" from becoming a date."""
        is_number = question is not None and question.kind == "number"
        return self.book.add_format(
            {**self.entry, "align": "left", "num_format": "General" if is_number else "@"}
        )

    def one_household(self) -> None:
        sheet, asked = self.single, self.program.asked
        wrapped = self.book.add_format({"text_wrap": True, "valign": "top"})
        sheet.set_column(0, 0, 52, wrapped)
        sheet.set_column(1, 2, 36)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        sheet.write_string(
            0, 0, wording.title_of(self.tool), self.book.add_format({"bold": True, "font_size": 14})
        )
        sheet.write_string(
            1,
            0,
            "Fill in the shaded cells. The List sheet scores many households.",
            self.book.add_format(),
        )
        for row, own in enumerate(asked, _FIRST):
            sheet.write_string(row, 0, own.question.text)
            sheet.write_blank(row, 1, None, self._entry_format(own.question))
            sheet.write_string(
                row,
                2,
                wording.hint_of(own.question),
                self.book.add_format({"font_color": "#666666", "indent": 1}),
            )
            self._restrict(sheet, (row, 1, row, 1), own.question)
        answers = [f"Household!$B${row + 1}" for row in range(_FIRST, _FIRST + len(asked))]
        formula = self._work(
            0, f"Household!$B${_FIRST + 1}:$B${_FIRST + max(len(asked), 1)}", answers
        )
        for row, name in enumerate([*self.outputs, "reason"], _FIRST + len(asked) + 1):
            sheet.write_string(
                row,
                0,
                wording.OUTPUTS.get(name, "Reason"),
                self.book.add_format({"bold": True}),
            )
            sheet.write_formula(row, 1, formula(name), self.shapes.get(name), "")
        sheet.protect("", {"format_columns": True, "format_rows": True})

    def many(self, rows: int) -> None:
        sheet, asked, count = self.list, self.program.asked, len(self.program.asked)
        titles = [
            self.tool.id or "id",
            *(own.question.name for own in asked),
            *self.outputs,
            "reason",
        ]
        for at, title in enumerate(titles):
            sheet.write_string(0, at, title, self.header)
        sheet.set_column(0, len(titles) - 2, 14)
        sheet.set_column(len(titles) - 1, len(titles) - 1, 48)
        sheet.freeze_panes(1, 1)
        entries = [
            self._entry_format(question) for question in (None, *(own.question for own in asked))
        ]
        for at, own in enumerate(asked, 1):
            self._restrict(sheet, (1, at, rows, at), own.question)
        for row in range(1, rows + 1):
            answers = [f"List!{self.letters(at)}{row + 1}" for at in range(1, count + 1)]
            formula = self._work(row, f"List!A{row + 1}:{self.letters(count)}{row + 1}", answers)
            for at, entry in enumerate(entries):
                sheet.write_blank(row, at, None, entry)
            for at, name in enumerate([*self.outputs, "reason"], count + 1):
                sheet.write_formula(row, at, formula(name), self.shapes.get(name), "")
        sheet.write_string(
            rows + 1,
            0,
            f"This list scores {rows:,} households. Export it with --option rows=N for more.",
        )
        sheet.protect("", {"format_columns": True})
