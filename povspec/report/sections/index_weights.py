"""Which of a model's details hold the weights that score households."""

from collections.abc import Mapping
from typing import Any

Details = Mapping[str, Any]


def indices_that_score(name: str, details: Details, by: str) -> dict[str, Details]:
    """The model's own index, under `name`; or with `by`, each group's, as "name, urban[yes]"."""
    fits = {name: details}
    if by:
        fits = {f"{name}, {by}[{label}]": group for label, group in details["groups"].items()}
    return {title: fit for title, fit in fits.items() if "weights" in fit}
