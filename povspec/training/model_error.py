"""How far a tool's probabilities are off on its own survey, and how sure that is."""

import numpy as np

from povspec.arrays import Floats
from povspec.survey.survey import Survey
from povspec.tool.parts import ModelError
from povspec.tool.tool import Tool


def model_error(tool: Tool, survey: Survey, score: Floats) -> ModelError:
    """One Newton step of a logit that corrects the probabilities, and its design covariance.

    With x the tool's basis, p its probabilities and w the weights, the step is
    `A^-1 sum(w (poor - p) x)`, where `A = sum(w p (1 - p) x x')`. Its covariance is the sandwich
    `A^-1 B A^-1`, where B is the design covariance of the total score (Binder, 1983).
    """
    poor = survey.poor[tool.target]
    p = tool.decision.probability(score)
    w = np.where(np.isnan(poor), 0, survey.weight)
    x = tool.basis(survey.answers, score)
    residual = w * (np.nan_to_num(poor) - p)
    slope = w * p * (1 - p)
    information = (x.T * slope) @ x
    scale = np.sqrt(np.diag(information)).clip(min=1e-150)
    bread = np.linalg.pinv(information / np.outer(scale, scale), 1e-10) / np.outer(scale, scale)
    correction = bread @ (residual @ x)
    influence = x * (residual - slope * (x @ correction))[:, None]
    covariance = bread @ survey.design.covariance(influence) @ bread
    return ModelError(tuple(correction.tolist()), tuple(map(tuple, covariance.tolist())))
