"""The built-in methods, selectors and cut-offs. They join povspec as any plugin does.

Each folder is a family, and its `__init__.py` tells the methods from their helpers. `cutoffs` holds
the cut-off rules, and `cut_checks` is its helper.

The first paragraph of a registered function's docstring is its help text for users. Throughout, `m`
is the training matrix, x its columns, y its target and w its weights.
"""
