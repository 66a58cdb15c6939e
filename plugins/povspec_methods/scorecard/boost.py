"""Boosted trees by LightGBM: the accuracy that an additive tool can hope for."""

import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np

import povspec.plugin as pp
from povspec_methods.scorecard.aim import soft_target

_SETTINGS = {
    "objective": "cross_entropy", "learning_rate": 0.08, "num_leaves": 8, "min_data_in_leaf": 40,
    "lambda_l2": 10, "feature_fraction": 0.5, "deterministic": True, "force_col_wise": True,
    "num_threads": 1, "verbose": -1,
}  # fmt: skip


def boost(m: pp.Matrix, *, rounds: pp.Count | None = None) -> pp.Fit:
    """Boosted trees (needs the boost extra). They show the accuracy ceiling, and save and score,
    but cannot be exported. By default, `rounds` stops when a held-out fifth stops improving."""
    import lightgbm

    from povspec_methods.clusters.partition import Patterns

    rows, settings = np.column_stack([soft_target(m), m.x]), {**_SETTINGS, "seed": m.seed}

    def dataset(at: Any, like: Any = None) -> Any:
        merged = Patterns.of(rows[at], m.w[at])  # LightGBM counts rows, and weights must do as well
        weight = merged.w * len(merged.w)
        return lightgbm.Dataset(merged.x[:, 1:], merged.x[:, 0], weight=weight, reference=like)

    settings["min_data_in_leaf"] = min(40, len(np.unique(rows, axis=0)) // 20 + 1)
    if rounds is None:
        held, stop = m.folds(5) == 0, lightgbm.early_stopping(40, verbose=False)
        if held.all():
            raise pp.PovspecError("one cluster leaves nothing to tune on. Give rounds=")
        rest = dataset(~held)
        trial = lightgbm.train(settings, rest, 1500, [dataset(held, rest)], callbacks=[stop])
        rounds = round(1.15 * max(trial.best_iteration, 1))
    state = {"trees": lightgbm.train(settings, dataset(slice(None)), rounds).model_to_string()}
    return pp.Fit(
        pp.Score.custom(restore(state), state), statistics=[pp.Statistic("rounds", rounds)]
    )


def restore(state: Any) -> Callable[[pp.Floats], pp.Floats]:
    _installed()
    import lightgbm

    trees = lightgbm.Booster(model_str=state["trees"])
    return lambda x: -np.asarray(trees.predict(x, raw_score=True))


def _installed(*_: object) -> None:
    if importlib.util.find_spec("lightgbm") is None:
        raise pp.PovspecError("method boost needs LightGBM: install povspec's boost extra")


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [pp.Method("boost", boost, "status", additive=False, check=_installed, restore=restore)]
