"""run, fit and check."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import povspec
from povspec.cli import console
from povspec.cli.paths import matching_files
from povspec.exhibits import Note

if TYPE_CHECKING:
    from povspec.api.countries import Countries
    from povspec.api.results import Results

Out = Annotated[Path, typer.Option("--out", "-o", help="The folder to write to.")]
Formats = Annotated[str, typer.Option("--format", help="html, latex, xlsx, json, or a plugin's.")]
Templates = Annotated[Path | None, typer.Option(help="A folder of templates that override ours.")]
Language = Annotated[str | None, typer.Option(help="Of the report and tools: en, fr, es or pt.")]
_OUT = Path("povspec-report")
_FORMATS = "html,latex,json"


def run(
    context: typer.Context,
    specs: Annotated[list[Path], typer.Argument(help="One YAML spec for each country.")],
    out: Out = _OUT,
    formats: Formats = _FORMATS,
    data_dir: console.DataDir = None,
    templates: Templates = None,
    language: Language = None,
    plugins: console.Plugins = None,
    scheduler: console.Scheduler = None,
    debug: console.Debug = False,
) -> None:
    """Fit, validate and report. Several specs also get a cross-country report."""
    _start_spare_cores(context, formats)
    specs = matching_files(specs)
    with console.progress() as progress:
        options: dict[str, Any] = {
            "data_dir": data_dir, "formats": formats, "templates": templates,
            "language": language, "plugins": plugins or (), "scheduler": scheduler,
            "progress": progress,
        }  # fmt: skip
        results: Results | Countries
        if len(specs) > 1:
            results = povspec.run_countries(specs, out, **options)
        else:
            results = povspec.run(specs[0], out, **options)
    _finish(results, out, debug)


def fit(
    context: typer.Context,
    data: Annotated[str, typer.Argument(help="The survey file.")],
    models: Annotated[list[str], typer.Argument(help='Such as "poor ~ tv, method=probit".')],
    out: Out = _OUT,
    welfare: Annotated[str | None, typer.Option(help="Consumption or income.")] = None,
    line: Annotated[list[str] | None, typer.Option(help="A poverty line, as NAME=EXPR.")] = None,
    indicators: Annotated[list[str] | None, typer.Option(help="What . stands for, as A,B.")] = None,
    id: console.Id = None,
    weight: console.Weight = None,
    size: Annotated[str | None, typer.Option(help="The number of members.")] = None,
    count: Annotated[str | None, typer.Option(help="households (the default) or people.")] = None,
    strata: console.Strata = None,
    cluster: console.Cluster = None,
    places: Annotated[
        str | None, typer.Option(help="The levels of geography, largest first, as A,B.")
    ] = None,
    by: console.By = None,
    folds: Annotated[int | None, typer.Option(help="5 by default; 0 for no validation.")] = None,
    holdout: Annotated[float | None, typer.Option(help="A share to hold out instead.")] = None,
    bootstrap: Annotated[int | None, typer.Option(help="Replicates; 1000 by default.")] = None,
    seed: Annotated[int | None, typer.Option(help="1 by default.")] = None,
    formats: Formats = _FORMATS,
    templates: Templates = None,
    language: Language = None,
    plugins: console.Plugins = None,
    scheduler: console.Scheduler = None,
    debug: console.Debug = False,
) -> None:
    """The same as run, without a spec."""
    _start_spare_cores(context, formats)
    with console.progress() as progress:
        results = povspec.fit(
            models, data, welfare=welfare, line=line, indicators=console.columns(indicators), id=id,
            weight=weight, size=size, count=count, strata=strata, cluster=cluster, places=places,
            by=console.columns(by), folds=folds, holdout=holdout, bootstrap=bootstrap, seed=seed,
            out=out, formats=formats, templates=templates, language=language,
            plugins=plugins or (), scheduler=scheduler, progress=progress,
        )  # fmt: skip
    _finish(results, out, debug)


def _start_spare_cores(context: typer.Context, formats: str) -> None:
    """For the rest of the command, unless it runs inside someone else's program."""
    if context.obj.owns_process:
        from povspec.spare_cores import using_spare_cores

        modules = ["povspec.study.cross_validation", "scipy.linalg"]
        if "latex" in formats.lower():
            modules += [
                "povspec.report.writers.printing",
                "matplotlib.backends.backend_pdf",
                "pypdf",
            ]
        context.with_resource(using_spare_cores(modules))


def _finish(results: "Results | Countries", out: Path, debug: bool) -> None:
    console.show([Note(results.title, "answer"), *results.exhibits, Note(f"Written to {out}")])
    if results.failures:
        faults = [f"{name} failed: {why}" for name, why in results.failures.items()]
        raise povspec.PovspecError(*faults).with_tracebacks(results.tracebacks.values())
    console.show_tracebacks(results.tracebacks.values(), debug)


def check(
    spec: Path,
    data_dir: console.DataDir = None,
    plugins: console.Plugins = None,
    debug: console.Debug = False,
) -> None:
    """Show every fault at once, or what was understood of the data. Fits nothing."""
    with console.progress() as progress:
        results = povspec.check(spec, data_dir=data_dir, plugins=plugins or (), progress=progress)
    console.show([Note(results.title, "answer"), *results.exhibits])
