"""The first screen: which model to use, how good it is, and what to beware of."""

from itertools import combinations

import numpy as np

from povspec.errors import some
from povspec.exhibits import Cell, Exhibit, Figure, Note, Table, counted
from povspec.report.sections.classes import class_findings
from povspec.report.sections.glossary import TITLES, against, basis, explained, figure, unit
from povspec.study.needs import FEW_POOR, poor_per_fold
from povspec.study.results import ModelResult, Study, Verdict

_SHOWN = ("reach", "undercoverage", "inclusion_error", "bpac")


def answer(study: Study) -> list[Exhibit]:
    """Which model does best held out, and by how much."""
    shown: list[Exhibit] = []
    for target, models in study.by_target.items():
        verdict = study.verdicts.get(target)
        shown += [_verdict(study, target, verdict), Note(_in_practice(study, target, verdict))]
        shown.append(_table(study, target, models, verdict))
        shown += [Note(text, "warning") for text in _cautions(study, target, models)]
    if untargeted := [model for model in study.models.values() if not model.target]:
        shown += _without_target(study, untargeted)
    for model in study.models.values():
        shown += [Note(f"{model.name}: {text}", "warning") for text in class_findings(study, model)]
    warned: dict[str, list[str]] = {}
    for model in study.models.values():
        for warning in model.fit.warnings:
            warned.setdefault(str(warning), []).append(model.name)
    shown += [Note(f"In {some(names, 8)}: {text}", "warning") for text, names in warned.items()]
    failed = [
        Note(f"Model {name} failed: {why}", "warning") for name, why in study.failures.items()
    ]
    return [*failed, *shown, *(Note(problem, "warning") for problem in study.problems)]


def _verdict(study: Study, target: str, verdict: Verdict | None) -> Note:
    if verdict is None:
        return Note(
            "No model was validated, so none is named best. These figures come from the households "
            "that were fitted, and flatter the models.",
            "answer",
        )
    best, lead, reach = verdict.best.name, verdict.lead, verdict.best.accuracy["reach"]
    finds = f"{reach.estimate:.1f}% of the poor{against(study, target)}"
    if lead is None or verdict.second is None:
        return Note(f"Held out, {best} reaches {finds}{_range(reach.low, reach.high)}.", "answer")
    margin = f"{lead.estimate:.1f} points{_range(lead.low, lead.high)}"
    if verdict.clear:
        text = (
            f"{best} does best held out. It reaches {finds}, ahead of {verdict.second.name} by "
            f"{margin}."
        )
        return Note(text, "answer")
    doubt = "is within sampling error" if np.isfinite(lead.low) else "was not tested"
    return Note(
        f"There is no clear winner. Held out, {best} reaches the most, {finds}, but its lead over "
        f"{verdict.second.name} of {margin} {doubt}.",
        "answer",
    )


def _range(low: float, high: float) -> str:
    return f" (95% interval {Figure(low).text} to {Figure(high).text})" if np.isfinite(low) else ""


def _in_practice(study: Study, target: str, verdict: Verdict | None) -> str:
    rate = study.rates[target]
    error = f" (standard error {rate.se:.1f})" if np.isfinite(rate.se) else ""
    text = f'{rate.estimate:.1f}% of {unit(study)} are poor by the line "{target}"{error}.'
    if verdict is None:
        return text
    best, models = verdict.best, study.by_target[target]
    missed, wrong = (best.accuracy[name].estimate for name in ("undercoverage", "inclusion_error"))
    text += f" At its own cut-off, {best.name} misses {missed:.0f}% of the poor"
    text += f", and {wrong:.0f}% of those it selects are not poor." if np.isfinite(wrong) else "."
    level = [m for m in models if not (best.accuracy["reach"] - m.accuracy["reach"]).low > 0]
    shortest = min([best, *level], key=lambda model: len(model.tool.counted))
    if shortest is not best and verdict.lead and np.isfinite(verdict.lead.low):
        asks = counted(len(shortest.tool.counted), "question")
        text += (
            f" Of the models not clearly behind it, {shortest.name} is the shortest, with {asks}."
        )
    return text


def _table(study: Study, target: str, models: list[ModelResult], verdict: Verdict | None) -> Table:
    models = sorted(models, key=lambda model: -round(model.accuracy["reach"].estimate, 8))
    rows: list[list[Cell]] = [
        [
            m.name,
            m.recipe.method.name,
            len(m.tool.counted),
            *(figure(m.accuracy, n) for n in _SHOWN),
        ]
        for m in models
    ]
    held = "Held out means scored by a tool fitted without that household's cluster. "
    return Table(
        f"Accuracy {basis(models[0])}{against(study, target)}",
        ["Model", "Method", "Questions", *(TITLES[name] for name in _SHOWN)],
        rows,
        held * bool(verdict) + explained(*_SHOWN),
        [0] if verdict and verdict.clear else [],
    )


def _cautions(study: Study, target: str, models: list[ModelResult]) -> list[str]:
    rate, found = study.rates[target].estimate, []
    reach = {model.name: model.accuracy["reach"] for model in models}
    graded: dict[str, list[str]] = {}
    for name, own in reach.items():
        skill = (own.estimate - rate) / (100 - rate)  # of the way from chance to perfect
        if skill < 1 / 3:
            near_chance = skill < 0.15 or own.estimate < 1.5 * rate
            grade = "Little better than chance" if near_chance else "Weak"
            graded.setdefault(grade, []).append(f"{name} ({own.estimate:.0f}%)")
    for grade, names in sorted(graded.items()):
        found.append(
            f"{grade}: {some(names, 8)}. Picking at random would reach {rate:.0f}% of the poor."
        )
    if models[0].held_out and poor_per_fold(study.plan.folds, study.survey.poor[target]) < FEW_POOR:
        found.append(
            f"A fold has fewer than {FEW_POOR} poor households, so held-out reach runs high."
        )
    gaps = [
        (abs(bpac), a.name, b.name, abs(ranking))
        for a, b in combinations([model for model in models if model.recipe.ranks], 2)
        for bpac, ranking in [[(a.accuracy[n] - b.accuracy[n]).estimate for n in ("bpac", "reach")]]
        if abs(bpac) > max(5, 3 * abs(ranking))
    ]
    if gaps:
        bpac, one, other, ranking = max(gaps)
        found.append(
            f"{one} and {other} differ mainly by their cut-off: by {bpac:.0f} points of BPAC, but "
            f"only {ranking:.1f} of reach. Compare methods by reach, which no cut-off affects."
        )
    return found


def _without_target(study: Study, models: list[ModelResult]) -> list[Exhibit]:
    def gives(model: ModelResult) -> str:
        if classes := model.tool.decision.classes:
            shares = ", ".join(f"{share:.0f}%" for share in model.fit.class_shares)
            return f"{counted(classes, 'class', 'classes')}: {shares}"
        explained = model.fit.component.variance_explained if model.fit.component else None
        if explained is not None and not model.recipe.by:
            return f"quintiles; the index explains {explained:.1f}% of the variance"
        return "a score"

    rows: list[list[Cell]] = [
        [m.name, m.recipe.method.name, len(m.tool.counted), gives(m)] for m in models
    ]
    text = (
        f"These models rank or group {unit(study)} without a poverty line, so their accuracy "
        "cannot be measured, and none is named best."
    )
    table = Table("Models without a poverty line", ["Model", "Method", "Questions", "Gives"], rows)
    return [Note(text, "plain" if study.by_target else "answer"), table]
