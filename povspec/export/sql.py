"""The tool as one SELECT."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from povspec.errors import PovspecError
from povspec.export.printing import Dialect
from povspec.export.program import Program, program_of
from povspec.language.tree import names
from povspec.language.words import NUMERAL
from povspec.tool.tool import Tool

Engine = Literal["sqlite", "duckdb", "postgresql", "postgres"]
_PATTERNS = {
    "==": "({} = {})", "!=": "({} <> {})", "and": "({} AND {})", "or": "({} OR {})",
    "ifelse": "CASE WHEN {} THEN {} ELSE {} END", "^": "power({}, {})", "log": "ln({})",
    "in_any_row": "max({}) OVER ()",
}  # fmt: skip
# Without these, SQLite and PostgreSQL would paste each step into every later one.
_FENCES = {"sqlite": " LIMIT -1 OFFSET 0", "postgresql": " OFFSET 0", "duckdb": ""}


def sql(
    tool: Tool,
    suffix: str,
    *,
    table: str = "households",
    dialect: Engine = "sqlite",
    id: str | None = None,
    ask: str = "",
) -> bytes:
    """One SELECT that gives the id and the columns of `povspec score`."""
    program = program_of(tool, ask, cells="either")
    engine = "postgresql" if dialect == "postgres" else dialect
    id_column = "" if id == "none" else id or tool.id
    printer = _dialect(program, engine)
    stages = _stages(program, printer, table=table, id_column=id_column, fence=_FENCES[engine])
    columns = [f"id AS {_identifier(id_column)}"] if id_column else []
    fault = printer.print(program.fault)
    for name, tree in program.outputs.items():
        value = printer.print(tree)
        if name not in ("score", "probability"):
            value = f"CAST({value} AS INTEGER)"
        columns.append(f"CASE WHEN {fault} = 0 THEN {value} END AS {_identifier(name)}")
    columns.append(f"{_reason(program, printer, engine)} AS reason")
    body = ",\n".join(stages)
    last = f"povspec_{len(stages) - 1}"
    query = f"SELECT\n  {_list(columns)}\nFROM (WITH\n{body}\nSELECT * FROM {last}) AS scored;\n"
    return query.encode()


def _stages(
    program: Program, printer: Dialect, *, table: str, id_column: str, fence: str
) -> list[str]:
    """The common table expressions. The first reads question i as `ci`, and as text as `ti`."""
    source = ".".join(map(_identifier, table.split(".")))
    cells = [f"h.{_identifier(id_column)} AS id"] if id_column else ["1 AS id"]
    texts = []
    for index, asked in enumerate(program.asked):
        column = f"h.{_identifier(asked.question.name)}"
        cells.append(f"{column} AS c{index}")
        cells.append(f"trim(coalesce(CAST({column} AS TEXT), '')) AS t{index}")
        texts.append(f"t{index}")
    stages = [f"povspec_0 AS (SELECT\n  {_list(cells)}\nFROM {source} AS h{fence})"]
    for stage, (passed_on, new) in enumerate(_levels(program), 1):
        computed = [f"{printer.print(program.steps[name])} AS {name}" for name in new]
        kept = ", ".join(["id", *texts, *passed_on])
        stages.append(
            f"povspec_{stage} AS (SELECT {kept},\n  {_list(computed)}\n"
            f"FROM povspec_{stage - 1}{fence})"
        )
    return stages


def _reason(program: Program, printer: Dialect, engine: str) -> str:
    if not program.reasons:
        return "NULL"
    cases = ""
    for number, reason in enumerate(program.reasons, 1):
        cases += f"\n    WHEN {number} THEN {_text(reason.text, engine)}"
        if reason.asked is not None:
            cases += f" || t{reason.asked} || {_text(reason.ending, engine)}"
    return f"CASE {printer.print(program.reason)}{cases} END"


def _list(items: Sequence[str]) -> str:
    return ",\n  ".join(items)


def _levels(program: Program) -> list[tuple[list[str], list[str]]]:
    """For each stage, the earlier steps that it passes on and the steps that it computes."""
    depth: dict[str, int] = {}
    last_use: dict[str, float] = {}
    by_depth = defaultdict(list)
    for name, tree in program.steps.items():
        depth[name] = 1 + max((depth[used] for used in names(tree)), default=0)
        for used in names(tree):
            last_use[used] = max(last_use.get(used, 0), depth[name])
        by_depth[depth[name]].append(name)
    for result in (*program.outputs.values(), program.fault, program.reason):
        last_use |= dict.fromkeys(names(result), float("inf"))
    levels = []
    for level in sorted(by_depth):
        passed_on = [name for name in depth if depth[name] < level < last_use[name]]
        levels.append((passed_on, by_depth[level]))
    return levels


def _identifier(name: str) -> str:
    if not name or "\0" in name:
        raise PovspecError(f"{name!r} cannot name a table or column")
    return '"' + name.replace('"', '""') + '"'


def _text(text: str, engine: str) -> str:
    """PostgreSQL's E form reads backslashes the same way under any setting."""
    quoted = text.replace("\0", "").replace("'", "''")
    if engine == "postgresql" and "\\" in quoted:
        return "E'" + quoted.replace("\\", "\\\\") + "'"
    return f"'{quoted}'"


def _dialect(program: Program, engine: str) -> Dialect:
    def number(value: float) -> str:
        """Always a double: whole numbers would divide as integers, and decimals round."""
        digits = repr(float(value))
        if engine == "postgresql":
            return f"{digits}::float8"
        return digits if "e" in digits else f"{digits}e0"

    def pick(index: str, values: Sequence[float]) -> str:
        cases = " ".join(
            f"WHEN {position} THEN {number(value)}" for position, value in enumerate(values)
        )
        return f"CASE {index} {cases} END"

    def cell(function: str, index: int) -> str:
        text = f"t{index}"
        if function == "spelling":
            spellings = enumerate(program.asked[index].spellings, 1)
            cases = " ".join(
                f"WHEN {_text(spelling, engine)} THEN {position}"
                for position, spelling in spellings
            )
            return f"CASE lower(replace(replace({text}, '  ', ' '), '  ', ' ')) {cases} ELSE 0 END"
        test, value = {
            "sqlite": (
                f"CAST({text} AS REAL) = +{text} AND {text} GLOB '*[0-9]*'",
                f"CAST(c{index} AS REAL)",
            ),
            "duckdb": (f"regexp_full_match({text}, '{NUMERAL}')", f"CAST({text} AS DOUBLE)"),
            "postgresql": (f"{text} ~ {_text(f'^{NUMERAL}$', engine)}", f"CAST({text} AS float8)"),
        }[engine]
        if function == "is_number":
            value = number(1)
        return f"CASE WHEN {test} THEN {value} ELSE {number(0)} END"

    return Dialect(_PATTERNS, name=str, pick=pick, cell=cell, number=number)
