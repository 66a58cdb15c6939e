"""What a budget a head buys under each tool: the simulation for a spec with no programmes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Ints
from povspec.phrases import phrase
from povspec.programmes import cautions
from povspec.programmes.coverage import COVERAGES, coverage_of, curve
from povspec.programmes.payout import effects, shared_payout
from povspec.programmes.population import Population, population_of
from povspec.programmes.queues import Queue, reach_all
from povspec.programmes.rankings import Scores, rank_areas, rank_households
from povspec.programmes.records import BudgetEffects
from povspec.programmes.schemes import true_ranking
from povspec.survey.survey import Survey
from povspec.validation.bootstrap import Interval, Replicates
from povspec.validation.folds import NEVER

PERFECT, UNIVERSAL = phrase("perfect targeting"), phrase("universal")


@dataclass(frozen=True, eq=False)
class GroupTargeting:
    """Groups of households, of which the poorest are covered first."""

    name: str
    member: Ints  # each household's group, from 0


def spend_per_head(
    survey: Survey,
    line: str,
    replicates: Replicates,
    *,
    scores: Mapping[str, Scores],
    groups: GroupTargeting | None,
    per_head: float | None,
) -> BudgetEffects:
    """The effect of sharing a budget equally among the people whom each tool selects.

    Args:
        survey: The households; of a census, the sample.
        line: The name of the poverty line.
        replicates: The study's bootstrap replicates.
        scores: What each model says of the households. All are held out, or none is.
        groups: Groups to target beside the models.
        per_head: The budget. By default it is the mean shortfall from the line.
    """
    weight = survey.weight_by_household
    first = next(iter(scores.values()))
    scored = first.fold != NEVER
    whole = population_of(survey, line, replicates, among=np.ones(len(survey), bool), weight=weight)
    population = whole
    if not scored.all():
        population = population_of(survey, line, replicates, among=scored, weight=weight)
    people = population.people / population.people.sum()
    per_head = per_head or population.mean_shortfall

    rankings = {name: rank_households(population, each) for name, each in scores.items()}
    rankings[PERFECT] = true_ranking(population)
    selected = {name: ranking.selected for name, ranking in rankings.items()}
    selected[UNIVERSAL] = np.ones(len(population), bool)
    # A tool says nothing of the order among its best-off households, however many they are. So a
    # yes-or-no rule is never stretched past those whom it selects.
    queues = {
        name: Queue.by(np.where(ranking.best_off & ~ranking.selected, np.inf, ranking.percentile))
        for name, ranking in rankings.items()
    }
    if groups:
        fold = first.fold if first.held_out else np.full(len(survey), NEVER)
        queues[groups.name] = Queue.by(rank_areas(population, whole, groups.member, fold).place)
    queues[PERFECT] = queues.pop(PERFECT)  # the bounds come last

    rate = population.poverty_rate
    budget = per_head * float(population.all_people[0])
    at_poverty_rate, curves = {}, {}
    for name, queue in queues.items() if rate else ():
        most = coverage_of(population, queue) + 1e-9
        coverages = [coverage for coverage in (rate, *COVERAGES) if coverage <= most]
        points = curve(population, queue, coverages, shares=population.size, budget=budget)
        if rate <= most:
            at_poverty_rate[name] = points.pop(0)
        curves[name] = points
    return BudgetEffects(
        per_head=per_head,
        before=(100 * population.before @ people).tolist(),
        as_selected={name: _shared(population, rows, per_head) for name, rows in selected.items()},
        at_poverty_rate=at_poverty_rate,
        curves=curves,
        notes=[*cautions.of_population(population, whole), *cautions.of_rankings(rankings)],
    )


def _shared(population: Population, selected: Flags, per_head: float) -> Mapping[str, Interval]:
    _, paid = reach_all(population, Queue.by(np.where(selected, 0, np.inf)))
    budget = per_head * population.all_people
    payout = shared_payout(population, paid, population.size, budget, np.zeros(len(budget)))
    return effects(population, payout)
