"""Made the tools and scores in this folder. It must be run by the release that wrote format 1.

The files are what later releases are held to, so they are never made again.
"""

from pathlib import Path

import povspec
from povspec.survey.examples.simulated import LABELS, simulate

HERE = Path(__file__).parent
PLAIN = "hhsize + roof + bank + rooms + head_schooling + tv"
MODELS = {
    "sum": f"poor ~ {PLAIN} + head_sex + tv:roof + head_age^2, method=probit",
    "derived": "poor ~ crowding + light + shelter + log(hhsize) + car, method=ols",
    "typed": 'poor ~ 5 - hhsize + 3*tv + 2*(roof != "Thatch"), method=fixed',
    "groups": f"poor ~ {PLAIN}, method=ols, by=urban",
    "card": f"poor ~ {PLAIN} + land + water, method=pmt, card=true",
    "index": f"~ {PLAIN} + water, method=pca",
    "index-by-group": f"poor ~ {PLAIN}, method=pca, by=urban",
    "medians": f"poor ~ {PLAIN}, method=cluster, k=3",
    "means": f"poor ~ {PLAIN}, method=cluster, k=2, distance=l2",
    "percentiles": "~ hhsize + roof + water + head_age, method=khm, k=3",
    "blinding": f"poor ~ {PLAIN}, method=cluster, k=2, select=blind(0.9)",
    "boost": f"poor ~ {PLAIN}, method=boost, rounds=4",
}


def households(size, seed):
    table = simulate(size, seed)
    return table.assign(
        **{name: table[name].map(LABELS[name]) for name in ("roof", "walls")},
        bank=(2 - table["bank"]).fillna(9),
        car=table["car"].map({0: "F", 1: "T"}),
        d_grid=table["electricity"] * table["iron"],
        d_solar=table["electricity"] * (1 - table["iron"]),
    )


results = povspec.fit(
    MODELS,
    households(900, seed=1),
    welfare="consumption",
    line={"poor": 1000, "very_poor": 700},
    id="hhid",
    weight="weight",
    size="hhsize",
    cluster="cluster",
    folds=0,
    derive={
        "crowding": "hhsize / rooms",
        "light": 'one_of("d_")',
        "shelter": 'ifelse(walls == "Mud", "weak", walls)',
    },
    indicators={
        "bank": {"yes": 1, "missing": 9},
        "rooms": {"missing": 99},
        "water": {"type": "ordinal", "labels": LABELS["water"]},
    },
)
asked = dict.fromkeys(q.name for tool in results.tools.values() for q in tool.questions)
registry = households(60, seed=2)
registry = registry[["hhid", *(name for name in asked if name in registry)]].astype(object)
# Answers that format 1 scored, though no survey had them; then some that it refused.
odd = [
    ("hhsize", 400), ("hhsize", 2.5), ("head_age", 999), ("land", -9), ("head_sex", 0),
    ("hhsize", 0), ("rooms", -1), ("roof", "Tarp"), ("tv", None), ("head_age", "old"),
]  # fmt: skip
for row, (column, answer) in enumerate(odd):
    registry.loc[row, column] = answer
registry.to_csv(HERE / "households.csv", index=False)
for name, tool in results.tools.items():
    tool.save(HERE / f"{name}.json")
    povspec.score(HERE / f"{name}.json", HERE / "households.csv", HERE / f"{name}.csv")
rates = povspec.estimate(HERE / "sum.json", HERE / "households.csv", census=True)
rates.to_csv(HERE / "sum-estimate.csv", index=False)
