"""Files to cells: the formats, and what a cell means as a number or a code."""
