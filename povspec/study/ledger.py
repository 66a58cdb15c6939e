"""What happened to every row: read, left out and why, or changed."""

import numpy as np

from povspec.disk.array import full
from povspec.files.frame import Ledger
from povspec.study.plan import Plan
from povspec.survey.survey import Survey


def ledger_of(plan: Plan) -> dict[str, int]:
    entries = _entries(plan.survey, plan.ledger)
    for name, wave in plan.waves.items():
        entries |= {f"wave {name}: {k}": v for k, v in _entries(wave.survey, wave.ledger).items()}
    return entries


def _entries(survey: Survey, reading: Ledger) -> dict[str, int]:
    counts = {"households with a weight of zero, which count for nothing": survey.weight == 0}
    no_welfare = full(len(survey), False, bool)
    if survey.welfare is not None:
        no_welfare = np.isnan(survey.welfare)
        counts["households left out of rates, accuracy and regressions: welfare is missing"] = (
            no_welfare
        )
        floored = "households with welfare of zero or less: poor, and floored for the log"
        counts[f"{floored} at the first percentile of positive welfare"] = survey.welfare <= 0
    for name, poor in survey.poor.items():
        missing = np.isnan(poor) & ~no_welfare if name in survey.lines else np.isnan(poor)
        counts[f"households left out of the target {name}: it is missing"] = missing
    found = {what: int(rows.sum()) for what, rows in counts.items() if rows.any()}
    return {"households read": len(survey), **reading, **found}
