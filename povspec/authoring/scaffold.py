"""`povspec new-plugin`: an installable package with a working method and its test."""

import keyword
import re
from pathlib import Path
from string import Template

from povspec.errors import PovspecError
from povspec.output import write_new
from povspec.plugin.records import Method
from povspec.plugin.registry import Registry
from povspec.resources import resource_dir


def scaffold(name: str, folder: Path | None = None) -> Path:
    """Write a plugin package for a method of this name, and return its folder."""
    method = name.lower().replace("-", "_")
    if (
        not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", method)
        or keyword.iskeyword(method)
        or method.endswith("_")
    ):
        raise PovspecError(f"{name} cannot name a method. Use letters, digits and _, as in ridge")
    if method in ("methods", *(record.name for record, _ in Registry().all(Method))):
        raise PovspecError(f"the name {method} is taken. Choose another")
    folder = folder or Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PovspecError(f"{folder} exists already. Choose another name, or --out")
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "method.py": f"povspec_{method}.py",
        "test.py": f"test_{method}.py",
    }
    for source, target in files.items():
        text = (resource_dir("templates") / "plugin" / f"{source}.in").read_text(encoding="utf-8")
        write_new(folder / target, Template(text).substitute(name=method))
    return folder
