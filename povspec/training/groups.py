"""`by=`: a fit for each group, put on one scale as one rule."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from povspec.arrays import Floats
from povspec.disk.array import each, full
from povspec.errors import PovspecError, located
from povspec.exhibits import Part
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.tool.pieces import Answers, Lookup
from povspec.tool.rule import Additive, Effect, Sum, outputs_of
from povspec.training.learned import ORIENTED, Learned
from povspec.training.recipe import Recipe


def fit_by_group(recipe: Recipe, survey: Survey, learn: Callable[[Survey], Learned]) -> Learned:
    """Regressions share their scale. Each group's index is regressed onto the national one."""
    question = survey.questions[recipe.by]
    labels, member = question.groups(survey.answers[recipe.by])
    group_of_answer = question.groups(np.arange(len(question.answers)))[1]
    national = learn(survey) if recipe.is_index else None
    shares = np.bincount(member, survey.weight, len(labels)) / survey.weight.sum()
    fits, effects = {}, []
    for at in np.flatnonzero(shares):
        label, group = labels[at], survey.domain(member == at)
        with located(f"group {label} of {recipe.by}"):
            fit = fits[label] = learn(_led_by(national, group) if national else group)
            if not isinstance(fit.rule, Additive):
                raise PovspecError("by needs an additive score")
            shift, slope = _onto(national, fit, group, recipe.weighted) if national else (0.0, 1.0)
        # A group that these rows lack takes the average of the others.
        inside = np.where(shares > 0, np.arange(len(shares)) == at, shares[at])[group_of_answer]
        gate, own = Lookup(recipe.by, tuple(inside.tolist()), float(shares[at])), fit.rule.sums[0]
        effects.append(Effect((gate,), shift + slope * own.constant))
        effects += [
            replace(e, pieces=(gate, *e.pieces), weight=slope * e.weight) for e in own.effects
        ]
    first = next(iter(fits.values()))
    parts = {**({"national": national} if national else {}), **fits}
    return replace(
        first,
        rule=Additive((Sum.of(0, effects),)),
        details={
            **(national.details if national else {}),
            "groups": {label: dict(fit.details) for label, fit in fits.items()},
        },
        notes=_notes(parts, [label for label in labels if label not in fits], bool(national)),
        equations=lambda: [
            replace(equation, group=f"{recipe.by}[{label}]")
            for label, fit in fits.items()
            for equation in fit.equations()
        ],
        exhibits=lambda: [
            Part(f"{recipe.by}: {label}", shown)
            for label, fit in parts.items()
            if (shown := fit.exhibits())
        ],
    )


def _notes(parts: Mapping[str, Learned], unfitted: list[str], is_index: bool) -> tuple[str, ...]:
    own = [
        f"{label}: {note}"
        for at, (label, fit) in enumerate(parts.items())
        for note in fit.notes
        if not (is_index and at and note.startswith(ORIENTED))
    ]
    return (
        *own,
        *(
            f"{label}: no household to fit on, so it takes the other groups' average."
            for label in unfitted
        ),
    )


def _scores(fit: Learned, group: Survey) -> Floats:
    def chunk(answers: Answers, rows: range) -> Floats:
        return outputs_of(fit.rule, answers, len(rows))[:, 0]

    return each(chunk, group.answers, range(len(group)))


def _led_by(national: Learned, group: Survey) -> Survey:
    """With the national index standing in for welfare, so that the group's points the same way."""
    return replace(
        group,
        welfare=np.exp(np.tanh(_scores(national, group) / 10)),
    )


def _onto(national: Learned, own: Learned, group: Survey, weigh: bool) -> tuple[float, float]:
    w = group.weight if weigh else full(len(group), 1)
    x, y = _scores(own, group), _scores(national, group)
    x_mean, y_mean = weighted.mean(x, w), weighted.mean(y, w)
    slope = float(w @ ((x - x_mean) * (y - y_mean)) / (w @ (x - x_mean) ** 2))
    return y_mean - slope * x_mean, slope
