"""The warnings on the first screen: weak models, misleading comparisons and doubtful fits."""

from itertools import combinations

from povspec.errors import some
from povspec.report.sections.classes import class_cautions
from povspec.study.needs import FEW_POOR, poor_per_fold
from povspec.study.plan import Plan
from povspec.study.results import ModelResult, Study


def accuracy_cautions(study: Study, target: str, models: list[ModelResult]) -> list[str]:
    """Reasons to doubt the accuracy of the models that share a target."""
    cautions = _weak_models(models, study.rates[target].estimate)
    if models[0].held_out and poor_per_fold(study.plan.folds, study.survey.poor[target]) < FEW_POOR:
        cautions.append(
            f"A fold has fewer than {FEW_POOR} poor households, so held-out reach runs high."
        )
    return cautions + _differences_of_cutoff(models)


def model_cautions(study: Study) -> list[str]:
    """Doubts about each model's classes, then each warning from fitting, with its models."""
    cautions = []
    models_by_warning: dict[str, list[str]] = {}
    for model in study.models.values():
        cautions += [f"{model.name}: {text}" for text in class_cautions(study, model)]
        for warning in model.fit.warnings:
            models_by_warning.setdefault(str(warning), []).append(model.name)
    cautions += [f"In {some(names, 8)}: {text}" for text, names in models_by_warning.items()]
    return cautions


def absent_answers(plan: Plan) -> list[str]:
    """Each text or code that the spec looks for in a column, and that no household has."""
    cautions = []
    overviews = {"": plan.overview} | {f"In wave {n}: ": w.overview for n, w in plan.waves.items()}
    for place, overview in overviews.items():
        for event in overview.ledger:
            if event.id == "ledger.no_match":
                column, value = event.values["column"], event.values["value"]
                cautions.append(
                    f"{place}No household has the answer {value} in {column}, which the spec "
                    "looks for. Check its spelling."
                )
    return cautions


def _weak_models(models: list[ModelResult], rate: float) -> list[str]:
    """Name the models whose reach is near the percent poor, which random selection reaches."""
    models_by_grade: dict[str, list[str]] = {}
    for model in models:
        reach = model.accuracy["reach"].estimate
        skill = (reach - rate) / (100 - rate)  # 0 is chance and 1 is perfect
        if skill < 1 / 3:
            near_chance = skill < 0.15 or reach < 1.5 * rate
            grade = "Little better than chance" if near_chance else "Weak"
            models_by_grade.setdefault(grade, []).append(f"{model.name} ({reach:.0f}%)")
    return [
        f"{grade}: {some(names, 8)}. Picking at random would reach {rate:.0f}% of the poor."
        for grade, names in sorted(models_by_grade.items())
    ]


def _differences_of_cutoff(models: list[ModelResult]) -> list[str]:
    """Of the pairs that differ far more in BPAC than in reach, name the one that differs most."""
    gaps = []
    for first, second in combinations([model for model in models if model.recipe.ranks], 2):
        bpac_gap = abs((first.accuracy["bpac"] - second.accuracy["bpac"]).estimate)
        reach_gap = abs((first.accuracy["reach"] - second.accuracy["reach"]).estimate)
        if bpac_gap > max(5, 3 * reach_gap):
            gaps.append((bpac_gap, first.name, second.name, reach_gap))
    if not gaps:
        return []
    bpac_gap, first_name, second_name, reach_gap = max(gaps)
    return [
        f"{first_name} and {second_name} differ mainly by their cut-off: by {bpac_gap:.0f} points "
        f"of BPAC, but only {reach_gap:.1f} of reach. Compare methods by reach, which no cut-off "
        "affects."
    ]
