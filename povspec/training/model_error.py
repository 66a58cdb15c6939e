"""How far a tool's probabilities are off on its own survey, and how sure that is."""

import numpy as np

from povspec.arrays import Floats
from povspec.survey.survey import Survey
from povspec.tool.parts import ModelError
from povspec.tool.tool import Tool


def model_error(tool: Tool, survey: Survey, score: Floats) -> ModelError:
    """One Newton step of a logit that corrects the probabilities, and its design covariance."""
    poor, p = survey.poor[tool.target], tool.decision.probability(score)
    w = np.where(np.isnan(poor), 0, survey.weight)
    x = tool.basis(survey.answers, score)
    residual, slope = w * (np.nan_to_num(poor) - p), w * p * (1 - p)
    information, gradient = (x.T * slope) @ x, residual @ x
    scale = np.sqrt(np.diag(information)).clip(min=1e-150)
    bread = np.linalg.pinv(information / np.outer(scale, scale), 1e-10) / np.outer(scale, scale)
    correction = bread @ gradient
    influence = x * (residual - slope * (x @ correction))[:, None]
    covariance = bread @ survey.design.covariance(influence) @ bread
    return ModelError(tuple(correction.tolist()), tuple(map(tuple, covariance.tolist())))
