"""What was understood of the data. `povspec check` shows this before anything is fitted."""

from collections.abc import Mapping

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Note, Table, readable
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.messages import listing
from povspec.phrases import joined, phrase, plural
from povspec.questions.answers import WITHHELD
from povspec.questions.question import Question
from povspec.questions.ranges import Range
from povspec.questions.wording import worded
from povspec.report.capitals import capitalised
from povspec.report.notes import WEIGHTED
from povspec.study.plan import Plan
from povspec.study.results import Study
from povspec.survey import weighted
from povspec.survey.anonymity import can_show_mean
from povspec.survey.replicates import MOST_UNITS
from povspec.survey.survey import Survey
from povspec.survey.tallies import tally
from povspec.tool.listing import exact

_KINDS = {
    "number": phrase("number"),
    "binary": phrase("binary"),
    "ordinal": phrase("ordinal"),
    "category": phrase("category"),
}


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
        [capitalised(str(entry)), count] for entry, count in plan.ledger.items()
    ]
    exhibits.append(Table(phrase("The ledger"), [phrase("Rows"), phrase("Count")], ledger))
    questions = [
        _question_row(survey, survey.questions[name], extremes.get(name))
        for name in plan.indicators
    ]
    header = [
        phrase("Indicator"),
        phrase("Question"),
        phrase("Type"),
        phrase("Answers"),
        phrase("Missing (%)"),
    ]
    notes = [WEIGHTED, phrase("The share with no answer is a plain count of households.")]
    if plan.document.spec.survey.count == "people":
        notes.append(
            phrase("Means count people, not households: each household is weighted by its size.")
        )
    exhibits.append(Table(phrase("The indicators"), header, questions, joined(notes)))
    return exhibits + _rare_answers(plan)


def _rate_table(plan: Plan) -> Table:
    rows: list[list[Cell]] = [
        [name, _line_value(plan.survey, name), Figure(rate.estimate, 2), Figure(rate.se, 2)]
        for name, rate in plan.overview.rates.items()
    ]
    counts_people = plan.document.spec.survey.count == "people"
    poor = phrase("Poor (% of people)") if counts_people else phrase("Poor (% of households)")
    header = [phrase("Line"), phrase("Value"), poor, phrase("Standard error")]
    return Table(phrase("Poverty rates"), header, rows, WEIGHTED)


def _line_value(survey: Survey, name: str) -> str:
    if name not in survey.lines:
        return phrase("a 0/1 column")
    line = survey.lines[name]
    mean = readable(weighted.mean(line, survey.weight), 5)
    is_constant = np.nanmin(line) == np.nanmax(line)
    return mean if is_constant else phrase("varies; mean {mean}", mean=mean)


def _design_in_words(plan: Plan) -> str:
    design = plan.survey.design
    sampling = plan.document.spec.survey
    strata = plural(len(design.sizes), "{count:,} stratum", "{count:,} strata")
    clusters = plural(len(design.stratum), "{count:,} cluster", "{count:,} clusters")
    if len(plan.survey) == plan.overview.households:
        size = phrase("The design has {strata} and {clusters}.", strata=strata, clusters=clusters)
    else:
        size = phrase("The sample has {strata} and {clusters}.", strata=strata, clusters=clusters)
    sentences = [size]
    if not sampling.cluster:
        sentences.append(phrase("No cluster is declared, so each household is its own."))
    if not sampling.weight:
        sentences.append(phrase("No weight is declared, so households count equally."))
    lone = int(np.sum(design.sizes == 1))
    if len(design.stratum) == 1:
        sentences.append(phrase("One cluster gives no standard errors or intervals."))
    elif lone:
        sentences.append(
            plural(
                lone,
                "{count:,} stratum has a single cluster: standard errors and intervals centre it "
                "on the overall mean.",
                "{count:,} strata have a single cluster: standard errors and intervals centre it "
                "on the overall mean.",
            )
        )
    return joined(sentences)


def _question_row(
    survey: Survey, question: Question, extremes: tuple[float, float] | None
) -> list[Cell]:
    if question.kind == "number":
        answers = _number_in_words(survey, question, extremes)
    elif question.kind == "binary":
        yes, no = _answers_with_value(question, 1), _answers_with_value(question, 0)
        answers = [phrase("yes: {yes}; no: {no}", yes=yes, no=no)]
    else:
        answers = [str(listing(question.answer_names(), 10))]
    if question.valid:
        answers.append(phrase("valid if {rule}", rule=question.valid))
    wording = worded(question.wording, question.translations)
    missing = Figure(100 * question.is_blank(survey.answers[question.name]).mean())
    return [question.name, wording, _KINDS[question.kind], joined(answers, "; "), missing]


def _number_in_words(
    survey: Survey, question: Question, extremes: tuple[float, float] | None
) -> list[str]:
    amounts = question.values(survey.answers[question.name])
    facts: list[str] = []
    if can_show_mean(amounts, survey.weight):
        facts.append(phrase("mean {mean}", mean=readable(weighted.mean(amounts, survey.weight))))
    if extremes:
        least, greatest = map(exact, extremes)
        facts.append(phrase("least {least}, greatest {greatest}", least=least, greatest=greatest))
    for code, label in question.own_answers.items():
        facts.append(phrase('{code:g} ("{label}") is an answer of its own', code=code, label=label))
    if question.allowed != Range():
        facts.append(phrase("allowed: {answers}", answers=str(question.allowed)))
    return facts


def _answers_with_value(question: Question, value: int) -> str:
    texts = [answer.text for answer in question.answers if answer.value == value]
    return str(listing(texts, 6)) or phrase("nobody")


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
    text = phrase(
        "Fewer than {fewest} households gave some answers to {questions}. Such an answer has no "
        "effect of its own: it is pooled with other rare answers or with its neighbour on a "
        "scale, or takes the question's average effect.",
        fewest=FEWEST_HOUSEHOLDS,
        questions=listing(rare, 20),
    )
    if withheld:
        text += " " + phrase(
            'Those of {questions} have no value label, so they appear only as "{label}". In '
            "scoring, an unknown answer to these counts as that too.",
            questions=listing(withheld, 20),
            label=WITHHELD.text,
        )
    return [Note(text)]


def provenance(study: Study) -> list[Exhibit]:
    """The version, seed, validation scheme and data hashes."""
    plan = study.plan
    scheme = plan.document.spec.validation
    splits = (
        phrase("{percent:.0f}% of clusters held out", percent=100 * scheme.holdout)
        if scheme.holdout
        else phrase("{folds} folds of whole clusters", folds=scheme.folds)
    )
    replicates = phrase("{count:,} Rao-Wu replicates, without refitting", count=scheme.bootstrap)
    if len(plan.survey.design.stratum) > MOST_UNITS:
        replicates += ", " + phrase(
            "on about {count:,} random groups of clusters", count=MOST_UNITS
        )
    rows: list[list[Cell]] = [
        [phrase("povspec version"), str(study.provenance["povspec"])],
        [phrase("Seed"), str(scheme.seed)],
        [phrase("Validation"), splits if (plan.folds >= 0).any() else phrase("none")],
        [phrase("Intervals"), replicates if scheme.bootstrap else phrase("none")],
        [phrase("Data hash (the values in use)"), str(study.provenance["data_hash"])],
    ]
    rows += [[phrase("SHA-256 of {file}", file=name), digest] for name, digest in study.file_hashes]
    return [Table(phrase("How to reproduce this report"), [phrase("Item"), phrase("Value")], rows)]
