"""`povspec.run`, `povspec.fit` and `povspec.check`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from povspec.api.formats import DEFAULT_FORMATS, formats_of
from povspec.api.inputs import Columns, DataLike, PathName, SpecLike, document_of, listed
from povspec.api.results import Results, Shown
from povspec.errors import PovspecError
from povspec.exhibits import Note
from povspec.language.model_line import parse_model_line, unquoted
from povspec.output import check_folder
from povspec.plugin.registry import Plugin, Registry
from povspec.report.sections.data import understood
from povspec.study.plan import make_plan
from povspec.study.running import run_plan
from povspec.tables.database import private_database
from povspec.workers import Progress, no_progress, using_workers

Lines = str | float | Iterable[str] | Mapping[str, Any] | None


def run(
    spec: SpecLike,
    out: PathName | None = None,
    *,
    data: DataLike | None = None,
    data_dir: PathName | None = None,
    formats: Columns = DEFAULT_FORMATS,
    templates: PathName | None = None,
    plugins: Iterable[Plugin] = (),
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Fit and validate a spec, given as a path or a mapping. With `out`, write its files there.

    `data` is a pandas frame to use in place of the spec's main file.
    """
    registry = Registry(plugins)
    chosen_formats = formats_of(formats, registry)
    document, given = document_of(spec, data, data_dir)
    if out is not None:
        check_folder(Path(out), [chosen.file for chosen in chosen_formats])
    with using_workers(scheduler), private_database() as database:
        study = run_plan(make_plan(document, registry, database, given, progress), progress)
    results = Results(replace(study, problems=registry.problems()), registry)
    if out is not None:
        progress("Writing", 0, None)
        results.write(out, [chosen.name for chosen in chosen_formats], templates)
    return results


def fit(
    models: str | Sequence[str] | Mapping[str, str],
    /,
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
    spec = {
        "survey": {
            "id": id, "weight": weight, "size": size, "count": count,
            "strata": listed(strata), "cluster": listed(cluster),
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
    found = {}
    for item in [lines] if isinstance(lines, str | int | float) else lines or ():
        named = re.fullmatch(r"\s*([^=<>!(]+?)\s*=(?!=)(.*)", str(item))
        name, value = named.groups() if named else ("poor", item)
        if name in found:
            raise PovspecError(f"the line {name} is given twice. Write each as NAME=EXPR")
        found[name] = value
    return found


def _named(models: str | Sequence[str]) -> dict[str, str]:
    """Each model is named after its method."""
    named: dict[str, str] = {}
    for line in [models] if isinstance(models, str) else models:
        stem = _method_name(line)
        names = (stem, *(f"{stem}_{n}" for n in range(2, len(named) + 3)))
        named[next(name for name in names if name not in named)] = line
    return named


def _method_name(line: str) -> str:
    """Or "model", for a line whose fault is reported later, with its place."""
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
    document, given = document_of(spec, data, data_dir)
    with private_database() as database:
        plan = make_plan(document, registry, database, given, progress)
    problems = [Note(problem, "warning") for problem in registry.problems()]
    sound = Note(f"No faults. Ready to fit: {', '.join(document.spec.models)}.", "answer")
    return Shown(plan.title, [*understood(plan), *problems, sound])
