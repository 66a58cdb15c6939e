"""Held-out reach on three real surveys: five folds of whole clusters, averaged over three seeds."""

import sys

import numpy as np
import yaml

import povspec
from benchmarks.measuring import HERE, show

SPECS = HERE.parent.parent / "shared/specs"
MODELS = {
    "OLS, ten": "method=ols, select=maxr(10)",
    "Card, ten": "method=pmt, select=best(10), card=true",
    "OLS, all": "method=ols",
    "pmt, all": "method=pmt",
    "LightGBM, all": "method=boost",
}
DEPARTMENTS = [
    "cochabamba",
    "oruro",
    "potosi",
    "tarija",
    "santacruz",
    "pando",
    "chuquisaca",
    "beni",
]
BOLIVIA = (
    "hhsize, agehead, rural, sublease, wall_brick, wall_wood, floor_dirt, floor_cement, fridge, "
    "radio, tv, dvd, fan, car, nbeds, nkitchens, ncomputers, sheep, hfem, dependratio, wardrobe, "
    "diningset, electricity"
)


def spec_of(name):
    spec = yaml.load((SPECS / f"{name}.yaml").read_text(), yaml.BaseLoader)
    if name == "bolivia-2005":
        spec["derive"] = {
            "department": " + ".join(f"{n} * {d}" for n, d in enumerate(DEPARTMENTS, 1))
        }
        spec["indicators"] = {BOLIVIA: None, "department": {"type": "category"}}
    return spec


def reach(name, seed, models=MODELS):
    spec = spec_of(name)
    lines = {
        title: f"{next(iter(spec['lines']))} ~ ., {options}" for title, options in models.items()
    }
    spec |= {"models": lines, "validate": {"seed": seed, "bootstrap": 0}}
    found = povspec.run(spec, data_dir=SPECS)["models"]
    return [found[title]["held_out"]["reach"]["estimate"] for title in models]


def main(folder):
    if not SPECS.exists():
        sys.exit("This benchmark needs the surveys in ../shared.")
    names = ("bolivia-2005", "peru", "philippines")
    means = np.array([np.mean([reach(name, seed) for seed in (1, 2, 3)], axis=0) for name in names])
    rows = zip([*names, "Mean"], [*means.tolist(), means.mean(axis=0).tolist()], strict=True)
    show(["Survey", *MODELS], [[name, *own] for name, own in rows])
