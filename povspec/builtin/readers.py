"""Registers the built-in file formats."""

import povspec.plugin as pp
from povspec.files.formats import delimited, excel, labelled, parquet, r_files


@pp.hookimpl
def povspec_readers() -> list[pp.Reader]:
    """The kinds of data file that can be opened, each with its file suffixes."""
    plain = (".csv", ".tsv", ".tab", ".txt")
    compressed = [suffix + packing for suffix in plain for packing in (".gz", ".bz2", ".xz")]
    return [
        pp.Reader("delimited", delimited.open_delimited, (*plain, *compressed, ".zip")),
        pp.Reader("labelled", labelled.open_labelled, labelled.SUFFIXES),
        pp.Reader("workbook", excel.open_workbook, (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")),
        pp.Reader("parquet", parquet.open_parquet, (".parquet", ".pq")),
        pp.Reader("r", r_files.open_r, r_files.SUFFIXES),
    ]
