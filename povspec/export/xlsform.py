"""The tool as an XLSForm for ODK and KoboToolbox, scored on the device."""

import hashlib
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from povspec.export import verdicts, wording
from povspec.export.printing import Dialect, positional
from povspec.export.program import Program, program_of
from povspec.export.reading import Asked
from povspec.language.words import is_numeral
from povspec.questions.ranges import Range
from povspec.report.writers.page import slug_of
from povspec.report.writers.spreadsheet import workbook
from povspec.tool.tool import Tool
from povspec.translation import ENGLISH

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
    program = program_of(tool, ask, form=True)
    steps = [f"povspec_{name}" for name in program.steps]
    wanted = [tool.id or "household_id", *(asked.question.name for asked in program.asked)]
    id_name, *names = _unique(map(_field_name, wanted), [*_RESERVED, *program.outputs, *steps])
    choices = [_choice_names(asked) for asked in program.asked]
    survey = [{"type": "text", "name": id_name, "label": "Household id"}]
    options = []
    for asked, name, choice_names in zip(program.asked, names, choices, strict=True):
        survey.append(_question(asked, name))
        if choice_names:
            labels = asked.question.answer_names()
            if asked.question.withheld is None:
                labels.append(wording.not_listed(ENGLISH))
            for choice, label in zip([*choice_names, _OTHER], labels, strict=False):
                options.append({"list_name": name, "name": choice, "label": _label(label)})
    survey += _calculations(program, names, _xpath(program, names, choices))
    if not hide_points:
        survey += _notes(tool, program)
    title = wording.title_of(tool, ENGLISH)
    version = hashlib.sha256(repr(survey).encode()).hexdigest()[:10]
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
    return _as_workbook(sheets)


def _as_workbook(sheets: Mapping[str, tuple[Sequence[str], Sequence[Row]]]) -> bytes:
    buffer = io.BytesIO()
    with workbook(buffer) as book:
        for name, (columns, rows) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, len(columns), 24)
            header = {column: column for column in columns}
            for row_number, row in enumerate([header, *rows]):
                for column, cell in row.items():
                    sheet.write_string(row_number, columns.index(column), cell)
    return buffer.getvalue()


def _field_name(name: str) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    return plain if plain[0].isalpha() else f"q{plain}"


def _unique(names: Iterable[str], taken: Sequence[str]) -> list[str]:
    used = {name.lower() for name in taken}
    unique = []
    for name in names:
        while name.lower() in used:
            name += "_"
        used.add(name.lower())
        unique.append(name)
    return unique


def _choice_names(asked: Asked) -> list[str]:
    if asked.question.kind == "number":
        return []
    codes = [answer.code for answer in asked.question.answers]
    names = [code if re.fullmatch(r"[\w.+-]+", code) else slug_of(code) for code in codes]
    return _unique(names, [_OTHER])


def _label(text: str) -> str:
    """ODK would read ${...} as a reference, and Markdown and HTML as formatting."""
    text = " ".join(text.split())
    # An invisible word joiner breaks up references and tags, and a backslash escapes Markdown.
    text = re.sub(r"\$(?=\{)|<(?=[A-Za-z/!])|instance(?=\()", "\\g<0>\u2060", text)
    text = re.sub(r"[\\*#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return text.replace("](", "]\u2060(") or "-"


def _question(asked: Asked, name: str) -> Row:
    question = asked.question
    row = {"type": f"select_one {name}", "name": name, "label": _label(question.text)}
    row |= {
        "hint": wording.hint_of(question, ENGLISH),
        "required": "no" if question.blanks else "yes",
    }
    if question.kind == "number":
        row["type"] = "integer" if question.allowed.whole else "decimal"
        tests = _constraints(question.allowed)
        codes = [f". = {positional(code)}" for code in question.own_answers]
        if tests:
            row["constraint"] = " or ".join([" and ".join(tests), *codes])
            row["constraint_message"] = f"Allowed: {question.allowed}."
    return row


def _constraints(allowed: Range) -> list[str]:
    """They stop a slip as it is typed. The calculations check again, and give the reason."""
    low, high = (None if end is None else positional(end) for end in (allowed.low, allowed.high))
    if allowed.ends_only:
        return [f"(. = {low} or . = {high})"]
    tests = [f". {test} {end}" for test, end in ((">=", low), ("<=", high)) if end is not None]
    return tests + [f". != {positional(code)}" for code in allowed.refused_codes]


def _xpath(program: Program, names: list[str], choices: list[list[str]]) -> Dialect:
    """ODK's XPath, for a form with these names for its questions and for their choices."""

    def spelling(field: str, index: int) -> str:
        asked = program.asked[index]
        pairs = [("", "")]
        for choice, answer in zip(choices[index], asked.question.answers, strict=False):
            if not is_numeral(answer.code):
                pairs.append((choice, answer.code))
        return " + ".join(
            f"if({field} = '{choice}', {asked.spellings.index(code) + 1}, 0)"
            for choice, code in pairs
        )

    def cell(function: str, index: int) -> str:
        field = _reference(names[index])
        if function == "spelling":
            return spelling(field, index)
        is_number = f"(number({field}) = number({field}))"  # NaN is unequal to itself
        value = f"number({field})" if function == "number" else "1"
        return f"if({is_number}, {value}, 0)"

    def pick(index: str, values: Sequence[float]) -> str:
        return f"number(selected-at('{' '.join(map(positional, values))}', {index}))"

    def step(name: str) -> str:
        return f"number(${{povspec_{name}}})"

    return Dialect(_PATTERNS, name=step, pick=pick, cell=cell)


def _reference(name: str) -> str:
    return "${" + name + "}"


def _quoted(text: str) -> str:
    """Text as arguments of `concat`.

    XPath cannot escape an apostrophe, and pyxform straightens curly ones, so each is its own text.
    """
    pieces = re.split("['\u2018\u2019]", text.replace("$", "$\u2060"))
    return ', "\'", '.join(f"'{piece}'" for piece in pieces)


def _reason(program: Program, names: list[str], xpath: Dialect) -> str:
    which = xpath.print(program.reason)
    cases = []
    for number, reason in enumerate(program.reasons, 1):
        before, after = reason.texts(ENGLISH)
        rest = "''"
        if reason.asked is not None:
            rest = f"{_reference(names[reason.asked])}, {_quoted(after)}"
        cases.append(f"if({which} = {number}, concat({_quoted(before)}, {rest}), '')")
    arguments = ", ".join([*cases, "''"])
    return f"concat({arguments})"


def _calculations(program: Program, names: list[str], xpath: Dialect) -> list[Row]:
    formulas = {f"povspec_{name}": xpath.print(tree) for name, tree in program.steps.items()}
    for name, tree in program.outputs.items():
        fault = xpath.print(program.fault_for(name))
        formulas[name] = f"if({fault} = 0, {xpath.print(tree)}, '')"
    formulas["reason"] = _reason(program, names, xpath)
    if "probability" in formulas:
        formulas["povspec_percent"] = "round(100 * number(${probability}), 1)"
    formulas["povspec_rounded"] = "round(number(${score}), 3)"
    return [
        {"type": "calculate", "name": name, "calculation": formula}
        for name, formula in formulas.items()
    ]


def _notes(tool: Tool, program: Program) -> list[Row]:
    shown = {"score": "${povspec_rounded}", "probability": "${povspec_percent}%"}
    lines = [
        f"{title}: {shown.get(name, _reference(name))}"
        for name, title in verdicts.output_titles(tool, ENGLISH).items()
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
