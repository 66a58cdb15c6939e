"""Folds, accuracy ratios and their bootstrap intervals."""
