"""Short indices: how often they give a household the quintile of the index that they imitate."""

import numpy as np

from povspec.exhibits import Cell, Chart, Exhibit, Figure, Part, Series, Table
from povspec.messages import listing
from povspec.phrases import joined, phrase, plural, template
from povspec.report.capitals import capitalised
from povspec.report.notes import WEIGHTED
from povspec.report.sections.breakdown import SMALL_CELLS, protect_small_cell
from povspec.report.sections.glossary import counting_unit, sample_label
from povspec.study.imitation import Agreement, ImitationResult
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import questions_of
from povspec.training.cuts import FEWEST_IN_A_GROUP

USUAL_BAR = 0.75  # for kappa
_MOST_GROUPS_NAMED = 6
_KAPPA = phrase("Kappa on three groups")
_FIGURES = [_KAPPA, phrase("Same of three groups (%)"), phrase("Same quintile (%)")]
_MEANING = phrase(
    "The three groups are quintiles 1-2, 3 and 4-5. Kappa is Cohen's, on "
    "those groups: 0 is chance, 1 is full agreement, and {bar} is the usual bar.",
    bar=USUAL_BAR,
)
_ALL_ASKED = phrase("The questions include any that is kept, or that makes the groups of by.")


def short_indices(study: Study) -> list[Exhibit]:
    """Each short index's agreement and kappa with the full one, and kappa by its length."""
    results = {model: model.imitation for model in study.models.values() if model.imitation}
    if not results:
        return []
    exhibits: list[Exhibit] = [_overview(results)]
    if any(result.by_length for result in results.values()):
        exhibits += [_kappa_chart(results), _by_length(results)]
    for name in study.plan.groups:
        exhibits.append(_by_breakdown(results, name))
    tables = [_cross_table(study, model, result.overall) for model, result in results.items()]
    return [*exhibits, Part(phrase("Quintile by quintile"), tables, folded=True)]


def in_a_sentence(study: Study, model: ModelResult) -> str:
    """A short index's agreement, for the first screen."""
    assert model.imitation is not None
    overall = model.imitation.overall
    agreement = phrase(
        "{sample}, {model} puts {same:.0f}% of {unit} in the same quintile as {index}.",
        sample=capitalised(sample_label(model)),
        model=model.name,
        same=overall.same_quintile.estimate,
        unit=counting_unit(study),
        index=_imitated(model),
    )
    if overall.kappa.estimate >= USUAL_BAR:
        verdict = template(
            "On three groups (quintiles 1-2, 3 and 4-5), its kappa is {kappa}, which meets the "
            "usual bar of {bar}."
        )
    else:
        verdict = template(
            "On three groups (quintiles 1-2, 3 and 4-5), its kappa is {kappa}, which is under the "
            "usual bar of {bar}."
        )
    sentences = [agreement, phrase(verdict, kappa=overall.kappa.figure(3), bar=USUAL_BAR)]
    return joined([*sentences, *weak_groups(model), *_left_out(model)])


def weak_groups(model: ModelResult) -> list[str]:
    """A sentence that names the groups whose kappa is under the bar, lowest first, if any are."""
    assert model.imitation is not None
    kappas = []
    for group, within in model.imitation.by_group.items():
        words = template("{by}: {group}, on its own quintiles ({kappa:.3f})")
        kappas.append((within.kappa.estimate, words, model.recipe.by, group))
    for by, groups in model.imitation.breakdowns.items():
        for group, among in groups.items():
            kappas.append(
                (among.kappa.estimate, template("{by}: {group} ({kappa:.3f})"), by, group)
            )
    under = sorted((each for each in kappas if each[0] < USUAL_BAR), key=lambda each: each[0])
    names = [phrase(words, by=by, group=group, kappa=kappa) for kappa, words, by, group in under]
    sentence = phrase(
        "For {model}, kappa on three groups of quintiles is under the usual bar of {bar} in: "
        "{groups}.",
        model=model.name,
        bar=USUAL_BAR,
        groups=listing(names, _MOST_GROUPS_NAMED),
    )
    return [sentence] if names else []


def _left_out(model: ModelResult) -> list[str]:
    assert model.imitation is not None
    sentence = plural(
        model.imitation.left_out,
        "{count:,} household has no {index}, and is left out of the comparison with {model}.",
        "{count:,} households have no {index}, and are left out of the comparison with {model}.",
        index=_imitated(model),
        model=model.name,
    )
    return [sentence] if model.imitation.left_out else []


