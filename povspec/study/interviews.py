"""How an interview that stops compares with the full one, on households that it never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.messages import Message, message
from povspec.study.evaluation import accuracy_of
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.tool.interview import Interview
from povspec.tool.tool import Tool
from povspec.validation.bootstrap import PERCENT, Interval, Replicates

_MARGINS = (0.25, 0.5, 0.75, 1.0, 1.5)  # as multiples of the tool's own


@dataclass(frozen=True, eq=False)
class InterviewResult:
    """An interview's length, and the percent who get the full interview's decision."""

    asked: float  # the weighted mean number of indicators
    questions: float  # the same, of what an interviewer asks for them
    same_decision: Interval
    among_selected: Interval  # by the full interview
    among_rest: Interval
    # The mean number of questions and the reach, if it stopped sooner or later.
    trade_off: Sequence[tuple[float, float]] = ()

    @property
    def details(self) -> dict[str, float]:
        """What it adds to the model's `details` in results.json."""
        return {
            "asked": self.asked,
            "same_decision": self.same_decision.estimate,
            "same_among_selected": self.among_selected.estimate,
            "same_among_rest": self.among_rest.estimate,
        }

    def warnings(self, agreement: float) -> list[Message]:
        """A warning, if it clearly keeps fewer of the selected than `stop` asks."""
        kept = self.among_selected
        if not kept.estimate < 100 - 300 * (1 - agreement) or kept.high > 100 * agreement:
            return []
        warning = message(
            "stop.falls_short",
            "Stopping early turns away {lost:.1f}% of those whom the full interview selects. "
            "The survey may be too small to learn when to stop. Raise stop, or leave it out.",
            lost=100 - kept.estimate,
        )
        return [warning]


def compare_with_full(
    survey: Survey, columns: Mapping[str, Floats], rows: Flags, replicates: Replicates
) -> InterviewResult:
    """The result on these rows, from the columns that `predictions_of` gives."""
    is_same = (columns["poor"] == columns["full_poor"]).astype(float)

    def percent_same(among: Flags) -> Interval:
        weight = survey.weight * among
        return Interval(100 * replicates.mean(is_same, weight), replicates.sample(weight), PERCENT)

    return InterviewResult(
        asked=weighted.mean(columns["asked"][rows].astype(float), survey.weight[rows]),
        questions=weighted.mean(columns["questions"][rows].astype(float), survey.weight[rows]),
        same_decision=percent_same(rows),
        among_selected=percent_same(rows & (columns["full_poor"] == 1)),
        among_rest=percent_same(rows & (columns["full_poor"] == 0)),
    )


def trade_off(
    survey: Survey, status: str, folds: Ints, tools: Mapping[int, Tool], replicates: Replicates
) -> list[tuple[float, float]]:
    """Held-out length and reach, with each fold's margins narrowed, widened, and then endless."""
    held_out = np.isin(folds, list(tools))
    without_replicates = replace(replicates, factors=replicates.factors[:, :1])
    score, asked = np.zeros((2, len(_MARGINS) + 1, len(survey)))
    for fold, tool in tools.items():
        assert tool.interview is not None
        rows = folds == fold
        answers = {name: survey.answers[name][rows] for name in tool.scored}
        interviews = [_with_margins(tool.interview, factor) for factor in _MARGINS]
        for position, interview in enumerate([*interviews, replace(tool.interview, stages=())]):
            columns = replace(tool, interview=interview).apply(answers, int(rows.sum()))
            score[position, rows], asked[position, rows] = columns["score"], columns["asked"]
    points = []
    for scores, lengths in zip(score, asked, strict=True):
        accuracy = accuracy_of(
            survey,
            status,
            rows=held_out,
            score=scores,
            selected=scores < 0,  # reach does not depend on the cut
            fold=folds,
            replicates=without_replicates,
        )
        if accuracy:
            length = weighted.mean(lengths[held_out], survey.weight[held_out])
            points.append((length, accuracy["reach"].estimate))
    return points


def _with_margins(interview: Interview, factor: float) -> Interview:
    stages = tuple(
        replace(stage, below=factor * stage.below, above=factor * stage.above)
        for stage in interview.stages
    )
    return replace(interview, stages=stages)
