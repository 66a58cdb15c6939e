"""The accuracy metrics in words, and shared phrases. Every rate names its denominator."""

from collections.abc import Iterable

from povspec.exhibits import Cell
from povspec.study.results import ModelResult, Study
from povspec.validation.accuracy import Accuracy

TITLES = {
    "reach": "Reach (% of poor)",
    "auc": "ROC area",
    "bpac": "BPAC",
    "total_accuracy": "Total accuracy (% of all)",
    "poverty_accuracy": "Poverty accuracy (% of poor)",
    "nonpoverty_accuracy": "Non-poverty accuracy (% of non-poor)",
    "undercoverage": "Undercoverage (% of poor)",
    "leakage": "Leakage (% of poor)",
    "inclusion_error": "Inclusion error (% of selected)",
    "pie": "PIE (% of all)",
}
MEANINGS = {
    "reach": "Reach is the share of the poor found when exactly as many are selected as are poor.",
    "auc": "ROC area is the chance that a poor household scores below another; 0.5 is chance.",
    "undercoverage": "Undercoverage is the poor who are missed, over all the poor.",
    "leakage": "Leakage is the non-poor who are selected, over all the poor.",
    "inclusion_error": "Inclusion error is the non-poor who are selected, over all selected.",
    "pie": "PIE is the share selected less the share that is poor.",
    "bpac": "BPAC is the share of the poor found, less the gap between undercoverage and leakage.",
}


def definitions(*metrics: str) -> str:
    """A table note that defines these accuracy metrics and the ranges printed beside them."""
    sentences = [MEANINGS[metric] for metric in metrics if metric in MEANINGS]
    return " ".join([*sentences, "Ranges are 95% intervals."])


def metric_titles(metrics: Iterable[str]) -> list[str]:
    """The column headings for these accuracy metrics."""
    return [TITLES[metric] for metric in metrics]


def metric_digits(metric: str) -> int:
    """Decimal places to print: three for the ROC area, and one for the percentages."""
    return 3 if metric == "auc" else 1


def metric_cells(accuracy: Accuracy | None, metrics: Iterable[str]) -> list[Cell]:
    """A cell for each metric, with its 95% interval. Without an accuracy, the cells are empty."""
    if not accuracy:
        return ["" for _ in metrics]
    return [accuracy[metric].figure(metric_digits(metric)) for metric in metrics]


def sorted_by_reach(models: Iterable[ModelResult]) -> list[ModelResult]:
    """The models from the highest reach to the lowest. Ties keep the spec's order."""
    return sorted(models, key=lambda model: -round(model.accuracy["reach"].estimate, 8))


def counting_unit(study: Study) -> str:
    """What the weighted percentages count: "people" or "households"."""
    return study.plan.document.spec.survey.count


def sample_label(model: ModelResult) -> str:
    """Where the model's accuracy was measured: "held out" or "in sample"."""
    return "held out" if model.held_out else "in sample"


def target_suffix(study: Study, target: str) -> str:
    """The end of a title that names the poverty line. It is empty if the study has one target."""
    return f", against {target}" if len(study.by_target) > 1 else ""
