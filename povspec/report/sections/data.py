"""What was understood of the data. `povspec check` shows this before anything is fitted."""

from collections.abc import Mapping

import numpy as np

from povspec.errors import some
from povspec.exhibits import Cell, Exhibit, Figure, Note, Table, counted, readable
from povspec.files.ledger import in_english
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.questions.answers import WITHHELD
from povspec.questions.question import Question
from povspec.questions.ranges import Range
from povspec.study.plan import Plan
from povspec.study.results import Study
from povspec.survey import weighted
from povspec.survey.anonymity import can_show_mean
from povspec.survey.replicates import MOST_UNITS
from povspec.survey.survey import Survey
from povspec.survey.tallies import tally
from povspec.tool.listing import exact


def data(study: Study) -> list[Exhibit]:
    """Poverty rates, the design, the ledger of rows, and each indicator's type and answers."""
    return understood(study.plan, extremes={})


def understood(plan: Plan, extremes: Mapping[str, tuple[float, float]]) -> list[Exhibit]:
    """The exhibits that describe the data. They need only the plan, and no fitted model.

    `extremes` has the least and the greatest value of each number. Those are single households'
    answers, so `check` shows them and a report does not.
    """
    survey = plan.survey
    exhibits: list[Exhibit] = [Note(str(note)) for note in (*plan.notes, plan.census_note) if note]
    exhibits.append(Note(_design_in_words(plan)))
    if plan.overview.rates:
        exhibits.append(_rate_table(plan))
    ledger: list[list[Cell]] = [
        [entry[0].upper() + entry[1:], count] for entry, count in in_english(plan.ledger).items()
    ]
    exhibits.append(Table("The ledger", ["Rows", "Count"], ledger))
    questions = [
        _question_row(survey, survey.questions[name], extremes.get(name))
        for name in plan.indicators
    ]
    header = ["Indicator", "Question", "Type", "Answers", "Missing (%)"]
    note = ""
    if plan.document.spec.survey.count == "people":
        note = "Means count people, not households: each household is weighted by its size."
    exhibits.append(Table("The indicators", header, questions, note))
    return exhibits + _rare_answers(plan)


def _rate_table(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [name, _line_value(plan.survey, name), Figure(rate.estimate, 2), Figure(rate.se, 2)]
        for name, rate in plan.overview.rates.items()
    ]
    header = ["Line", "Value", f"Poor (% of {plan.document.spec.survey.count})", "Standard error"]
    return Table("Poverty rates", header, rows)


def _line_value(survey: Survey, name: str) -> str:
    if name not in survey.lines:
        return "a 0/1 column"
    line = survey.lines[name]
    mean = readable(weighted.mean(line, survey.weight), 5)
    return mean if np.nanmin(line) == np.nanmax(line) else f"varies; mean {mean}"


def _design_in_words(plan: Plan) -> str:
    design = plan.survey.design
    sampling = plan.document.spec.survey
    strata = counted(len(design.sizes), "stratum", "strata")
    subject = "design" if len(plan.survey) == plan.overview.households else "sample"
    text = f"The {subject} has {strata} and {counted(len(design.stratum), 'cluster')}"
    text += "." if sampling.cluster else ": none is declared, so each household is its own."
    if not sampling.weight:
        text += " No weight is declared, so households count equally."
    if len(design.stratum) == 1:
        return f"{text} One cluster gives no standard errors or intervals."
    lone = int(np.sum(design.sizes == 1))
    if lone:
        text += (
            f" {counted(lone, 'stratum has', 'strata have')} a single cluster: standard errors "
            "and intervals centre it on the overall mean."
        )
    return text


def _question_row(
    survey: Survey, question: Question, extremes: tuple[float, float] | None
) -> list[Cell]:
    stored = survey.answers[question.name]
    blank = question.is_blank(stored)
    if question.kind == "number":
        amounts = question.values(stored)
        mean = weighted.mean(amounts, survey.weight)
        answers = f"mean {readable(mean)}" if can_show_mean(amounts, survey.weight) else ""
        if extremes:
            answers += f"; least {exact(extremes[0])}, greatest {exact(extremes[1])}"
        for code, label in question.own_answers.items():
            answers += f'; {code:g} ("{label}") is an answer of its own'
        if question.allowed != Range():
            answers += f"; allowed: {question.allowed}"
        answers = answers.removeprefix("; ")
    elif question.kind == "binary":
        answers = f"yes: {_answers_with_value(question, 1)}; no: {_answers_with_value(question, 0)}"
    else:
        answers = some(question.answer_names(), 10)
    if question.valid:
        answers += f"; valid if {question.valid}"
    return [question.name, question.wording, question.kind, answers, Figure(100 * blank.mean())]


def _answers_with_value(question: Question, value: int) -> str:
    texts = [answer.text for answer in question.answers if answer.value == value]
    return some(texts, 6) or "nobody"


def _rare_answers(plan: Plan) -> list[Exhibit]:
    questions = plan.survey.questions
    listed = [name for name in plan.indicators if questions[name].kind != "number"]
    households = tally(plan.survey, listed, None)
    withheld = [name for name in listed if questions[name].withheld is not None]
    is_whole = len(plan.survey) == plan.overview.households  # and not a census's sample
    rare = [
        name
        for name in listed
        if name in withheld or (is_whole and households[name].min() < FEWEST_HOUSEHOLDS)
    ]
    if not rare:
        return []
    text = (
        f"Fewer than {FEWEST_HOUSEHOLDS} households gave some answers to {some(rare, 20)}. Such an "
        "answer has no effect of its own: it is pooled with other rare answers or with its "
        "neighbour on a scale, or takes the question's average effect."
    )
    if withheld:
        text += (
            f" Those of {some(withheld, 20)} have no value label, so they appear only as "
            f'"{WITHHELD.label}". In scoring, an unknown answer to these counts as that too.'
        )
    return [Note(text)]


def provenance(study: Study) -> list[Exhibit]:
    """The version, seed, validation scheme and data hashes."""
    plan = study.plan
    scheme = plan.document.spec.validation
    splits = (
        f"{scheme.holdout:.0%} of clusters held out"
        if scheme.holdout
        else f"{scheme.folds} folds of whole clusters"
    )
    replicates = f"{scheme.bootstrap:,} Rao-Wu replicates, without refitting"
    if len(plan.survey.design.stratum) > MOST_UNITS:
        replicates += f", on about {MOST_UNITS:,} random groups of clusters"
    rows: list[list[Cell]] = [
        ["povspec version", str(study.provenance["povspec"])],
        ["Seed", str(scheme.seed)],
        ["Validation", splits if (plan.folds >= 0).any() else "none"],
        ["Intervals", replicates if scheme.bootstrap else "none"],
        ["Data hash (the values in use)", str(study.provenance["data_hash"])],
    ]
    rows += [[f"SHA-256 of {name}", digest] for name, digest in study.file_hashes]
    return [Table("How to reproduce this report", ["Item", "Value"], rows)]
