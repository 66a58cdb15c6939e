"""Checks a spec, fits and validates its models, and compares them."""
