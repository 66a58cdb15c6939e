"""How far a tool's probabilities are off on its own survey, and how sure that is."""

from typing import Any

import numpy as np

from povspec.arrays import Floats, Rows
from povspec.disk.sizes import blocks
from povspec.survey.survey import Survey
from povspec.tool.tool import ModelError, Tool


def model_error(tool: Tool, survey: Survey, score: Floats) -> ModelError:
    """One Newton step of a logit that corrects the probabilities, and its design covariance."""

    def terms(rows: Rows) -> tuple[Floats, Floats, Floats]:
        """The basis, each household's weighted residual, and how that moves with its logit."""
        poor, p = survey.poor[tool.target][rows], tool.decision.probability(score[rows])
        w = np.where(np.isnan(poor), 0, survey.weight[rows])
        x = tool.basis(survey.answers, score, rows)
        return x, w * (np.nan_to_num(poor) - p), w * p * (1 - p)

    information: Any = 0.0
    gradient: Any = 0.0
    for x, residual, slope in map(terms, blocks(len(survey))):
        information += (x.T * slope) @ x
        gradient += residual @ x
    scale = np.sqrt(np.diag(information)).clip(min=1e-150)
    bread = np.linalg.pinv(information / np.outer(scale, scale), 1e-10) / np.outer(scale, scale)
    correction = bread @ gradient

    def influence(rows: Rows) -> Floats:
        x, residual, slope = terms(rows)
        return x * (residual - slope * (x @ correction))[:, None]

    covariance = bread @ survey.design.covariance(influence) @ bread
    return ModelError(tuple(correction.tolist()), tuple(map(tuple, covariance.tolist())))
