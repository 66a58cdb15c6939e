"""Means by group, with design-based intervals and without exposing a handful of households.

Plugins' sections use the same groupings and cells, which are therefore defined under `plugin/`.
"""

from povspec.plugin.cells import (
    FLAG_BELOW,
    ONE_CLUSTER,
    SMALL_CELLS,
    WITHHELD_CELL,
    WITHHOLD_BELOW,
    interval_figures,
    protect_small_cell,
    protected_cells,
    rows_from_columns,
)
from povspec.plugin.grouping import Grouping, deciles_of_welfare
from povspec.report.notes import FEW_HOLDERS
from povspec.study.results import Study

__all__ = [
    "FEW_HOLDERS", "FLAG_BELOW", "ONE_CLUSTER", "SMALL_CELLS", "WITHHELD_CELL", "WITHHOLD_BELOW",
    "Grouping", "interval_figures", "protect_small_cell", "protected_cells", "report_groups",
    "rows_from_columns", "welfare_deciles",
]  # fmt: skip


def report_groups(study: Study) -> list[Grouping]:
    """A grouping for each entry of `report.by`. Blank answers form a group of their own."""
    return list(study.groups)


def welfare_deciles(study: Study, target: str = "") -> list[Grouping]:
    """The survey's deciles of welfare over the line `target`, if it has welfare."""
    return deciles_of_welfare(study.survey, target)
