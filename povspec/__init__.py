"""povspec: an R-style modelling language for finding poor households."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from povspec.errors import PovspecError

if TYPE_CHECKING:
    from povspec.api.countries import run_countries
    from povspec.api.fitting import check, fit, run
    from povspec.api.lists import explain, score
    from povspec.api.tools import estimate, export_tool, load

__all__ = [
    "PovspecError", "check", "estimate", "explain", "export_tool", "fit", "load", "run",
    "run_countries", "score",
]  # fmt: skip

_HOMES = {
    "run_countries": "countries",
    **dict.fromkeys(("check", "fit", "run"), "fitting"),
    **dict.fromkeys(("estimate", "export_tool", "load"), "tools"),
    **dict.fromkeys(("explain", "score"), "lists"),
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `povspec --help` loads no numerical library."""
    if name not in _HOMES:
        raise AttributeError(f"module 'povspec' has no attribute {name!r}")
    return getattr(import_module(f"povspec.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
