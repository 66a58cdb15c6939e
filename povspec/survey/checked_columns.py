"""What a spec reads from a table, once it has all been checked."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from povspec.language.tree import Tree, text
from povspec.questions.questionnaire import Questionnaire
from povspec.survey.design import Design
from povspec.survey.lines import Lines, status
from povspec.survey.sampling import Sampling
from povspec.survey.survey import Survey
from povspec.tables.evaluation import Scope


@dataclass(frozen=True)
class CheckedColumns:
    """Everything that has been checked, which turns any of the table's rows into a Survey."""

    questionnaire: Questionnaire
    sampling: Sampling
    lines: Lines | None  # None without welfare
    flags: Mapping[str, Tree]
    numbers: Sequence[Tree]
    tests: Sequence[Tree]

    def trees(self, questions: Collection[str]) -> list[Tree]:
        """What `of` reads."""
        asked = [self.questionnaire.trees[name] for name in questions]
        lines = [self.lines.welfare, *self.lines.trees.values()] if self.lines else []
        others = [*self.flags.values(), *self.numbers, *self.tests]
        return [*asked, *self.sampling.trees, *lines, *others]

    def of(self, scope: Scope, questions: Collection[str], design: Design) -> Survey:
        """The scope's households as a Survey, with their answers to these questions."""
        welfare = None
        lines, poor = {}, {}
        if self.lines:
            welfare = scope.numbers(self.lines.welfare)
            lines = self.lines.values(scope)
            poor = {name: status(welfare, line) for name, line in lines.items()}
        return Survey(
            questions=self.questionnaire.questions,
            answers=self.questionnaire.answers(scope, questions),
            weight=self.sampling.weights(scope),
            design=design,
            size=self.sampling.sizes(scope),
            counts_people=self.sampling.counts_people,
            welfare=welfare,
            lines=lines,
            poor=poor | {name: scope.test(tree) for name, tree in self.flags.items()},
            numbers={text(tree): scope.numbers(tree) for tree in self.numbers},
            tests={text(tree): scope.test(tree) for tree in self.tests},
        )
