"""How each method's and selector's time grows with the households and with the candidates."""

import time
from dataclasses import replace

from threadpoolctl import threadpool_limits

from benchmarks.measuring import show
from benchmarks.wide import candidates, write_spec
from povspec.api.inputs import document_of
from povspec.plugin.registry import Registry
from povspec.study.plan import make_plan
from povspec.tables.database import private_database
from povspec.training.train import train

HOUSEHOLDS, CANDIDATES = 2000, 60  # a typed formula may have 250 terms
SIZES = [(HOUSEHOLDS, CANDIDATES), (10 * HOUSEHOLDS, CANDIDATES), (HOUSEHOLDS, 4 * CANDIDATES)]
# The operations that n households and p candidates take. The covariances alone are n p².
OPERATIONS = {
    "n p": lambda n, p: n * p,
    "n p²": lambda n, p: n * p**2,
    "n p² + p³": lambda n, p: n * p**2 + p**3,
    "n p³ + p⁴": lambda n, p: n * p**3 + p**4,  # a likelihood maximised for each one dropped
    "n p² + p⁴": lambda n, p: n * p**2 + p**4,  # a PCA for each one dropped
    "n p³": lambda n, p: n * p**3,  # every pair of indicators tried on every household
}
MODELS = {
    "method=ols": "n p² + p³",
    "method=lpm": "n p² + p³",
    "method=probit": "n p² + p³",
    "method=logit": "n p² + p³",
    "method=quantile": "n p² + p³",
    "method=quantile, tau=bpac": "n p² + p³",
    "method=pmt": "n p² + p³",
    "method=boost, rounds=100": "n p²",
    "method=fixed": "n p",
    "method=mpi": "n p",
    "method=pca": "n p² + p³",
    "method=pca, corr=tetrachoric": "n p² + p³",
    "method=spca": "n p² + p³",
    "method=cluster, k=3, starts=10": "n p²",
    "method=khm, k=3, starts=10": "n p²",
    "method=ols, select=maxr(10)": "n p²",
    "method=ols, select=roc(10)": "n p²",
    "method=pmt, select=best(10)": "n p² + p³",
    "method=ols, select=stepwise(0.1)": "n p² + p³",
    "method=probit, select=stepwise(0.1)": "n p³ + p⁴",
    "method=pca, select=screen(10)": "n p² + p⁴",
    "method=cluster, starts=10, select=blind(0.8)": "n p³",
}


def model_line(options, count):
    typed = " + ".join(f"0.5 * item{number}" for number in range(count))
    return f"poor ~ {typed if options == 'method=fixed' else '.'}, {options}"


def plan_of(folder, households, count):
    """A plan with every model, in the order of MODELS."""
    models = {f"model{at}": model_line(options, count) for at, options in enumerate(MODELS)}
    spec = write_spec(folder, candidates(households, count), ["item*"], models)
    document, _ = document_of(spec, None, None)
    with private_database() as database:
        return make_plan(document, Registry(()), database)


@threadpool_limits.wrap(1, "blas")  # as `povspec.run` does
def seconds(plan, name):
    """The least processor time of one model's selection, fit and exhibits, on all households."""
    (recipe,) = (recipe for recipe in plan.recipes if recipe.name == name)
    times = []
    while len(times) < 3 and sum(times) < 3:  # the first may include an import
        survey = replace(plan.survey)  # without what earlier fits worked out
        start = time.process_time()
        training = train(recipe, survey, 1, {})
        for part in (training.learned.fit, *training.selections):
            part.exhibits()
        times.append(time.process_time() - start)
    return min(times)


def main(folder):
    plans = [plan_of(folder, *size) for size in SIZES]
    rows = []
    for at, (options, operations) in enumerate(MODELS.items()):
        times = [seconds(plan, f"model{at}") for plan in plans]
        base, _, wide = (OPERATIONS[operations](*size) for size in SIZES)
        at_ten_n = [f"{times[1] / times[0]:.1f}", 10]  # none needs more than passes over them
        at_four_p = [f"{times[2] / times[0]:.1f}", round(wide / base)]
        rows.append([f"`{options}`", operations, f"{times[0]:.3f}", *at_ten_n, *at_four_p])
    title = f"{HOUSEHOLDS:,} households, {CANDIDATES} candidates"
    factors = ["Times at 10 n", "Allowed", "Times at 4 p", "Allowed"]
    show([title, "Operations", "Seconds", *factors], rows)
