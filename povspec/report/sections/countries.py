"""The cross-country report, from each country's results.json."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.plugin.findings import Component

Summary = Mapping[str, Any]
LOADING = 0.3


def country_parts(
    summaries: Mapping[str, Summary],
    failures: Mapping[str, str],
    components: Mapping[str, Component],
    reproduced: Mapping[str, Any],
) -> list[Part]:
    problems = [Note(f"{name} failed: {why}", "warning") for name, why in failures.items()]
    problems += [
        Note(f"{country}: model {model} failed: {why}", "warning")
        for country, summary in summaries.items()
        for model, why in summary["failures"].items()
    ]
    parts = [
        Part("The answer", [*problems, *_answer(summaries)]),
        Part(
            "Method by country",
            [t for name in ("bpac", "reach") for t in _by_method(summaries, name)],
        ),
        Part("Assets across countries", _assets(components, reproduced)),
    ]
    return [part for part in parts if part.exhibits]


def _answer(summaries: Mapping[str, Summary]) -> list[Exhibit]:
    rows: list[list[Cell]] = []
    for country, summary in summaries.items():
        for target, best in summary["best"].items() or [("", None)]:
            row: list[Cell] = [country, summary["title"], summary["households"], "", "", ""]
            if best:
                reach = summary["models"][best["model"]]["held_out"]["reach"]
                row[3:] = [
                    Figure(summary["lines"][target]["rate"]["estimate"]),
                    best["model"]
                    + " (no clear winner)" * bool(best["second"] and not best["clear"]),
                    Figure(reach["estimate"], 1, reach["low"], reach["high"]),
                ]
            rows.append(row)
    header = ["Country", "Survey", "Households", "Poor (%)", "Best held out", "Reach (% of poor)"]
    note = (
        "Reach is the share of the poor found when as many are selected as are poor. It rises "
        "with the poverty rate, so compare methods within a country. Each country's folder has "
        "its report."
    )
    return [Table("The best model in each country", header, rows, note)]


def method_table(
    summaries: Mapping[str, Summary], figure: str
) -> dict[str, dict[str, dict[str, float]]]:
    """By sample, method and country. The first model of each method stands for it."""
    found: dict[str, dict[str, dict[str, float]]] = {"held_out": {}, "in_sample": {}}
    for country, summary in summaries.items():
        for model in summary["models"].values():
            for sample, methods in found.items():
                if (value := model[sample].get(figure, {}).get("estimate")) is not None:
                    methods.setdefault(model["method"], {}).setdefault(country, value)
    return found


def _by_method(summaries: Mapping[str, Summary], figure: str) -> list[Table]:
    tables = []
    for sample, methods in method_table(summaries, figure).items():
        countries = [c for c in summaries if any(c in own for own in methods.values())]
        means = {
            m: float(np.mean(list(own.values())))
            for m, own in methods.items()
            if len(own) == len(countries)
        }
        rows: list[list[Cell]] = []
        for method in sorted(methods, key=lambda m: -means.get(m, -np.inf)):
            row: list[Cell] = [method]
            for country in countries:
                rivals, value = (
                    [own[country] for own in methods.values() if country in own],
                    methods[method].get(country),
                )
                row.append(
                    "" if value is None else Figure(value, mark=f" [{_rank(value, rivals)}]")
                )
            mean = means.get(method)
            rows.append(
                [*row, *(["", ""] if mean is None else [Figure(mean), _rank(mean, means.values())])]
            )
        note = (
            "The rank within the country is in square brackets. A spec's first model of each "
            "method stands for it. Only a method that ran in every country has a mean."
        )
        title = f"{'BPAC' if figure == 'bpac' else 'Reach'}, {sample.replace('_', ' ')}"
        tables += [Table(title, ["Method", *countries, "Mean", "Rank"], rows, note)] if rows else []
    return tables


def _rank(value: float, rivals: Any) -> int:
    return 1 + sum(rival > value + 1e-9 for rival in rivals)


def common_assets(components: Mapping[str, Component]) -> list[str]:
    """Items with a loading of 0.3 or more, the same way, in every country and group."""
    loadings = []
    for component in components.values():
        variance = (component.variance_explained or 0) / 100 * len(component.weights)
        loadings.append({item: w * np.sqrt(variance) for item, w in component.weights.items()})
    return [
        item
        for item in (loadings[0] if loadings else ())
        if any(all(sign * own.get(item, 0) >= LOADING for own in loadings) for sign in (1, -1))
    ]


def _assets(components: Mapping[str, Component], reproduced: Mapping[str, Any]) -> list[Exhibit]:
    weights = {title: component.weights for title, component in components.items()}
    if not weights:
        return []
    common, items = (
        common_assets(components),
        dict.fromkeys(i for own in weights.values() for i in own),
    )
    ordered = sorted(
        items, key=lambda item: -sum(abs(own.get(item, 0)) for own in weights.values())
    )
    rows: list[list[Cell]] = [
        [
            item,
            *(
                Figure(own[item], 3, mark=f" [{_rank(abs(own[item]), map(abs, own.values()))}]")
                if item in own
                else ""
                for own in weights.values()
            ),
        ]
        for item in ordered
    ]
    note = (
        "From each spec's first index, or each of its groups, with ranks in square brackets. "
        "Items are matched by name."
    )
    strong = [at for at, item in enumerate(ordered) if item in common]
    everywhere = f"These load {LOADING} or more in every country: {', '.join(common)}."
    shown: list[Exhibit] = [
        Note(
            everywhere
            if common
            else f"No item of the same name loads {LOADING} or more in every country."
        ),
        Table("Weights by country", ["Item", *weights], rows, note, strong),
    ]
    if reproduced:
        rows = [
            [c, Figure(own["same_quintile"]), own["spearman"], own["kappa"]]
            for c, own in reproduced.items()
        ]
        note = (
            "The country's index fitted again on the common items alone, against its own quintiles."
        )
        header = ["Country", "Same quintile (%)", "Spearman", "Kappa"]
        shown.append(Table("How well the common set does", header, rows, note))
    return shown
