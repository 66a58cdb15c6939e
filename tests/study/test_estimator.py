"""`povspec.Estimator` inside scikit-learn."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import povspec
from povspec import PovspecError
from povspec.api.estimator import UnreadAnswerWarning
from support import country, fit

DATA = country(600).sample(frac=1, random_state=1)
X = DATA[["hhsize", "head_age", "tv", "fan"]]
POOR = DATA["consumption"] < 1000
LOGIT = "poor ~ ., method=logit, cutoff=line"


def plain_logit():
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)


@pytest.mark.slow
def test_scikit_learns_own_checks():
    """At `cutoff=line` a logit selects where its probability is over a half, as they require."""
    check_estimator(povspec.Estimator(LOGIT), on_skip=None)


def test_a_weighted_logit_is_scikit_learns():
    weights = DATA["weight"] / DATA["weight"].mean()
    ours = clone(povspec.Estimator(LOGIT)).fit(X, POOR, sample_weight=weights)
    theirs = plain_logit().fit(X, POOR, sample_weight=weights)
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X), abs=1e-6)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    assert ours.predict(X[X.columns[::-1]]).tolist() == theirs.predict(X).tolist()


def test_cross_validation_of_a_pipeline_that_gives_bare_arrays():
    def scores(last_step):
        encode = make_column_transformer(
            (OneHotEncoder(drop="first"), ["head_sex"]), (StandardScaler(), ["hhsize", "head_age"])
        )
        return cross_val_score(
            make_pipeline(encode, last_step), DATA, POOR, groups=DATA["cluster"], cv=GroupKFold(3),
            scoring="roc_auc", error_score="raise",
        )  # fmt: skip

    assert scores(povspec.Estimator(LOGIT)) == approx(scores(plain_logit()), abs=1e-4)


def test_a_method_that_learns_welfare_gives_the_tool_of_fit():
    design = {"welfare": "consumption", "weight": "weight", "cluster": "cluster"}
    columns = DATA[["roof", "hhsize", *design.values()]]
    estimator = povspec.Estimator("poor ~ ., method=ols", poverty_line=1000, **design)
    estimator.fit(columns, POOR)
    expected = fit("poor ~ roof + hhsize, method=ols", DATA, line=1000, **design).score(DATA)
    assert estimator.tool_.indicators == ("roof", "hhsize")
    assert estimator.predict(DATA[["hhsize", "roof"]]).tolist() == expected["poor"].tolist()
    with pytest.raises(PovspecError, match="y differs from welfare < poverty_line"):
        estimator.fit(columns, ~POOR)


@pytest.mark.parametrize("method", ["pca", "cluster", "pmt, card=true"])
def test_the_class_named_like_the_target_is_the_poor_one(method):
    assets = DATA[["tv", "fan", "fridge", "sofa"]].assign(Poor=POOR)  # which must not be a term
    estimator = povspec.Estimator(f"poor ~ ., method={method}")
    estimator.fit(assets, np.where(POOR, "poor", "rich"))
    selected = estimator.predict(assets) == "poor"
    assert "Poor" not in estimator.tool_.indicators
    assert POOR[selected].mean() > POOR[~selected].mean() + 0.15
    assert estimator.predict_proba(assets)[POOR, 0].mean() > POOR.mean()
    assert (estimator.decision_function(assets) < 0).tolist() == selected.tolist()


def test_an_unseen_answer_is_reported_and_a_miscoded_column_refused():
    estimator = povspec.Estimator("poor ~ roof + tv, method=logit").fit(DATA, POOR)
    new = DATA.iloc[[0] * 5].assign(roof=["Thatch", "Iron", "Tile", "Concrete", "Glass"])
    with pytest.warns(UnreadAnswerWarning, match="1 of 5 households.*Glass"):
        *known, unseen = estimator.predict_proba(new)[:, 1]
    assert min(known) < unseen < max(known)
    with pytest.raises(PovspecError, match="tv looks miscoded"):
        estimator.predict(DATA.assign(tv=2 - DATA["tv"]))


def test_wrong_keywords_name_the_right_ones():
    with pytest.raises(PovspecError, match="Did you mean weight"):
        povspec.Estimator(LOGIT, weights="weight")
    with pytest.raises(PovspecError, match="Did you mean seed"):
        povspec.Estimator(LOGIT).set_params(random_state=1)
    with pytest.raises(PovspecError, match="Did you mean sample_weight"):
        povspec.Estimator(LOGIT).fit(X, POOR, sample_weights=1)


def test_scikit_learn_is_needed_for_nothing_else():
    script = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from povspec import *\n"
        "import povspec; povspec.Estimator"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "PovspecError: povspec.Estimator needs scikit-learn" in done.stderr
