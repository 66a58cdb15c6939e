"""Household types by K-harmonic means, as in the New Zealand Treasury's study."""

from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import povspec.plugin as pp
from povspec.survey import weighted

LEAST_GAIN = 0.01
UNUSUAL = 0.99


def khm(
    m: pp.Matrix,
    *,
    k: pp.Count | Literal["rs"] = "rs",
    power: Annotated[float, Field(ge=2, le=10)] = 3.5,
    starts: pp.Count = 3,
    max_k: pp.Count = 15,
) -> pp.Fit:
    """Household types. Numbers count as percentiles and categories as 0/1 columns, each times
    its importance. `k=rs` stops where one more type adds under 0.01 to Sharma's RS."""
    from povspec_methods.harmonic import best_harmonic
    from povspec_methods.partition import Patterns, between_share

    scale = np.array([feature.question.importance for feature in m.features])
    patterns = Patterns.of(m.x * scale, m.w)
    most = min(max_k, len(patterns.x))
    partition = cache(lambda count: best_harmonic(patterns, count, power, starts, m.seed))
    rs = cache(lambda count: between_share(patterns, partition(count).member) if count > 1 else 0.0)
    count = k
    if not isinstance(count, int):
        count = next((n for n in range(1, most) if rs(n + 1) - rs(n) < LEAST_GAIN), most)
    score = pp.Score.distances(partition(count).centres / scale, scale**2, "square")
    score = score.reordered(pp.order_classes(m, score, must=False).tolist())
    farthest = float(weighted.quantile(score(m.x).min(axis=1), m.w, UNUSUAL))
    ks = list(range(1, min(count + 2, most) + 1))

    def exhibits() -> list[pp.Exhibit]:
        series = [
            pp.Series("RS", ks, [rs(n) for n in ks], "both"),
            pp.Series(
                "gain from the last type", ks[1:], [rs(n) - rs(n - 1) for n in ks[1:]], "both"
            ),
            pp.Series(f"chosen: {count}", [count], [rs(count)], "points"),
        ]
        note = "RS is the share of the variance that lies between the types."
        return [pp.Chart("The number of types", "Types", "RS", series, note)] if k == "rs" else []

    return pp.Fit(
        score,
        {"rs": rs(count)},
        unusual=round(farthest, 6) + 1e-6,
        exhibits=exhibits,
        tuned={"k": count},
    )


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [pp.Method("khm", khm, gives="types", encoding="percentiles")]
