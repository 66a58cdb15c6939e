"""What it would cost, and do to poverty, to pay those whom each quota selects."""

from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.programmes.coverage import curve
from povspec.programmes.population import Population, population_of, quotient
from povspec.programmes.proposal import Terms
from povspec.programmes.queues import Queue
from povspec.study.budgets import lines_with_a_budget
from povspec.study.quotas import EVERYONE
from povspec.study.results import ModelResult, Study
from povspec.validation.folds import NEVER


@dataclass(frozen=True, eq=False, kw_only=True)
class QuotaCosts:
    """A programme's figures under some quotas. Changes are in percentage points of people."""

    cost: Floats  # with screening; for each head of population, unless `is_total`
    mean_transfer: Floats  # to a household that is paid
    headcount: Floats
    gap: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Payments:
    """The programme that the explorer pays: the spec's own, or else its budget a head."""

    line: str
    terms: Terms  # with a transfer or a budget, and not both
    is_total: bool  # whether the size of the population is known
    population: Population
    transfer: Floats  # to each of its households; under a budget, their shares of it

    @property
    def rests_on(self) -> list[Flags]:
        """Among the survey's households, those who can be paid, and the poor among them."""
        paid, poor = np.zeros((2, len(self.population.rows)), bool)
        paid[self.population.rows] = self.transfer > 0
        poor[self.population.rows] = self.population.poor > 0
        return [paid, paid & poor]

    def under(self, quotas: Ints, first_percent: Ints) -> QuotaCosts:
        """Its figures, given the smallest quota that selects each of the survey's households."""
        population, transfer = self.population, self.transfer
        paid_at = np.where(transfer > 0, first_percent[population.rows], EVERYONE)
        queue = Queue(np.where(transfer > 0, 0, EVERYONE), paid_at, EVERYONE)
        weight = population.scale[0] * population.weight
        people = population.people / population.people.sum()

        def totals(paid: Floats, screened: float = 0.0) -> Floats:
            return np.cumsum(queue.loads(screened * weight, paid))[quotas]

        heads = 1 if self.is_total else population.all_people[0]
        if self.terms.transfer:
            headcount, gap, _ = 100 * people * population.changes(transfer)
            return QuotaCosts(
                cost=totals(weight * transfer, self.terms.screening) / heads,
                mean_transfer=quotient(totals(weight * transfer), totals(weight)),
                headcount=totals(headcount),
                gap=totals(gap),
            )
        budget, coverages = self.terms.budget or 0.0, totals(people)
        points = curve(
            population,
            queue,
            coverages[coverages > 0],
            shares=transfer,
            budget=budget,
            screening=self.terms.screening,
        )
        # The smallest quotas may pay no one.
        figures = [(np.nan, 0.0, 0.0)] * (len(quotas) - len(points))
        figures += [(point.mean_transfer, point.headcount, point.gap) for point in points]
        mean_transfer, headcount, gap = np.transpose(figures)
        cost = np.full(len(quotas), budget / heads)
        return QuotaCosts(cost=cost, mean_transfer=mean_transfer, headcount=headcount, gap=gap)


def payments_of(study: Study, model: ModelResult) -> Payments | None:
    """What the model's households would be paid. None if the survey cannot tell its effect."""
    survey, proposal, spec = study.survey, study.plan.proposal, study.plan.document.spec
    replicates = replace(study.replicates, factors=study.replicates.factors[:, :1])
    among = study.folds_of(model) != NEVER
    ones = np.ones(len(survey))
    if proposal and study.programmes:
        is_total = study.programmes.has_population
        line, terms = proposal.line, _terms_for(study, model)
        population = population_of(
            survey,
            line,
            replicates,
            among=among,
            weight=survey.numbers.get(proposal.weight, ones),
            per=survey.numbers.get(proposal.per),
            households=proposal.households if is_total else 1.0,
        )
        transfer = np.nan_to_num(survey.numbers.get(terms.transfer, ones)[population.rows])
    elif model.target in lines_with_a_budget(study):
        is_total, line, weight = False, model.target, survey.weight_by_household
        population = population_of(survey, line, replicates, among=among, weight=weight)
        per_head = spec.report.budget or population.mean_shortfall
        terms = Terms(budget=per_head * float(population.all_people[0]))
        transfer = population.size
    else:
        return None
    if not (terms.transfer or terms.budget):
        return None
    return Payments(
        line=line, terms=terms, is_total=is_total, population=population, transfer=transfer
    )


def _terms_for(study: Study, model: ModelResult) -> Terms:
    """Those of an option that goes by the model alone, or else the ones that all options share.

    A budget beside a transfer is dropped, since it is now the quota that limits the payments.
    """
    proposal, block = study.plan.proposal, study.plan.document.spec.programmes
    assert proposal is not None and block is not None
    own = [
        terms
        for terms in proposal.options.values()
        if terms.rank == model.name and not (terms.eligible or terms.areas)
    ]
    terms = own[0] if own else replace(proposal.bounds, screening=block.screening)
    return replace(terms, budget=None) if terms.transfer else terms
