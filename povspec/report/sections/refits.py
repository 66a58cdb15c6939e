"""A wave's choices under `refit: true`: keep the tool, move its cut, or fit it again."""

from povspec.exhibits import Cell, Exhibit, Note, Table
from povspec.phrases import joined, phrase
from povspec.report.notes import WEIGHTED
from povspec.report.sections.glossary import definitions, metric_cells, metric_titles
from povspec.study.refit_specs import tool_stem
from povspec.study.refits import CHOICES, TOLERATED, Refit
from povspec.study.results import Study

_METRICS = ("reach", "undercoverage", "inclusion_error", "bpac")


def refit_exhibits(study: Study, wave: str) -> list[Exhibit]:
    """Each model's recommendation, then the choices side by side."""
    refits = {name: m.refits[wave] for name, m in study.models.items() if wave in m.refits}
    if not refits:
        return []
    rows: list[list[Cell]] = []
    recommended = []
    for model, refit in refits.items():
        for choice, accuracy in refit.accuracy.items():
            if choice == refit.recommended:
                recommended.append(len(rows))
            behind = phrase("best") if choice == refit.best else refit.behind(choice).figure()
            figures = [accuracy.headcount.figure(), *metric_cells(accuracy, _METRICS), behind]
            rows.append([model, CHOICES[choice], *figures])
    header = [
        phrase("Model"),
        phrase("Choice"),
        phrase("Selected (%)"),
        *metric_titles(_METRICS),
        phrase("BPAC behind the best"),
    ]
    meaning = phrase(
        "All are on the same households of this wave. A new cut or fit is learned "
        "without the household's own fold. The bold row is the simplest that is neither clearly "
        "behind the best nor more than {points:g} points behind it.",
        points=TOLERATED,
    )
    by_fold = phrase("Reach is a mean over this wave's folds, even for the unchanged tool.")
    note = joined([WEIGHTED, meaning, by_fold, definitions(*_METRICS)])
    title = phrase("Keep, move the cut, or refit")
    table = Table(title, header, rows, note, strong=recommended, labels=2)
    return [*(Note(recommendation(name, wave, each)) for name, each in refits.items()), table]


def recommendation(model: str, wave: str, refit: Refit) -> str:
    """What to do with this model's tool, and why, in a sentence or two."""
    choice = refit.recommended
    stem = model if choice == "keep" else tool_stem(model, wave, choice)
    file = f"tools/{stem}.json"
    figures = [
        phrase("{bpac} to {choice}", bpac=accuracy["bpac"].figure().text, choice=CHOICES[name])
        for name, accuracy in refit.accuracy.items()
    ]
    text = phrase(
        "For {model}, {choice} ({file}). Held-out BPAC is {figures}.",
        model=model,
        choice=CHOICES[choice],
        file=file,
        figures=joined(figures, ", "),
    )
    if refit.old_cut_breaks_its_rule:
        old, new = (refit.accuracy[name].headcount.estimate for name in ("keep", "recut"))
        text += " " + phrase(
            "The old cut now selects {old:.1f}%, where its rule asks for {new:.1f}%.",
            old=old,
            new=new,
        )
        if choice == "keep":
            text += " " + phrase("If that rule must hold, move the cut.")
    return text
