"""Accuracy against the other lines, and at every cut-off."""

from dataclasses import replace

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Exhibit, Figure, Part, Table
from povspec.plugin.ranking import Ranking
from povspec.report.sections.glossary import TITLES, basis, explained, figure
from povspec.study.evaluation import known_rows
from povspec.study.results import Evaluation, ModelResult, Study
from povspec.survey.survey import Survey
from povspec.training.calibration import is_mixed
from povspec.validation.accuracy import ratios

_GRID = np.arange(1, 20) / 20
_SHOWN = ("poverty_accuracy", "nonpoverty_accuracy", "total_accuracy", "bpac")
_OTHER = ("reach", "auc", "undercoverage", "inclusion_error", "bpac")


def cutoffs(study: Study) -> list[Exhibit]:
    """Each tool against the other lines, and its accuracy at cut-offs from 0.05 to 0.95."""
    models = [model for model in study.models.values() if model.target and model.recipe.ranks]
    rows: list[list[Cell]] = [
        [model.name, f"{line}, {basis(model)}", *(figure(accuracy, name) for name in _OTHER)]
        for model in models
        for line, accuracy in model.evaluation.other_lines.items()
    ]
    note = (
        "The same score, with its cut-off set again for that line. A cut that the model line "
        f"gives as a score stays where it is. {explained()}"
    )
    other = Table(
        "Against the other lines", ["Model", "Line", *(TITLES[n] for n in _OTHER)], rows, note
    )
    parts = [
        Part(f"{model.name} at every cut-off", _tables(study, model), True) for model in models
    ]
    return [*([other] if rows else []), *parts]


def _tables(study: Study, model: ModelResult) -> list[Exhibit]:
    samples = [("in sample", study.survey, model.in_sample)]
    samples += [(f"wave {name}", wave.survey, wave.frozen) for name, wave in model.waves.items()]
    return [
        table
        for sample, survey, judged in samples
        for line in [model.target, *judged.curves]
        if is_mixed(_without_answers(survey).domain(judged.rows), line)
        for table in _pair(f"{model.name} against {line}, {sample}", model, survey, judged, line)
    ]


def _without_answers(survey: Survey) -> Survey:
    return replace(survey, answers={})


def _pair(
    title: str, model: ModelResult, survey: Survey, judged: Evaluation, line: str
) -> list[Table]:
    rows = known_rows(survey, line, judged.rows)
    score, known = judged.columns["score"][rows], _without_answers(survey).domain(rows)
    r = Ranking.of(score, known.weight, known.poor[line])
    if line == model.target:
        p = model.tool.decision.probability(r.scores)
    else:
        p = judged.curves[line].of(r.scores)
    best = int(np.searchsorted(r.cuts, r.best(r.bpac)))
    by_probability = [(float(cut), int(np.sum(p > cut))) for cut in _GRID]
    by_share = [(float(share), int(np.searchsorted(r.cuts, r.share(share)))) for share in _GRID]
    best_p = float(np.mean(p[max(best - 1, 0) : best + 1]))
    return [
        _table(f"{title}: by probability", "Probability above", r, by_probability, (best_p, best)),
        _table(
            f"{title}: by share", "Share selected", r, by_share, (float(r.selected[best]), best)
        ),
    ]


def _table(
    title: str, first: str, r: Ranking, grid: list[tuple[float, int]], best: tuple[float, int]
) -> Table:
    levels = sorted([*grid, best], key=lambda level: level[0])
    at = np.array([selected for _, selected in levels])
    found: Floats = r.found[at]
    leaked = r.selected[at] - found
    shown = ratios(found, r.rate - found, leaked, 1 - r.rate - leaked)
    rows: list[list[Cell]] = [
        [
            Figure(level[0], 3 if level is best else 2),
            *(Figure(shown[name][i], 2) for name in _SHOWN),
        ]
        for i, level in enumerate(levels)
    ]
    strong = [i for i, level in enumerate(levels) if level is best]
    note = "The bold row is the exact optimum of BPAC."
    return Table(title, [first, *(TITLES[name] for name in _SHOWN)], rows, note, strong)
