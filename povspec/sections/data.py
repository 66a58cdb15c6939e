"""What was understood of the data. `povspec check` shows this before anything is fitted."""

import hashlib

import numpy as np

from povspec.errors import some
from povspec.exhibits import Cell, Exhibit, Figure, Note, Table, counted, readable
from povspec.study.ledger import ledger_of
from povspec.study.plan import Plan
from povspec.study.results import Study, poverty_rates
from povspec.survey import weighted
from povspec.survey.question import Question
from povspec.survey.survey import Survey
from povspec.validation.bootstrap import MOST_UNITS


def data(study: Study) -> list[Exhibit]:
    """Poverty rates, the design, the ledger of rows, and each indicator's type and answers."""
    return understood(study.plan)


def understood(plan: Plan) -> list[Exhibit]:
    survey, count = plan.survey, plan.document.spec.survey.count
    rates: list[list[Cell]] = [
        [name, _level(survey, name), Figure(rate.estimate, 2), Figure(rate.se, 2)]
        for name, rate in poverty_rates(survey).items()
    ]
    header = ["Line", "Value", f"Poor (% of {count})", "Standard error"]
    ledger: list[list[Cell]] = [
        [what[0].upper() + what[1:], n] for what, n in ledger_of(plan).items()
    ]
    questions = [_question(survey, survey.questions[name]) for name in plan.indicators]
    return [
        *map(Note, plan.notes),
        Note(_design(plan)),
        *([Table("Poverty rates", header, rates)] if rates else []),
        Table("The ledger", ["Rows", "Count"], ledger),
        Table(
            "The indicators", ["Indicator", "Question", "Type", "Answers", "Missing (%)"], questions
        ),
    ]


def _level(survey: Survey, name: str) -> str:
    if name not in survey.lines:
        return "a 0/1 column"
    line = survey.lines[name]
    mean = readable(weighted.mean(line, survey.weight), 5)
    return mean if np.nanmin(line) == np.nanmax(line) else f"varies; mean {mean}"


def _design(plan: Plan) -> str:
    design, sampling = plan.survey.design, plan.document.spec.survey
    strata = counted(len(design.sizes), "stratum", "strata")
    text = f"The design has {strata} and {counted(len(design.stratum), 'cluster')}"
    text += "." if sampling.cluster else ": none is declared, so each household is its own."
    text += "" if sampling.weight else " No weight is declared, so households count equally."
    if lone := int(np.sum(design.sizes == 1)):
        text += (
            f" {counted(lone, 'stratum has', 'strata have')} a single cluster: standard errors "
            "centre it on the overall mean, and the bootstrap pools such strata."
        )
    return text


def _question(survey: Survey, question: Question) -> list[Cell]:
    stored = survey.answers[question.name]
    blank = question.is_blank(stored)
    if question.kind == "number":
        mean = weighted.mean(stored, survey.weight)
        answers = f"mean {readable(mean)}" if np.sum(~blank) >= 2 else ""
    elif question.kind == "binary":
        yes, no = (
            some([a.text for a in question.answers if a.value == v], 6) or "nobody" for v in (1, 0)
        )
        answers = f"yes: {yes}; no: {no}"
    else:
        answers = some(question.answer_names(), 10)
    return [question.name, question.wording, question.kind, answers, Figure(100 * blank.mean())]


def provenance(study: Study) -> list[Exhibit]:
    """The version, seed, validation scheme and data hashes."""
    plan, scheme = study.plan, study.plan.document.spec.validation
    held = (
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
        ["Validation", held if (plan.folds >= 0).any() else "none"],
        ["Intervals", replicates if scheme.bootstrap else "none"],
        ["Data hash (the values in use)", str(study.provenance["data_hash"])],
    ]
    for path in plan.inputs[:20]:
        with path.open("rb") as file:
            rows.append(
                [f"SHA-256 of {path.name}", hashlib.file_digest(file, "sha256").hexdigest()]
            )
    return [Table("How to reproduce this report", ["Item", "Value"], rows)]
