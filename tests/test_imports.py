"""No module imports itself through others, even for types alone or inside a function."""

import ast
from graphlib import TopologicalSorter

from support import ROOT


def modules():
    for folder, package in ((ROOT, "povspec"), (ROOT / "plugins", "povspec_methods")):
        for path in (folder / package).rglob("*.py"):
            name = ".".join(path.relative_to(folder).with_suffix("").parts)
            yield name.removesuffix(".__init__"), path


def imported(path, known):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in known else node.module


def test_no_imports_run_in_a_circle():
    paths = dict(modules())
    graph = {name: set(imported(path, paths)) & set(paths) for name, path in paths.items()}
    assert "povspec.tool.tool" in graph["povspec.api.tools"]
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the circle
