"""Selectors, which choose a model's questions.

Selectors, one to a module: best, blind, maxr, roc, same, screen and stepwise.

Helpers:
    subsets: the least-squares subset search of best and maxr.
    blinding: the agreement measure and the subset search of blind.
"""