def _imitated(model: ModelResult) -> str:
    """The name of the full index's model, or of its column."""
    return model.recipe.target.model or model.recipe.target.index


def _cells(agreement: Agreement) -> list[Cell]:
    shares = (agreement.same_group, agreement.same_quintile)
    return [agreement.kappa.figure(3), *(share.figure() for share in shares)]


def _overview(results: dict[ModelResult, ImitationResult]) -> Table:
    rows: list[list[Cell]] = []
    for model, result in results.items():
        scales = {phrase("national"): result.overall}
        for group, within in result.by_group.items():
            scales[phrase("within {by}: {group}", by=model.recipe.by, group=group)] = within
        for scale, agreement in scales.items():
            figures = [*_cells(agreement), len(questions_of(model.tool))]
            rows.append([model.name, scale, *figures, _imitated(model), sample_label(model)])
    header = [
        phrase("Model"),
        phrase("Quintiles"),
        *_FIGURES,
        phrase("Questions"),
        phrase("Imitates"),
        phrase("Sample"),
    ]
    held_out = phrase("Held out, both indices and their quintiles are learned in the other folds.")
    left_out = [sentence for model in results for sentence in _left_out(model)]
    note = joined([WEIGHTED, _MEANING, held_out, _ALL_ASKED, *left_out])
    return Table(phrase("Agreement with the full index"), header, rows, note, labels=2)


def _by_breakdown(results: dict[ModelResult, ImitationResult], by: str) -> Table:
    rows: list[list[Cell]] = []
    for model, result in results.items():
        for group, agreement in result.breakdowns[by].items():
            rows.append([model.name, group, int(agreement.households.sum()), *_cells(agreement)])
    note = phrase(
        "Quintiles are the national ones. A group of under {fewest} households is not shown.",
        fewest=FEWEST_IN_A_GROUP,
    )
    return Table(
        phrase("Agreement by {group}", group=by),
        [phrase("Model"), by, phrase("Households"), *_FIGURES],
        rows,
        joined([WEIGHTED, _MEANING, note]),
        labels=2,
    )


def _kappa_chart(results: dict[ModelResult, ImitationResult]) -> Chart:
    series = []
    for model, result in results.items():
        kappas = [agreement.kappa for agreement in result.by_length.values()]
        if kappas:
            series.append(
                Series(
                    model.name,
                    x=list(result.by_length),
                    y=[kappa.estimate for kappa in kappas],
                    style="both",
                    low=[kappa.low for kappa in kappas],
                    high=[kappa.high for kappa in kappas],
                )
            )
    longest = max(max(each.x) for each in series)
    return Chart(
        phrase("Held-out kappa against the number of questions"),
        x_label=phrase("Questions"),
        y_label=_KAPPA,
        series=[*series, Series(phrase("the usual bar"), [1, longest], [USUAL_BAR] * 2, "guide")],
        note=phrase("Each fold chooses and fits its own shorter index. Bars are 95% intervals."),
    )


def _by_length(results: dict[ModelResult, ImitationResult]) -> Table:
    rows: list[list[Cell]] = [
        [model.name, length, *_cells(agreement)]
        for model, result in results.items()
        for length, agreement in result.by_length.items()
    ]
    title = phrase("Held-out agreement by the number of questions")
    header = [phrase("Model"), phrase("Questions"), *_FIGURES]
    return Table(title, header, rows, joined([WEIGHTED, _MEANING, _ALL_ASKED]), labels=2)


def _cross_table(study: Study, model: ModelResult, agreement: Agreement) -> Table:
    rows: list[list[Cell]] = []
    for quintile, (percents, counts) in enumerate(
        zip(agreement.percent, agreement.households, strict=True), 1
    ):
        shades = np.minimum(percents / 20, 1)
        cells = [
            protect_small_cell(Figure(percent, shade=shade), int(count))
            for percent, shade, count in zip(percents, shades, counts, strict=True)
        ]
        rows.append([str(quintile), *cells])
    title = phrase(
        "{model} against {index}, {sample}",
        model=model.name,
        index=_imitated(model),
        sample=sample_label(model),
    )
    short = [phrase("Short {quintile}", quintile=quintile) for quintile in range(1, 6)]
    meaning = phrase("Percent of all {unit}. Quintile 1 is the poorest.", unit=counting_unit(study))
    return Table(
        title, [phrase("Full index"), *short], rows, joined([meaning, WEIGHTED, SMALL_CELLS])
    )
