"""The first screen's warnings: failures, models not to use, and doubtful fits."""

from collections.abc import Iterable
from itertools import combinations

from povspec.messages import listing
from povspec.phrases import joined, phrase
from povspec.study.needs import FEW_POOR
from povspec.study.objections import CHANCE, CUT, WEAK, class_doubts, objections
from povspec.study.plan import Plan
from povspec.study.recommendation import featured_model, has_few_poor
from povspec.study.results import ModelResult, Study


def failures(study: Study) -> list[str]:
    """Each model or other step that failed, and why."""
    models = study.plan.document.spec.models
    texts: list[str] = []
    for what, why in study.failures.items():
        if any(what == name or what.startswith(f"{name}, ") for name in models):
            texts.append(phrase("Model {model} failed: {why}", model=what, why=why))
        else:
            texts.append(phrase("{what} failed: {why}", what=what[0].upper() + what[1:], why=why))
    return texts


def accuracy_cautions(study: Study, target: str) -> list[str]:
    """The models that rank badly or cut badly, and any reason to doubt all their figures."""
    grounds = objections(study, target)
    models = study.by_target[target]
    rate = study.rates[target].estimate
    cautions: list[str] = []
    for ground, grade in ((CHANCE, phrase("Little better than chance")), (WEAK, phrase("Weak"))):
        graded = [model for model in models if ground in grounds[model.name]]
        if graded:
            cautions.append(_graded(grade, graded, rate))
    for model in models:
        if CUT in grounds[model.name] and WEAK not in grounds[model.name]:
            cautions.append(_bad_cut(model, rate))
    if models[0].held_out and has_few_poor(study, target):
        cautions.append(
            phrase(
                "A fold has fewer than {count} poor households, so held-out reach runs high.",
                count=FEW_POOR,
            )
        )
    return cautions


def _graded(grade: str, models: list[ModelResult], rate: float) -> str:
    names = [
        phrase("{model} ({reach:.0f}%)", model=model.name, reach=model.accuracy["reach"].estimate)
        for model in models
    ]
    return phrase(
        "{grade}: {models}. Picking at random would reach {rate:.0f}% of the poor.",
        grade=grade,
        models=listing(names, 8),
        rate=rate,
    )


def _bad_cut(model: ModelResult, rate: float) -> str:
    fault = phrase(
        "The cut-off of {model} is far off: it selects {selected:.0f} of every 100, where "
        "{poor:.0f} are poor.",
        model=model.name,
        selected=model.accuracy.headcount.estimate,
        poor=rate,
    )
    cure = phrase("With cutoff=rate it would select about as many as are poor.")
    return joined([fault, cure]) if model.recipe.cutoff else fault


def general_cautions(study: Study) -> list[str]:
    """The warnings that belong to no one poverty line, and stay in view."""
    ruled_out = _ruled_out(study)
    in_question = [model for model in study.models.values() if model not in ruled_out]
    return [*absent_answers(study.plan), *_model_cautions(study, in_question), *study.problems]


def further_cautions(study: Study) -> list[str]:
    """The warnings that may be folded: more about models that are already warned against."""
    cautions = _model_cautions(study, _ruled_out(study))
    for models in study.by_target.values():
        cautions += _differences_of_cutoff(models)
    return cautions


def _ruled_out(study: Study) -> list[ModelResult]:
    """The models that `accuracy_cautions` warns against, unless the brief features them."""
    ruled_out = []
    for target, models in study.by_target.items():
        grounds = objections(study, target)
        featured = featured_model(study, target)
        ruled_out += [
            m for m in models if m is not featured and {CHANCE, WEAK, CUT} & {*grounds[m.name]}
        ]
    return ruled_out


def _model_cautions(study: Study, models: Iterable[ModelResult]) -> list[str]:
    """Doubts about each model's classes, then each warning from fitting, with its models."""
    cautions: list[str] = []
    models_by_warning: dict[str, list[str]] = {}
    for model in models:
        for doubt in class_doubts(study, model):
            cautions.append(_about([model.name], str(doubt)))
        for warning in model.fit.warnings:
            models_by_warning.setdefault(str(warning), []).append(model.name)
    for text, names in models_by_warning.items():
        cautions.append(_about(names, text))
    return cautions


def _about(names: list[str], text: str) -> str:
    if len(names) == 1:
        return phrase('Model "{model}": {text}', model=names[0], text=text)
    return phrase("Models {models}: {text}", models=listing(names, 8), text=text)


def absent_answers(plan: Plan) -> list[str]:
    """Each text or code that the spec looks for in a column, and that no household has."""
    cautions: list[str] = []
    overviews = {"": plan.overview} | {name: wave.overview for name, wave in plan.waves.items()}
    for wave, overview in overviews.items():
        for event in overview.ledger:
            if event.id != "ledger.no_match":
                continue
            text = phrase(
                "No household has the answer {value} in {column}, which the spec looks for. Check "
                "its spelling.",
                value=event.values["value"],
                column=event.values["column"],
            )
            cautions.append(
                phrase("In wave {wave}: {text}", wave=wave, text=text) if wave else text
            )
    return cautions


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
        phrase(
            "{first} and {second} differ mainly by their cut-off: by {bpac:.0f} points of BPAC, "
            "but only {reach:.1f} of reach. Compare methods by reach, which no cut-off affects.",
            first=first_name,
            second=second_name,
            bpac=bpac_gap,
            reach=reach_gap,
        )
    ]
