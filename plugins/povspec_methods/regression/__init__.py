"""Regressions of welfare or of poverty status.

Methods:
    least_squares: ols and lpm.
    probit: probit and logit.
    quantile: quantile regression.
    fixed: a formula whose coefficients are given.

Helpers:
    standard_units: standardised columns, and the sandwich covariance of a fit to them.
    interior_point: the solver for quantile regression.
"""
