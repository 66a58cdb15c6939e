"""`povspec.run`, `povspec.fit` and `povspec.check`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from threadpoolctl import threadpool_limits

from povspec.api.exhibiting import check_paper
from povspec.api.formats import DEFAULT_FORMATS, formats_of
from povspec.api.inputs import Columns, DataLike, PathName, SpecLike, document_of, listed
from povspec.api.results import Results, Shown
from povspec.errors import PovspecError
from povspec.exhibits import Note
from povspec.keywords import check_keywords, keywords_of
from povspec.language.model_line import parse_model_line, unquoted
from povspec.output import check_folder
from povspec.plugin.registry import Plugin, Registry
from povspec.report.sections.cautions import absent_answers
from povspec.report.sections.data import understood
from povspec.study.checking import check_waves, extremes_of
from povspec.study.plan import make_plan
from povspec.study.running import run_plan
from povspec.tables.database import private_database
from povspec.workers import Progress, no_progress, using_workers

if TYPE_CHECKING:
    import pandas as pd

Lines = str | float | Iterable[str] | Mapping[str, Any] | None


def run(
    spec: SpecLike,
    out: PathName | None = None,
    *,
    data: DataLike | None = None,
    data_dir: PathName | None = None,
    formats: Columns = DEFAULT_FORMATS,
    templates: PathName | None = None,
    language: str | None = None,
    plugins: Iterable[Plugin] = (),
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Fit and validate the models of a spec.

    Args:
        spec: The path of a YAML file, or a mapping with the same keys.
        out: The folder for the reports and tools. Without it, nothing is written.
        data: A pandas frame to use in place of the spec's main file.
        data_dir: Where the spec's paths start from.
        formats: The report formats. results.json is always written too.
        templates: A folder of templates that override the built-in ones.
        language: The code of the tools' language, in place of the spec's.
        plugins: Plugins to load besides the installed ones.
        scheduler: To run on Dask, "local" or a scheduler's address.
        progress: Called with the stage, the work done and the total, if known.
    """
    registry = Registry(plugins)
    chosen_formats = formats_of(formats, registry)
    document, frame_source = document_of(spec, data, data_dir)
    document = document.in_language(language)
    check_paper(document)
    if out is not None:
        check_folder(Path(out), [chosen.file for chosen in chosen_formats])
    # NumPy's and SciPy's own threads fight for the cores, and would change a sum's last digits.
    with threadpool_limits(1, "blas"), using_workers(scheduler), private_database() as database:
        study = run_plan(make_plan(document, registry, database, frame_source, progress), progress)
    given = None
    if frame_source is not None:
        from povspec.api.predictions import index_and_ids

        given = index_and_ids(cast("pd.DataFrame", data), study.plan)
    results = Results(replace(study, problems=registry.problems()), registry, given)
    if out is not None:
        progress("Writing", 0, None)
        results.write(out, [chosen.name for chosen in chosen_formats], templates)
    return results


def fit(
    models: str | Sequence[str] | Mapping[str, str],
    data: DataLike,
    *,
    welfare: str | None = None,
    line: Lines = None,
    lines: Lines = None,
    indicators: Columns | Mapping[str, Any] = None,
    derive: Mapping[str, str] | None = None,
    id: str | None = None,
    weight: str | None = None,
    size: str | None = None,
    count: str | None = None,
    strata: Columns = None,
    cluster: Columns = None,
    places: Columns = None,
    by: Columns = None,
    folds: int | None = None,
    holdout: float | None = None,
    bootstrap: int | None = None,
    seed: int | None = None,
    **options: Any,
) -> Results:
    """`run` without a spec. `line` is `"poor=2560"`, a list of such, or a mapping.

    The other keywords are the spec's, and `options` are those of `run`.
    """
    of_run = [name for name in keywords_of(run) if name not in ("spec", "data")]
    check_keywords("fit", options, [*keywords_of(fit), *of_run])
    spec = {
        "survey": {
            "id": id, "weight": weight, "size": size, "count": count,
            "strata": listed(strata), "cluster": listed(cluster), "places": listed(places),
        },
        "derive": derive,
        "welfare": welfare,
        "lines": _lines(line) | _lines(lines),
        "indicators": indicators if isinstance(indicators, Mapping) else listed(indicators),
        "models": dict(models) if isinstance(models, Mapping) else _named(models),
        "validate": {"folds": folds, "holdout": holdout, "bootstrap": bootstrap, "seed": seed},
        "report": {"by": listed(by)},
    }  # fmt: skip
    return run(spec, data=data, **options)


def _lines(lines: Lines) -> dict[str, Any]:
    if isinstance(lines, Mapping):
        return dict(lines)
    by_name = {}
    items = [lines] if isinstance(lines, str | int | float) else lines
    for item in items or ():
        named = re.fullmatch(r"\s*([^=<>!(]+?)\s*=(?!=)(.*)", str(item))
        name, value = named.groups() if named else ("poor", item)
        if name in by_name:
            raise PovspecError(f"the line {name} is given twice. Write each as NAME=EXPR")
        by_name[name] = value
    return by_name


def _named(models: str | Sequence[str]) -> dict[str, str]:
    """Each model is named after its method."""
    named: dict[str, str] = {}
    for line in [models] if isinstance(models, str) else models:
        stem = _method_name(line)
        name = stem
        number = 1
        while name in named:
            number += 1
            name = f"{stem}_{number}"
        named[name] = line
    return named


def _method_name(line: str) -> str:
    """The method of a model line, or "model" if the line is faulty. That is reported later."""
    try:
        method = unquoted(parse_model_line(line).options.get("method", ""))
    except PovspecError:
        return "model"
    return method.lower() if method.isidentifier() else "model"


def check(
    spec: SpecLike,
    *,
    data: DataLike | None = None,
    data_dir: PathName | None = None,
    plugins: Iterable[Plugin] = (),
    progress: Progress = no_progress,
) -> Shown:
    """Raise every fault at once, or show what was understood of the data. Fits nothing."""
    registry = Registry(plugins)
    document, frame_source = document_of(spec, data, data_dir)
    check_paper(document)
    with private_database() as database:
        plan = make_plan(document, registry, database, frame_source, progress)
        warnings = [*absent_answers(plan), *check_waves(plan), *registry.problems()]
        extremes = extremes_of(plan.survey, plan.indicators)
    problems = [Note(warning, "warning") for warning in warnings]
    options = plan.proposal.options if plan.proposal else {}
    work = {"fit": list(document.spec.models), "cost": list(options)}
    steps = [f"Ready to {verb}: {', '.join(names)}." for verb, names in work.items() if names]
    ready = Note(" ".join(["No faults.", *steps]), "answer")
    return Shown(plan.title, [*understood(plan, extremes), *problems, ready])
