"""How often the gates refuse true households and true files, and how often they see miscoding.

Each survey is halved by cluster. A tool that asks every candidate is fitted on one half, and
scores the other. Then the halves change places.
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
import yaml

import povspec
from benchmarks.accuracy import BOLIVIA, SPECS
from benchmarks.measuring import show
from povspec.api.inputs import document_of
from povspec.errors import Faults
from povspec.language.tree import Name
from povspec.plugin.registry import Registry
from povspec.tables.database import private_database
from povspec.tables.dataset import open_data
from povspec.tables.evaluation import Scope, inputs_of
from povspec.tables.outline import outline_of
from povspec.tables.table import read_whole

AUSTRIA = {
    "data": "../data/austria-synthetic/sample.csv.gz",
    "welfare": "eqIncome",
    "indicators": [
        "gender, eqsize, cash, self_empl, unempl_ben, age_ben, surv_ben, sick_ben, dis_ben",
        "rent, fam_allow, house_allow, cap_inv, tax_adj, state",
    ],
}
IMAGINARY = {
    "data": "../data/imaginary-country/WLD_2023_SYNTH-SVY-HLD-EN_v01_M.dta",
    "survey": {"cluster": "ea", "weight": "hhweight", "size": "hhsize"},
    "welfare": "pc_exp",
    "indicators": [
        "urbrur, hhsize, statocc, rooms, bedrooms, floor, walls, roof, water, toilet, electricity",
        "cook_fuel, phone, cell, car, bicycle, motorcycle, refrigerator, tv, radio, bank",
    ],
}
# Each survey, with a column of places or other groups.
SURVEYS = {
    "bangladesh": "thanaid",
    "bolivia-2005": "rural",
    "bolivia-2019": "depto",
    "mexico": "tam_loc",
    "peru": "h_hhsize",
    "philippines": "Region",
    "spain-typology": "DB040",
    "spain-wellbeing": "DB040",
    "imaginary-country": "geo1",
    "austria": "state",
}
FILE_SIZES = (30, 300, 3000)


def spec_of(name):
    """The shared spec, with one model that asks every candidate."""
    spec = {"austria": AUSTRIA, "imaginary-country": IMAGINARY}.get(name)
    spec = spec or yaml.load((SPECS / f"{name}.yaml").read_text(), yaml.BaseLoader)
    if name == "bolivia-2005":
        spec = spec | {"indicators": [BOLIVIA]}
    model = {"models": {"m": "~ ., method=pca"}}
    if "welfare" in spec and "spain" not in name:  # whose indicators hold welfare itself
        model = {"models": {"m": "poor ~ ., method=ols"}, "lines": {"poor": "percentile(30)"}}
    return spec | model | {"validate": {"folds": 0, "bootstrap": 0}, "report": {}, "waves": {}}


def households_of(spec, place):
    """The survey's columns with `half`, `place` and `means`, and a spec that reads them."""
    document, _ = document_of(spec, None, SPECS)
    with private_database() as database:
        source = open_data(document, Registry().reader, database, words=frozenset([place]))
        outline = outline_of(document, source.names, Faults())
        trees = [*outline.trees(), *outline.derive.values(), *map(Name, outline.indicators)]
        frame = read_whole(source, inputs_of([*trees, Name(place)], outline.derive))
    scope = Scope(frame, outline.derive)
    table = pd.DataFrame({name: _cells(column) for name, column in frame.columns.items()})
    clusters = [_cells(scope.evaluate(tree)) for tree in outline.sampling["cluster"]]
    cluster = table.groupby(clusters or table.index, dropna=False).ngroup()
    table = table.assign(
        half=np.random.default_rng(1).permutation(cluster.max() + 1)[cluster] % 2,
        place=table[place],
        means=scope.numbers(outline.welfare) if outline.welfare else np.nan,
    )
    indicators = {
        name: said.model_dump(exclude_defaults=True, exclude={"question"})
        | {"labels": scope.column(name).labels}
        for name, said in outline.indicators.items()
    }
    return table, {key: spec[key] for key in spec.keys() - {"data"}} | {"indicators": indicators}


def _cells(column):
    return column.numbers() if column.mostly_numbers else column.texts().to_pandas().to_numpy()


def refusals(tool, data=None, **options):
    """Households, those unscored for an impossible or unknown answer, and all unscored."""
    scored = povspec.score(tool, data, accept=list(tool.by_name), **options)
    reasons = scored["reason"][scored["score"].isna()]
    return np.array([len(scored), reasons.str.contains(' answer "').sum(), len(reasons)])


def is_refused(tool, table):
    try:
        tool.score(table.drop(columns=tool.id, errors="ignore"))
    except povspec.PovspecError as fault:
        if "miscoded" not in str(fault):
            raise
        return True
    return False


