"""Tools whose interviews stop or whose groups differ, and households to try their exports on."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import povspec
from exports import DERIVE, PLAIN, SAID, as_asked, cells, households
from povspec.tool.pieces import Lookup
from support import DESIGN, fit, peru_tools, shared

ASSETS = "tv + fridge + floor + toilet"
STOPPING = {
    "short": "poor ~ roof + bank + tv + toilet + fridge, method=logit, stop=0.9",
    "pmt": f"poor ~ {PLAIN} + {ASSETS} + light + crowding, method=pmt, stop=0.95, cut_by=urban",
    "probit": f"poor ~ {PLAIN} + shelter + tv:fan + head_age^2, method=probit, stop=0.9",
    "card": f"poor ~ {PLAIN} + {ASSETS}, method=pmt, card=true, stop=0.95",
    "cards": f"poor ~ {PLAIN} + {ASSETS}, method=pmt, card=true, stop=0.9, by=urban, cut_by=urban",
}
BY_GROUP = {
    "index": f"poor ~ {PLAIN} + tv, method=pca, by=urban, cut_by=region",
    "spreads": f"poor ~ {PLAIN} + region, method=probit, cut_by=region",
    "areas": "poor ~ hhsize + bank + rooms, method=ols, area=region",
}


@cache
def tools():
    """`spreads` divides its index by 0.5, 0.75, 1 and so on, by region."""
    data = households(1500, 1)
    fitted = fit(STOPPING | BY_GROUP, data, **DESIGN, derive=DERIVE, indicators=SAID).tools
    tool = fitted["spreads"]
    by_region = tuple(0.5 + n / 4 for n in range(len(tool.by_name["region"].answers)))
    decision = replace(tool.decision, spreads=Lookup("region", by_region, 1.0))
    return {**fitted, "spreads": replace(tool, decision=decision)}


@cache
def peru():
    """Two tools fitted on a real survey, and a thousand of its households as a form asks them."""
    fitted = peru_tools(
        smart="national ~ ., method=pmt, stop=0.99",
        card="national ~ ., method=pmt, select=best(10), card=true, stop=0.99, "
        "cut_by=d_electricity",
    )
    data = pd.read_csv(shared("data/peru-2010/peru.csv.gz")).dropna().sample(1000, random_state=1)
    data = data.reset_index(drop=True).map(lambda cell: str(cell).removesuffix(".0"))
    asked = data.copy()
    for question in fitted["smart"].questions:
        if question.is_one_of:
            prefix = question.formula.split('"')[1]
            ones = [data[name] == "1" for name in question.inputs]
            answers = [name.removeprefix(prefix) for name in question.inputs]
            asked[question.name] = np.select(ones, answers, "none of these")
            asked = asked.drop(columns=list(question.inputs))
    return fitted, data, asked


def case(name):
    """A tool, and a thousand full records: as a registry has them, and as a form asks them."""
    if name.startswith("peru "):
        fitted, data, asked = peru()
        return fitted[name.removeprefix("peru ")], data, asked
    return tools()[name], cells(), as_asked()


def scored(tool, data, **options):
    """A third of some columns is blank here, which the gate for a file would refuse."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Not scored, as the interview stopped")
        scores = povspec.score(tool, data, accept=list(tool.by_name), **options)
    return scores.drop(columns=tool.id)


def questions_of(tool):
    """Those that a form asks, in order."""
    return [name for name, is_asked in tool.form_plan().items() if is_asked]


def questions_reached(tool, scores):
    """How many of them each household is asked. `asked` counts indicators instead."""
    names = set(questions_of(tool))
    stages = tool.interview.stages
    so_far = np.cumsum([len(names.intersection(stage.questions)) for stage in stages])
    by_asked = dict(zip([stage.asked for stage in stages], so_far, strict=True))
    return scores["asked"].map(by_asked).fillna(len(names)).astype(int)


def left_unasked(tool, data, fills=("", "tarp", None)):
    """The households' unasked answers are replaced by each of `fills` in turn. None keeps them."""
    if not tool.interview:
        return data
    asked = questions_reached(tool, scored(tool, data)).to_numpy()
    data = data.copy()
    for position, name in enumerate(questions_of(tool)):
        columns = [name] if name in data else tool.by_name[name].inputs
        for turn, fill in enumerate(fills):
            if fill is not None:
                data.loc[(asked <= position) & (data.index % len(fills) == turn), columns] = fill
    return data


def assert_same(found, expected, reasons=True):
    found = found.reindex(columns=expected.columns).replace("", np.nan)
    numbers = expected.columns.drop("reason")
    np.testing.assert_allclose(
        found[numbers].astype(float), expected[numbers].astype(float), 0, 1e-9
    )
    said = [each["reason"].fillna("") for each in (found, expected)]
    if not reasons:  # a form quotes its own choice, where the file had another spelling
        said = [each.str.partition('"')[0] for each in said]
    assert said[0].tolist() == said[1].tolist()
