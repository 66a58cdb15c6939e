"""`povspec.load`, `estimate` and `export_tool`. These import nothing that only fits."""

import warnings
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from povspec.api.inputs import Columns, DataLike, PathName, SpecLike, document_of, listed
from povspec.errors import PovspecError, RepeatedIdsWarning
from povspec.files.frame import Source
from povspec.files.ledger import in_english
from povspec.language.document import Document
from povspec.output import replacing
from povspec.plugin.options import bind, options_of
from povspec.plugin.records import Exporter
from povspec.plugin.registry import Plugin, Registry
from povspec.scoring.intake import Intake
from povspec.scoring.opening import open_intake
from povspec.scoring.writers import writer_for
from povspec.tables.database import private_database
from povspec.tool.gates.assurances import Assurances
from povspec.tool.rule import Additive
from povspec.tool.tool import Tool
from povspec.workers import Progress, no_progress, using_workers

if TYPE_CHECKING:
    import pandas as pd


def load(path: PathName, *, plugins: Iterable[Plugin] = ()) -> Tool:
    """A saved tool. Only one that is not additive needs its plugin."""
    return Tool.load(Path(path), Registry(plugins).restore)


def opened(tool: Tool | PathName, registry: Registry) -> tuple[Tool, list[Path]]:
    """The tool, and the files that were read to load it."""
    if isinstance(tool, Tool):
        return tool, []
    return Tool.load(Path(tool), registry.restore), [Path(tool), *registry.files]


def households_of(
    data: DataLike | None, spec: SpecLike | None, data_dir: PathName | None
) -> tuple[Document, Source | None]:
    """The spec through which the households are read, and their source if they are a frame."""
    if data is None and spec is None:
        raise PovspecError("name the households: a data file, or --spec to read through a spec")
    return document_of({} if spec is None else spec, data, data_dir)


def files_read(document: Document, source: Source) -> list[Path]:
    """The data's files and the spec's, which no output may replace."""
    return [*source.paths, *filter(None, [document.path])]


def findings(intake: Intake, stacklevel: int = 3) -> dict[Hashable, Any]:
    """What was found of the file's ids and answers, for a frame's `attrs`."""
    repeated = str(intake.repeated_ids or "")
    if repeated:
        warnings.warn(repeated, RepeatedIdsWarning, stacklevel=stacklevel)
    counts = intake.audit.counts if intake.audit else {}
    answers = {
        name: {"blank": each.blank, "refused": each.refused, "pooled": each.pooled}
        for name, each in counts.items()
    }
    return {"answers": answers, "summary": intake.summary(), "repeated_ids": repeated}


def estimate(
    tool: Tool | PathName,
    data: DataLike | None = None,
    out: PathName | None = None,
    *,
    spec: SpecLike | None = None,
    data_dir: PathName | None = None,
    weight: str | None = None,
    size: str | None = None,
    strata: Columns = None,
    cluster: Columns = None,
    by: Columns = None,
    census: bool = False,
    accept: Columns = None,
    labels: Columns = None,
    codes: Columns = None,
    language: str | None = None,
    plugins: Iterable[Plugin] = (),
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> "pd.DataFrame":
    """The poverty rate in percent, with a 95% interval for sampling and model error.

    It assumes that the group is like the surveyed population, given its answers. With `size`, the
    rate is of people. A `spec` supplies the design where the keywords do not.
    """
    from povspec.scoring.estimating import estimate_rates

    registry = Registry(plugins)
    tool, inputs = opened(tool, registry)
    document, frame_source = households_of(data, spec, data_dir)
    design = document.spec.survey
    write = writer_for(Path(out)) if out is not None else None
    weight = weight or design.weight
    size = size or (design.size if design.count == "people" else None)
    extras = {
        "weight": [weight] if weight else [],
        "size": [size] if size else [],
        "strata": listed(strata) or design.strata,
        "cluster": listed(cluster) or design.cluster,
        "by": listed(by),
    }
    assurances = Assurances.of(tool.by_name, accept, labels, codes)
    speaking = tool.speaking(language)
    with using_workers(scheduler), private_database() as database:
        intake, source = open_intake(
            tool, document, registry, database, frame_source, extras, assurances, speaking
        )
        table, ledger = estimate_rates(intake, source, database, census, progress)
    if write and out is not None:
        with replacing(Path(out), inputs + files_read(document, source)) as draft:
            plain = table.astype({"by": object, "group": object})
            write(iter([pa.Table.from_pandas(plain, preserve_index=False)]), draft)
    table.attrs = {
        "ledger": in_english(ledger),
        **findings(intake),
        "counts": "people" if size else "households",
        "fitted_on": tool.provenance.get("counts", "households"),
        "weighted": bool(extras["weight"]),
        "line": tool.target,
    }
    return table


def export_tool(
    tool: Tool | PathName, to: str, out: PathName, *, plugins: Iterable[Plugin] = (), **options: Any
) -> None:
    """Write a field tool: `card`, `xlsx`, `xlsform`, `sql`, `html`, or any plugin's."""
    registry = Registry(plugins)
    path = Path(out)
    tool, inputs = opened(tool, registry)
    exporter = registry.get(Exporter, to)
    if exporter.additive and not isinstance(tool.rule, Additive):
        raise PovspecError(
            f"{tool.name} cannot be exported: method {tool.method} is not additive, so its score "
            "is no sum of points. Use `povspec score`, or fit an additive method"
        )
    if path.suffix.lower() not in exporter.suffixes:
        raise PovspecError(f"{path}: --to {to} writes {' or '.join(exporter.suffixes)}")
    values = bind(f"--to {to}", options_of(exporter.write, skip=2), (), options)
    content = exporter.write(tool, path.suffix.lower(), **values)
    with replacing(path, inputs) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
