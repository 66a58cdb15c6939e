"""Regressions: ols, lpm, probit, logit, quantile and fixed."""
