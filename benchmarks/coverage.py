"""How often the 95% intervals hold the truth, over 200 surveys of one simulated population."""

import numpy as np

import povspec
from benchmarks.measuring import show
from povspec.plugin.ranking import Ranking
from povspec.survey.examples.simulated import simulate

SURVEYS, HOUSEHOLDS = 200, 3600
TERMS = "hhsize + earners + minority + urban + tv + fridge + fan + C(roof) + C(water) + C(toilet)"
DESIGN = {"weight": "weight", "strata": "region,urban", "cluster": "cluster"}
METHODS = ("probit", "ols")


def holds(low, high, truth):
    return bool(low <= truth <= high)


def main(folder):
    population = simulate(900_000, seed=10**6)
    poor, weight = (
        1.0 * (population["consumption"] < 1000).to_numpy(),
        population["weight"].to_numpy(),
    )
    rate = 100 * np.average(poor, weights=weight)
    towns = 100 * np.average(poor, weights=weight * population["urban"])
    covered = {}
    for seed in range(SURVEYS):
        lines = [f"poor ~ {TERMS}, method={method}" for method in METHODS]
        results = povspec.fit(
            lines, simulate(HOUSEHOLDS, seed), welfare="consumption", line=1000, seed=seed, **DESIGN
        )
        own, new = results["lines"]["poor"]["rate"], simulate(HOUSEHOLDS, SURVEYS + seed)
        found = {
            "Poverty rate, with 1.96 standard errors": abs(own["estimate"] - rate)
            <= 1.96 * own["se"]
        }
        for method, tool in results.tools.items():
            area = Ranking.of(tool.score(population)["score"].to_numpy(), weight, poor).auc
            held = results["models"][method]["held_out"]["auc"]
            rates = povspec.estimate(tool, new, by="urban", **DESIGN)[["low", "high"]].to_numpy()
            found[f"Held-out ROC area, {method}"] = holds(held["low"], held["high"], area)
            found[f"`estimate`, {method}"] = holds(*rates[0], rate)
            found[f"`estimate --by urban`, towns, {method}"] = holds(*rates[2], towns)
        for name, hit in found.items():
            covered.setdefault(name, []).append(hit)
    show(
        ["Interval", "Coverage (%)"],
        [[name, f"{100 * np.mean(hits):.1f}"] for name, hits in covered.items()],
    )
