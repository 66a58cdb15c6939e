"""Whether a cut that the user typed can be what they meant, judged on the whole survey."""

import povspec.plugin as pp

# A cut that selects this much more than the poverty rate may have been meant the other way.
_FAR_TOO_MANY = 0.25


def below(r: pp.Ranking, cut: float, score: float) -> list[pp.Message]:
    """Where higher is poorer, `below(x)` cuts minus the formula, which is easily mistaken."""
    typed, share = f"cutoff=below({_typed(score)})", r.share_below(cut)
    if r.formula_sign >= 0:
        _require_some(r, cut, typed, f"The scores run {_span(r, 1)}: give a cut between them")
        return []
    share_above = r.share_below(pp.just_below(-score))
    effect = pp.message(
        "cutoff.below_negated",
        "{cutoff} selects {who}: higher is poorer here, so the score is minus the formula, "
        "and this cut takes a formula above {negated}",
        cutoff=typed,
        who=_who(share),
        negated=_typed(-score),
    )
    other_reading = pp.message(
        "cutoff.above_instead",
        "For a formula above {score}, write above({score}), which selects {who}",
        score=_typed(score),
        who=_who(share_above),
    )
    if _is_all_or_none(share):
        if _is_all_or_none(share_above):
            cure = f"The formula runs {_span(r, -1)}: write above(x), with x between them"
            raise pp.PovspecError(f"{effect}. {cure}")
        raise pp.PovspecError(f"{effect}. {other_reading}")
    if not score:
        template = (
            "{effect}. To keep this cut, write above(0). If a formula below 0 means poor, leave "
            "out scale."
        )
        return [pp.message("cutoff.below_zero", template, effect=effect)]
    both_readings = pp.message(
        "cutoff.two_readings",
        "{effect}. {other_reading}. To keep this cut, write above({negated}).",
        effect=effect,
        other_reading=other_reading,
        negated=_typed(-score),
    )
    excess = share - r.rate
    if score > 0 and r.rate and excess > max(_FAR_TOO_MANY, 2 * abs(share_above - r.rate)):
        raise pp.PovspecError(str(both_readings).removesuffix("."))
    return [both_readings]


def above(r: pp.Ranking, cut: float, score: float) -> list[pp.Message]:
    cure = f"The formula runs {_span(r, -1)}: give a cut between them"
    _require_some(r, cut, f"cutoff=above({_typed(score)})", cure)
    return []


def probability(r: pp.Ranking, cut: float, p: float) -> list[pp.Message]:
    assert r.probability is not None
    chances = r.probability(r.scores)
    span = f"from {pp.readable(float(chances.min()))} to {pp.readable(float(chances.max()))}"
    cure = f"The probabilities run {span}: give one between them"
    _require_some(r, cut, f"cutoff=probability({_typed(p)})", cure)
    return []


def line(r: pp.Ranking, cut: float) -> list[pp.Message]:
    """A fitted model that puts no one under the line is a finding; a typed one, a mistake."""
    if r.formula_sign:
        cure = (
            f"The formula runs {_span(r, r.formula_sign)}. Check its constant, its scale and the "
            "units of the line, or set the cut from the survey with cutoff=rate"
        )
        _require_some(r, cut, "cutoff=line", cure)
    return []


def _require_some(r: pp.Ranking, cut: float, typed: str, cure: str) -> None:
    share = r.share_below(cut)
    if _is_all_or_none(share):
        raise pp.PovspecError(f"{typed} selects {_who(share)}. {cure}")


def _is_all_or_none(share: float) -> bool:
    return share in (0, 1)


def _who(share: float) -> str:
    return {0.0: "no one", 1.0: "everyone"}.get(share, f"{pp.readable(100 * share, 3)}%")


def _span(r: pp.Ranking, sign: int) -> str:
    low, high = sorted(sign * float(r.scores[end]) + 0.0 for end in (0, len(r.scores) - 1))
    return f"from {pp.readable(low)} to {pp.readable(high)}"


def _typed(number: float) -> str:
    """As it would be written in a model line."""
    return f"{number + 0.0:.15g}"
