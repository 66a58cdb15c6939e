"""The command line collects garbage seldom, so nothing large may wait for that."""

import gc

import pytest

from povspec.survey.survey import Survey
from support import DESIGN, country, fit


@pytest.mark.parametrize("method", ["ols, select=maxr(2)", "probit", "pmt, card=true", "pca"])
@pytest.mark.slow
def test_no_folds_households_outlive_their_fold(method):
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        results = fit(f"poor ~ hhsize + tv + roof, method={method}", country(), **DESIGN, folds=3)
        gc.collect()
        waiting = [len(each) for each in gc.garbage if isinstance(each, Survey)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert results.tools
    assert waiting == []
