"""What the user may tell a tool about a file, where the file itself leaves a doubt."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from povspec.errors import Faults, PovspecError, unknown
from povspec.files.names import Names
from povspec.language.words import fold
from povspec.questions.question import Question
from povspec.tool.gates.labels_or_codes import holds_labels, spellings_of
from povspec.tool.tracing import Plan

Questions = Mapping[str, Question]
Columns = str | Iterable[str] | None  # one name, several, or "a,b"

CODES_MARK = "povspec_codes"  # a column by which our phone form says that its file holds codes


@dataclass(frozen=True)
class Assurances:
    """The questions named by `--accept`, `--labels` and `--codes`."""

    accepted: frozenset[str] = frozenset()  # right as they are, however unlike the survey's
    labels: frozenset[str] = frozenset()  # whose column holds labels that look like codes
    codes: frozenset[str] = frozenset()  # whose column holds the codes

    @classmethod
    def of(
        cls, questions: Questions, accept: Columns, labels: Columns, codes: Columns
    ) -> "Assurances":
        """The assurances for names as the user typed them. An unknown name is a fault."""
        assurances = cls(
            accepted=_named(questions, accept),
            labels=_named(questions, labels),
            codes=_named(questions, codes),
        )
        both = assurances.labels & assurances.codes
        if both:
            raise PovspecError(f"{min(both)} holds labels or codes, not both")
        return assurances

    def with_those_of(self, columns: Names, questions: Questions) -> "Assurances":
        """With what a file says of itself, by its columns. The user's word outranks it."""
        if CODES_MARK not in columns:
            return self
        return replace(self, codes=frozenset(questions) - self.labels)

    def unclear_columns(self, questions: Questions, plan: Plan) -> dict[str, str]:
        """By question, the columns whose cells must show whether they are labels or codes."""
        return {
            name: column
            for name, column in plan.items()
            if isinstance(column, str) and name not in self.labels | self.codes
            if spellings_of(questions[name]).unclear
        }

    def as_read(
        self, questions: Questions, cells: Mapping[str, Collection[str]]
    ) -> tuple[Question, ...]:
        """The questions, set to read labels where their column holds those.

        `cells` has the different cells of each of the `unclear_columns`.
        """
        by_label = set(self.labels)
        faults = Faults()
        for name, different in cells.items():
            with faults.collect():
                if holds_labels(questions[name], different):
                    by_label.add(name)
        faults.stop()
        return tuple(
            replace(question, by_label=True) if name in by_label else question
            for name, question in questions.items()
        )


def _named(questions: Questions, names: Columns) -> frozenset[str]:
    """Letter case does not matter, and commas part names unless the whole text is one."""
    spelled = {fold(name): name for name in questions}
    named = set()
    items = [names] if isinstance(names, str) else names
    for item in items or ():
        typed = [item] if fold(item) in spelled else item.split(",")
        for name in typed:
            if fold(name) not in spelled:
                raise unknown("question", name.strip(), questions)
            named.add(spelled[fold(name)])
    return frozenset(named)
