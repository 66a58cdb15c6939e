"""A simulated country, for examples, tests and benchmarks. It describes no real place."""

from typing import Any

import numpy as np
import pandas as pd

from povspec.arrays import Floats

_CLUSTER = 15
_REGIONS = ["Capital", "Coast", "Delta", "Highlands", "Lakes", "Plains"]
_REGION_WEALTH = np.array([0.45, 0.15, 0.0, -0.5, -0.2, -0.05])

# name: (how common, how closely it follows wealth, wording)
_ASSETS = {
    "electricity": (1.2, 0.9, "electricity"), "radio": (0.1, 0.25, "a radio"),
    "tv": (0.4, 1.0, "a television"), "fridge": (-0.7, 1.2, "a refrigerator"),
    "fan": (0.2, 0.7, "an electric fan"), "phone": (0.9, 0.7, "a mobile phone"),
    "smartphone": (-0.5, 0.9, "a smartphone"), "computer": (-1.8, 1.0, "a computer"),
    "internet": (-1.5, 1.0, "an internet connection"), "bicycle": (0.0, 0.1, "a bicycle"),
    "motorbike": (-0.4, 0.6, "a motorbike"), "car": (-2.3, 1.0, "a car"),
    "washer": (-1.7, 1.1, "a washing machine"), "cooker": (-0.3, 0.9, "a gas cooker"),
    "sofa": (-0.2, 0.6, "a sofa"), "wardrobe": (0.4, 0.5, "a wardrobe"),
    "iron": (-0.1, 0.6, "an iron"), "sewing": (-1.0, 0.2, "a sewing machine"),
    "pump": (-1.1, 0.3, "a water pump"), "bank": (-0.6, 0.7, "a bank account"),
    "kitchen": (0.5, 0.4, "a separate kitchen"), "cattle": (-0.6, -0.3, "cattle"),
}  # fmt: skip
# name: (answers from worst to best, the steps between them, wording)
_HOUSING = {
    "roof": (["Thatch", "Iron", "Tile", "Concrete"], [-1.2, 0.3, 1.3], "is the roof made of"),
    "walls": (["Mud", "Wood", "Brick"], [-0.7, 0.2], "are the walls made of"),
    "floor": (["Earth", "Cement", "Tile"], [-0.6, 1.0], "is the floor made of"),
    "toilet": (["None", "Pit", "Slab", "Flush"], [-1.6, -0.2, 0.8], "kind of toilet is used"),
    "water": (["River", "Well", "Standpipe", "Piped"], [-1.5, -0.1, 0.6], "water is drunk"),
    "fuel": (["Wood", "Charcoal", "Gas"], [-0.1, 0.6], "fuel is used for cooking"),
}

LABELS: dict[str, dict[int, str]] = {
    "region": dict(enumerate(_REGIONS, 1)),
    "head_sex": {1: "Male", 2: "Female"},
    "rooms": {99: "Don't know"},
    **{name: dict(enumerate(answers, 1)) for name, (answers, _, _) in _HOUSING.items()},
}
QUESTIONS = {
    "region": "Which region is this?",
    "urban": "Is this a town or city?",
    "hhsize": "How many people live here?",
    "children": "How many of them are under 15?",
    "earners": "How many of them earn a wage?",
    "minority": "Does the head belong to a minority?",
    "head_sex": "Is the head male or female?",
    "head_age": "How old is the head?",
    "head_schooling": "How many years of school did the head finish?",
    "rooms": "How many rooms are there?",
    "land": "How many hectares does the household farm?",
    "consumption": "Simulated consumption per person per year",
    **{name: f"Does the household have {thing}?" for name, (_, _, thing) in _ASSETS.items()},
    **{name: f"What {wording}?" for name, (_, _, wording) in _HOUSING.items()},
}


def simulate(households: int = 6000, seed: int = 1) -> pd.DataFrame:
    """A stratified sample of clusters. Towns are oversampled, and the weights undo that."""
    rng = np.random.default_rng(seed)
    cluster = np.arange(households) // _CLUSTER
    region, urban = cluster % 6, (cluster // 6 % 5 < 2).astype(int)

    def noise() -> Floats:
        return rng.standard_normal(households)

    def by_cluster() -> Floats:
        return rng.standard_normal(cluster[-1] + 1)[cluster]

    minority = (noise() + by_cluster() - 2.5 * _REGION_WEALTH[region] > 1.9).astype(int)
    wealth = _REGION_WEALTH[region] + 0.6 * urban - 0.35 * minority - 0.1
    wealth += 0.35 * by_cluster() + 0.75 * noise()
    children = rng.poisson(np.exp(0.4 - 0.15 * wealth))
    adults = 1 + rng.binomial(4, 0.38, households)
    schooling = np.clip(np.round(6.5 + 2.2 * wealth + 3 * noise()), 0, 18)
    earners = rng.binomial(adults, 1 / (1 + np.exp(0.7 - 0.4 * wealth)))
    table: dict[str, Any] = {
        "hhid": np.arange(1, households + 1),
        "region": region + 1,
        "urban": urban,
        "cluster": cluster + 1,
        "weight": np.round(np.where(urban, 180, 320) * np.exp(0.25 * by_cluster()), 2),
        "hhsize": adults + children,
        "children": children,
        "earners": earners,
        "minority": minority,
        "head_sex": 1 + (noise() > 0.7),
        "head_age": np.clip(np.round(46 + 13 * noise()), 18, 95),
        "head_schooling": np.where(rng.random(households) < 0.03, np.nan, schooling),
        "rooms": np.where(
            rng.random(households) < 0.015, 99, 1 + rng.poisson(np.exp(0.4 + 0.3 * wealth))
        ),
        "land": np.round((noise() > 1.6 * urban - 0.9) * np.exp(0.7 * noise() - 0.5), 2),
    }
    for name, (_, steps, _) in _HOUSING.items():
        table[name] = 1 + np.searchsorted(steps, 0.8 * wealth + 0.3 * by_cluster() + 0.7 * noise())
    for name, (common, slope, _) in _ASSETS.items():
        table[name] = (common + slope * wealth + noise() > 0).astype(np.int8)
    table["bank"] = np.where(rng.random(households) < 0.04, np.nan, table["bank"])
    spending = 7.75 + 0.33 * wealth - 0.42 * np.log(adults + children) + 0.05 * earners
    table["consumption"] = np.round(np.exp(spending + 0.12 * by_cluster() + 0.3 * noise()), 1)
    return pd.DataFrame(table)
