"""The example specs that ship with povspec."""

from itertools import takewhile

from povspec.errors import unknown
from povspec.exhibits import Table
from povspec.resources import resource_dir


def _examples() -> dict[str, str]:
    paths = sorted(resource_dir("specs").glob("*.yaml"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def example_text(name: str) -> str:
    """The YAML of the example spec with this name."""
    examples = _examples()
    stem = name.removesuffix(".yaml")
    if stem not in examples:
        raise unknown("example", name, examples)
    return examples[stem]


def example_table() -> Table:
    """The example specs, each with the first sentence of its opening comment."""
    rows = []
    for name, text in _examples().items():
        comment = " ".join(takewhile(lambda line: line.startswith("#"), text.splitlines()))
        rows.append([name, comment.replace("# ", "").partition(". ")[0].rstrip(".")])
    note = "Copy one with: povspec examples NAME -o NAME.yaml"
    return Table("Example specs", ["Name", "What it is"], rows, note)
