"""Where the templates, catalogues and example specs live, in a wheel and in a checkout."""

from importlib.metadata import version
from pathlib import Path


def resource_dir(name: str) -> Path:
    """The folder of shipped files with this name: `templates`, `translations` or `specs`."""
    here = Path(__file__).resolve().parent
    packaged = here / "_data" / name
    return packaged if packaged.is_dir() else here.parent / name


def release() -> str:
    """The installed version of povspec."""
    return version("povspec")
