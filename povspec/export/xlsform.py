"""The tool as an XLSForm for ODK and KoboToolbox, scored on the device."""

import hashlib
import io
import re
from collections.abc import Iterable, Sequence

from povspec.export import wording
from povspec.export.printing import Dialect, positional
from povspec.export.program import Program, lower
from povspec.export.reading import Asked
from povspec.language.words import is_numeral
from povspec.questions.ranges import Range
from povspec.report.writers.page import slug_of
from povspec.report.writers.spreadsheet import workbook
from povspec.tool.tool import Tool

_PATTERNS = {
    "/": "({} div {})", "==": "({} = {})", "ifelse": "if({}, {}, {})", "^": "pow({}, {})",
    "floor": "if(int({0}) > {0}, int({0}) - 1, int({0}))",
}  # fmt: skip
_COLUMNS = (
    "type",
    "name",
    "label",
    "hint",
    "required",
    "constraint",
    "constraint_message",
    "relevant",
    "calculation",
)
_RESERVED = ("meta", "data", "name", "reason", "start", "end", "instanceid", "result", "unscored")
_OTHER = "not_listed"
Row = dict[str, str]


def xlsform(tool: Tool, suffix: str, *, ask: str = "", hide_points: bool = False) -> bytes:
    """An XLSForm with constraints, and the score calculated on the device."""
    program = lower(tool, ask, form=True)
    steps = [f"povspec_{name}" for name in program.steps]
    wanted = [tool.id or "household_id", *(asked.question.name for asked in program.asked)]
    key, *names = _unique(map(_field_name, wanted), [*_RESERVED, *program.outputs, *steps])
    choices = [_choice_names(asked) for asked in program.asked]
    survey = [{"type": "text", "name": key, "label": "Household id"}]
    survey += [_question(asked, name) for asked, name in zip(program.asked, names, strict=True)]
    survey += _calculations(program, names, choices)
    survey += [] if hide_points else _notes(program)
    options = [
        {"list_name": name, "name": choice, "label": _label(label)}
        for asked, name, own in zip(program.asked, names, choices, strict=True)
        for choice, label in zip([*own, _OTHER], wording.choices_of(asked.question), strict=False)
        if own
    ]
    title, version = wording.title_of(tool), hashlib.sha256(repr(survey).encode()).hexdigest()[:10]
    settings = {
        "form_title": title.replace("${", "$\u2060{"),
        "form_id": f"povspec-{slug_of(title)}",
        "version": version,
    }
    sheets = {
        "survey": (_COLUMNS, survey),
        "choices": (("list_name", "name", "label"), options),
        "settings": (tuple(settings), [settings]),
    }
    with workbook(buffer := io.BytesIO()) as book:
        for name, (columns, rows) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, len(columns), 24)
            for at, row in enumerate([dict(zip(columns, columns, strict=True)), *rows]):
                for column, cell in row.items():
                    sheet.write_string(at, columns.index(column), cell)
    return buffer.getvalue()


def _field_name(name: str) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    return plain if plain[0].isalpha() else f"q{plain}"


def _unique(names: Iterable[str], taken: Sequence[str]) -> list[str]:
    used, found = {name.lower() for name in taken}, []
    for name in names:
        while name.lower() in used:
            name += "_"
        used.add(name.lower())
        found.append(name)
    return found


def _choice_names(asked: Asked) -> list[str]:
    if asked.question.kind == "number":
        return []
    codes = [answer.code for answer in asked.question.answers]
    return _unique([c if re.fullmatch(r"[\w.+-]+", c) else slug_of(c) for c in codes], [_OTHER])


def _label(text: str) -> str:
    """ODK would read ${...} as a reference, and Markdown and HTML as formatting."""
    text = re.sub(
        r"\$(?=\{)|<(?=[A-Za-z/!])|instance(?=\()", "\\g<0>\u2060", " ".join(text.split())
    )
    return (
        re.sub(r"[\\*#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text).replace("](", "]\u2060(")
        or "-"
    )


def _question(asked: Asked, name: str) -> Row:
    question = asked.question
    row = {"type": f"select_one {name}", "name": name, "label": _label(question.text)}
    row |= {"hint": wording.hint_of(question), "required": "no" if question.blanks else "yes"}
    if question.kind == "number":
        row["type"] = "integer" if question.allowed.whole else "decimal"
        if tests := _constraints(question.allowed):
            row["constraint"] = " and ".join(tests)
            row["constraint_message"] = f"Allowed: {question.allowed}."
    return row


def _constraints(allowed: Range) -> list[str]:
    """They stop a slip as it is typed. The calculations check again, and give the reason."""
    low, high = (None if end is None else positional(end) for end in (allowed.low, allowed.high))
    if allowed.ends_only:
        return [f"(. = {low} or . = {high})"]
    tests = [f". {test} {end}" for test, end in ((">=", low), ("<=", high)) if end is not None]
    return tests + [f". != {positional(code)}" for code in allowed.refused_codes]


def _calculations(program: Program, names: list[str], choices: list[list[str]]) -> list[Row]:
    def cell(part: str, at: int) -> str:
        field, asked = f"${{{names[at]}}}", program.asked[at]
        numeric = f"(number({field}) = number({field}))"  # NaN is unequal to itself
        if part != "spelling":
            return f"if({numeric}, {f'number({field})' if part == 'number' else 1}, 0)"
        codes = [answer.code for answer in asked.question.answers]
        pairs = [
            ("", ""),
            *((n, c) for n, c in zip(choices[at], codes, strict=False) if not is_numeral(c)),
        ]
        places = [
            f"if({field} = '{name}', {asked.spellings.index(code) + 1}, 0)" for name, code in pairs
        ]
        return " + ".join(places)

    def pick(index: str, values: Sequence[float]) -> str:
        return f"number(selected-at('{' '.join(map(positional, values))}', {index}))"

    def quoted(text: str) -> str:
        return "'" + text.replace("'", "\u2019").replace("$", "$\u2060") + "'"

    xpath = Dialect(_PATTERNS, lambda name: f"number(${{povspec_{name}}})", pick, cell)
    fault, which = xpath.print(program.fault), xpath.print(program.reason)
    reasons = [
        f"if({which} = {at}, concat({quoted(r.text)}, "
        + ("''" if r.asked is None else f"${{{names[r.asked]}}}, {quoted(r.ending)}")
        + "), '')"
        for at, r in enumerate(program.reasons, 1)
    ]
    found = {f"povspec_{name}": xpath.print(tree) for name, tree in program.steps.items()}
    found |= {
        name: f"if({fault} = 0, {xpath.print(tree)}, '')" for name, tree in program.outputs.items()
    }
    found["reason"] = f"concat({', '.join([*reasons, repr('')])})"
    if "probability" in found:
        found["povspec_percent"] = "round(100 * number(${probability}), 1)"
    found["povspec_rounded"] = "round(number(${score}), 3)"
    return [{"type": "calculate", "name": name, "calculation": own} for name, own in found.items()]


def _notes(program: Program) -> list[Row]:
    shown = {"score": "${povspec_rounded}", "probability": "${povspec_percent}%"}
    lines = [
        f"{wording.OUTPUTS[name]}: {shown.get(name, f'${{{name}}}')}" for name in program.outputs
    ]
    return [
        {
            "type": "note",
            "name": "result",
            "label": "\n\n".join([*lines, "${reason}"]),
            "relevant": "string(${score}) != ''",
        },
        {
            "type": "note",
            "name": "unscored",
            "label": "Not scored. ${reason}",
            "relevant": "string(${score}) = ''",
        },
    ]
