"""Which column of an export holds each field of the form.

Central heads a column with the field's name, and Kobo with its name or its label in one language.
Either may put the field's groups first, as in `home-roof` and `Home/What is the roof made of?`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from povspec.errors import PovspecError
from povspec.files.names import Names
from povspec.tool.parts import ToolParts
from povspec.tool.submissions import naming
from povspec.translation import Language

# How an export is written: with names, or else with the labels of the language that has this code.
Style = str
NAMES: Style = "names"

# Each way to head a field's column, with the styles that have it.
Spellings = Mapping[str, Mapping[str, set[Style]]]


@dataclass(frozen=True)
class Header:
    """A column of the file that holds a field, and the styles in which it is headed so."""

    text: str
    styles: frozenset[Style]


def columns_named(name: str, names: Names) -> list[str]:
    """The columns with this name, in any group."""
    ending = re.compile(rf"(.*[-/])?{re.escape(name)}", re.IGNORECASE | re.DOTALL)
    return [column for column in names.all if ending.fullmatch(column)]


def is_from_central(names: Names) -> bool:
    """Whether the file has enough of Central's columns to be its export."""
    return len(naming.CENTRAL_COLUMNS.intersection(names.all)) > 1 and "SubmissionDate" in names.all


def find_headers(
    tool: ToolParts, names: Names, languages: Sequence[Language]
) -> dict[str, list[Header]]:
    """The columns that may hold the id and each question, under the tool's name for it."""
    spellings = _spellings(tool, languages)
    servers_own = naming.CENTRAL_COLUMNS if is_from_central(names) else ()
    headers = defaultdict(list)
    for column in names.all:
        if column not in servers_own:
            for name, styles in _fields_headed(column, spellings).items():
                headers[name].append(Header(column, frozenset(styles)))
    return dict(headers)


def only_header(name: str, headers: Sequence[Header], file: str) -> Header:
    """A field's one column. Two are a fault."""
    if len(headers) > 1:
        one, other = (header.text for header in headers[:2])
        cure = "Delete the wrong one"
        if one != other:
            cure += ', or give it another name with --rename "ITS NAME=other"'
        raise PovspecError(
            f'{file}: the columns "{one}" and "{other}" could both be {name}. {cure}'
        )
    return headers[0]


def _spellings(tool: ToolParts, languages: Sequence[Language]) -> Spellings:
    spellings: dict[str, dict[str, set[Style]]] = defaultdict(lambda: defaultdict(set))
    for name in (naming.id_column(tool), *tool.by_name):
        # A column under the tool's own name, as after --rename, shows no style.
        spellings[naming.as_compared(name)][name] = set()
        spellings[naming.as_compared(naming.field_name(name))][name].add(NAMES)
        for language in languages:
            label = naming.id_label(language)
            if name in tool.by_name:
                label = naming.question_label(tool, tool.by_name[name], language)
            spellings[naming.as_compared(label)][name].add(language.code)
    return spellings


def _fields_headed(column: str, spellings: Spellings) -> Mapping[str, set[Style]]:
    """The longest ending that heads a field decides, since a label too may have a slash."""
    for ending, separator in _endings(naming.as_compared(column)):
        fields = spellings.get(ending, {})
        if separator == "-":  # only Central writes that, and only before a name
            fields = {name: {NAMES} for name, styles in fields.items() if NAMES in styles}
        if fields:
            return fields
    return {}


def _endings(header: str) -> Iterator[tuple[str, str]]:
    """The whole header, then what follows each separator, with that separator."""
    yield header, ""
    for separator in re.finditer("[-/]", header):
        yield header[separator.end() :], separator[0]
