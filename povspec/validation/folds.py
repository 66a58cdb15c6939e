"""Which households are held out together: whole clusters, spread over the strata."""

import numpy as np

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.language.spec import Validation
from povspec.survey.design import Design

NEVER = -1  # the fold of a household that is only ever trained on


def assign_folds(design: Design, validation: Validation) -> Ints:
    """Each household's fold for cross-validation, from 0, or `NEVER` if it is not held out.

    A holdout sample is fold 0. It is a systematic sample of the clusters, in random order.
    """
    clusters = len(design.stratum)
    rng = np.random.default_rng([validation.seed, 0])
    if validation.holdout:
        places = design.places(rng)
        share = validation.holdout
        held = np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)
        if held.all() or not held.any():
            raise PovspecError(
                f"{clusters} cluster(s) are too few to hold {validation.holdout} out"
            )
        return np.where(held, 0, NEVER).astype(np.int8)[design.cluster]
    if not validation.folds:
        return np.full(len(design.cluster), NEVER, np.int8)
    if clusters < validation.folds:
        raise PovspecError(
            f"{clusters} cluster(s) cannot make {validation.folds} folds. Ask for fewer, or for "
            "none with folds: 0"
        )
    return design.folds(validation.folds, rng).astype(np.int8)
