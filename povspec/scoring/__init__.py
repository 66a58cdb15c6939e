"""Saved tools at work on new households: scores, quotas and poverty rates."""
