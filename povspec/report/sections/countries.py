"""The cross-country report: its answer, then methods and assets by country."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.language.words import loosely
from povspec.phrases import joined, phrase
from povspec.plugin.findings import Component
from povspec.report.sections.country_answer import country_answer, questions_chosen
from povspec.report.sections.country_brief import CountryBrief

Summary = Mapping[str, Any]
Names = Mapping[str, str]  # what the report calls each country, by the stem of its spec
_LEAST_LOADING = 0.3


def country_parts(
    briefs: Mapping[str, CountryBrief],
    summaries: Mapping[str, Summary],
    failures: Mapping[str, str],
    components: Mapping[str, Component],
    agreements: Mapping[str, Mapping[str, float]],
    columns: Mapping[str, Mapping[str, str]],
) -> list[Part]:
    """The sections of the cross-country report.

    Args:
        briefs: What each country's own first screen says.
        summaries: Each country's results.json.
        failures: Why a country did not run, by country.
        components: The wealth indices to compare, by country and any group within it.
        agreements: By country, how its index agrees with one fitted on the common assets alone.
        columns: By country, each indicator under the name that it is matched by.
    """
    problems = [
        phrase("{what} failed: {why}", what=name, why=why) for name, why in failures.items()
    ]
    warnings = [Note(text, "warning") for text in problems]
    names = {country: brief.name for country, brief in briefs.items()}
    by_method = [*_by_method(summaries, names, "bpac"), *_by_method(summaries, names, "reach")]
    assets = [*_assets(components, agreements, names), *_matches(columns, names)]
    parts = [
        Part(
            phrase("The answer"), [*warnings, *country_answer(list(briefs.values()))], is_brief=True
        ),
        Part(phrase("The questions chosen"), questions_chosen(list(briefs.values()))),
        Part(phrase("Method by country"), by_method),
        Part(phrase("Assets across countries"), assets),
    ]
    return [part for part in parts if part.exhibits]


def method_table(
    summaries: Mapping[str, Summary], metric: str
) -> dict[str, dict[str, dict[str, float]]]:
    """An accuracy metric by sample, method and country, on each country's first line.

    A method's first model for that line stands for it.
    """
    by_sample: dict[str, dict[str, dict[str, float]]] = {"held_out": {}, "in_sample": {}}
    for country, summary in summaries.items():
        line = _first_line(summary)
        for model in summary["models"].values():
            if model["target"] != line:
                continue
            for sample, methods in by_sample.items():
                value = model[sample].get(metric, {}).get("estimate")
                if value is not None:
                    methods.setdefault(model["method"], {}).setdefault(country, value)
    return by_sample


def _first_line(summary: Summary) -> str | None:
    """The target of its first model that has one. Figures for two lines cannot be ranked."""
    return next((model["target"] for model in summary["models"].values() if model["target"]), None)


def _by_method(summaries: Mapping[str, Summary], names: Names, metric: str) -> list[Table]:
    note = phrase(
        "The rank within the country is in square brackets. A spec's first model of each "
        "method stands for it. Only a method that ran in every country has a mean."
    )
    lines = [
        phrase("{name}: {text}", name=names[country], text=_first_line(summary))
        for country, summary in summaries.items()
        if _first_line(summary)
    ]
    one_line = phrase("Only the models of one line count ({lines}).", lines=joined(lines, "; "))
    note = joined([note, one_line])
    tables = []
    for sample, methods in method_table(summaries, metric).items():
        if not methods:
            continue
        with_results = {country for values in methods.values() for country in values}
        countries = [country for country in summaries if country in with_results]
        figure = phrase("BPAC") if metric == "bpac" else phrase("Reach")
        where = phrase("held out") if sample == "held_out" else phrase("in sample")
        title = joined([figure, where], ", ")
        header = [
            phrase("Method"),
            *(names[country] for country in countries),
            phrase("Mean"),
            phrase("Rank"),
        ]
        tables.append(Table(title, header, _method_rows(methods, countries), note))
    return tables


def _method_rows(methods: dict[str, dict[str, float]], countries: list[str]) -> list[list[Cell]]:
    means = {
        method: float(np.mean(list(values.values())))
        for method, values in methods.items()
        if len(values) == len(countries)
    }
    rows = []
    for method in sorted(methods, key=lambda name: -means.get(name, -np.inf)):
        row: list[Cell] = [method]
        for country in countries:
            value = methods[method].get(country)
            rivals = [values[country] for values in methods.values() if country in values]
            row.append("" if value is None else Figure(value, mark=f" [{_rank(value, rivals)}]"))
        if method in means:
            row += [Figure(means[method]), _rank(means[method], means.values())]
        else:
            row += ["", ""]
        rows.append(row)
    return rows


def _rank(value: float, rivals: Iterable[float]) -> int:
    """1 for the largest. Values that differ only by rounding share a rank."""
    return 1 + sum(rival > value + 1e-9 for rival in rivals)


def common_assets(components: Mapping[str, Component]) -> list[str]:
    """Items with a loading of 0.3 or more, of the same sign, in every country and group.

    A loading is the item's weight times the square root of the component's variance.
    """
    if not components:
        return []
    by_index = []
    for component in components.values():
        variance = (component.variance_explained or 0) / 100 * len(component.weights)
        by_index.append(
            {item: weight * np.sqrt(variance) for item, weight in component.weights.items()}
        )
    common = []
    for item in by_index[0]:
        loadings = np.array([index.get(item, 0) for index in by_index])
        if np.all(loadings >= _LEAST_LOADING) or np.all(loadings <= -_LEAST_LOADING):
            common.append(item)
    return common


def _assets(
    components: Mapping[str, Component], agreements: Mapping[str, Mapping[str, float]], names: Names
) -> list[Exhibit]:
    if not components:
        return []
    common = common_assets(components)
    if common:
        text = phrase(
            "These load {least} or more in every country: {items}.",
            least=_LEAST_LOADING,
            items=", ".join(common),
        )
    else:
        text = phrase(
            "No item of the same name loads {least} or more in every country.", least=_LEAST_LOADING
        )
    exhibits: list[Exhibit] = [Note(text), _weight_table(components, common, names)]
    if agreements:
        exhibits.append(_agreement_table(agreements, names))
    return exhibits


def _weight_table(components: Mapping[str, Component], common: list[str], names: Names) -> Table:
    indices = [component.weights for component in components.values()]

    def total_weight(item: str) -> float:
        return sum(abs(weights.get(item, 0)) for weights in indices)

    items = list(dict.fromkeys(item for weights in indices for item in weights))
    items.sort(key=total_weight, reverse=True)
    rows: list[list[Cell]] = []
    for item in items:
        rows.append([item, *(_weight_cell(weights, item) for weights in indices)])
    note = phrase(
        "From each spec's first index, or each of its groups, with ranks in square brackets. "
        "Indicators are matched by their common_name, or else their own, and answers by label."
    )
    strong = [position for position, item in enumerate(items) if item in common]
    header = [phrase("Item"), *(_index_name(index, names) for index in components)]
    return Table(phrase("Weights by country"), header, rows, note, strong=strong)


def _index_name(index: str, names: Names) -> str:
    """`peru` or `peru, urban[yes]`, with the country's name in place of its spec's."""
    if index in names:
        return names[index]
    country = max((stem for stem in names if index.startswith(f"{stem}, ")), key=len)
    return names[country] + index.removeprefix(country)


def _weight_cell(weights: Mapping[str, float], item: str) -> Cell:
    if item not in weights:
        return ""
    rank = _rank(abs(weights[item]), map(abs, weights.values()))
    return Figure(weights[item], 3, mark=f" [{rank}]")


def _matches(columns: Mapping[str, Mapping[str, str]], names: Names) -> list[Table]:
    """What each common name stands for, so that a reader can check that like meets like."""
    by_name: dict[str, dict[str, str]] = {}
    spellings: dict[str, str] = {}
    for country, declared in columns.items():
        for common, column in declared.items():
            name = spellings.setdefault(loosely(common), common)
            by_name.setdefault(name, {})[country] = column
    rows: list[list[Cell]] = [
        [name, *(by_country.get(country, "") for country in columns)]
        for name, by_country in by_name.items()
        if len(by_country) > 1 and len(set(map(loosely, by_country.values()))) > 1
    ]
    note = phrase(
        "These have different names in the countries' specs, and are taken to be one item."
    )
    header = [phrase("Common name"), *(names[country] for country in columns)]
    return [Table(phrase("Items with a common name"), header, rows, note)] if rows else []


def _agreement_table(agreements: Mapping[str, Mapping[str, float]], names: Names) -> Table:
    rows: list[list[Cell]] = [
        [
            names[country],
            Figure(agreement["same_quintile"]),
            agreement["spearman"],
            agreement["kappa"],
        ]
        for country, agreement in agreements.items()
    ]
    note = phrase(
        "The country's index fitted again on the common items alone, against its own quintiles."
    )
    figures = [phrase("Same quintile (%)"), phrase("Spearman"), phrase("Kappa on five quintiles")]
    header = [phrase("Country"), *figures]
    return Table(phrase("How well the common set does"), header, rows, note)
