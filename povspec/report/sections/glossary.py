"""The accuracy figures in words. Every rate names its denominator."""

from povspec.exhibits import Figure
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


def explained(*names: str) -> str:
    return " ".join(
        [*(MEANINGS[name] for name in names if name in MEANINGS), "Ranges are 95% intervals."]
    )


def figure(accuracy: Accuracy | None, name: str) -> Figure | str:
    return accuracy[name].figure(3 if name == "auc" else 1) if accuracy else ""


def unit(study: Study) -> str:
    return study.plan.document.spec.survey.count


def basis(model: ModelResult) -> str:
    return "held out" if model.held_out else "in sample"


def against(study: Study, target: str) -> str:
    """For a title, where it is not plain which target is meant."""
    return f", against {target}" if len(study.by_target) > 1 else ""
