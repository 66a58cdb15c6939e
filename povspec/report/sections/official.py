"""Each index against the official one: `report.against`."""

from povspec.exhibits import Cell, Exhibit, Figure, Note, Table
from povspec.language.tree import text
from povspec.phrases import joined, phrase, plural
from povspec.report.notes import WEIGHTED
from povspec.report.sections.glossary import counting_unit
from povspec.report.sections.indices import NO_INDEX, quintile_cross_table
from povspec.study.against import OfficialComparison
from povspec.study.results import Study

_TITLES = {
    "rank_correlation": phrase("Rank correlation"),
    "same_quintile": phrase("Same quintile (%)"),
    "kappa": phrase("Kappa on five quintiles"),
    "same_of_three_groups": phrase("Same of three groups (%)"),
    "kappa_of_three_groups": phrase("Kappa on three groups"),
}


def official(study: Study) -> list[Exhibit]:
    """Each index's rank correlation, quintile cross-table and kappa with the official index."""
    if not study.plan.index_columns.official:
        return []
    comparisons = {
        name: model.findings.against
        for name, model in study.models.items()
        if model.findings.against
    }
    if not comparisons:
        return [Note(phrase(NO_INDEX, key="against"), "warning")]
    exhibits: list[Exhibit] = [_agreement_table(study, comparisons)]
    for name, comparison in comparisons.items():
        title = phrase(
            "{index} (rows) against the official quintiles (% of {unit})",
            index=name,
            unit=counting_unit(study),
        )
        exhibits.append(
            quintile_cross_table(title, comparison.table, _cross_table_note(comparison))
        )
    return exhibits


def _agreement_table(study: Study, comparisons: dict[str, OfficialComparison]) -> Table:
    rows: list[list[Cell]] = []
    for name, comparison in comparisons.items():
        figures = comparison.figures
        cells = [Figure(figures[key], 1 if key.startswith("same") else 3) for key in _TITLES]
        rows.append([name, *cells])
    meaning = phrase(
        "Kappa is agreement beyond chance: 0 for none, and 1 for perfect. The figures count "
        "{unit}, in the survey that the indices were fitted on.",
        unit=counting_unit(study),
    )
    groups = phrase(
        "The three groups are quintiles 1-2, 3 and 4-5, on which a short index is judged."
    )
    note = joined([_sources(study), groups, meaning, WEIGHTED, *_left_out(comparisons)])
    return Table(
        phrase("Agreement with the official index"),
        [phrase("Index"), *_TITLES.values()],
        rows,
        note,
    )


def _left_out(comparisons: dict[str, OfficialComparison]) -> list[str]:
    """How many households each figure lacks. Indices that lack as many share a sentence."""
    indices: dict[tuple[int, int], list[str]] = {}
    for name, each in comparisons.items():
        if each.left_out or each.left_out_of_correlation:
            indices.setdefault((each.left_out, each.left_out_of_correlation), []).append(name)
    return [
        phrase(
            "Households left out for a blank ({indices}): {of_correlation:,} from the rank "
            "correlation, and {of_others:,} from the other figures.",
            indices=", ".join(names),
            of_correlation=of_correlation,
            of_others=of_others,
        )
        for (of_others, of_correlation), names in indices.items()
    ]


def _sources(study: Study) -> str:
    """Which columns the figures come from."""
    names = {key: text(tree) for key, tree in study.plan.index_columns.official.items()}
    quintiles = names.get("quintile", phrase("the fifths of the score"))
    if "score" not in names:
        return phrase(
            "The official quintiles are {quintiles}, and the rank correlation is that of the "
            "quintiles.",
            quintiles=quintiles,
        )
    return phrase(
        "The official quintiles are {quintiles}, and the rank correlation is with the score "
        "{score}.",
        quintiles=quintiles,
        score=names["score"],
    )


def _cross_table_note(comparison: OfficialComparison) -> str:
    if not comparison.left_out:
        return WEIGHTED
    count = plural(comparison.left_out, "{count:,} household", "{count:,} households")
    left_out = phrase("Left out for lack of either index: {households}.", households=count)
    return joined([WEIGHTED, left_out])
