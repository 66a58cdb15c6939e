"""Hands a study's models and groups to the simulation of its programmes."""

from dataclasses import replace

import numpy as np

from povspec.errors import PovspecError
from povspec.failures import Failures
from povspec.phrases import phrase
from povspec.programmes.costing import Grouped, cost_programmes
from povspec.programmes.proposal import Proposal
from povspec.programmes.rankings import Scores
from povspec.programmes.records import Costing
from povspec.questions.answers import NO_ANSWER
from povspec.study.results import ModelResult, Study


def with_programmes(study: Study, failures: Failures) -> Study:
    """The study with its programmes costed, if it has any."""
    if study.plan.proposal:
        with failures.noting("programmes"):
            study = replace(study, programmes=_costing(study, study.plan.proposal, failures))
    return study


def _costing(study: Study, proposal: Proposal, failures: Failures) -> Costing:
    options = {}
    for name, terms in proposal.options.items():
        with failures.noting(phrase("programme {name}", name=name)):
            if terms.rank and terms.rank not in study.models:
                raise PovspecError(f"it ranks by {terms.rank}, which failed")
            options[name] = terms
    ranked_by = [terms.rank for terms in options.values() if terms.rank]
    return cost_programmes(
        replace(proposal, options=options),
        study.survey,
        study.replicates,
        scores={name: scores_of(study, study.models[name]) for name in ranked_by},
        groups={name: grouped(study, name) for name in study.plan.groups},
        has_population=study.plan.document.spec.survey.population is not None,
    )


def scores_of(study: Study, model: ModelResult) -> Scores:
    """What the model says of each household, held out if it was."""
    evaluation = model.evaluation
    selected = evaluation.columns.get("poor")
    return Scores(
        score=evaluation.full_score,
        selected=None if selected is None else selected == 1,
        fold=study.folds_of(model),
        held_out=model.held_out is not None,
        has_cuts_by_group=model.tool.decision.cuts is not None,
        stops_early=model.tool.interview is not None,
    )


def grouped(study: Study, name: str) -> Grouped:
    """An entry of `report.by`. Blank answers form a group of their own."""
    question = study.plan.groups[name]
    labels, member = study.survey.questions[question].groups(study.survey.answers[question])
    member = member.astype(np.intp)
    if (member < 0).any():
        return [*labels, NO_ANSWER], np.where(member < 0, len(labels), member)
    return labels, member
