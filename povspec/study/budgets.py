"""What a budget a head would buy under each model. Only a report asks for it."""

from povspec.phrases import phrase
from povspec.programmes.per_head import GroupTargeting, spend_per_head
from povspec.programmes.records import BudgetEffects
from povspec.study.programmes import grouped, scores_of
from povspec.study.results import Study


def lines_with_a_budget(study: Study) -> list[str]:
    """The poverty lines that have models; but none if programmes take the budget's place."""
    if study.plan.proposal and not study.plan.document.spec.report.budget:
        return []
    return [line for line in study.by_target if line in study.survey.lines]


def budget_effects(study: Study, line: str) -> BudgetEffects:
    """The effects of `report.budget` on poverty by this line."""
    return spend_per_head(
        study.survey,
        line,
        study.replicates,
        scores={model.name: scores_of(study, model) for model in study.by_target[line]},
        groups=_group_targeting(study),
        per_head=study.plan.document.spec.report.budget,
    )


def _group_targeting(study: Study) -> GroupTargeting | None:
    """An entry of `report.by`, or else the strata. Only `survey.places` makes it geographic."""
    places = {place.casefold() for place in study.plan.document.spec.survey.places}
    for name in study.plan.groups:
        if name.casefold() in places:
            return GroupTargeting(phrase("geographic ({name})", name=name), grouped(study, name)[1])
    if study.plan.groups:
        name = next(iter(study.plan.groups))
        title = phrase("poorest groups ({name})", name=name)
        return GroupTargeting(title, grouped(study, name)[1])
    design = study.survey.design
    if len(design.sizes) > 1:
        return GroupTargeting(phrase("poorest strata"), design.stratum[design.cluster])
    return None
