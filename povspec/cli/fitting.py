"""run, fit and check."""

from pathlib import Path
from typing import Annotated, Any

import typer

import povspec
from povspec.cli import console as c
from povspec.exhibits import Note

Out = Annotated[Path, typer.Option("--out", "-o", help="The folder to write to.")]
Formats = Annotated[str, typer.Option("--format", help="html, latex, xlsx, json, or a plugin's.")]
Templates = Annotated[Path | None, typer.Option(help="A folder of templates that override ours.")]
_OUT, _FORMATS = Path("povspec-report"), "html,latex,json"


def run(
    specs: Annotated[list[Path], typer.Argument(help="One YAML spec for each country.")],
    out: Out = _OUT,
    formats: Formats = _FORMATS,
    data_dir: c.DataDir = None,
    templates: Templates = None,
    plugins: c.Plugins = None,
    scheduler: c.Scheduler = None,
    debug: c.Debug = False,
) -> None:
    """Fit, validate and report. Several specs also get a cross-country report."""
    with c.progress() as progress:
        options: dict[str, Any] = {
            "data_dir": data_dir, "formats": formats, "templates": templates,
            "plugins": plugins or (), "scheduler": scheduler, "progress": progress,
        }  # fmt: skip
        many = len(specs) > 1
        found = (
            povspec.run_countries(specs, out, **options)
            if many
            else povspec.run(specs[0], out, **options)
        )
    _finish(found, out, debug)


def fit(
    data: Annotated[str, typer.Argument(help="The survey file.")],
    models: Annotated[list[str], typer.Argument(help='Such as "poor ~ tv, method=probit".')],
    out: Out = _OUT,
    welfare: Annotated[str | None, typer.Option(help="Consumption or income.")] = None,
    line: Annotated[list[str] | None, typer.Option(help="A poverty line, as NAME=EXPR.")] = None,
    indicators: Annotated[list[str] | None, typer.Option(help="What . stands for, as A,B.")] = None,
    id: c.Id = None,
    weight: c.Weight = None,
    size: Annotated[str | None, typer.Option(help="The number of members.")] = None,
    count: Annotated[str | None, typer.Option(help="households (the default) or people.")] = None,
    strata: c.Strata = None,
    cluster: c.Cluster = None,
    by: c.By = None,
    folds: Annotated[int | None, typer.Option(help="5 by default; 0 for no validation.")] = None,
    holdout: Annotated[float | None, typer.Option(help="A share to hold out instead.")] = None,
    bootstrap: Annotated[int | None, typer.Option(help="Replicates; 1000 by default.")] = None,
    seed: Annotated[int | None, typer.Option(help="1 by default.")] = None,
    formats: Formats = _FORMATS,
    templates: Templates = None,
    plugins: c.Plugins = None,
    scheduler: c.Scheduler = None,
    debug: c.Debug = False,
) -> None:
    """The same as run, without a spec."""
    with c.progress() as progress:
        found = povspec.fit(
            models, data, welfare=welfare, line=line, indicators=c.columns(indicators), id=id,
            weight=weight, size=size, count=count, strata=strata, cluster=cluster, by=c.columns(by),
            folds=folds, holdout=holdout, bootstrap=bootstrap, seed=seed, out=out, formats=formats,
            templates=templates, plugins=plugins or (), scheduler=scheduler, progress=progress,
        )  # fmt: skip
    _finish(found, out, debug)


def _finish(found: Any, out: Path, debug: bool) -> None:
    c.show([Note(found.title, "answer"), *found.exhibits, Note(f"Written to {out}")])
    if found.failures:
        faults = [f"{name} failed: {why}" for name, why in found.failures.items()]
        raise povspec.PovspecError(*faults).with_tracebacks(found.tracebacks.values())
    c.show_tracebacks(found.tracebacks.values(), debug)


def check(
    spec: Path, data_dir: c.DataDir = None, plugins: c.Plugins = None, debug: c.Debug = False
) -> None:
    """Show every fault at once, or what was understood of the data. Fits nothing."""
    with c.progress() as progress:
        found = povspec.check(spec, data_dir=data_dir, plugins=plugins or (), progress=progress)
    c.show([Note(found.title, "answer"), *found.exhibits])
