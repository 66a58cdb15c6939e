"""Wealth indices: pca and spca."""
