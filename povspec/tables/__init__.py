"""Cells to one table of households: joins, rosters, filters and derived columns."""
