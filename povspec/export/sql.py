"""The tool as one SELECT."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from povspec.errors import PovspecError
from povspec.export.printing import Dialect
from povspec.export.program import Program, lower
from povspec.language.tree import names
from povspec.language.words import NUMERAL
from povspec.tool.tool import Tool

Engine = Literal["sqlite", "duckdb", "postgresql", "postgres"]
_PATTERNS = {
    "==": "({} = {})", "!=": "({} <> {})", "and": "({} AND {})", "or": "({} OR {})",
    "ifelse": "CASE WHEN {} THEN {} ELSE {} END", "^": "power({}, {})", "log": "ln({})",
    "in_any_row": "max({}) OVER ()",
}  # fmt: skip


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
    program, engine = (
        lower(tool, ask, cells="either"),
        "postgresql" if dialect == "postgres" else dialect,
    )
    key = "" if id == "none" else id or tool.id
    printer = _dialect(program, engine)
    # Without these, SQLite and PostgreSQL would paste each step into every later one.
    fence = {"sqlite": " LIMIT -1 OFFSET 0", "postgresql": " OFFSET 0", "duckdb": ""}[engine]
    source = ".".join(map(_identifier, table.split(".")))
    cells = [f"h.{_identifier(key)} AS id"] if key else ["1 AS id"]
    for at, asked in enumerate(program.asked):
        column = f"h.{_identifier(asked.question.name)}"
        cells += [f"{column} AS c{at}", f"trim(coalesce(CAST({column} AS TEXT), '')) AS t{at}"]
    stages = [f"povspec_0 AS (SELECT\n  {_list(cells)}\nFROM {source} AS h{fence})"]
    for at, (carried, level) in enumerate(_levels(program), 1):
        computed = [f"{printer.print(program.steps[name])} AS {name}" for name in level]
        kept = ", ".join(["id", *(f"t{q}" for q in range(len(program.asked))), *carried])
        stages.append(
            f"povspec_{at} AS (SELECT {kept},\n  {_list(computed)}\nFROM povspec_{at - 1}{fence})"
        )
    fault = printer.print(program.fault)
    shown = [f"id AS {_identifier(key)}"] if key else []
    for name, tree in program.outputs.items():
        value = printer.print(tree)
        value = value if name in ("score", "probability") else f"CAST({value} AS INTEGER)"
        shown.append(f"CASE WHEN {fault} = 0 THEN {value} END AS {_identifier(name)}")
    reasons = [
        f"\n    WHEN {at} THEN {_text(reason.text, engine)}"
        + ("" if reason.asked is None else f" || t{reason.asked} || {_text(reason.ending, engine)}")
        for at, reason in enumerate(program.reasons, 1)
    ]
    which = printer.print(program.reason)
    shown.append(f"CASE {which}{''.join(reasons)} END AS reason" if reasons else "NULL AS reason")
    body = ",\n".join(stages)
    last = f"povspec_{len(stages) - 1}"
    return (
        f"SELECT\n  {_list(shown)}\nFROM (WITH\n{body}\nSELECT * FROM {last}) AS scored;\n".encode()
    )


def _list(items: Sequence[str]) -> str:
    return ",\n  ".join(items)


def _levels(program: Program) -> list[tuple[list[str], list[str]]]:
    """The steps in stages, each with the earlier results that it must pass on."""
    depth: dict[str, int] = {}
    last_use: dict[str, float] = {}
    levels = defaultdict(list)
    for name, tree in program.steps.items():
        depth[name] = 1 + max((depth[used] for used in names(tree)), default=0)
        last_use |= {used: max(last_use.get(used, 0), depth[name]) for used in names(tree)}
        levels[depth[name]].append(name)
    for result in (*program.outputs.values(), program.fault, program.reason):
        last_use |= dict.fromkeys(names(result), float("inf"))
    return [
        ([n for n in depth if depth[n] < at < last_use[n]], levels[at]) for at in sorted(levels)
    ]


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
        return (
            f"{digits}::float8" if engine == "postgresql" else digits + "e0" * ("e" not in digits)
        )

    def pick(index: str, values: Sequence[float]) -> str:
        cases = " ".join(f"WHEN {at} THEN {number(value)}" for at, value in enumerate(values))
        return f"CASE {index} {cases} END"

    def cell(part: str, at: int) -> str:
        text = f"t{at}"
        if part == "spelling":
            spellings = enumerate(program.asked[at].spellings, 1)
            cases = " ".join(f"WHEN {_text(own, engine)} THEN {i}" for i, own in spellings)
            return f"CASE lower(replace(replace({text}, '  ', ' '), '  ', ' ')) {cases} ELSE 0 END"
        test, value = {
            "sqlite": (
                f"CAST({text} AS REAL) = +{text} AND {text} GLOB '*[0-9]*'",
                f"CAST(c{at} AS REAL)",
            ),
            "duckdb": (f"regexp_full_match({text}, '{NUMERAL}')", f"CAST({text} AS DOUBLE)"),
            "postgresql": (f"{text} ~ {_text(f'^{NUMERAL}$', engine)}", f"CAST({text} AS float8)"),
        }[engine]
        return (
            f"CASE WHEN {test} THEN {value if part == 'number' else number(1)} ELSE {number(0)} END"
        )

    return Dialect(_PATTERNS, str, pick, cell, number)
