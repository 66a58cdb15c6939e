"""`select=same(model)`."""

import povspec.plugin as pp


def same(c: pp.Candidates, model: pp.ModelName) -> pp.Selection:
    """The indicators that another model chose, in the same fold."""
    return pp.Selection(c.chosen_by[model])


@pp.hookimpl
def povspec_selectors() -> list[pp.Selector]:
    """Registers `same`."""
    return [pp.Selector("same", same, streams=True)]
