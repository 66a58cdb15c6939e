"""The hooks. Each only registers things: it returns a list of records."""

from collections.abc import Sequence

import pluggy

from povspec.files.frame import Reader
from povspec.plugin.records import Cutoff, Exporter, Format, Method, Section, Selector

hookspec = pluggy.HookspecMarker("povspec")
hookimpl = pluggy.HookimplMarker("povspec")


@hookspec
def povspec_methods() -> Sequence[Method]:
    """Values of `method=`."""
    return ()


@hookspec
def povspec_selectors() -> Sequence[Selector]:
    """Values of `select=`."""
    return ()


@hookspec
def povspec_cutoffs() -> Sequence[Cutoff]:
    """Values of `cutoff=`."""
    return ()


@hookspec
def povspec_readers() -> Sequence[Reader]:
    """File formats."""
    return ()


@hookspec
def povspec_exporters() -> Sequence[Exporter]:
    """Values of `povspec export --to`."""
    return ()


@hookspec
def povspec_sections() -> Sequence[Section]:
    """Sections of the report."""
    return ()


@hookspec
def povspec_formats() -> Sequence[Format]:
    """Values of `--format`."""
    return ()
