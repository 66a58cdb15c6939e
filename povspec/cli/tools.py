"""estimate and export."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import povspec
from povspec.cli import console
from povspec.cli.households import (
    Accept,
    Codes,
    Data,
    Labels,
    Out,
    Reading,
    Rename,
    Spec,
    Tool,
    data_options,
    finding_notes,
    ledger_notes,
)
from povspec.errors import RepeatedIdsWarning
from povspec.exhibits import Cell, Figure, Note, Table

if TYPE_CHECKING:
    import pandas as pd


def estimate(
    tool: Tool,
    data: Data = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Also write the table.")] = None,
    spec: Spec = None,
    data_dir: console.DataDir = None,
    weight: console.Weight = None,
    size: Annotated[str | None, typer.Option(help="Members, for a rate of people.")] = None,
    strata: console.Strata = None,
    cluster: console.Cluster = None,
    by: console.By = None,
    census: Annotated[bool, typer.Option("--census", help="The data is the whole group.")] = False,
    accept: Accept = None,
    labels: Labels = None,
    codes: Codes = None,
    language: console.Language = None,
    sheet: Reading = None,
    encoding: Reading = None,
    separator: Reading = None,
    decimal: Reading = None,
    dates: Reading = None,
    missing: Reading = None,
    rename: Rename = None,
    plugins: console.Plugins = None,
    scheduler: console.Scheduler = None,
    debug: console.Debug = False,
) -> None:
    """The poverty rate of a group, with its interval."""
    source = data_options(
        data, missing, rename, sheet=sheet, encoding=encoding, separator=separator,
        decimal=decimal, dates=dates,
    )  # fmt: skip
    with (
        console.progress() as progress,
        warnings.catch_warnings(action="ignore", category=RepeatedIdsWarning),
    ):
        table = povspec.estimate(
            tool, source, out, spec=spec, data_dir=data_dir, weight=weight, size=size,
            strata=strata, cluster=cluster, by=console.columns(by), census=census, accept=accept,
            labels=labels, codes=codes, language=language, plugins=plugins or (),
            scheduler=scheduler, progress=progress,
        )  # fmt: skip
    findings = finding_notes(table.attrs["repeated_ids"], table.attrs["summary"])
    console.show([_rate_table(table), *ledger_notes(table.attrs["ledger"]), *findings])


def _rate_table(table: "pd.DataFrame") -> Table:
    """The result of `povspec.estimate`, with a note on how to read it."""
    rows: list[list[Cell]] = [
        [
            f"{row['by']}: {row['group']}".removeprefix(": "), row["households"], row["unscored"],
            Figure(row["rate"], 1, row["low"], row["high"]),
            Figure(row["sampling_se"], 2), Figure(row["model_se"], 2), Figure(row["bias"], 2),
        ]
        for row in table.to_dict("records")
    ]  # fmt: skip
    header = [
        "Group",
        "Households",
        "Not scored",
        "Poor (%), 95% interval",
        "Sampling error",
        "Model error",
        "Bias",
    ]
    attrs = table.attrs
    note = (
        f"The {'weighted' if attrs['weighted'] else 'unweighted'} mean probability over the scored "
        "households. It assumes that each group is like the surveyed population, given its "
        "answers; the report shows how far off that was for its report.by groups. Bias is how "
        "many points too high the tool ran for such households on its own survey, and the interval "
        "is moved to allow for it."
    )
    if (table["rate"].notna() & table["low"].isna()).any():
        note += (
            " A group with no interval has all its scored households in one cluster, and one "
            "cluster cannot show sampling error."
        )
    if attrs["counts"] != attrs["fitted_on"]:
        note += f" The tool's own survey counted {attrs['fitted_on']}; --size counts people."
    title = f"Poverty rate of {attrs['counts']}, by the line {attrs['line']}"
    return Table(title, header, rows, note)


def export(
    tool: Tool,
    to: Annotated[str, typer.Option(help="card, xlsx, xlsform, sql, html, or a plugin's.")],
    out: Out,
    table: Annotated[str | None, typer.Option(help="For sql; households by default.")] = None,
    dialect: Annotated[
        str | None, typer.Option(help="sqlite (default), duckdb, postgresql, mysql or mariadb.")
    ] = None,
    id: Annotated[str | None, typer.Option(help="For sql: the id column, or none.")] = None,
    ask: Annotated[
        str | None, typer.Option(help="Derived questions to take as given, as A,B.")
    ] = None,
    hide_points: Annotated[
        bool, typer.Option("--hide-points", help="Leave points off the form.")
    ] = False,
    language: Annotated[
        str | None, typer.Option(help="en, fr, es, pt or a .po file. A form takes several, as A,B.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(help="Any other option, as NAME=VALUE.")
    ] = None,
    plugins: console.Plugins = None,
    debug: console.Debug = False,
) -> None:
    """Turn a tool into a card, a calculator, a form, a query or a page."""
    named = {
        "table": table, "dialect": dialect, "id": id, "ask": ask, "hide_points": hide_points,
        "language": language,
    }  # fmt: skip
    options: dict[str, Any] = {name: value for name, value in named.items() if value}
    for assignment in option or ():
        name, _, value = assignment.partition("=")
        options[name] = value
    reserved = options.keys() & {"tool", "to", "out", "plugins"}
    if reserved:
        raise povspec.PovspecError(f"{min(reserved)} is not an --option of any export")
    povspec.export_tool(tool, to, out, plugins=plugins or (), **options)
    console.show([Note(f"Written to {out}")], to_stderr=True)
