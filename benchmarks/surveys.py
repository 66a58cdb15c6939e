"""A whole study, and quantile regression, against R."""

import json

import numpy as np
import pandas as pd
import statsmodels.api as sm

from benchmarks import simulations
from benchmarks.measuring import POVSPEC, agree, in_turns, r_answer, r_command, run_r, show, timed
from povspec_methods.regression.interior_point import QuantileSolver


def whole_study(folder):
    spec = simulations.write_survey_spec(folder, 41_544)
    (ours, _), (theirs, _) = in_turns(
        [*POVSPEC, "run", spec, "--out", folder / "out", "--format", "json"],
        r_command("study.R", folder / "survey.csv"),
    )
    answer = r_answer(folder / "survey.csv")
    models = json.loads((folder / "out/results.json").read_text())["models"]
    # R steps forward without swaps, so it may stop at a slightly worse subset.
    agree(
        "R-squared",
        [models[m]["details"]["r_squared"] for m in ("ols", "lpm")],
        answer["r_squared"],
        0.005,
    )
    bpac = [
        models[m]["in_sample"]["bpac"]["estimate"] for m in ("ols", "lpm", "probit", "quantile")
    ]
    agree("BPAC", bpac, answer["in_sample"][:4], 1)
    return ["Whole study, 41,544 x 49", ours, "R: leaps, glm, quantreg, prcomp", theirs]


def quantiles(folder):
    table = simulations.survey(33_745)
    y, w = (
        np.log(table["consumption"].to_numpy()),
        (table["weight"] / table["weight"].mean()).to_numpy(),
    )
    items = table.drop(columns=simulations.DESIGN)
    x = np.asfortranarray(np.column_stack([np.ones(len(y)), items]))
    pd.concat([pd.DataFrame({"y": y, "w": w}), items], axis=1).to_csv(folder / "q.csv", index=False)
    r = run_r("quantile.R", folder / "q.csv")

    def losses(taus):
        solver = QuantileSolver(x, y, w)
        residuals = [y - x @ solver.solve(tau) for tau in taus]
        return [
            np.average(e * (tau - (e < 0)), weights=w)
            for e, tau in zip(residuals, taus, strict=True)
        ]

    one, loss = timed(lambda: losses([0.3]))
    twenty, each = timed(lambda: losses(np.linspace(0.12, 0.69, 20)), 3)
    agree("The check loss", [*loss, *each], [r["loss"], *r["losses"]], 1e-8)
    iterative, _ = timed(lambda: sm.QuantReg(y * w, x * w[:, None]).fit(0.3), 1)
    peers = {"quantreg fn": r["fn"], "quantreg pfn": r["pfn"], "statsmodels": iterative}
    rows = [["Quantile fit, 33,745 x 49", one, name, seconds] for name, seconds in peers.items()]
    return [*rows, ["Twenty values of tau", twenty, "quantreg pfn", r["twenty"]]]


def main(folder):
    rows = [whole_study(folder), *quantiles(folder)]
    show(
        ["Work", "povspec (s)", "Peer", "Peer (s)", "Times faster"],
        [[*r, r[3] / r[1]] for r in rows],
    )
