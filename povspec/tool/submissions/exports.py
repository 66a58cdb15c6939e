"""An export of our XLSForm's submissions, read as a table with the tool's names and codes."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from povspec.errors import Faults, PovspecError, WordingWarning
from povspec.files.frame import Frame, FrameLoader, Source, renamed
from povspec.files.names import Names
from povspec.messages import message
from povspec.tool.gates.assurances import CODES_MARK, Assurances
from povspec.tool.gates.responses import sources
from povspec.tool.parts import ToolParts
from povspec.tool.submissions import naming
from povspec.tool.submissions.choices import Choices, Recoding, cells_in, value_labels
from povspec.tool.submissions.codebook import CODEBOOK_COLUMN, refuse_other_codes
from povspec.tool.submissions.headers import (
    NAMES,
    Header,
    Style,
    columns_named,
    find_headers,
    is_from_central,
    only_header,
)
from povspec.tool.submissions.review import KOBO_COLUMN
from povspec.translation import Language, known_codes, language_named

_KOBO_COLUMNS = ("_uuid", "_submission_time", KOBO_COLUMN)
# By these a reader finds the header and the separator, where every question is headed by its text.
HEADER_WORDS = frozenset({naming.FORM_MARK, "SubmissionDate", *_KOBO_COLUMNS})


@dataclass(frozen=True)
class Households:
    """A table to be scored, with what is known of it if it is an export of our form."""

    source: Source
    assurances: Assurances
    id: str  # the name of the column that should hold the ids
    # The file's column for each field of the form. A question that was asked is not worked out.
    headers: Mapping[str, str] = field(default_factory=dict)


def is_from_a_form(names: Names) -> bool:
    """Whether these are the columns of a server's export, or of our phone form's CSV."""
    is_marked = CODES_MARK in names or bool(columns_named(naming.FORM_MARK, names))
    return is_marked or _is_from_a_server(names)


def _is_from_a_server(names: Names) -> bool:
    return is_from_central(names) or any(name in names for name in _KOBO_COLUMNS)


def as_households(
    source: Source,
    tool: ToolParts,
    assurances: Assurances,
    language: Language,
    may_guess: bool = True,
) -> Households:
    """The table under the tool's names and codes if it is an export of our form, or else as it is.

    Args:
        source: The file.
        tool: The tool that will score it.
        assurances: What the user has vouched for about the file's coding.
        language: One more language that the form may have had, beside those that we know.
        may_guess: Whether to know an export by its questions, if the form's mark was left out.
    """
    names = source.names
    if CODES_MARK in names:
        _check_codebook(source, tool, names, assurances)
        return _from_the_phone(source, tool, assurances.with_those_of(names, tool.by_name))
    as_it_is = Households(source, assurances, tool.id)
    is_marked = bool(columns_named(naming.FORM_MARK, names))
    if not (is_marked or (_is_from_a_server(names) and may_guess)):
        return as_it_is

    languages = _possible_languages(tool, language)
    found = find_headers(tool, names, languages)
    if not (is_marked or _has_every_question(tool, found)):
        return as_it_is
    selects = [name for name in found if name in tool.by_name]
    selects = [name for name in selects if tool.by_name[name].kind != "number"]
    choices = {name: Choices(tool.by_name[name], languages) for name in selects}
    cells = _distinct_cells(source, {name: found[name][0].text for name in selects})
    has_our_names = any(choices[name].has_our_names(cells[name]) for name in selects)
    lacks_tools_names = any(name not in Names(h.text for h in found[name]) for name in found)
    if not (is_marked or has_our_names or lacks_tools_names):
        return as_it_is  # another form's, or one that needs nothing from us

    headers = {name: only_header(name, each, source.file) for name, each in found.items()}
    _check_codebook(source, tool, Names(headers), assurances)
    if is_marked and naming.id_column(tool) not in headers:
        raise PovspecError(
            f"{source.file} is from a form of povspec's, but its column of ids is not found. "
            "If the form used a catalogue of your own, give that to --language. Or else name "
            f'the column, with --rename "ITS NAME={naming.id_column(tool)}"'
        )
    styles = _styles_of_file(headers.values(), choices, cells, is_marked or has_our_names)
    recodings = _recodings(choices, cells, styles, assurances, source.file)
    asked = tuple(name for name in headers if name in tool.by_name)
    return Households(
        source=_translated(source, tool, headers, recodings),
        assurances=replace(
            assurances,
            labels=assurances.labels.difference(asked),
            codes=assurances.codes.union(asked),
        ),
        id=naming.id_column(tool),
        headers={name: header.text for name, header in headers.items()},
    )


def _check_codebook(source: Source, tool: ToolParts, fields: Names, assurances: Assurances) -> None:
    read = [q for q in tool.questions if q.name in fields and q.name not in assurances.accepted]
    for column in columns_named(CODEBOOK_COLUMN, source.names):
        refuse_other_codes(_distinct_cells(source, {column: column})[column], read, source.file)


def _from_the_phone(source: Source, tool: ToolParts, assurances: Assurances) -> Households:
    """The phone form's CSV has the tool's names and codes already. It lacks only their labels."""
    recodings = {
        name: Recoding({}, value_labels(question))
        for name, question in tool.by_name.items()
        if question.kind != "number" and name in assurances.codes
    }

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        for part in source.parts(wanted):
            yield partial(_load, part, {name: name for name in wanted}, recodings)

    return Households(replace(source, parts=parts), assurances, naming.id_column(tool))


def _possible_languages(tool: ToolParts, given: Language) -> list[Language]:
    """Any with a catalogue, since a form's `--language` need not be one of the tool's."""
    languages = [given]
    with warnings.catch_warnings(action="ignore", category=WordingWarning):
        for code in dict.fromkeys([*tool.languages, *known_codes()]):
            with suppress(PovspecError):  # a broken catalogue cannot have made a form
                languages.append(language_named(code, tool.languages))
    return languages


def _has_every_question(tool: ToolParts, found: Collection[str]) -> bool:
    scored = {piece.question for piece in tool.rule.pieces()}
    try:
        sources(tool.by_name, scored, Names(found), found)
    except PovspecError:
        return False
    return True


def _distinct_cells(source: Source, columns: Mapping[str, str]) -> dict[str, set[str]]:
    cells: dict[str, set[str]] = defaultdict(set)
    for part in source.parts(list(dict.fromkeys(columns.values()))) if columns else ():
        frame = part()
        for name, column in columns.items():
            cells[name] |= cells_in(frame.columns[column])
    return cells


def _styles_of_file(
    headers: Collection[Header],
    choices: Mapping[str, Choices],
    cells: Mapping[str, set[str]],
    is_surely_ours: bool,
) -> frozenset[Style]:
    """The styles that fit every header and cell. None do, in a file that has been edited."""
    evidence = [header.styles for header in headers if header.styles]
    evidence += [choices[name].styles_with(cells[name]) for name in choices]
    styles = frozenset.intersection(*evidence) if evidence else frozenset()
    # Another form's choice names need not be our codes.
    return styles if is_surely_ours or NAMES not in styles else frozenset()


def _recodings(
    choices: Mapping[str, Choices],
    cells: Mapping[str, set[str]],
    styles_of_file: frozenset[Style],
    assurances: Assurances,
    file: str,
) -> dict[str, Recoding]:
    """The user's word on a column comes first, then the whole file's style, then its own cells."""
    recodings = {}
    faults = Faults()
    for name, listed in choices.items():
        styles = styles_of_file or listed.styles_with(cells[name])
        if name in assurances.codes:
            styles = frozenset({NAMES})
        elif name in assurances.labels:
            styles = (styles - {NAMES}) or (listed.styles - {NAMES})
        with faults.collect(file):
            recodings[name] = listed.recoding(cells[name], styles)
    faults.stop()
    return recodings


def _translated(
    source: Source,
    tool: ToolParts,
    headers: Mapping[str, Header],
    recodings: Mapping[str, Recoding],
) -> Source:
    """Each field under the tool's name. Its own header still serves, as in a spec's `where`."""

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        columns = {name: headers[name].text if name in headers else name for name in wanted}
        for part in source.parts(list(dict.fromkeys(columns.values()))):
            yield partial(_load, part, columns, recodings)

    # Central's Status must not stand in for a question of that name.
    ours = Names([naming.id_column(tool), *tool.by_name])
    others = [column for column in source.names.all if column not in ours]
    note = message("file.form", "{file}: read as an export of povspec's XLSForm", file=source.file)
    names = Names([*others, *headers], source.file)
    return replace(source, names=names, parts=parts, notes=(*source.notes, note))


def _load(part: FrameLoader, names: Mapping[str, str], recodings: Mapping[str, Recoding]) -> Frame:
    frame = renamed(part, names)
    columns = {}
    for name, column in frame.columns.items():
        # Kobo separates by semicolons, and yet its 1.250 is never a thousand.
        columns[name] = replace(column, marks=replace(column.marks, doubt_points=False))
        if name in recodings:
            columns[name] = recodings[name].applied_to(columns[name])
    return replace(frame, columns=columns)
