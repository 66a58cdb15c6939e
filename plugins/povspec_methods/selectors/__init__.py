"""Selectors, which choose a model's questions."""