def registries(tool, table, by_size):
    """True files that are unlike the country, by kind. `by_size` if `place` holds sizes."""
    score = tool.score(table, accept=list(tool.by_name))["score"]
    kinds = [("country", table), ("poorest by score", table[score < score.quantile(0.3)])]
    if table["means"].notna().any():
        kinds.append(("poorest", table[table["means"] < table["means"].quantile(0.3)]))
    group = "one household size" if by_size else "one place"
    kinds += [(group, rows) for _, rows in table.groupby("place")]
    for kind, rows in kinds:
        for size in sorted({min(size, len(rows)) for size in FILE_SIZES}):
            yield kind, rows.sample(size, random_state=1)


def swaps(tool, table):
    """A file of 1,500 with yes and no swapped: in each question, and then in them all.

    A question whose correlation with the rest of the score is under 0.15 is never tested.
    """
    table = table.sample(min(len(table), 1500), random_state=1)
    pairs = {
        question.name: dict(zip(codes, codes[::-1], strict=True))
        for question in tool.questions
        if question.pair_of_codes and question.name in table
        for codes in [list(map(float, question.pair_of_codes))]
        if table[question.name].dtype.kind == "f"
    }
    watched = {relation.questions for relation in tool.baseline.relations}
    for name in pairs:
        if (name,) in watched:
            yield "one question", table.replace({name: pairs[name]})
    if len(pairs) > 1:
        yield "all", table.replace(pairs)


def spoiled_numbers(tool, table):
    """A file of 1,500 with one number in other units, filled with one value, or holding a code.

    Only numbers that are not 0 for most of the file are spoiled.
    """
    table = table.sample(min(len(table), 1500), random_state=1)
    every_fifth = np.arange(len(table)) % 5 == 0
    for question in tool.questions:
        name = question.name
        is_read = name in table and not question.formula and table[name].dtype.kind == "f"
        if not is_read or question.kind != "number" or question.allowed.ends_only:
            continue
        column = table[name]
        if not column.median() > 0:
            continue
        code = 9 if column.max() < 9 else 99 if column.max() < 99 else 999
        changes = {
            "Other units, times 10.76": (column * 10.76).round(),
            "Other units, over 100": column / 100,
            "Filled with 0": column * 0,
            "Filled with the median": column * 0 + column.quantile(0.5, interpolation="lower"),
            "A fifth coded 9, 99 or 999": column.mask(every_fifth, code),
            "One in 20 blank": column.mask(np.arange(len(table)) % 20 == 0),
        }
        for kind, spoiled in changes.items():
            yield kind, table.assign(**{name: spoiled})


def later_data():
    """Each survey's tool on another year, or on the population."""
    for name in ("bangladesh", "spain-typology"):
        (wave,) = yaml.load((SPECS / f"{name}.yaml").read_text(), yaml.BaseLoader)["waves"].values()
        spec = spec_of(name)
        derive = spec.get("derive", {}) | wave.get("derive", {})
        yield f"{name}, its wave", spec, {"data": wave["data"], "derive": derive}
    population = {"data": "../data/austria-synthetic/population.csv.gz"}
    yield "austria, its population", spec_of("austria"), population


def main(folder):
    if not SPECS.exists():
        sys.exit("This benchmark needs the surveys in ../shared.")
    counts, stopped = defaultdict(int), defaultdict(list)
    for name, place in SURVEYS.items():
        table, spec = households_of(spec_of(name), place)
        for half in (0, 1):
            tool = povspec.run(spec, data=table[table["half"] != half]).tool
            unseen = table[table["half"] == half]
            counts[name] += refusals(tool, unseen)
            for kind, rows in registries(tool, unseen, by_size=place == "h_hhsize"):
                stopped[f"True: {kind}"].append(is_refused(tool, rows))
                if kind == "country" and len(rows) > 300:
                    for which, spoiled in spoiled_numbers(tool, rows):
                        stopped[which].append(is_refused(tool, spoiled))
                if kind in ("country", "poorest") and len(rows) > 300:
                    for which, swapped in swaps(tool, rows):
                        stopped[f"Swapped in {which}: {kind}"].append(is_refused(tool, swapped))
    for title, spec, later in later_data():
        tool = povspec.run(spec, data_dir=SPECS).tool
        counts[title] = refusals(tool, spec=later, data_dir=SPECS)
    show(
        ["Households of", "Number", "Refused for an answer", "Unscored in all", "Per 1,000"],
        [[name, *(f"{n:,}" for n in row), 1000 * row[2] / row[0]] for name, row in counts.items()],
    )
    show(["Files", "Number", "Stopped"], [[k, len(v), sum(v)] for k, v in sorted(stopped.items())])
