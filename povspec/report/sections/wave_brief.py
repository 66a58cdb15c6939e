"""The brief for other surveys: whether a tool still works there, and how the types have moved."""

import numpy as np

from povspec.exhibits import Cell, Exhibit, Note, Portraits, Table
from povspec.messages import listing
from povspec.phrases import joined, phrase
from povspec.plugin.grouping import Grouping
from povspec.report.sections import refits
from povspec.report.sections.glossary import counting_unit, metric_cells, metric_titles, weighting
from povspec.report.sections.type_brief import in_a_few_words, largest_types, typologies
from povspec.study.class_dimensions import classes_of
from povspec.study.recommendation import featured_model
from povspec.study.refit_specs import tool_stem
from povspec.study.refits import TOLERATED
from povspec.study.results import ModelResult, Study, WaveResult

_METRICS = ("reach", "undercoverage", "inclusion_error")


def wave_brief(study: Study) -> list[Exhibit]:
    """A few sentences on each wave, about the models that the other briefs feature."""
    tools = [featured_model(study, target) for target in study.by_target]
    indices = [m for m in study.fitted.values() if m.tool.decision.quintiles and not m.target]
    exhibits: list[Exhibit] = []
    for wave in study.plan.waves:
        for model in tools:
            exhibits += _tool_on_wave(study, model, wave)
        for model in typologies(study)[:1]:
            exhibits += _types_on_wave(study, model, wave)
        for model in indices[:1]:
            exhibits += _index_on_wave(study, model, wave)
        exhibits += _misjudged_rates(study, wave)
        for name, model in study.models.items():
            if wave in model.waves and model.waves[wave].unscored and model in tools:
                exhibits.append(_unscored(name, wave, model.waves[wave]))
    return exhibits


def _tool_on_wave(study: Study, model: ModelResult, wave: str) -> list[Note]:
    accuracy = model.waves[wave].frozen.accuracy if wave in model.waves else None
    if accuracy is None:
        return []
    sentences: list[str] = [
        phrase(
            "On wave {wave}, the unchanged {model} finds {found:.0f} of every 100 poor {unit}, "
            "against {before:.0f} in the first survey.",
            wave=wave,
            model=model.name,
            found=accuracy["poverty_accuracy"].estimate,
            unit=counting_unit(study),
            before=model.accuracy["poverty_accuracy"].estimate,
        )
    ]
    not_poor = accuracy["inclusion_error"].estimate
    if np.isfinite(not_poor):
        sentences.append(
            phrase("Of every 100 that it selects, {count:.0f} are not poor.", count=not_poor)
        )
    if wave in model.refits:
        sentences.append(_what_to_do(model, wave))
    return [Note(joined(sentences), "answer" if wave in model.refits else "plain")]


def _what_to_do(model: ModelResult, wave: str) -> str:
    refit = model.refits[wave]
    if refit.recommended == "keep" and refit.old_cut_breaks_its_rule:
        return phrase("Keep the tool, but move its cut if it must select the share that it did.")
    if refit.recommended == "keep":
        return phrase("Keep the tool as it is.")
    file = f"tools/{tool_stem(model.name, wave, refit.recommended)}.json"
    if refit.recommended == "recut":
        return phrase("Keep its questions and move its cut: use {file}.", file=file)
    return phrase("It does better if it is fitted again: use {file}.", file=file)


def _shares(groups: Grouping, result: WaveResult) -> list[float]:
    rows = result.frozen.rows
    totals = np.bincount(groups.member[rows], result.survey.weight[rows], len(groups.labels))
    return list(100 * totals / totals.sum())


def _types_on_wave(study: Study, model: ModelResult, wave: str) -> list[Exhibit]:
    result = model.waves.get(wave)
    if result is None or result.classes is None or model.tool.decision.classes < 2:
        return []
    labels = classes_of(model).labels
    before = model.fit.class_shares
    after = _shares(Grouping("", labels, result.classes.member), result)
    moved = int(np.argmax(np.abs(np.subtract(after, before)).round(8)))
    sentences = [
        phrase(
            "On wave {wave}, class {number} changes most: from {before:.0f} to {after:.0f} of "
            "every 100 {unit}.",
            wave=wave,
            number=moved + 1,
            before=before[moved],
            after=after[moved],
            unit=counting_unit(study),
        )
    ]
    if result.classes.against_refit is not None:
        sentences.append(
            phrase(
                "If the types are found afresh on that wave, {same:.0f} of every 100 stay in the "
                "matching one.",
                same=100 * float(np.trace(result.classes.against_refit)),
            )
        )
    if moved in largest_types(model):
        return [Note(joined(sentences))]
    return [Note(joined(sentences)), Portraits([in_a_few_words(study, model)[moved]])]


def _index_on_wave(study: Study, model: ModelResult, wave: str) -> list[Note]:
    result = model.waves.get(wave)
    if result is None or not result.frozen.rows.any():
        return []
    rows = result.frozen.rows
    in_bottom = result.frozen.columns["quintile"][rows] == 1
    before = study.quintiles[model.name][""].weights[0]
    text = phrase(
        "On wave {wave}, {after:.0f} of every 100 {unit} score as low on {model} as the poorest "
        "{before:.0f} did in the first survey.",
        wave=wave,
        after=100 * float(np.average(in_bottom, weights=result.survey.weight[rows])),
        unit=counting_unit(study),
        model=model.name,
        before=100 * before[0] / before.sum(),
    )
    return [Note(text)]


def _unscored(model: str, wave: str, result: WaveResult) -> Note:
    text = phrase(
        "On wave {wave}, these figures leave out the households that {model} cannot score: "
        "{count:,}.",
        wave=wave,
        model=model,
        count=sum(result.unscored.values()),
    )
    return Note(text, "warning")


def _misjudged_rates(study: Study, wave: str) -> list[Note]:
    biased = []
    for name, model in study.models.items():
        rate = model.waves[wave].rate if wave in model.waves else None
        if rate is None or rate.error.low <= 0 <= rate.error.high:
            continue
        if abs(rate.error.estimate) > TOLERATED:
            biased.append(
                phrase(
                    "{model} estimates {estimated:.1f}% for a true {true:.1f}%",
                    model=name,
                    estimated=rate.estimated.estimate,
                    true=rate.true.estimate,
                )
            )
    text = phrase(
        "On wave {wave}, the poverty rate is misjudged: {models}.",
        wave=wave,
        models=listing(biased, 8),
    )
    return [Note(text, "warning")] if biased else []


def wave_figures(study: Study) -> list[Exhibit]:
    """For each wave, every unchanged tool's result, and the advice for each under `refit`."""
    exhibits: list[Exhibit] = []
    for wave in study.plan.waves:
        rows: list[list[Cell]] = []
        for name, model in study.models.items():
            result = model.waves.get(wave)
            if result and result.rate and result.frozen.accuracy:
                rates = [result.rate.estimated.figure(), result.rate.true.figure()]
                rows.append([name, *metric_cells(result.frozen.accuracy, _METRICS), *rates])
        if rows:
            header = [phrase("Model"), *metric_titles(_METRICS)]
            header += [phrase("Estimated rate (%)"), phrase("True rate (%)")]
            title = phrase("The unchanged tools on wave {wave}", wave=wave)
            exhibits.append(Table(title, header, rows, weighting(study)))
        for name, model in study.models.items():
            if wave in model.refits:
                advice = refits.recommendation(name, wave, model.refits[wave])
                exhibits.append(Note(phrase("Wave {wave}: {text}", wave=wave, text=advice)))
    return exhibits
