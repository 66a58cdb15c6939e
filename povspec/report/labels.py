"""Variable labels in place of names, in any section's tables and charts.

Sections and plugins write names. A table's column is taken to hold names by its heading, a
chart's categories if every one of them is a name, and its series if it says so. No other text is
touched, since an answer, a group or a model may be spelled like a variable.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from povspec.exhibits import Cell, Chart, Exhibit, Part, Table
from povspec.language.tree import Call, Name, Number
from povspec.phrases import in_language, phrase
from povspec.questions.question import Question
from povspec.questions.wording import worded
from povspec.translation import Language

NAME_HEADINGS = frozenset(
    {"Term", "Item", "Indicator", "Question", "Outcome"}
    | {"Added", "Dropped", "Swapped out", "Best subset"}  # of the selectors
)
_AFTER_A_NAME = r"(?=$|[\[:,]|\xa0:| \(| = )"  # French has a no-break space before a colon


class Labels:
    """The label of each variable, and of the terms that are made of variables.

    Args:
        questions: The survey's, whose wording is the spec's `question` or the file's label.
        given: Labels by name, which outrank the wording.
        groups: For each name in `report.by`, its question.
    """

    def __init__(
        self,
        questions: Mapping[str, Question],
        given: Mapping[str, str],
        groups: Mapping[str, str],
    ) -> None:
        self._labels = _distinct(_wordings(questions, given))
        self._groups = {
            name: given.get(name) or _wording(questions[question]) or self._labels.get(name, name)
            for name, question in groups.items()
        }
        longest_first = sorted(self._labels, key=len, reverse=True)
        self._name = re.compile(f"(?:{'|'.join(map(re.escape, longest_first))}){_AFTER_A_NAME}")

    def term(self, text: str) -> str:
        """`roof[Tile]:rooms` as `Roof [Tile] x Rooms`. Text with no label in it stays as it is."""
        if all(self._labels[name] == name for name, _ in self._split(text)):
            return text
        return phrase("{term}", term=_Term(text, self))

    def _labelled(self, text: str, said: Callable[[str], str]) -> str:
        """The text with its labels, each as `said` gives it."""
        parts = self._split(text)
        return "".join(_joined(said(self._labels[name]), after) for name, after in parts) or text

    def _split(self, text: str) -> list[tuple[str, str]]:
        """The names at the start of a term or a list, each with the text that follows it."""
        match = self._name.match(text)
        if not match or not match[0]:
            return []
        rest = text[match.end() :]
        # The next name follows at once, or else after this one's answer.
        for link in re.finditer(r"\]:" if rest.startswith("[") else r"^:|^, ", rest):
            later = self._split(rest[link.end() :])
            if later:
                return [(match[0], rest[: link.end()]), *later]
        return [(match[0], rest)]

    def applied_to(self, exhibit: Exhibit) -> Exhibit:
        """The exhibit with labels for names. Titles keep theirs, and so do the files."""
        if isinstance(exhibit, Part):
            return replace(exhibit, exhibits=[self.applied_to(inner) for inner in exhibit.exhibits])
        if isinstance(exhibit, Table):
            return self._table(exhibit)
        return self._chart(exhibit) if isinstance(exhibit, Chart) else exhibit

    def _chart(self, chart: Chart) -> Chart:
        if chart.series_are_variables:
            series = [replace(one, name=self.term(one.name)) for one in chart.series]
            chart = replace(chart, series=series)
        if chart.categories and chart.y_label in self._groups:
            return replace(chart, y_label=self._groups[chart.y_label])
        if all(map(self._split, chart.categories)):
            return replace(chart, categories=[self.term(name) for name in chart.categories])
        return chart

    def _table(self, table: Table) -> Table:
        if {"Indicator", "Question"} <= set(table.columns):  # the key from names to labels
            return table

        def labelled(heading: str, cell: Cell) -> Cell:
            return self.term(cell) if heading in NAME_HEADINGS and isinstance(cell, str) else cell

        body = len(table.rows) - table.footer
        rows = [list(map(labelled, table.columns, row)) for row in table.rows[:body]]
        first = [self._groups.get(heading, heading) for heading in table.columns[:1]]
        return replace(
            table, columns=[*first, *table.columns[1:]], rows=[*rows, *table.rows[body:]]
        )


@dataclass(frozen=True)
class _Term:
    """A term that is labelled once its language is known, as its answers are translated too."""

    text: str
    labels: Labels

    def __str__(self) -> str:
        return self.labels._labelled(self.text, str)

    def in_language(self, language: Language) -> str:
        said = partial(in_language, language=language)
        return self.labels._labelled(said(self.text), said)


def _joined(label: str, after: str) -> str:
    """A label with what followed its name, punctuated for words."""
    if after == ", ":
        return f"{label}; "
    if after == ":" or (after.startswith("[") and after.endswith("]:")):
        return f"{label} {after[:-1]}".rstrip() + " \N{MULTIPLICATION SIGN} "
    if after.startswith("["):
        return f"{label} {after}"
    if after.lstrip().startswith(": ") and label.endswith(("?", ":")):
        return label + after.lstrip()[1:]
    return label + after


def _wording(question: Question) -> str:
    """Its wording on one line, in each language that the spec gives; or nothing."""
    translations = tuple((code, " ".join(text.split())) for code, text in question.translations)
    return worded(" ".join(question.wording.split()), translations)


def _wordings(questions: Mapping[str, Question], given: Mapping[str, str]) -> dict[str, str]:
    """Each question's label or else its name. A function of one variable is named after that."""
    labels = {
        name: _wording(question) or " ".join(question.name.split())
        for name, question in questions.items()
    }
    labels |= given
    for name, question in questions.items():
        if name in given or question.formula != name:
            continue
        match question.tree:
            case Call("C", (Name(variable),)):
                suffix = ""
            case Call("log", (Name(variable),)):
                suffix = " " + phrase("(log)")
            case Call("^", (Name(variable), Number(2))):
                suffix = " " + phrase("(squared)")
            case _:
                continue
        if labels.get(variable, variable) != variable:
            labels[name] = labels[variable] + suffix
    return labels


def _distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Variables that share a label, as Stata's shortened ones may, keep their names beside it."""
    times = Counter(label for name, label in labels.items() if not name.startswith("C("))
    return {
        name: label + f" ({name})" if times[label] > 1 and label != name else label
        for name, label in labels.items()
    }
